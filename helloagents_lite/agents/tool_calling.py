"""The agent loop, on a model's native tool calling."""

from ..messages import Message
from .base import BaseAgent


class Agent(BaseAgent):
    """Asks the model, runs the tools that it calls, and asks again until it answers."""

    def solve(self, task: str) -> str:
        work = [Message("user", task)]
        while True:  # safe, because `ask` counts the steps
            reply = self.ask(work, self.tools.schemas())
            if not reply.tool_calls:
                return reply.content
            work.append(reply)
            self.allow_side_by_side()
            for call in reply.tool_calls:
                text = self.act(call.name, call.arguments)
                work.append(Message("tool", text, tool_call_id=call.id))


class SimpleAgent(Agent):
    """A chatbot that remembers: with no tools, the loop ends after one call."""
