"""Run the calls of one reply: safe ones side by side, risky ones in turn and only with a yes."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ..errors import ToolError
from ..messages import ToolCall
from ..tools.base import may_run
from ..tools.calling import Job, call_here
from ..tools.results import as_text

if TYPE_CHECKING:
    from .base import BaseAgent

MAX_SIDE_BY_SIDE = 16


class Outcome(NamedTuple):
    text: str
    failed: bool


def run_calls(calls: list[ToolCall], agent: "BaseAgent") -> Iterator[Outcome]:
    """Yield each call's outcome, in the order of the calls."""
    running: list[Callable[[], str]] = []
    for call in calls:
        alone = agent.tool_timeout is None or _is_risky(call, agent)
        if alone or len(running) == MAX_SIDE_BY_SIDE:
            yield from map(_outcome, running)
            running = []
        try:
            running.append(_start(call, agent))
        except ToolError as error:
            running.append(partial(_raise, error))  # reported in its turn, like any result
        if alone:
            yield _outcome(running.pop())
    yield from map(_outcome, running)


def _is_risky(call: ToolCall, agent: "BaseAgent") -> bool:
    try:
        return agent.tools[call.name].risky
    except ToolError:
        return False


def _start(call: ToolCall, agent: "BaseAgent") -> Callable[[], str]:
    """Start the call, and return the function that waits for its text."""
    if call.problem:
        raise ToolError(f"{call.problem} Nothing was run. Make the call again.")
    tool = agent.tools[call.name]
    work = agent.tools.prepare(call.name, deepcopy(call.arguments))
    if not may_run(tool, call.arguments, agent.approve):
        raise ToolError(f"{tool.name} was not approved, so it was not run. Do not try it again.")
    if agent.tool_timeout is None:
        return partial(call_here, work)
    return Job(work, None if tool.has_own_limits else agent.tool_timeout).result


def _raise(error: ToolError) -> str:
    raise error


def _outcome(wait_for_text: Callable[[], str]) -> Outcome:
    try:
        return Outcome(wait_for_text(), failed=False)
    except ToolError as error:
        return Outcome(f"Error: {as_text(str(error))}", failed=True)
