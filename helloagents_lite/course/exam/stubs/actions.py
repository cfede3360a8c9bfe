"""Milestone 10: the store's actions, over MCP, each with the supervisor's approval."""

from helloagents_lite import BaseAgent
from helloagents_lite.course.exam import Desk


def add(agent: BaseAgent, desk: Desk) -> None:
    """Register the tools of the MCP server at `desk.actions`, to run only with approval."""
