"""`import`: take the work that the book's pages export into the workbook.

An answer replaces only a cell that is still as the course wrote it. Otherwise it goes below.
"""

import json
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ...course.catalogue import COURSE, chinese
from ...course.language import SETTINGS, english_of
from ...course.progress import record_pass
from ...errors import HelloAgentsError
from ...messages import Json
from ..notebooks import CHECKED
from . import workbook
from .updating.disk import write_whole
from .updating.parts import (
    dump_notebook,
    hash_cell,
    hash_text,
    is_notebook,
    parse_notebook,
    source_of,
)
from .updating.record import Record

FORMAT = 1  # docs/runner/static/work.js writes the file
Name = Annotated[str, Field(pattern=r"^[^\p{Cc}]{1,200}$")]  # It may be printed.


class Answer(BaseModel):
    lesson: Name  # such as ch01_agents/agents
    cell: Name
    exercise: Name | None = None
    source: str


class Pass(BaseModel):
    lesson: Name
    exercise: Name


class Work(BaseModel):
    format: Literal[1]
    language: Literal["en", "zh"]
    answers: list[Answer]
    passes: list[Pass]


def read_work(file: Path) -> Work:
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise HelloAgentsError(f"{file} has a newer format. Update the course to read it.")
        return Work.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise HelloAgentsError(
            f"{file} is damaged, or was not exported from the book. Export it again."
        ) from None


def import_work(file: Path, folder: Path) -> bool:
    """Return whether all of the work found a place. A second import of it changes no notebook."""
    work = read_work(file)
    if not (folder / SETTINGS).exists() and not Record.read(folder).files:
        workbook.init(folder, work.language)
    record = Record.read(folder)
    say: Callable[[str], str] = chinese(COURSE) if record.language == "zh" else str
    lessons = Lessons(folder, record, lambda text: print(say(text)))
    answers = sum(map(lessons.take_answer, work.answers))
    passes = sum(map(lessons.take_pass, work.passes))
    lessons.save()
    print(say(f"Answers in your workbook: {answers} of {len(work.answers)}. Passes: {passes}."))
    if lessons.changed:
        print(say("If JupyterLab has these lessons open, choose File → Reload Notebook from Disk."))
    return (answers, passes) == (len(work.answers), len(work.passes))


class Lessons:
    """The workbook's notebooks. No name in the imported file is ever used as a path."""

    def __init__(self, folder: Path, record: Record, tell: Callable[[str], None]) -> None:
        self.folder, self.record, self.tell = folder, record, tell
        names = [name for name in record.files if is_notebook(name) and (folder / name).exists()]
        parsed = {name: parse_notebook((folder / name).read_bytes()) for name in names}
        self.notebooks = {name: notebook for name, notebook in parsed.items() if notebook}
        self.changed: set[str] = set()

    def take_answer(self, answer: Answer) -> bool:
        if not (found := self._find(answer.lesson, answer.exercise, answer.cell)):
            return False
        name, cell = found
        cells = self.notebooks[name]["cells"]
        new = {"source": answer.source.splitlines(keepends=True)}
        is_untouched = hash_cell(cell) in self.record.files[name].values()
        if source_of(new) in map(source_of, [cell] if is_untouched else cells):
            return True
        if is_untouched:
            cell.update(new, outputs=[], execution_count=None)
        else:  # As code it would run after the learner's own, and take its place.
            fresh_id = hash_text(answer.source + "".join(each["id"] for each in cells))
            raw: Json = {"id": fresh_id, "cell_type": "raw", "metadata": {}}
            cells.insert(cells.index(cell) + 1, raw | new)
            self.tell(
                f"{name}: your own version of {answer.exercise or answer.cell} stays. "
                "The one from the book is below it, as a raw cell."
            )
        self.changed.add(name)
        return True

    def take_pass(self, passed: Pass) -> bool:
        if found := self._find(passed.lesson, passed.exercise):
            record_pass((self.folder / found[0]).parent, passed.exercise)
        return bool(found)

    def save(self) -> None:
        for name in sorted(self.changed):
            write_whole(self.folder / name, dump_notebook(self.notebooks[name]), flush=True)

    def _find(self, lesson: str, exercise: str | None, id: str = "") -> tuple[str, Json] | None:
        """By the cell's id, or else by its exercise, which may have moved within its chapter."""
        chapter = PurePosixPath(lesson).parent
        cells = [
            (name, cell)
            for name, notebook in self.notebooks.items()
            for cell in notebook["cells"]
            if PurePosixPath(name).parent == chapter and cell["cell_type"] == "code"
        ]
        for name, cell in cells:
            if cell["id"] == id and english_of(Path(name)) == Path(f"{lesson}.ipynb"):
                return name, cell
        for name, cell in cells:
            if exercise in CHECKED.findall(source_of(cell)):
                return name, cell
        self.tell(
            f"{lesson}: your workbook has no place for {exercise or id}. "
            "Run `python start.py update`, and import the file again."
        )
        return None
