"""Milestone 9: keep every request within the desk's window."""

from helloagents_lite.course.exam import Desk
from helloagents_lite.messages import Json


def shorten(message: str, desk: Desk) -> str:
    """Return a short message as it is. Of a long one, keep the question and what it needs."""
    return message


def recent(turns: list[Json], desk: Desk) -> list[Json]:
    """Return as many of the newest messages as there is room for, in whole turns."""
    return turns
