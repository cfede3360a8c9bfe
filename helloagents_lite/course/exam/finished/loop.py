"""Milestone 7: the loop."""

from helloagents_lite import BaseAgent, Message


class MyAgent(BaseAgent):
    def solve(self, task: str) -> str:
        work = [Message("user", task)]
        while True:  # safe, because `ask` counts the steps
            reply = self.ask(work, self.tools.schemas())
            if not reply.tool_calls:
                return reply.content
            work.append(reply)
            for call in reply.tool_calls:
                result = self.act(call.name, call.arguments)
                work.append(Message("tool", result, tool_call_id=call.id))
