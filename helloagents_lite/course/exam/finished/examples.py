"""Worked examples. A small model follows an example better than a rule."""

from helloagents_lite import BaseAgent, Message
from helloagents_lite.messages import Json, ToolCall


def show(agent: BaseAgent, question: str, calls: list[tuple[str, Json, str]], answer: str) -> None:
    """Add an invented exchange to the start of the agent's conversation.

    Each of `calls` is a tool's name, its arguments and its result.
    """
    messages: list[Message | Json] = [*agent.messages, Message("user", question)]
    for name, arguments, result in calls:
        call = ToolCall(f"example_{len(messages)}", name, arguments)
        messages.append(Message("assistant", "", [call]))
        messages.append(Message("tool", result, tool_call_id=call.id))
    agent.messages = [*messages, Message("assistant", answer)]
