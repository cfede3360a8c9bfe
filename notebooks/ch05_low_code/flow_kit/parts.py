"""Small parts that both lessons of chapter 5 use: a search, chapter 1's loop, and a web server."""

import inspect
import json
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from helloagents_lite import HelloAgentsLLM, ToolError
from helloagents_lite.course import world

Json = dict[str, Any]
Handle = Callable[[str, Any, Any], tuple[int, Json]]  # (path, headers, body) → (status, reply)

MAX_BODY = 1_000_000  # bytes in one request
NO_TOOL_RAN = "No tool ran, because you wrote the call as text. Make a real tool call."
PASSAGES = [passage for page in world.GUIDEBOOK.values() for passage in page.split("\n\n")]
COMMON = {"about", "and", "are", "can", "does", "for", "how", "much", "the", "what", "when", "you"}


def terms(text: str) -> set[str]:
    """The English words that matter, and each pair of neighbouring Chinese characters."""
    words = re.findall(r"[a-z]{3,}", text.lower())
    pairs = re.findall(r"(?=([一-鿿]{2}))", text)
    return {*words, *pairs} - COMMON


def search(query: str, k: int = 1) -> list[str]:
    """The k guidebook passages that share the most terms with the query, and at least one."""
    shared = {passage: len(terms(query) & terms(passage)) for passage in PASSAGES}
    ranked = sorted(PASSAGES, key=lambda passage: -shared[passage])
    return [passage for passage in ranked[:k] if shared[passage]]


def schema(function: Callable[..., object]) -> Json:
    """Describe a function to the model. Each parameter is a number if marked `float`, else text."""
    kinds = {
        name: {"type": "number" if parameter.annotation is float else "string"}
        for name, parameter in inspect.signature(function).parameters.items()
    }
    parameters = {"type": "object", "properties": kinds, "required": list(kinds)}
    described = {"name": function.__name__, "description": function.__doc__ or ""}
    return {"type": "function", "function": {**described, "parameters": parameters}}


def tool_loop(
    messages: list[Json],
    tools: Sequence[Callable[..., object]],
    llm: HelloAgentsLLM,
    max_steps: int = 3,
) -> list[Json]:
    """Chapter 1's agent. Returns the whole conversation, which ends with the answer."""
    messages, by_name = list(messages), {tool.__name__: tool for tool in tools}
    for _ in range(max_steps):
        reply = llm.chat(messages, tools=[schema(tool) for tool in tools])
        messages.append(reply.to_dict())
        if not reply.tool_calls:
            if not (tools and '"name"' in reply.content):
                return messages
            messages.append({"role": "user", "content": NO_TOOL_RAN})  # a call written as text
        for call in reply.tool_calls:
            try:
                if call.problem or call.name not in by_name:
                    raise ToolError(call.problem or f"There is no tool called {call.name}.")
                result = str(by_name[call.name](**call.arguments))
            except Exception as error:
                result = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return [*messages, {"role": "assistant", "content": f"Stopped after {max_steps} steps."}]


@contextmanager
def serve(handle: Handle) -> Iterator[str]:
    """Answer POST requests with `handle` during a `with` block, which is given the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                length = int(self.headers.get("Content-Length", 0))
                if not 0 <= length <= MAX_BODY:
                    return self.reply(413, {"message": f"The limit is {MAX_BODY:,} bytes."})
                body = json.loads(self.rfile.read(length))
            except (ValueError, RecursionError):
                return self.reply(400, {"message": "The body must be JSON."})
            try:
                status, reply = handle(self.path, self.headers, body)
            except Exception as error:
                status, reply = 500, {"message": f"{type(error).__name__}: {error}"}
            self.reply(status, reply)

        def reply(self, status: int, reply: Json) -> None:
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:  # Port 0 means any free port.
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
