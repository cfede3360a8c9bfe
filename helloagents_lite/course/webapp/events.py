"""Send progress to the page as it happens: one JSON object to a line."""

import json
import logging
from collections.abc import Generator, Iterable, Mapping
from typing import Any

import anyio
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from ...errors import HelloAgentsError
from .failures import explain


def event_stream(events: Iterable[Mapping[str, Any]]) -> StreamingResponse:
    """Return a response that sends each event as soon as it is made.

    A failure becomes a last event, `{"type": "error", "message": ...}`, since the status has
    been sent by then. If the visitor leaves, a generator is closed, and so spends no more.
    """
    return _EventStream(_lines(events))


def _lines(events: Iterable[Mapping[str, Any]]) -> Generator[str, None, None]:
    try:
        for event in events:
            yield json.dumps(event) + "\n"
    except Exception as error:
        if not isinstance(error, HelloAgentsError):
            logging.getLogger(__name__).exception("An event stream failed.")
        yield json.dumps({"type": "error", "message": explain(error)}) + "\n"
    finally:
        if isinstance(events, Generator):
            events.close()


class _EventStream(StreamingResponse):
    def __init__(self, lines: Generator[str, None, None]) -> None:
        super().__init__(lines, media_type="application/x-ndjson")
        self._lines = lines

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(self._lines.close)
