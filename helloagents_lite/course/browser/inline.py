"""A browser's Python has one thread. Work that can run at once does, and the rest says so."""

import builtins
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, NoReturn, TypeVar

from ...threads import settle
from ...tools import calling, dispatch
from .imports import Lacking

T = TypeVar("T")


def run_now(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    copy_context().run(settle, future, work)
    return future


def refuse(what: str) -> Callable[..., NoReturn]:
    def refused(*args: object, **options: object) -> NoReturn:
        raise Lacking(what)

    return refused


def replace(owner: object, **members: object) -> None:
    for name, member in members.items():
        setattr(owner, name, member)


def install() -> None:
    replace(calling, in_thread=run_now)  # So a slow tool is never cut short.
    replace(dispatch, in_thread=run_now)
    replace(ThreadPoolExecutor, submit=_submit)
    replace(threading.Thread, start=_start, join=lambda self, timeout=None: None)
    replace(threading.Condition, wait=refuse("threads"))  # Nobody could end the wait.
    replace(builtins, input=refuse("input"))


def _submit(self: object, work: Callable[..., T], /, *args: Any, **options: Any) -> Future[T]:
    return run_now(partial(work, *args, **options))


def _start(self: Any) -> None:
    """A server needs no thread, since `network` calls it with each request."""
    if getattr(self._target, "__name__", "") != "serve_forever":
        raise Lacking("threads")
