"""Send one request through the `openai` SDK, and yield the JSON that comes back."""

import json
import ssl
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING

import httpx2

from ..config import Config, is_loopback
from ..errors import LLMError
from ..keys import remember_key, remember_secrets
from ..messages import Json, mend
from .failures import CHECK_URL, TemporaryError, explain

if TYPE_CHECKING:
    import openai

MAX_REPLY_BYTES = 50_000_000
LABELS = ("role", "id", "type", "name", "format", "finish_reason")  # Empty events have these too.


def make_client(config: Config, timeout: float) -> "openai.OpenAI":
    """An SDK client that leaves retrying to us, and keeps a proxy away from local servers."""
    import openai  # It takes most of a second, which a tool server or a parser need not wait for.

    remember_key(config.api_key)
    remember_secrets(config.extra_body)
    key = config.api_key or "no-key"
    return openai.OpenAI(
        # Given both ways, or the SDK would take an OpenAI key from the environment.
        api_key=key,
        default_headers={"Authorization": f"Bearer {key}"},
        base_url=config.base_url,
        timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
        max_retries=0,
        http_client=(
            openai.DefaultHttpxClient(trust_env=False, verify=_certificates())
            if is_loopback(config.base_url)
            else openai.DefaultHttpxClient()
        ),
    )


@cache
def _certificates() -> ssl.SSLContext:
    """Loading these is most of a new client's cost, and an exercise's check makes dozens."""
    return httpx2.create_ssl_context(trust_env=False)


class Transport:
    """One attempt at a request. Every way that it can fail becomes an `LLMError`."""

    def __init__(self, config: Config, timeout: float) -> None:
        self.config, self.timeout = config, timeout
        self.client = make_client(config, timeout)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process gets the settings, and opens its own connections."""
        return Transport, (self.config, self.timeout)

    def send(self, body: Json) -> Generator[Json, None, None]:
        """Yield each event of a streamed reply, or the one object of a plain reply."""
        import openai

        # Unlike `create`, `post` does not inspect the whole conversation again on each call.
        post = partial(self.client.post, "/chat/completions", cast_to=httpx2.Response, stream=True)
        try:
            try:
                response = post(body=body)
            except UnicodeEncodeError:
                response = post(body=mend(body))
            with closing(response):
                yield from self._events(response)
        except openai.APIStatusError as error:
            raise explain(error.status_code, error.response.text, error.response.headers) from None
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            raise TemporaryError(
                f"No reply from {self.config.base_url} within the timeout of {self.timeout:g} s. "
                "Check LLM_BASE_URL and your network, or pass a longer timeout."
            ) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            raise TemporaryError(
                f"The connection to {self.config.base_url} failed: {error.__cause__ or error}. "
                "Check LLM_BASE_URL and your network or proxy. Is a local server running?"
            ) from None

    def _events(self, response: httpx2.Response) -> Iterator[Json]:
        """Split the body into events, if it is a stream of them.

        A busy server sends blank lines, comments or empty events, which keep the SDK's timeout
        from firing. So we keep our own deadline, which only what the model writes can renew.
        """
        deadline = time.monotonic() + self.timeout
        unfinished, plain, is_stream = bytearray(), bytearray(), False
        for chunk in chain(response.iter_bytes(), [b"\n"]):
            *lines, rest = chunk.split(b"\n")
            for ending in lines:
                line, unfinished = unfinished + ending, bytearray()
                if not line.startswith(b"data:"):
                    plain += b"" if line.startswith(b":") else line + b"\n"
                    continue
                is_stream = True
                if (payload := bytes(line[5:]).strip()) not in (b"", b"[DONE]"):
                    event, left = _read_json(payload), deadline - time.monotonic()
                    yield event  # The time that our reader takes is not the server's.
                    is_progress = _has_text(event.get("choices"))
                    deadline = time.monotonic() + (self.timeout if is_progress else left)
            unfinished += rest
            if time.monotonic() > deadline:
                raise TimeoutError
            if response.num_bytes_downloaded > MAX_REPLY_BYTES:
                raise LLMError(f"The reply is over {MAX_REPLY_BYTES:,} bytes. {CHECK_URL}")
        if not is_stream:
            yield _read_json(bytes(plain).strip())


def _has_text(part: object) -> bool:
    if isinstance(part, dict):
        return any(_has_text(value) for name, value in part.items() if name not in LABELS)
    if isinstance(part, list):
        return any(map(_has_text, part))
    return isinstance(part, str) and bool(part.strip())


def _read_json(payload: bytes) -> Json:
    try:
        data = json.loads(payload.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        if payload[:1] in b"{[":
            raise TemporaryError("The server's reply was empty or cut off.") from None
        raise LLMError(f"The server sent a web page or text, not JSON. {CHECK_URL}") from None
    if isinstance(data, list) and data:
        data = data[0]
    if not isinstance(data, dict):
        raise LLMError(f"The server's reply is not a chat completion. {CHECK_URL}")
    if error := data.get("error"):  # a failure, although the status was 200
        code = str(error.get("code") if isinstance(error, dict) else "")
        status = int(code) if len(code) == 3 and code.isdecimal() else 200
        raise explain(status, json.dumps(error, ensure_ascii=False), {})
    return data
