"""One run of an agent: its two moves, `ask` and `act`, and the limits on both."""

import json
import logging
import threading
from collections.abc import Generator, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

from ..errors import ContextOverflowError, LLMError
from ..keys import hide_keys
from ..messages import Json, Message, ToolCall, says
from .conversation import Conversation, clip
from .dispatch import Outcome, run_calls
from .result import Result, Step, StopReason

if TYPE_CHECKING:
    from .base import BaseAgent

log = logging.getLogger("helloagents_lite.agents")
Returned = TypeVar("Returned")
Events = Generator[str | Step, None, Returned]  # yields what happens, then returns a value

MAX_RESULT = 16_000  # characters
UNFINISHED = "Error: the run was interrupted. This call may or may not have taken effect."
CUT_OFF = "\n[The reply was cut off at the model's length limit.]"

# Set while tools run, so that an agent used inside a tool charges its tokens to its caller.
_caller: ContextVar["Run | None"] = ContextVar("caller", default=None)
_accounts = threading.Lock()


class Stop(Exception):
    """A limit was reached. It ends the loop from wherever it is."""

    def __init__(self, reason: StopReason, explanation: str) -> None:
        super().__init__(f"Stopped before finishing: {explanation}.")
        self.reason = reason


class Run:
    """One task's conversation, steps and spending.

    `ask` and `act` are generators, so that a stream can show their events as they happen. Read
    `reply = yield from run.ask(...)` as an ordinary call that passes those events on.
    """

    def __init__(self, agent: "BaseAgent", task: str, context: str, streaming: bool) -> None:
        self.agent, self.streaming = agent, streaming
        self.main = Conversation(agent.system_prompt, list(agent.messages), task, context)
        self.steps: list[Step] = []
        self.usage = {"prompt": 0, "completion": 0, "total": 0}
        self.calls = self.spent = 0
        self.best_so_far = ""  # shown if the run is stopped
        caller = _caller.get()
        self.payers: list[Run] = [self, *(caller.payers if caller else [])]

    def aside(self, task: str, instructions: str = "") -> Conversation:
        """A conversation for part of the work. It sees the earlier runs, and is not kept."""
        both = "\n\n".join(filter(None, [self.main.instructions, instructions]))
        return Conversation(both, self.main.earlier, task, self.main.context)

    def ask(
        self, conversation: Conversation, tools: list[Json] | None = None, **options: object
    ) -> Events[Message]:
        """Call the model, unless a limit forbids it. Make room if the context overflows."""
        self._check_limits(conversation)
        while True:
            messages = self._to_send(conversation, tools)
            try:
                reply = yield from self._reply(messages, tools, options)
                break
            except ContextOverflowError:
                if not conversation.shrink():
                    raise
                log.info("The context overflowed. Trying again with less.")
        self.calls += 1
        self._charge(reply, messages)
        yield self._record(Step("model", self.agent.llm.config.model, reply.content))
        return reply

    def act(self, conversation: Conversation, reply: Message) -> Events[None]:
        """Run a reply's tool calls, and answer every one of them, whatever happens."""
        results = [
            Message("tool", UNFINISHED, tool_call_id=c.id).to_dict() for c in reply.tool_calls
        ]
        conversation.add(reply.to_dict(), *results)  # first, so that Ctrl-C leaves a valid history
        done = []
        for result, step in zip(results, self.use_tools(reply.tool_calls), strict=True):
            result["content"] = step.content
            done.append(step)
            yield step
        results[-1]["content"] += conversation.nudge_if_stuck(*map(str, done))

    def use_tools(self, calls: list[ToolCall]) -> Iterator[Step]:
        """Run the calls, and yield each result as the model will be shown it."""
        outcomes = run_calls(calls, self.agent)
        for call in calls:
            text, failed = self._as_caller(outcomes)
            text = clip(hide_keys(text), MAX_RESULT) or "(no output)"
            yield self._record(Step("tool", call.name, text, call.arguments, failed))

    def finish(self, text: str, reason: StopReason = "answer") -> Result:
        if not self.main.work or self.main.work[-1][-1]["role"] != "assistant":
            self.main.add(says("assistant", text))
        log.info("Finished (%s) after %d calls and %d tokens", reason, self.calls, self.spent)
        return Result(text, self.steps, dict(self.usage), reason)

    def stopped(self, stop: Stop) -> Result:
        latest = next((step.content for step in reversed(self.steps) if step.kind == "model"), "")
        work = self.best_so_far or latest
        return self.finish(
            f"{stop} The latest work was:\n{work}" if work else str(stop), stop.reason
        )

    def _check_limits(self, conversation: Conversation) -> None:
        if conversation.is_stuck or self.main.is_stuck:
            raise Stop("loop", "the model kept repeating itself")
        for run in self.payers:
            if (budget := run.agent.token_budget) is not None and run.spent >= budget:
                raise Stop("budget", f"the budget of {budget} tokens was spent")
        if self.calls >= self.agent.max_steps:
            raise Stop("max_steps", f"the limit of {self.agent.max_steps} steps was reached")

    def _to_send(self, conversation: Conversation, tools: list[Json] | None) -> list[Json]:
        if (manager := self.agent.context_manager) is None:
            return conversation.to_send()
        history = conversation.to_history()
        for reply, request in manager._summarise(history, tools):
            if history.summary:
                conversation.go_on_from(history)
                self.main.earlier = conversation.earlier  # or each aside would summarise it again
            self._charge(reply, [says("user", request)])
            self._check_limits(conversation)
        return manager._window(history, tools)

    def _reply(
        self, messages: list[Json], tools: list[Json] | None, options: Json
    ) -> Events[Message]:
        if not self.streaming:
            return self.agent.llm.chat(messages, tools, **options)
        for piece in self.agent.llm._exchange(messages, tools, True, options):
            if isinstance(piece, Message):
                reply = piece
            else:
                yield piece
        if reply.finish_reason == "incomplete" and not reply.tool_calls:
            raise LLMError("The stream ended early, so the reply is incomplete. Run it again.")
        return reply

    def _charge(self, reply: Message, messages: list[Json]) -> None:
        # A budget must hold even on a server that reports no usage.
        tokens = reply.usage["total"] or len(json.dumps([messages, reply.to_dict()])) // 4
        with _accounts:
            for run in self.payers:
                run.spent += tokens
                run.usage = {name: n + reply.usage[name] for name, n in run.usage.items()}

    def _as_caller(self, outcomes: Iterator[Outcome]) -> Outcome:
        """Get the next outcome. A sub-agent that starts meanwhile charges this run too."""
        token = _caller.set(self)
        try:
            return next(outcomes)
        finally:
            _caller.reset(token)

    def _record(self, step: Step) -> Step:
        self.steps.append(step)
        if log.isEnabledFor(logging.INFO):
            text = hide_keys(str(step))
            log.info("Step %d, %s %.300r", self.calls, step.kind, text)
        return step


def text_with_any_warning(reply: Message) -> str:
    return reply.content + (CUT_OFF if reply.finish_reason == "length" else "")
