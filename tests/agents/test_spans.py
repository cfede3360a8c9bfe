"""A run, as the real OpenTelemetry SDK records it."""

from helloagents_lite import Agent
from helloagents_lite.course import Call


def add(a: int, b: int):
    return a + b


def test_spans_nest_and_hold_no_text(serve, go, spans):
    calls = [Call("helper", task="private"), Call("add", a="private", b=1)]
    mock = serve(lambda request: "private" if request.results else calls)
    helper = Agent(serve(lambda request: "private").llm).as_tool("helper")
    go(Agent(mock.llm, [helper, add]), "private")
    done = spans.get_finished_spans()
    names = {span.context.span_id: span.name for span in done}
    pairs = [(names.get(span.parent and span.parent.span_id, ""), span.name) for span in done]
    agent, chat, helping = "invoke_agent Agent", "chat scripted-mock", "execute_tool helper"
    inside = [chat, chat, chat, helping, "execute_tool add"]
    assert sorted(pairs) == sorted([("", agent), (helping, agent), *((agent, n) for n in inside)])
    assert [span.name for span in done if not span.status.is_ok] == ["execute_tool add"]
    assert "private" not in "".join(span.to_json() for span in done)
