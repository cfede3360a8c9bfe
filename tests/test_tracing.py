"""The spans of model calls, seen through a tracer that needs only OpenTelemetry's API."""

import pytest
from opentelemetry import trace

from helloagents_lite import LLMError
from helloagents_lite.tracing import span


class Span(trace.NonRecordingSpan):
    def __init__(self, name, kind, attributes):
        super().__init__(trace.INVALID_SPAN_CONTEXT)
        self.name, self.kind, self.attributes = name, kind, attributes
        self.parent, self.status, self.ends = trace.get_current_span(), None, 0

    def is_recording(self):
        return True

    def set_attributes(self, attributes):
        self.attributes |= attributes

    def set_status(self, *status):
        self.status = status

    def record_exception(self, error, **options):
        self.attributes["exception"] = str(error)

    def end(self):
        self.ends += 1


@pytest.fixture
def spans(monkeypatch):
    class Tracer(list):
        def start_span(self, *arguments, **options):
            self.append(Span(*arguments, **options))
            return self[-1]

    tracer = Tracer()
    monkeypatch.setattr(trace, "get_tracer", lambda name: tracer)
    return tracer


def test_one_span_covers_a_call_and_its_retries(provider, spans):
    usage = {"prompt_tokens": 7, "completion_tokens": 2}
    provider.responds({}, 500).replies("Hi", usage=usage).llm().invoke("Hello", temperature=0)
    [chat] = spans
    assert (chat.name, chat.kind, chat.ends) == ("chat demo", trace.SpanKind.CLIENT, 1)
    assert chat.attributes == {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "demo",
        "gen_ai.request.temperature": 0,
        "gen_ai.response.finish_reasons": ["stop"],
        "gen_ai.usage.input_tokens": 7,
        "gen_ai.usage.output_tokens": 2,
        "server.address": "127.0.0.1",
        "server.port": provider.server_address[1],
    }


def test_an_error_leaves_its_type_and_none_of_its_words(provider, spans):
    with pytest.raises(LLMError, match="my diary"), span("invoke_agent", "clerk", {}):
        provider.responds({"error": "No: my diary"}, 401).llm().invoke("my diary")
    assert spans[1].parent is spans[0]
    for each in spans:
        assert (each.attributes["error.type"], each.status) == (
            "LLMError",
            (trace.StatusCode.ERROR,),
        )
        assert "diary" not in str(each.attributes)


def test_a_paused_stream_adopts_nothing_and_ends_when_it_is_dropped(provider, spans):
    pieces = provider.streams({"content": "a"}, {"content": "b"}).llm().stream("Hello")
    assert next(pieces) == "a" and trace.get_current_span() is trace.INVALID_SPAN
    pieces.close()
    assert (spans[0].ends, spans[0].status) == (1, None)
