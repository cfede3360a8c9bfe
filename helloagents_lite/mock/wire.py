"""The HTTP side of the mock: read a request, write a completion or a stream of chunks."""

import json
import socketserver
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import TYPE_CHECKING, Any

from ..messages import Json
from . import faults
from .rules import TOKEN, Reply
from .strict import Refusal

if TYPE_CHECKING:
    from .server import Mock

MAX_BODY_BYTES = 20_000_000


def completion(reply: Reply, model: str) -> Json:
    choice = {"index": 0, "message": reply.message, "finish_reason": reply.finish_reason}
    return _envelope("chat.completion", model, [choice]) | {"usage": reply.usage}


def chunks(reply: Reply, model: str, with_usage: bool) -> Iterator[Json]:
    for delta in _deltas(reply.message):
        yield _chunk(model, delta, None)
    yield _chunk(model, {}, reply.finish_reason)
    if with_usage:
        yield _envelope("chat.completion.chunk", model, []) | {"usage": reply.usage}


def _envelope(kind: str, model: str, choices: list[Json]) -> Json:
    return {"id": "chatcmpl-mock", "object": kind, "created": 0, "model": model, "choices": choices}


def _chunk(model: str, delta: Json, finish_reason: str | None) -> Json:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return _envelope("chat.completion.chunk", model, [choice])


def _deltas(message: Json) -> Iterator[Json]:
    yield {name: value for name, value in message.items() if name not in ("content", "tool_calls")}
    for token in TOKEN.findall(message.get("content") or ""):
        yield {"content": token}
    for index, call in enumerate(message.get("tool_calls") or []):
        arguments = call["function"]["arguments"]
        opening = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
        yield {"tool_calls": [opening]}
        for piece in TOKEN.findall(arguments) if isinstance(arguments, str) else [arguments]:
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    mock: "Mock"


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # A client may hang up at any time.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the access log out of the lesson's output."""

    def do_GET(self) -> None:
        if self.path != "/v1/models":
            return self._send(404, self._wrong_path().body)
        model = {"id": self.server.mock.model, "object": "model", "created": 0, "owned_by": "mock"}
        self._send(200, {"object": "list", "data": [model]})

    def do_POST(self) -> None:
        try:
            self._chat(self._read_body())
        except Refusal as refusal:
            self._send(refusal.status, refusal.body)

    def _wrong_path(self) -> Refusal:
        return Refusal("The mock serves /v1/chat/completions and /v1/models.", 404)

    def _read_body(self) -> Any:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self.close_connection = True
            raise Refusal(f"The body needs a length, of at most {MAX_BODY_BYTES:,} bytes.", 413)
        data = self.rfile.read(int(length))
        if self.path != "/v1/chat/completions":
            raise self._wrong_path()
        try:
            return json.loads(data)
        except (ValueError, RecursionError):
            raise Refusal("The body is not valid JSON, or is nested too deeply.") from None

    def _chat(self, body: Json) -> None:
        mock = self.server.mock
        request = mock._admit(body)
        fault = mock._take_fault(*faults.RESPONSES, *faults.CONNECTION)
        if fault in faults.RESPONSES:
            return self._send(*faults.RESPONSES[fault])
        if fault == "silence":
            mock._closed.wait()
        if fault and not (fault == "cut_stream" and body.get("stream")):
            self.close_connection = True
            return
        reply = mock._reply(request)
        if not body.get("stream"):
            return self._send(200, completion(reply, mock.model))
        with_usage = bool((body.get("stream_options") or {}).get("include_usage"))
        events = [*map(json.dumps, chunks(reply, mock.model, with_usage)), "[DONE]"]
        if fault == "cut_stream":
            events = events[: max(1, (len(events) - 3) // 2 + 1)]
        self._send(200, "".join(f"data: {event}\n\n" for event in events), "text/event-stream")

    def _send(self, status: int, body: Json | str, kind: str = "text/html") -> None:
        if not isinstance(body, str):
            body, kind = json.dumps(body), "application/json"
        data = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data)
