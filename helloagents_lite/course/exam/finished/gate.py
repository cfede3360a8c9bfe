"""Milestone 12: your own cases, and a gate that catches a change for the worse."""

from collections.abc import Callable
from pathlib import Path

from helloagents_lite.course.exam import is_right
from helloagents_lite.evaluation import load_cases


def lost_cases(ask: Callable[[str], str], cases: Path, baseline: Path) -> list[str]:
    """Ask each case, and return the ids of those that passed at the baseline and fail now.

    If none is lost, the cases that pass now become the baseline.
    """
    every = load_cases(cases)
    passed = [c.id for c in every if is_right(ask(c.input), str(c.reference), c.input)]
    before = baseline.read_text(encoding="utf-8").splitlines() if baseline.exists() else []
    lost = [case.id for case in every if case.id in before and case.id not in passed]
    if not lost:
        baseline.write_text("\n".join(passed), encoding="utf-8")
    return lost
