"""The two moves of every agent, `ask` and `act`. Limits, approval and records live in them."""

import logging
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from itertools import takewhile
from time import monotonic
from typing import Any, Literal

from ..context.manager import ContextManager, Schemas
from ..context.turn import Work, clip
from ..errors import LLMError, ParseError, ToolError
from ..keys import hide_keys
from ..llm import HelloAgentsLLM
from ..messages import Json, Message, ToolCall, answered, mend, says
from ..parsing.text_calls import usable
from ..threads import awaited, in_thread, wait_for
from ..tools.base import Approve, may_run
from ..tools.calling import TIMED_OUT, call_here, call_within, gist_of
from ..tools.registry import ToolRegistry
from ..tracing import span
from .limits import Repeats
from .result import Step
from .run import Run, run_of

log = logging.getLogger("helloagents_lite.agents")
MAX_RESULT, MORE_AT_ONCE = 16_000, 15  # characters, and calls that start beside the first
CUT_OFF = "\n[The reply was cut off at the model's length limit.]"


class Moves:
    llm: HelloAgentsLLM
    tools: ToolRegistry
    system_prompt: str
    max_steps: int
    tool_timeout: float | None
    on_step: Callable[[Step], object] | None
    approve: Approve | Literal["later"] | None
    context_manager: ContextManager | None
    keeps_work = True  # If not, `messages` gains only each task and its answer.
    streams_text = True  # If not, `stream` yields the answer in one piece.

    def ask(self, work: Work, schemas: Schemas = None, **options: Any) -> Message:
        """Send the conversation and then `work`, and return the reply. At a limit, raise `Stop`."""
        run = run_of(self)
        if run.turn.follow(work, keep_if=says("user", run.prompt) if self.keeps_work else None):
            run.repeats = Repeats()
        messages = run.turn.latest
        while True:
            messages = run.repeats.nudged(messages, run.steps)
            step = run.replayed() or self._call_model(run, messages, schemas, options)
            assert step.reply is not None
            run.calls += 1
            try:
                reply = usable(step.reply, schemas, f"call_{len(run.turn.earlier)}_{run.calls}")
                run.waiting, run.started = deepcopy(reply.tool_calls), None
                return reply
            except ParseError as error:
                messages = [*messages, *answered(step.reply, str(error))]

    def act(self, name: str, arguments: Json | str) -> str:
        """Run a tool, and return its result, or what went wrong, as text for the model."""
        run = run_of(self)
        try:
            call = run.call_for(name, self.tools.read_arguments(name, arguments))
        except ToolError as error:
            call = ToolCall("", name, {}, problem=str(error))
        if step := run.replayed(call):
            return step.content
        run.check()
        if run.started == {} and self.tools.is_safe(name):
            for safe in takewhile(lambda c: self.tools.is_safe(c.name), run.waiting[:MORE_AT_ONCE]):
                run.started[id(safe)] = in_thread(partial(self._use_tool, run, safe))
        early = run.started.pop(id(call), None) if run.started else None
        return self._record(run, wait_for(early) if early else self._use_tool(run, call)).content

    def allow_side_by_side(self) -> None:
        """Promise to `act` on all the latest reply's calls, so that safe ones can start early."""
        # A subclass's own `act` may be a guard, which must see a call before it starts.
        if self.tool_timeout is not None and getattr(self.act, "__func__", None) is Moves.act:
            run_of(self).started = {}

    def _call_model(self, run: Run, work: list[Json], schemas: Schemas, options: Json) -> Step:
        def on_summary(reply: Message, request: str) -> None:
            run.charge(reply, request)
            run.check(self.max_steps)

        run.check(self.max_steps)
        started, run.text, run.shown = monotonic(), "", ""
        if self.streams_text and run.relay.has_reader:
            options = options | {"on_text": partial(run.show_text, schemas)}
        chat, manager = partial(self.llm.chat, **options), self.context_manager
        reply, sent = run.turn.send(chat, work, self.system_prompt, schemas, manager, on_summary)
        run.charge(reply, sent)
        if reply.finish_reason == "incomplete" and not reply.tool_calls:
            raise LLMError("The stream ended early, so the reply is incomplete. Run it again.")
        if reply.finish_reason == "length" and reply.content and "max_tokens" not in options:
            reply.content += CUT_OFF
        model, seconds = self.llm.config.model, monotonic() - started
        return self._record(run, Step("model", model, reply.content, seconds=seconds, reply=reply))

    def _use_tool(self, run: Run, call: ToolCall) -> Step:
        started, failed, gist = monotonic(), False, ""
        about = {"gen_ai.tool.name": call.name, "gen_ai.tool.call.id": call.id or None}
        with span("execute_tool", call.name, about) as learned:
            try:
                if call.problem:
                    raise ToolError(f"{call.problem} Nothing was run. Make the call again.")
                tool = self.tools[call.name]
                work = self.tools.prepare(call.name, deepcopy(call.arguments))
                if tool.risky:
                    self._get_approval(run, call, gist := gist_of(tool.name, work))
                    started = monotonic()
                if self.tool_timeout is None:
                    text = run.relay.on_readers_thread(partial(call_here, work))
                else:
                    text = call_within(None if tool.has_own_limits else self.tool_timeout, work)
            except ToolError as error:
                text, failed, learned["error.type"] = f"Error: {error}", True, "ToolError"
                run.timed_out += [gist] if gist and TIMED_OUT.search(text) else []
        text = clip(hide_keys(mend(text)), MAX_RESULT) or "(no output)"
        return Step("tool", call.name, text, call.arguments, failed, monotonic() - started)

    def _get_approval(self, run: Run, call: ToolCall, gist: str) -> None:
        if gist in run.timed_out:
            raise ToolError("This call timed out, and may have worked, so it cannot be repeated.")
        if self.approve == "later":
            approved = run.decision(call)
        else:
            asking = partial(may_run, self.tools[call.name], call.arguments, self.approve)
            approved = run.relay.on_readers_thread(asking)
        run.check()  # It may have been cancelled while the person made up their mind.
        if not approved:
            raise ToolError(
                f"{call.name} was not approved, so it was not run. Do not try it again."
            )

    def _record(self, run: Run, step: Step) -> Step:
        run.steps.append(step)
        run.journal.append(step)
        if log.isEnabledFor(logging.INFO):
            number = run.calls + (step.kind == "model")
            log.info("Step %d, %s %.300r", number, step.kind, hide_keys(str(step)))
        if on_step := self.on_step:
            run.relay.on_readers_thread(lambda: awaited(on_step(step)))
        run.relay.hand(step)
        return step
