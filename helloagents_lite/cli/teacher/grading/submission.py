"""Mark one student's work."""

import re
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode

from ....errors import HelloAgentsError
from ....textfile import decode
from ...notebooks import checked_names
from . import marks
from .files import File
from .room import copy_lesson, downloads
from .run import Report, run
from .sandbox import SCRATCH_BYTES, Sandbox, View
from .students import Student

NOTEBOOKS_TRIED = 3
FILES_NAMED = 20
LONGEST_TEXT = 30_000  # A cell of a spreadsheet holds 32,767 characters.
CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")

Row = dict[str, Any]


class Work(NamedTuple):
    """A notebook that can be run. Of a student's several, those of higher `rank` go first."""

    file: File
    cells: list[tuple[int, str]]
    lesson: Path
    rank: tuple[bool, bool, int]


@dataclass
class Grader:
    """Grades notebooks against the lesson that each was copied from.

    Attributes:
        lessons: The lessons that a submission may be an answer to.
        private_checks: The text of a file to use in place of the lesson's `exercises.py`.
        private_names: The exercises in that file.
        seconds: The time for one notebook. One cell may take a quarter of it.
        sandbox: What shuts each run in.
        hidden: The teacher's paths, which a run must not see wherever they lie.
        cancelled: Set it to end the runs.
    """

    lessons: dict[Path, NotebookNode]
    private_checks: str
    private_names: list[str]
    seconds: float
    sandbox: Sandbox
    hidden: list[Path]
    cancelled: threading.Event = field(default_factory=threading.Event)

    def grade(self, student: Student) -> Row:
        """Return the student's row. With nothing to mark, it has the reasons and no score."""
        reasons = {file.name: file.problem for file in student.files if file.problem}
        rows = []
        for work in self._best_works(student, reasons):
            try:
                rows.append(self._mark(work))
            except Exception as error:  # One student's trouble stops no other.
                reasons[work.file.name] = f"{error!s:.700}"
        rows.sort(key=lambda row: row["score"], reverse=True)
        reasons = {row["file"]: f"it scored {row['score']}" for row in rows[1:]} | reasons
        reasons |= {file.name: "a later upload replaced it" for file in student.replaced}
        notes = [f"{name}: {reason}" for name, reason in reasons.items()]
        if len(notes) > FILES_NAMED:
            notes[FILES_NAMED:] = [f"and {len(notes) - FILES_NAMED} more"]
        if rows:
            row = rows[0] | {"other files": "\n".join(notes)}
        else:
            feedback = "\n".join(notes) or "The folder is empty."
            row = {"file": student.place, "status": "not graded", "feedback": feedback}
        row |= {"student": student.name, "id": student.id, "late": "late" if student.late else ""}
        return {column: plain(value) for column, value in row.items()}

    def _best_works(self, student: Student, reasons: dict[str, str]) -> list[Work]:
        """Choose the notebooks to run, and add to `reasons` why each other one is not."""
        works: list[Work] = []
        for file in student.files:
            try:
                works += [self._read(file, file.notebook)] if file.notebook else []
            except HelloAgentsError as error:
                reasons[file.name] = str(error)
        works.sort(key=lambda work: work.rank, reverse=True)
        for work in works[NOTEBOOKS_TRIED:]:
            reasons[work.file.name] = f"only {NOTEBOOKS_TRIED} notebooks of a student are run"
        return works[:NOTEBOOKS_TRIED]

    def _read(self, file: File, path: Path) -> Work:
        if not (text := decode(path.read_bytes())):
            raise HelloAgentsError("it is empty" if text == "" else "it is not a text file")
        try:
            notebook = nbformat.reads(text, as_version=4)
            cells, names = _code(notebook), set(checked_names(notebook))
            sources = {cell.source for cell in notebook.cells}
        except Exception as error:  # nbformat lets errors of many kinds through.
            raise HelloAgentsError(f"it is not a valid notebook ({error!s:.200})") from None

        def likeness(lesson: Path) -> tuple[int, int]:
            original = self.lessons[lesson]
            shared_cells = sum(cell.source in sources for cell in original.cells)
            return len(names.intersection(checked_names(original))), shared_cells

        lesson = max(self.lessons, key=likeness)
        shared_checks, _ = likeness(lesson)
        if len(self.lessons) > 1 and not shared_checks:
            raise HelloAgentsError("it checks no exercise of a known lesson, so give --lesson")
        edited = cells != _code(self.lessons[lesson])
        return Work(file, cells, lesson, (shared_checks > 0, edited, shared_checks))

    def _mark(self, work: Work) -> Row:
        names = self.private_names or checked_names(self.lessons[work.lesson])
        report = self._run(work, names)
        verdicts = {name: report.marks.get(name, ("not attempted", "")) for name in names}
        passed = sum(status == "passed" for status, _ in verdicts.values())
        feedback = [f"{name}: {status}\n{why}".strip() for name, (status, why) in verdicts.items()]
        stop = [f"{report.place}: grading stopped here, as {report.stopped}."]
        problems = report.problems + (stop if report.stopped else [])
        return {
            "file": work.file.name,
            "lesson": f"{work.lesson.parent.name}/{work.lesson.name}",
            "passed": passed,
            "exercises": len(names),
            "score": round(100 * passed / len(names)),
            "status": "ran with errors" if problems else "ran",
            "feedback": "\n".join(feedback + problems),
        }

    def _run(self, work: Work, names: list[str]) -> Report:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            room, scratch = Path(temporary, "room").resolve(), Path(temporary, "scratch").resolve()
            scratch.mkdir()
            job = {
                "workbook": str(room / "workbook"),
                "chapter": str(copy_lesson(work.lesson, room / "workbook", self.hidden)),
                "checks": self.private_checks,
                "marks_module": marks.__name__,
                "cells": work.cells,
                "names": names,
                "seconds": self.seconds,
                "file_bytes": SCRATCH_BYTES,
            }
            view = View(room, scratch, downloads(work.lesson), [*self.hidden, work.lesson.parent])
            return run(self.sandbox(view), scratch, job, self.cancelled)


def _code(notebook: NotebookNode) -> list[tuple[int, str]]:
    return [
        (n, cell.source) for n, cell in enumerate(notebook.cells, 1) if cell.cell_type == "code"
    ]


def plain(value: object) -> object:
    return CONTROL.sub(" ", value)[:LONGEST_TEXT] if isinstance(value, str) else value
