"""Run a tool where it cannot hang the agent."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from typing import Any

from ..errors import ToolError
from ..threads import awaited, in_thread, wait_for
from .results import as_text

# A tool's crash becomes text for the model. A list that is set here gets the errors themselves,
# sub-agents' too, which is how `evaluate` learns of an outage.
crashes: ContextVar[list[BaseException]] = ContextVar("crashes")


def call_here(work: Callable[[], Any]) -> str:
    """Run a tool on this thread. Whatever goes wrong in it becomes a `ToolError`."""
    try:
        value = work()
        return as_text(awaited(_items(value) if inspect.isasyncgen(value) else value))
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        crashes.get([]).append(error)
        if isinstance(error, ToolError):
            raise
        raise ToolError(f"{type(error).__name__}: {error}") from error


async def _items(source: AsyncIterator[Any]) -> list[Any]:
    return [item async for item in source]


def call_within(seconds: float | None, work: Callable[[], Any]) -> str:
    """Run a tool on a thread of its own, and stop waiting for it after so many seconds."""
    try:
        return wait_for(in_thread(lambda: call_here(work)), seconds)
    except TimeoutError:
        raise ToolError(
            f"The tool timed out after {seconds:g} s. It may still take effect."
        ) from None
