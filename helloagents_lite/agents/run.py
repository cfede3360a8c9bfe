"""One run of an agent: its limits, its record, and how it goes on after a pause."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from ..context.conversation import Pause
from ..context.manager import Schemas
from ..context.turn import Turn
from ..errors import HelloAgentsError
from ..keys import hide_keys
from ..messages import Json, Message, ToolCall, says
from ..parsing.text_calls import may_be_call
from ..threads import Relay
from ..tools.base import may_run
from ..tools.dispatch import Dispatcher
from ..tools.results import as_text
from .limits import Repeats, Stop
from .result import NO_USAGE, Result, Step

log = logging.getLogger("helloagents_lite.agents")
CUT_OFF = "\n[The reply was cut off at the model's length limit.]"
ABANDONED_AFTER = 2  # seconds for which a stream may lie unread while another run waits
# Tools inherit this, so an agent that is used inside a tool charges its caller too.
current: ContextVar["Run | None"] = ContextVar("run", default=None)
_running: dict[int, "Run"] = {}  # by the agent's id
_lock = threading.RLock()  # The garbage collector may end a stream while we hold it.


def run_of(agent: object) -> "Run":
    run = current.get()
    if run := run if run and run.agent is agent else _running.get(id(agent)):
        return run
    raise HelloAgentsError("`ask` and `act` work only inside `solve`, during a run.")


@dataclass(eq=False)
class Run:
    """A pause saves these fields. To resume, `solve` starts again, and is given the same steps."""

    task: str
    context: str
    images: list[Json]
    output: str  # the request for a typed answer, if there is one
    steps: list[Step] = field(default_factory=list)
    usage: dict[str, int] = field(default_factory=NO_USAGE.copy)
    spent: int = 0
    pending: list[ToolCall] = field(default_factory=list)
    timed_out: list[str] = field(default_factory=list)  # risky calls, sub-agents' too

    @contextmanager
    def holding(self, agent: Any, pause: Pause | None, approved: bool) -> Iterator[None]:
        """Wait until the agent is free, and free it again whatever happens."""
        self.agent, self.approved, self.relay = agent, approved, Relay.of(agent)
        self.payers: list[Run] = [self, *(caller.payers if (caller := current.get()) else [])]
        self.prompt = "\n\n".join(filter(None, [self.task, self.output]))
        self.calls, self.is_cancelled, self.repeats = 0, False, Repeats()
        self.past, self.steps = iter(self.steps), []
        self.shown = ""  # what has been streamed of the latest reply
        self.best_so_far = ""  # what to show at a stop, if not the latest reply
        self.decided: list[ToolCall] = []  # the calls that `approved` is about
        self.turn, self.relay.on_close = Turn(pause, self.context, self.images), self.end
        self.dispatcher = Dispatcher(self.approves, self.relay.call, self.payers[-1].timed_out)
        token = current.set(self)
        try:
            while (other := _running.setdefault(id(agent), self)) is not self:
                if other in self.payers:
                    raise HelloAgentsError("An agent cannot run inside its own run. Use as_tool().")
                if other.relay.unread_for() > ABANDONED_AFTER:
                    other.end()
                self.check()
                time.sleep(0.01)
            yield
        finally:
            self.end()
            current.reset(token)

    def check(self, max_steps: int = 0) -> None:
        """Stop if nobody waits for the run, or if a further model call would pass a limit."""
        for run in self.payers:
            if run.is_cancelled or run.relay.is_closed:
                raise Stop("cancelled", "the run was cancelled")
            if max_steps and (budget := run.agent.token_budget) is not None and run.spent >= budget:
                raise Stop("budget", f"the budget of {budget} tokens was spent")
        if max_steps and self.calls >= max_steps:
            raise Stop("max_steps", f"the limit of {max_steps} steps was reached")

    def charge(self, reply: Message, request: object) -> None:
        # A budget must hold even on a server that reports no usage.
        tokens = reply.usage.get("total") or len(str([request, reply])) // 4
        with _lock:
            for run in self.payers:
                run.spent += tokens
                run.usage |= {kind: run.usage.get(kind, 0) + n for kind, n in reply.usage.items()}

    def call_model(self, work: list[Json], schemas: Schemas, options: Json) -> Step:
        agent, started, text, self.shown = self.agent, time.monotonic(), "", ""

        def on_summary(reply: Message, request: str) -> None:
            self.charge(reply, request)
            self.check(agent.max_steps)

        def on_text(piece: str) -> None:
            nonlocal text
            text += piece
            if not may_be_call(text, schemas):
                self.relay.hand(text.removeprefix(self.shown))
                self.shown = text
            self.check()

        self.check(agent.max_steps)
        streaming = {"on_text": on_text} if agent.streams_text and self.relay.has_reader else {}
        chat, manager = partial(agent.llm.chat, **streaming, **options), agent.context_manager
        reply, sent = self.turn.send(chat, work, agent.system_prompt, schemas, manager, on_summary)
        self.charge(reply, sent)
        if reply.finish_reason == "length" and reply.content and "max_tokens" not in options:
            reply.content += CUT_OFF
        seconds = time.monotonic() - started
        return Step("model", agent.llm.config.model, reply.content, seconds=seconds, reply=reply)

    def record(self, step: Step) -> Step:
        self.steps.append(step)
        self.calls += step.kind == "model"
        if log.isEnabledFor(logging.INFO):
            log.info("Step %d, %s %.300r", self.calls, step.kind, hide_keys(str(step)))
        if on_step := self.agent.on_step:
            self.relay.call(on_step, step)
        self.relay.hand(step)
        return step

    def replayed(self, call: ToolCall | None = None) -> Step | None:
        """After a pause, the step that this `act`, or else this `ask`, took the first time."""
        if step := next(self.past, None):
            took = None if step.reply else as_text([step.name, step.arguments])
            if took != (call and as_text([call.name, call.arguments])):
                raise HelloAgentsError("Cannot resume: the agent's steps are not the paused run's.")
            self.steps.append(step)
            self.calls += step.kind == "model"
        return step

    def approves(self, call: ToolCall) -> bool:
        """Ask `approve`; or take what `resume` said about this very call; or else pause."""
        tools, approve = self.agent.tools, self.agent.approve
        if approve != "later":
            approved = self.relay.call(may_run, tools[call.name], call.arguments, approve)
            self.check()  # It may have been cancelled while the person made up their mind.
            return approved
        if self.pending and self.turn.resumed:
            self.turn.conversation.decide(self.turn.resumed, self.approved)
            self.decided, self.pending = self.pending, []
        if call not in self.decided:
            risky = [each for each in self.dispatcher.waiting if not tools.is_safe(each.name)]
            self.pending = [call, *(each for each in risky if not each.problem)]
            raise Stop("approval", f"{call.name} waits for approval")
        self.decided.remove(call)
        return self.approved

    def end(self, result: Result | None = None) -> None:
        """Keep the work, and free the agent. With no result, the run failed or was cancelled."""
        with _lock:
            if _running.get(id(self.agent)) is not self:
                return
            try:
                self.is_cancelled = result is None
                last = [s.reply.extra for s in self.steps[-1:] if s.reply and s.content == result]
                if result is not None:
                    said = says("assistant", str(result)) | dict(*last)
                    self.turn.keep(self.task, said, asdict(self) if result.pending else None)
                elif not self.pending:  # A failed `resume` changes nothing.
                    self.turn.keep(self.task, None, None)
            finally:
                del _running[id(self.agent)]
