"""Run a tool where it cannot hang the agent."""

import asyncio
import contextvars
import inspect
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from ..errors import ToolError
from .results import as_text

T = TypeVar("T")


class Job:
    """A call on a daemon thread. Python cannot stop a thread, so one that hangs is left behind."""

    def __init__(self, work: Callable[[], Any], timeout: float | None) -> None:
        self.timeout, self.started = timeout, time.monotonic()
        self.future: Future[str] = Future()
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(self._do, work), daemon=True).start()

    def _do(self, work: Callable[[], Any]) -> None:
        try:
            self.future.set_result(call_here(work))
        except BaseException as error:
            self.future.set_exception(error)

    def result(self) -> str:
        """Wait for the tool's text, or raise `ToolError`."""
        try:
            return wait_for(self.future, self.timeout, since=self.started)
        except TimeoutError:
            raise ToolError(
                f"The tool timed out after {self.timeout:g} s. It may still take effect."
            ) from None


def wait_for(future: Future[T], seconds: float | None, since: float | None = None) -> T:
    """Like `future.result(seconds)`, but in short waits, so that Ctrl-C works on Windows."""
    since = time.monotonic() if since is None else since
    while not (wait([future], 0.05).done or future.cancelled()):
        if seconds is not None and time.monotonic() - since > seconds:
            raise TimeoutError
    return future.result()


def call_here(work: Callable[[], Any]) -> str:
    """Run a tool on this thread. Whatever goes wrong in it becomes a `ToolError`."""
    try:
        value = work()
        if inspect.isawaitable(value):
            return _await(value)
        return as_text(value)
    except ToolError:
        raise
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        raise ToolError(f"{type(error).__name__}: {error}") from error


def _await(awaitable: Awaitable[Any]) -> str:
    """Jupyter's own event loop is busy running this cell, so use a new one on another thread."""

    async def value() -> Any:
        return await awaitable

    return Job(lambda: asyncio.run(value()), timeout=None).result()
