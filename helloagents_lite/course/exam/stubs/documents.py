"""Milestone 8: a tool that searches the documents, and names its sources."""

from helloagents_lite import BaseAgent
from helloagents_lite.course.exam import Desk


def add(agent: BaseAgent, desk: Desk) -> None:
    """Register a tool `search(question)`, which gives each passage with its document's name."""
