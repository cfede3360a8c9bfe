"""Run a model's calls: safe ones side by side, and risky ones in turn and only with a yes."""

import json
import re
from collections.abc import Callable
from concurrent.futures import Future
from copy import copy, deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from time import monotonic

from ..errors import ToolError
from ..keys import hide_keys
from ..messages import Json, ToolCall, mend
from ..threads import in_thread, wait_for
from ..tracing import span
from .calling import call_here, call_within
from .registry import ToolRegistry

SIDE_BY_SIDE = 16
TIMED_OUT = re.compile(r"(?i)timed out|timeout|may still take effect")  # in a tool's error
Outcome = tuple[str, bool, float]  # the text for the model, whether it failed, and the seconds


@dataclass
class Dispatcher:
    approve: Callable[[ToolCall], bool]
    run_here: Callable[[Callable[[], str]], str]  # runs a tool that has no timeout
    timed_out: list[str]  # risky calls whose outcome is unknown, so they must not run again
    waiting: list[ToolCall] = field(default_factory=list)  # the latest reply's, until they are used
    may_start_early: bool = False
    started: dict[int, Future[Outcome]] = field(default_factory=dict)  # by the call's id

    def expect(self, calls: list[ToolCall]) -> None:
        self.waiting, self.may_start_early, self.started = [*map(copy, calls)], False, {}

    def find(self, name: str, given: Json | str, tools: ToolRegistry) -> ToolCall:
        """The model's own call with this name, which knows its id and whether it is broken."""
        alike = [n for n, call in enumerate(self.waiting) if call.name == name]
        same = [n for n in alike if self.waiting[n].arguments == given]
        call = self.waiting.pop((same or alike)[0]) if alike else ToolCall("", name, {})
        try:
            call.arguments = tools.read_arguments(name, given)
        except ToolError as error:
            call.problem = str(error)
        return call

    def use(self, call: ToolCall, tools: ToolRegistry, timeout: float | None) -> Outcome:
        if early := self.started.pop(id(call), None):
            return wait_for(early)
        if self.may_start_early and timeout and tools.is_safe(call.name):
            following = self.waiting[: SIDE_BY_SIDE - 1]
            for safe in takewhile(lambda each: tools.is_safe(each.name), following):
                self.started[id(safe)] = in_thread(partial(self._use, safe, tools, timeout))
        return self._use(call, tools, timeout)

    def _use(self, call: ToolCall, tools: ToolRegistry, timeout: float | None) -> Outcome:
        started, failed, gist = monotonic(), False, ""
        about = {"gen_ai.tool.name": call.name, "gen_ai.tool.call.id": call.id or None}
        with span("execute_tool", call.name, about) as learned:
            try:
                if call.problem:
                    raise ToolError(f"{call.problem} Nothing was run. Make the call again.")
                tool, work = tools[call.name], tools.prepare(call.name, deepcopy(call.arguments))
                if tool.risky:
                    checked = [tool.name, work.args, work.keywords]  # however they were spelled
                    gist = json.dumps(checked, default=repr, sort_keys=True)
                    self._get_approval(call, gist)
                    started = monotonic()
                if timeout is None:
                    text = self.run_here(partial(call_here, work))
                else:
                    text = call_within(None if tool.has_own_limits else timeout, work)
            except ToolError as error:
                text, failed, learned["error.type"] = f"Error: {error}", True, "ToolError"
                if gist and TIMED_OUT.search(text):
                    self.timed_out.append(gist)
        return hide_keys(mend(text)) or "(no output)", failed, monotonic() - started

    def _get_approval(self, call: ToolCall, gist: str) -> None:
        if gist in self.timed_out:
            raise ToolError("This call timed out, and may have worked, so it cannot be repeated.")
        if not self.approve(call):
            raise ToolError(
                f"{call.name} was not approved, so it was not run. Do not try it again."
            )
