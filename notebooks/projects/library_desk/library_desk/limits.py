"""How often, and how many at once."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException

from helloagents_lite.course.catalogue import say


class Rate:
    """At most `limit` uses in any `seconds`. A refused use does not count."""

    def __init__(
        self,
        limit: int,
        seconds: int,
        what: Callable[[int], str],  # states the limit, in the language of the page that met it
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.limit, self.seconds, self.what, self.clock = limit, seconds, what, clock
        self._uses: deque[float] = deque()
        self._lock = threading.Lock()

    def use(self) -> None:
        with self._lock:
            now = self.clock()
            while self._uses and self._uses[0] <= now - self.seconds:
                self._uses.popleft()
            if len(self._uses) >= self.limit:
                wait = math.ceil(self._uses[0] + self.seconds - now)
                reason = say(f"{self.what(self.limit)} Try again in {wait} s.")
                raise HTTPException(429, reason, {"Retry-After": str(wait)})
            self._uses.append(now)


class Seats:
    """An answer holds a thread while the model writes, so one user must not take them all."""

    def __init__(self, count: int) -> None:
        self.count, self._free = count, threading.Semaphore(count)

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self._free.acquire(blocking=False):
            raise HTTPException(
                429, say(f"The limit is {self.count} questions at once. Wait for one.")
            )
        try:
            yield
        finally:
            self._free.release()
