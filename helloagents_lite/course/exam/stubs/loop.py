"""Milestone 7: the loop."""

from helloagents_lite import BaseAgent


class MyAgent(BaseAgent):
    def solve(self, task: str) -> str:
        """Ask the model, run the tools that it calls, and ask again until it answers."""
        raise NotImplementedError("Write MyAgent.solve in loop.py: it is milestone 7.")
