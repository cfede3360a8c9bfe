"""`Agent`, when things go well."""

import asyncio
import base64
import json
import pickle
import threading
import time
from pathlib import Path

import pytest
from pydantic import BaseModel

from helloagents_lite import (
    Agent,
    BaseAgent,
    BaseTool,
    HelloAgentsError,
    Message,
    SimpleAgent,
    Step,
    tool,
)
from helloagents_lite.course import Call

SAMPLE = Path(__file__).parent / "samples/format-1.conversation.json"


def add(a: int, b: int) -> int:
    """Add two integers."""
    return a + b


def calls(*wanted):
    """A rule that makes these calls, and then answers with their results."""
    return lambda request: " | ".join(text for _, text in request.results) or list(wanted)


def users(request):
    return " / ".join(m.content for m in request.messages if m.role == "user")


def test_a_run_and_its_result(serve, go, caplog):
    caplog.set_level("INFO", "helloagents_lite")
    mock, seen = serve(calls(Call("add", a=2, b=3))), []
    result = go(Agent(mock.llm, [add], system_prompt="Be brief.", on_step=seen.append))
    assert (result, result.stop_reason, result.step_count) == ("5", "answer", 2)
    assert result.steps[1] == Step("tool", "add", "5", {"a": 2, "b": 3}) and seen == result.steps
    assert result.token_usage == {
        name: mock.llm.usage[name] for name in ("prompt", "completion", "total")
    }
    assert mock.requests[0].system == "Be brief." and "add(a=2, b=3): 5" in caplog.text
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, vars(copy)) == (result, vars(result))


def test_text_streams_in_pieces(serve):
    *events, result = SimpleAgent(serve(lambda request: "one two three").llm).stream("Count")
    assert [event for event in events if isinstance(event, str)] == ["one", " two", " three"]
    assert result.step_count == 1


def test_the_trace_keeps_text_as_text(serve):
    page = tool(lambda: "<script>alert(1)</script>", name="page")
    html = Agent(serve(calls(Call("page"))).llm, [page]).run("Go")._repr_html_()
    assert "<script" not in html and html.count("&lt;script&gt;") == 2 and "scripted-mock" in html


def test_it_remembers_but_context_is_for_one_run(serve, go):
    mock = serve(users)
    agent = SimpleAgent(mock.llm)
    assert "secret" in go(agent, "one", context="secret")
    assert go(agent, "two") == "one / two"
    assert (
        go(Agent(mock.llm, messages=json.loads(json.dumps(agent.messages))), "3") == "one / two / 3"
    )
    agent.reset()
    assert go(agent, "four") == "four"


def test_a_format_1_conversation_opens_and_saves_whole(serve):
    agent = Agent(serve(users).llm)
    agent.load(SAMPLE)
    agent.save("对话.json")
    assert json.loads(Path("对话.json").read_bytes()) == json.loads(SAMPLE.read_bytes())
    assert agent.run("明天呢？") == "成都天气？ / 明天呢？"


@pytest.mark.parametrize(
    "text", ['{"format": 3, "messages": []}', "[]", '{"format": 1, "messages": [{}]}', "{"]
)
def test_a_bad_file_changes_nothing(serve, text):
    agent = Agent(serve().llm, messages=[{"role": "user", "content": "kept"}])
    Path("bad.json").write_text(text, encoding="utf-8")
    with pytest.raises(HelloAgentsError, match="bad.json"):
        agent.load("bad.json")
    assert agent.messages == [{"role": "user", "content": "kept"}]


def test_every_kind_of_tool_works_inside_a_running_event_loop(serve, go):
    async def later(n: int):
        await asyncio.sleep(0)
        return {"n": n}

    class Shout(BaseTool):
        name, description = "shout", "Capitals."

        async def run(self, text: str):
            return text.upper()

    mock = serve(calls(Call("add", a=1, b="2"), Call("later", n=4), Call("shout", text="hi")))

    async def like_jupyter():
        agent = Agent(mock.llm, [add, later])
        agent.register_tool(Shout())
        return go(agent)

    assert asyncio.run(like_jupyter()) == '3 | {"n": 4} | HI'


def test_safe_calls_run_side_by_side_and_risky_ones_in_turn(serve, go):
    together, order = threading.Barrier(3, timeout=10), []

    def look(n: int):
        together.wait()
        order.append("look")
        return n

    @tool(risky=True)
    def book(n: int):
        order.append(f"book {n}")
        return n

    def approve(name, arguments):
        order.append(f"ask {arguments['n']}")
        return True

    mock = serve(
        calls(*(Call("look", n=n) for n in range(3)), Call("book", n=3), Call("book", n=4))
    )
    assert go(Agent(mock.llm, [look, book], approve=approve)) == "0 | 1 | 2 | 3 | 4"
    assert order == ["look"] * 3 + ["ask 3", "book 3", "ask 4", "book 4"]


@pytest.mark.parametrize("approve", [None, lambda *_: False, lambda *_: "no"])
@pytest.mark.parametrize("name", ["book", "BOOK"])
def test_a_risky_tool_never_runs_without_a_yes(serve, go, approve, name):
    booked = []
    agent = Agent(serve(calls(Call(name))).llm, approve=approve)
    agent.register_tool("book", tool(lambda: booked.append(1), name="x", risky=True), "Book it.")
    assert "not approved" in go(agent) and booked == []


def test_without_a_timeout_tools_run_on_the_callers_thread(serve):
    where = tool(lambda: threading.get_ident(), name="where")
    agent = Agent(serve(calls(Call("where"))).llm, [where], tool_timeout=None)
    assert agent.run("Go") == str(threading.get_ident())


def counting(request):
    return Call("add", a=len(request.results), b=1)


def test_max_steps(serve, go):
    result = go(Agent(serve(counting).llm, [add], max_steps=3))
    assert (result.stop_reason, result.step_count) == ("max_steps", 3) and "Stopped" in result


def test_the_budget(serve, go):
    mock = serve(counting)
    result = go(Agent(mock.llm, [add], max_steps=50, token_budget=500))
    assert result.stop_reason == "budget" and "Stopped" in result
    assert 500 <= result.token_usage["total"] < 900


def test_the_budget_holds_when_the_server_reports_no_usage(provider):
    provider.replies(tool_calls=[{"function": {"name": "add", "arguments": '{"a": 1, "b": 1}'}}])
    assert Agent(provider.llm(), [add], token_budget=10).run("Go").stop_reason == "budget"


def test_a_sub_agent_starts_clean_and_its_tokens_count(serve, go):
    inner = serve(users)
    helper = Agent(inner.llm, messages=[{"role": "user", "content": "old"}])
    outer = serve(calls(Call("helper", task="a"), Call("helper", task="b")))
    result = go(Agent(outer.llm, [helper.as_tool("helper", "Helps.")]))
    assert result == "a | b" and len(helper.messages) == 1
    assert result.token_usage["total"] == inner.llm.usage["total"] + outer.llm.usage["total"]


def test_a_sub_agent_stops_at_its_callers_budget(serve):
    inner = serve(counting)
    helper = Agent(inner.llm, [add], max_steps=100).as_tool()
    result = Agent(serve(calls(Call("assistant", task="a"))).llm, [helper], token_budget=600).run(
        "Go"
    )
    assert result.stop_reason == "budget" and result.steps[-1].failed and len(inner.requests) < 8


def test_a_subclass_needs_only_run(serve):
    class Echo(BaseAgent):
        def run(self, task, context=None):
            return task

    with pytest.raises(TypeError):
        BaseAgent(serve().llm)
    assert Echo(serve().llm).as_tool()("hi") == "hi"


def test_each_step_has_its_time_and_tokens(provider):
    details = {"prompt_tokens_details": {"cached_tokens": 8}}
    details |= {"completion_tokens_details": {"reasoning_tokens": 3}}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, **details}
    provider.replies(usage=usage, tool_calls=[{"function": {"name": "nap"}}]).replies("Done")
    result = Agent(provider.llm(), [tool(lambda: time.sleep(0.05), name="nap")]).run("Go")
    asked, napped, _ = result.steps
    assert asked.usage == {"prompt": 10, "completion": 5, "total": 15, "cached": 8, "reasoning": 3}
    assert asked.seconds > 0 and napped.seconds > 0 and napped.usage == {}
    assert result.token_usage == asked.usage


def test_a_subclass_whose_act_is_a_guard_sees_each_call_before_it_starts(serve):
    class Guarded(Agent):
        def act(self, name, arguments):
            return "no" if arguments["n"] == 1 else super().act(name, arguments)

    mock, ran = serve(calls(*(Call("look", n=n) for n in range(3)))), []
    agent = Guarded(mock.llm, [tool(lambda n: ran.append(n) or n, name="look")])
    assert agent.run("Go") == "0 | no | 2" and ran == [0, 2]


def test_a_stream_runs_the_callers_code_on_the_callers_thread(serve):
    threads = []

    def note(*_):
        threads.append(threading.get_ident())
        return True

    where = tool(lambda: note(), name="where", risky=True)
    llm = serve(calls(Call("where"))).llm
    list(Agent(llm, [where], tool_timeout=None, approve=note, on_step=note).stream("Go"))
    assert threads == [threading.get_ident()] * 5


def test_a_stream_does_nothing_more_once_its_reader_leaves(serve):
    mock, ran = serve(calls(Call("add", a=1, b=2))), []
    agent = Agent(mock.llm, [tool(lambda a, b: ran.append(a), name="add")])
    for _ in agent.stream("Go"):
        break
    agent.run("Again")
    assert ran == [1] and len(mock.requests) == 3


def test_asking_the_same_thing_afresh_is_no_loop(serve):
    class Sampler(BaseAgent):
        def solve(self, task):
            return "".join(self.ask([Message("user", task)]).content for _ in range(7))

    assert Sampler(serve(lambda request: "a").llm).run("Go") == "a" * 7


def test_a_solve_that_forgets_to_return_gives_no_answer(serve):
    class Forgetful(BaseAgent):
        def solve(self, task):
            self.ask([Message("user", task)])

    with pytest.raises(TypeError, match="must return"):
        Forgetful(serve(users).llm).run("Go")


def test_the_moves_need_a_run(serve):
    with pytest.raises(HelloAgentsError, match="inside `solve`"):
        Agent(serve().llm).ask([Message("user", "Hi")])


PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def test_images_go_with_the_task_and_stay_in_the_conversation(serve, go):
    mock = serve(calls(Call("add", a=1, b=1)))
    Path("图.jpg").write_bytes(PNG)  # misnamed
    agent = Agent(mock.llm, [add])
    go(agent, "What is this?", context="A map.", images=[Path("图.jpg")])
    image = {"url": "data:image/png;base64," + base64.b64encode(PNG).decode()}
    part = {"type": "image_url", "image_url": image}
    text = {"type": "text", "text": "Context:\nA map.\n\nWhat is this?"}
    assert [r.body["messages"][0]["content"] for r in mock.requests] == [[text, part]] * 2
    agent.save("c.json")
    agent.load("c.json")
    assert agent.messages[0]["content"] == [{"type": "text", "text": "What is this?"}, part]


def test_a_file_that_is_no_image_is_refused_before_any_call(serve):
    mock = serve()
    Path("notes.png").write_bytes(b"secret")
    with pytest.raises(ValueError, match="notes.png is not a PNG"):
        Agent(mock.llm).run("Look", images=["notes.png"])
    assert mock.requests == []


class Sum(BaseModel):
    total: int


def test_a_typed_result_is_mended_within_the_runs_usage(serve, go):
    def rule(request):
        if "not accepted" in request.user:
            return '{"total": "5"}'
        return "It is five." if request.results else Call("add", a=2, b=3)

    mock = serve(rule)
    agent = Agent(mock.llm, [add])
    result = go(agent, "Add.", output=Sum)
    assert (result.value, result.step_count) == (Sum(total=5), 3)
    assert '"total"' in mock.requests[0].user and agent.messages[0]["content"] == "Add."
    assert result.token_usage["total"] == mock.llm.usage["total"]


def test_a_typed_result_that_never_fits_stops_at_the_limit(serve):
    result = Agent(serve(lambda request: "Five.").llm, max_steps=3).run("Add.", output=Sum)
    assert (result.stop_reason, result.value, result.step_count) == ("max_steps", None, 3)
