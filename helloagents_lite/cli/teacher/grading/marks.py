"""The part of grading that runs inside a submission's kernel."""

import json
from pathlib import Path
from typing import Any

from .... import course
from ....course.exercises import find_exercises, judge


class Marker:
    """Stands in for `course.check`, and writes each verdict down at once, in case of a kill."""

    def __init__(self, marks: str) -> None:
        self.marks, self.exercises = Path(marks), find_exercises(Path.cwd())
        self.passed: set[str] = set()
        course.check = self.check

    def check(self, name: str, answer: object) -> None:
        if name not in self.exercises:  # The teacher's checks may leave some out.
            return
        self._write(name, "not yet", "It did not finish.")
        verdict = judge(self.exercises[name], answer)
        self._write(name, verdict.status, str(verdict))

    def check_by_name(self, name: str, notebook: dict[str, Any]) -> None:
        """At the end, for an answer whose `course.check` line is missing or came too early."""
        if name in notebook and name not in self.passed:
            self.check(name, notebook[name])

    def _write(self, name: str, status: str, details: str) -> None:
        (self.passed.add if status == "passed" else self.passed.discard)(name)
        with self.marks.open("a", encoding="utf-8") as file:
            file.write(json.dumps([name, status, details]) + "\n")
