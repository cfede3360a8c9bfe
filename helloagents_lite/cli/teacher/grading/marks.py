"""The part of grading that runs inside a submission's kernel.

A check calls the student's function, so the two share a process. This withstands the easy tricks,
but not code that is written to reach into it.
"""

import json
from pathlib import Path
from typing import Any

from .... import course
from ....course import checking, exercises

LONGEST_DETAILS = 2000


class Marker:
    """Stands in for `course.check`. The checks are loaded before any of the student's code."""

    def __init__(self, checks: str) -> None:
        self._exercises = exercises.exercises_in(Path(checks))
        self._originals = {module: dict(vars(module)) for module in (checking, exercises)}
        self._marks: dict[str, tuple[str, str]] = {}
        course.check = self.check

    def check(self, name: str, answer: object) -> None:
        if name not in self._exercises:  # The teacher's checks may leave some out.
            return
        self._marks[name] = "not yet", "It did not finish."
        for module, names in self._originals.items():  # Undo what a cell may have patched.
            vars(module).update(names)
        verdict = exercises.judge(self._exercises[name], answer)
        self._marks[name] = verdict.status, str(verdict)[:LONGEST_DETAILS]

    def check_by_name(self, name: str, notebook: dict[str, Any]) -> None:
        """At the end, for an answer whose `course.check` line is missing or came too early."""
        if name in notebook and self._marks.get(name, ("",))[0] != "passed":
            self.check(name, notebook[name])

    def as_json(self) -> str:
        return json.dumps(self._marks)
