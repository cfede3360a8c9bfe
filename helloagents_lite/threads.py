"""Let plain code wait for threads and coroutines, and let a stream or a coroutine wait for it."""

import asyncio
import inspect
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")
R = TypeVar("R")
Loop = asyncio.AbstractEventLoop
callers_loop: ContextVar[Loop | None] = ContextVar("loop", default=None)
_this_thread = threading.local()


def settle(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Start the work. Python cannot stop a thread, so as a daemon it can at least be left."""
    future: Future[T] = Future()
    threading.Thread(target=copy_context().run, args=(settle, future, work), daemon=True).start()
    return future


def wait_for(future: Future[T], seconds: float | None = None) -> T:
    """Like `future.result(seconds)`, but in short waits, so that Ctrl-C works on Windows."""
    since = time.monotonic()
    while not (wait([future], 0.05).done or future.cancelled()):
        if seconds is not None and time.monotonic() - since > seconds:
            raise TimeoutError
    return future.result()


def awaited(value: Any) -> Any:
    """The value itself or, if an `async` function gave it, its result."""
    if not inspect.isawaitable(value):
        return value

    async def result() -> Any:
        callers_loop.set(None)  # Code that blocks the loop must not also wait for it.
        try:
            return await value
        except SystemExit as error:  # It would stop the caller's loop.
            raise RuntimeError(f"SystemExit: {error}") from None

    if loop := callers_loop.get():
        return wait_for(asyncio.run_coroutine_threadsafe(result(), loop))
    # Jupyter's own event loop is busy running this cell, so use a new one on another thread.
    return wait_for(in_thread(lambda: asyncio.run(result())))


class Relay(Generic[T]):
    """Runs `work` on a thread, and passes on what it hands over, and last what it returns.

    As in a generator, the work goes on only when its reader asks for more.
    """

    def __init__(self, owner: object, work: Callable[[], T]) -> None:
        self.owner, self.work = owner, work
        self.has_reader = self.is_async = self.is_done = self.is_closed = False
        self.on_close: Callable[[], None] = lambda: None
        self._unread_since: float | None = None
        self._requests: SimpleQueue[Future[Any]] = SimpleQueue()
        self._wanted: Future[Any] = Future()  # the request that the work will answer next

    @staticmethod
    def of(owner: object) -> "Relay[Any]":
        """The relay that this thread works for, if it is the owner's; or one that does nothing."""
        relay = getattr(_this_thread, "relay", None)
        return relay if relay and relay.owner is owner else Relay(None, lambda: None)

    def read(self) -> Iterator[Any]:
        with self._working(has_reader=True):
            while not self.is_done:
                if isinstance(event := wait_for(self._next()), partial):
                    event()
                else:
                    yield event

    async def aread(self) -> AsyncIterator[Any]:
        with self._working(has_reader=True, loop=asyncio.get_running_loop()):
            while not self.is_done:
                yield await asyncio.wrap_future(self._next())

    async def aresult(self) -> T:
        with self._working(has_reader=False, loop=asyncio.get_running_loop()):
            return await asyncio.wrap_future(self._next())

    def hand(self, event: Any) -> None:
        """Give the reader an event, and wait until it wants the next."""
        if event and self.has_reader and not self.is_closed:
            self._unread_since = None if isinstance(event, partial) else time.monotonic()
            self._wanted.set_result(event)
            self._wanted, self._unread_since = self._requests.get(), None

    def unread_for(self) -> float:
        return time.monotonic() - since if (since := self._unread_since) else 0

    def call(self, function: Callable[..., R], *args: Any) -> R:
        """Call the user's code on the reader's thread, where its SQLite connection, say, works."""

        def work() -> R:
            return cast(R, awaited(function(*args)))

        if self.is_async or not self.has_reader:  # An event loop must not be blocked.
            return work()
        future: Future[R] = Future()
        self.hand(partial(copy_context().run, settle, future, work))
        return future.result(timeout=0)  # A reader that has left runs nothing.

    @contextmanager
    def _working(self, has_reader: bool, loop: Loop | None = None) -> Iterator[None]:
        self.has_reader, self.is_async = has_reader, bool(loop)
        try:
            in_thread(partial(self._work, loop))
            yield
        finally:
            self.is_closed = True
            self.on_close()
            self._requests.put(Future())

    def _next(self) -> Future[T]:
        wanted: Future[T] = Future()
        wanted.set_running_or_notify_cancel()  # Now only the thread can settle it.
        self._requests.put(wanted)
        return wanted

    def _work(self, loop: Loop | None) -> None:
        callers_loop.set(loop or callers_loop.get())
        _this_thread.relay, self._wanted = self, self._requests.get()
        outcome: Future[T] = Future()
        settle(outcome, self.work)
        self.is_done = True
        settle(self._wanted, outcome.result)
