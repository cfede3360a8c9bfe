"""Turn work that tells of its progress into a stream of events, which the visitor can stop."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import copy_context
from queue import SimpleQueue

from .page import Json

Report = Callable[[Json], None]


def with_progress(work: Callable[[Report], Json]) -> Iterator[Json]:
    """Run `work` on a thread. Yield what it reports as it happens, and then its result."""
    events: SimpleQueue[Json | None] = SimpleQueue()
    still_wanted: SimpleQueue[bool] = SimpleQueue()

    def report(event: Json) -> None:
        events.put({"type": "progress", **event})
        if not still_wanted.get():
            raise CancelledError  # The visitor has gone, so spend no more on them.

    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(copy_context().run, work, report)  # in the page's language
        result.add_done_callback(lambda _: events.put(None))
        try:
            for event in iter(events.get, None):
                yield event
                still_wanted.put(True)
            yield result.result()
        finally:
            still_wanted.put(False)
