"""Count every request to the model against a town's daily cap."""

from collections import Counter
from typing import Any

from helloagents_lite import HelloAgentsError, HelloAgentsLLM, Message, ParseError


class OutOfCalls(HelloAgentsError):
    """The day's model calls have been spent."""


class Metered(HelloAgentsLLM):
    """The same client, which also counts the calls that send a bad reply back to be mended."""

    def __init__(self, llm: HelloAgentsLLM, calls: Counter[str], purpose: str, cap: int) -> None:
        vars(self).update(vars(llm))
        self.llm, self.calls, self.purpose, self.cap = llm, calls, purpose, cap

    def chat(self, *arguments: Any, **options: Any) -> Message:
        if self.calls.total() >= self.cap:
            raise OutOfCalls
        self.calls[self.purpose] += 1  # before the call, since one that fails may still be billed
        reply = self.llm.chat(*arguments, **options)
        if reply.finish_reason in ("refusal", "length", "incomplete"):
            # As an error, it would undo the step, which would then ask the same again for ever.
            raise ParseError("The reply was declined or cut off.")
        return reply
