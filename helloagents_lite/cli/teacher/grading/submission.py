"""Grade one notebook."""

import json
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from ....course import switches
from ....errors import HelloAgentsError
from ...notebooks import checked_names, clean_room, read_notebook
from .kernel import SECONDS_TO_START, Kernel, Stopped

MAX_BYTES = 50_000_000
PROBLEMS_SHOWN = 3
# Any other variable might hold a key.
KEPT_VARIABLES = {
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "SYSTEMDRIVE"),
    *("PATHEXT", "COMSPEC", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PYTHONUTF8", "IPYTHONDIR"),
    *("HF_HOME", "HF_ENDPOINT", switches.MOCK, switches.DATA),
}


@dataclass
class Grader:
    """Grades notebooks against the lesson that each was copied from.

    Attributes:
        lessons: The lessons that a submission may be an answer to.
        private_checks: A file to use in place of the lesson's `exercises.py`.
        private_names: The exercises in that file.
        seconds: The time for one notebook. One cell may take a quarter of it.
        cancelled: Set it to end the work after the cells that are running.
    """

    lessons: dict[Path, NotebookNode]
    private_checks: Path | None
    private_names: list[str]
    seconds: float
    cancelled: threading.Event = field(default_factory=threading.Event)

    def grade(self, path: Path) -> dict[str, object]:
        """Return its row. A notebook that cannot be graded has a reason, and no score."""
        try:
            if path.stat().st_size > MAX_BYTES:
                raise HelloAgentsError(f"It is over {MAX_BYTES // 10**6} MB. Clear its outputs.")
            notebook = read_notebook(path)
            lesson = self._lesson_of(notebook)
            names = self.private_names or checked_names(self.lessons[lesson])
            marks, problems = self._run(notebook, lesson, names)
        except Exception as error:
            return {"status": "not graded", "feedback": f"{error!s:.500}"}
        verdicts = {name: marks.get(name, ("not attempted", "")) for name in names}
        passed = sum(status == "passed" for status, _ in verdicts.values())
        feedback = [f"{name}: {status}\n{why}".strip() for name, (status, why) in verdicts.items()]
        return {
            "lesson": f"{lesson.parent.name}/{lesson.name}",
            "passed": passed,
            "exercises": len(names),
            "score": round(100 * passed / len(names)),
            "status": "ran with errors" if problems else "ran",
            "feedback": "\n".join(feedback + problems),
        }

    def _lesson_of(self, notebook: NotebookNode) -> Path:
        names, cells = set(checked_names(notebook)), {cell.source for cell in notebook.cells}

        def likeness(path: Path) -> tuple[int, int]:
            lesson = self.lessons[path]
            shared_cells = sum(cell.source in cells for cell in lesson.cells)
            return len(names.intersection(checked_names(lesson))), shared_cells

        best = max(self.lessons, key=likeness)
        if len(self.lessons) > 1 and not likeness(best)[0]:
            raise HelloAgentsError("It checks no exercise of a known lesson. Name one: --lesson.")
        return best

    def _run(
        self, notebook: NotebookNode, lesson: Path, names: list[str]
    ) -> tuple[dict[str, tuple[str, str]], list[str]]:
        with clean_room(lesson) as (copy, environment):
            folder, marks = copy.parent, copy.with_name(".marks.jsonl")
            marks.touch()
            (folder / "solutions.py").unlink(missing_ok=True)
            if self.private_checks:
                shutil.copyfile(self.private_checks, folder / "exercises.py")
            kept = {k: v for k, v in environment.items() if k.upper() in KEPT_VARIABLES}
            with Kernel(folder, kept) as kernel:
                start = (
                    f"from {__package__}.marks import Marker as _M; _marker = _M({str(marks)!r})"
                )
                if error := kernel.run(start, SECONDS_TO_START):
                    raise HelloAgentsError(f"The checks cannot be loaded: {error}")
                problems = self._run_cells(kernel, notebook, names)
            return _read_marks(marks), problems

    def _run_cells(self, kernel: Kernel, notebook: NotebookNode, names: list[str]) -> list[str]:
        cells = [(n, cell) for n, cell in enumerate(notebook.cells, 1) if cell.cell_type == "code"]
        steps = [(f"Cell {number}", cell.source) for number, cell in cells]
        steps += [(name, f"_marker.check_by_name({name!r}, globals())") for name in names]
        deadline = time.monotonic() + self.seconds
        problems: list[str] = []
        for place, code in steps:
            try:
                left = deadline - time.monotonic()
                if left <= 0 or self.cancelled.is_set():
                    raise Stopped(f"its {self.seconds:g} seconds were up")
                if error := kernel.run(code, min(left, self.seconds / 4)):
                    problems.append(f"{place}: {error}")
            except Stopped as reason:
                return [*problems[:PROBLEMS_SHOWN], f"{place}: grading stopped here, as {reason}."]
        return problems[:PROBLEMS_SHOWN]


def _read_marks(file: Path) -> dict[str, tuple[str, str]]:
    marks = {}
    for line in file.read_bytes().splitlines():
        with suppress(ValueError):  # A kill may cut the last line.
            name, status, details = json.loads(line)
            marks[name] = status, details
    return marks
