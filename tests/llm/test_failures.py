"""The errors that providers send, played by a loopback stand-in."""

import json
import threading
import time
import traceback
from email.utils import formatdate
from itertools import count
from types import SimpleNamespace

import pytest

from helloagents_lite import HelloAgentsLLM, LLMError
from helloagents_lite.errors import ContextOverflowError
from helloagents_lite.llm import transport


def error(message="", **fields):
    return {"error": {"message": message, **fields}}


def finished(reason):
    return {"choices": [{"message": {"content": "Hi"}, "finish_reason": reason}]}


TEMPORARY = [
    (408, error()),
    (429, error(code="1302")),
    (429, error(type="insufficient_quota", message="see error-code#token-limit")),
    (429, error("Too many requests at this context length")),
    (500, error()),
    (200, finished("insufficient_system_resource")),
    (200, finished("abort")),
    (502, "<html>Bad gateway</html>"),
    (200, {"choices": []}),
    (200, {"choices": None}),
    (200, error("upstream", code=502)),
    (200, error("Provider returned error")),
    (200, finished("network_error")),
    (200, "\n\n"),
    (200, '{"choices": [{"mess'),
]
FINAL = [
    (401, error(), "LLM_API_KEY"),
    (400, [error("API key not valid.", code=400)], "LLM_API_KEY"),
    (200, error("No auth", code=401), "LLM_API_KEY"),
    (429, error(type="insufficient_quota", code=None), "no balance"),
    (429, error(code="credit_balance_exhausted"), "no balance"),
    (429, error("余额不足", code="1113"), "no balance"),
    (429, error(type="exceeded_current_quota_error"), "no balance"),
    (402, error(), "no balance"),
    (400, error(code="Arrearage"), "no balance"),
    (404, error("model 'x' not found"), "LLM_MODEL_ID"),
    (400, error("Model Not Exist"), "LLM_MODEL_ID"),
    (400, error("模型不存在", code="1211"), "LLM_MODEL_ID"),
    (404, "404 page not found", "LLM_BASE_URL"),
    (200, "<!doctype html><p>Sign in", "LLM_BASE_URL"),
    (200, {"choices": ["Hi"]}, "LLM_BASE_URL"),
    (400, error("enable_thinking must be set to false"), "LLM_EXTRA_BODY"),
    (400, error("Function tools fail", param="reasoning_effort"), '"reasoning_effort": "none"'),
    (400, error("Use /v1/responses for tools"), "LLM_MODEL_ID"),
    (400, error("Provider error", metadata={"raw": "the real cause"}), "the real cause"),
    (200, finished("sensitive"), "content filter"),
    (200, finished("content_filter: RECITATION"), "content filter"),
]
OVERFLOWS = [
    (400, error("This model's maximum context length is 8192 tokens")),
    (400, error(code="context_length_exceeded")),
    (400, error("Range of input length should be [1, 30720]")),
    (400, error("Your request exceeded model token limit")),
    (400, [error("The input token count (9) exceeds the maximum")]),
    (400, error(code="1261")),
    (400, error("Your input exceeds the context window of this model")),
    (500, error(type="exceed_context_size_error")),
    (400, error("Trying to keep 9000 tokens, with a context length of 8192")),
    (400, error("Input is too long for requested model")),
]


@pytest.fixture(params=["invoke", "stream"])
def ask(request, provider):
    return lambda **options: "".join(getattr(provider.llm(**options), request.param)("Hello"))


@pytest.mark.parametrize(("status", "body"), TEMPORARY)
def test_a_temporary_failure_is_retried(provider, status, body):
    assert provider.responds(body, status).replies("Hi").llm().invoke("Hello") == "Hi"
    assert len(provider.bodies) == 2


def test_retries_back_off_and_end(provider, waits, ask):
    provider.responds(error("busy"), 503)
    with pytest.raises(LLMError, match="4 tries.*busy"):
        ask()
    assert len(provider.bodies) == 4
    assert 0 < waits[0] < waits[1] < waits[2] <= 2


@pytest.mark.parametrize(
    ("status", "header", "value", "seconds"),
    [
        (429, "Retry-After", "7", 7),
        (402, "Retry-After", "7", 7),
        (429, "retry-after-ms", "5000", 5),
        (429, "Retry-After", "86400", 30),
        (429, "Retry-After", "a date", 30),
    ],
)
def test_retry_after_is_honoured_up_to_a_cap(provider, waits, status, header, value, seconds):
    value = formatdate(time.time() + 3600, usegmt=True) if value == "a date" else value
    provider.responds(error(), status, {header: value}).replies("Hi").llm().invoke("Hello")
    assert waits == [seconds]


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        (error(details=[{"retryDelay": "12s"}]), 12),
        (error("Rate limit reached. Please try again in 6.5s."), 6.5),
        (error("Please try again in 4500ms."), 4.5),
        (error("Please retry after 20 seconds."), 20),
    ],
)
def test_a_wait_may_be_asked_for_in_the_body(provider, waits, body, seconds):
    provider.responds(body, 429).replies("Hi").llm().invoke("Hello")
    assert waits == [seconds]


@pytest.mark.parametrize(("status", "body", "fix"), FINAL)
def test_a_final_failure_names_the_fix_at_once(provider, ask, status, body, fix):
    provider.responds(body, status)
    with pytest.raises(LLMError, match=fix):
        ask()
    assert len(provider.bodies) == 1


@pytest.mark.parametrize(("status", "body"), OVERFLOWS)
def test_an_overflow_has_its_own_error(provider, status, body):
    with pytest.raises(ContextOverflowError):
        provider.responds(body, status).llm().invoke("Hello")
    assert len(provider.bodies) == 1


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_an_echoed_key_never_shows(provider, ask, caplog, status):
    caplog.set_level("INFO")
    provider.responds(error(f"Bad: {provider.key}"), status)
    with pytest.raises(LLMError, match=r"\[key\]") as caught:
        ask()
    assert provider.key not in "".join(traceback.format_exception(caught.value)) + caplog.text


EMPTY_DELTAS = [
    {"role": "assistant", "content": ""},
    {"content": "\n", "reasoning_content": ""},
    {"tool_calls": [{"id": "a", "type": "function", "function": {"arguments": ""}}]},
]
FILLERS = [b"", b"\n", b": keep-alive\n\n", b'data: {"id": "a", "choices": []}\n\n']
FILLERS += [f"data: {json.dumps({'choices': [{'delta': d}]})}\n\n".encode() for d in EMPTY_DELTAS]
FILLERS += [b" ", b'data: {"choices": [{"delta": {}, "filter": {"severity": "safe"}}]}\n\n']


@pytest.mark.parametrize("filler", FILLERS)
def test_a_server_that_only_keeps_the_line_open_times_out(provider, ask, filler):
    over = threading.Event()

    class Dribble:
        def __iter__(self):
            while not over.wait(0.01):
                yield filler

    provider.responds(Dribble())
    try:
        with pytest.raises(LLMError, match="timeout"):
            ask(timeout=0.1)
    finally:
        over.set()


@pytest.mark.parametrize("field", ["content", "reasoning_content", "reasoning"])
def test_what_the_model_writes_renews_the_timeout(provider, monkeypatch, field):
    ticks = count()  # The clock moves a second whenever the transport looks at it.
    monkeypatch.setattr(transport, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    provider.streams(*[{field: "a"}] * 100, {"content": "!"})
    assert "".join(provider.llm(timeout=20).stream("Hello")).endswith("!")
    assert len(provider.bodies) == 1


def test_a_server_that_is_down(provider):
    provider.shutdown()
    provider.server_close()
    with pytest.raises(LLMError, match="LLM_BASE_URL"):
        HelloAgentsLLM("demo", base_url=provider.url).invoke("Hello")
