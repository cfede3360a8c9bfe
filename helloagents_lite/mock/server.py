"""`Mock`: decide what to answer to each request."""

import json
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Self

from ..config import Config
from ..llm import HelloAgentsLLM
from ..messages import Json, text_of
from . import faults
from .rules import TOKEN, Answer, Call, Reply, Request, Rule, to_reply, token_cap
from .strict import Refusal, validate
from .wire import Handler, Server

NO_RULE = (
    "[mock] No rule covers this request, and the mock never guesses. "
    "Add a rule to this chapter's script.py, or connect a real model in .env (see chapter 0)."
)
MODEL = "scripted-mock"
REQUESTS_KEPT = 1000


class Mock:
    """A real HTTP server on loopback that answers like a provider, by rules.

    It serves from the moment it is made. Use it in a `with` block, or call `close`.

    Args:
        rules: Functions from a `Request` to text, a `Call`, a list of calls, or `None` to pass.
            The first that answers wins.
        thinking: Act like a reasoning model, which wants its `reasoning_content` sent back.
        context_window: Refuse prompts of more tokens than this. Tokens are estimated.
        max_requests: Refuse requests past this number, so that an endless loop ends.
        model: The model id that it reports.
        port: The port; by default a free one.

    Attributes:
        url: The base URL, for any OpenAI client.
        requests: The last thousand well-formed requests.
    """

    def __init__(
        self,
        rules: Iterable[Rule] = (),
        *,
        thinking: bool = False,
        context_window: int = 128_000,
        max_requests: int | None = None,
        model: str = MODEL,
        port: int = 0,
    ) -> None:
        self.rules, self.thinking, self.model = list(rules), thinking, model
        self.context_window, self.max_requests = context_window, max_requests
        self.requests: list[Request] = []
        self._count = 0
        self._faults: deque[str] = deque()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._server = Server(("127.0.0.1", port), Handler)
        self._server.mock = self
        self.url: str = f"http://127.0.0.1:{self._server.server_address[1]}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    @cached_property
    def llm(self) -> HelloAgentsLLM:
        """A client for this server. It reads neither `.env` nor the environment."""
        return HelloAgentsLLM(config=Config(model=self.model, base_url=self.url, api_key="mock"))

    def inject(self, fault: str, times: int = 1) -> None:
        """Queue a fault for the next requests that it applies to. The mock's guide lists them."""
        if fault not in faults.FAULTS:
            raise ValueError(f"No fault is called {fault!r}. Use: {', '.join(faults.FAULTS)}.")
        with self._lock:
            self._faults.extend([fault] * times)

    def close(self) -> None:
        """Stop serving."""
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _admit(self, body: Json) -> Request:
        if self._closed.is_set():  # A client may still hold an open connection.
            raise Refusal("This mock has been closed. Use it inside its `with` block.")
        with self._lock:
            self._count += 1
            if self.max_requests is not None and self._count > self.max_requests:
                raise Refusal(f"Over {self.max_requests} requests. Does the loop ever stop?")
        try:
            validate(body, thinking=self.thinking)
        except RecursionError:
            raise Refusal("The request is nested too deeply.") from None
        request = Request(body)
        with self._lock:
            self.requests.append(request)
            del self.requests[:-REQUESTS_KEPT]
        return request

    def _take_fault(self, *applicable: str) -> str | None:
        with self._lock:
            fault = next((queued for queued in self._faults if queued in applicable), None)
            if fault:
                self._faults.remove(fault)
            return fault

    def _reply(self, request: Request) -> Reply:
        tools = request.body.get("tools")
        prompt = _count_tokens(request.body["messages"], json.dumps(tools) if tools else "")
        if prompt > self.context_window:
            raise Refusal(
                f"This model's maximum context length is {self.context_window} tokens, "
                f"and the request has {prompt}.",
                code="context_length_exceeded",
            )
        reply = self._scripted(request)
        if reply.message.get("tool_calls") and (fault := self._take_fault(*faults.CALLS)):
            reply = faults.spoiled(reply, fault)
        written = _count_tokens([reply.message])
        if reply.finish_reason == "length":
            written = token_cap(request.body) or written
        usage = {"prompt_tokens": prompt, "completion_tokens": written}
        thought = {"reasoning_content": "(scripted reasoning)"} if self.thinking else {}
        return replace(
            reply,
            message=thought | reply.message,
            usage=reply.usage or usage | {"total_tokens": prompt + written},
        )

    def _scripted(self, request: Request) -> Reply:
        if request.results and self._take_fault(faults.REPEAT):
            last, _ = request.results[-1]
            return to_reply(Call(last.name, **last.arguments), request)
        for rule in self.rules:
            try:
                if (answer := rule(request)) is not None:
                    return to_reply(answer, request)
            except Refusal:
                raise
            except Exception as error:  # Not a 500: a client would retry, and hide the cause.
                name = getattr(rule, "__name__", "?")
                raise Refusal(f"The mock's rule {name} failed: {error!r}") from error
        return to_reply(self._uncovered(request), Request({}))  # never cut short

    def _uncovered(self, request: Request) -> Answer:
        return NO_RULE


def _count_tokens(messages: list[Json], more: str = "") -> int:
    """An estimate: a token for each short word, symbol or Chinese character, and 3 a message."""
    texts = [more, *(text_of(message.get("content")) for message in messages)]
    texts += [str(c["function"]) for m in messages for c in m.get("tool_calls") or []]
    return 3 * len(messages) + len(TOKEN.findall(" ".join(texts).strip()))
