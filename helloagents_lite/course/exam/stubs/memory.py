"""Milestone 8: what the customer has said, kept across a restart."""

from helloagents_lite import BaseAgent
from helloagents_lite.course.exam import Desk


def add(agent: BaseAgent, desk: Desk) -> None:
    """If you wish, show the model with worked examples how to use what is recalled."""


def keep(message: str, desk: Desk) -> None:
    """Store what the customer has just said, in `desk.folder`."""


def recall(message: str, desk: Desk) -> str:
    """Return what the model should know from earlier, to answer this message."""
    return ""
