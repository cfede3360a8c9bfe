"""Milestone 7: a tool that reads the store's database."""

from helloagents_lite import BaseAgent
from helloagents_lite.course.exam import Desk


def add(agent: BaseAgent, desk: Desk) -> None:
    """Register a tool `run_sql(sql)`, and tell the model the tables and the policy."""
