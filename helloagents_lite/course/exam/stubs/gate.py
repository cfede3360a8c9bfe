"""Milestone 12: your own cases, and a gate that catches a change for the worse."""

from collections.abc import Callable
from pathlib import Path


def lost_cases(ask: Callable[[str], str], cases: Path, baseline: Path) -> list[str]:
    """Ask each case, and return the ids of those that passed at the baseline and fail now.

    If none is lost, the cases that pass now become the baseline.
    """
    raise NotImplementedError("Write lost_cases in gate.py: it is milestone 12.")
