"""The fault table, row by row, for `run` and `stream`, native and in text."""

import json
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from helloagents_lite import (
    Agent,
    HelloAgentsLLM,
    LLMError,
    PlanAndSolveAgent,
    ReActAgent,
    ReflectionAgent,
    tool,
)
from helloagents_lite.course import Call
from helloagents_lite.mock.faults import FAULTS
from helloagents_lite.mock.rules import Reply
from helloagents_lite.mock.strict import validate


def results(request):
    """The results sent since the task, in either protocol."""
    if request.tools:
        return [text for _, text in request.results]
    found = []
    for message in request.messages:
        if message.role == "user":
            found = (
                [*found, message.content[13:]] if message.content.startswith("Observation") else []
            )
    return found


def model(decide):
    """A rule that plays any agent's model. `decide(results)` gives a Call, or the answer."""

    def rule(request):
        if "Make a short plan" in request.text:
            return '["the step"]'
        if "APPROVED" in request.user:
            return "APPROVED"
        if "from these results" in request.user:
            return request.user.partition("- the step: ")[2].rpartition("\n\n")[0]
        move = decide(results(request))
        if request.tools or isinstance(move, Reply):
            return move
        if isinstance(move, Call):
            return f"Action: {move.name}[{json.dumps(move.arguments)}]"
        return f"Final Answer: {move}"

    return rule


def once(call):
    return model(lambda results: results[-1] if results else call)


def until_it_works(results):
    return results[-1] if results and "Error" not in results[-1] else Call("double", n=21)


def double(n: int):
    return 2 * n


@pytest.fixture(params=[Agent, ReActAgent, PlanAndSolveAgent, ReflectionAgent])
def kind(request):
    return request.param


def assert_valid(agent):
    if agent.messages:
        validate({"model": "m", "messages": agent.messages}, thinking=True)


@pytest.mark.parametrize(
    "fault", ["rate_limit", "server_error", "dropped_connection", "empty_choices", "error_in_200"]
)
def test_temporary_faults_are_retried_and_then_named(serve, go, kind, fault):
    mock = serve(model(until_it_works))
    agent = kind(mock.llm, [double])
    mock.inject(fault, times=4)
    with pytest.raises(LLMError, match="4 tries"):
        go(agent)
    mock.inject(fault, times=3)
    assert go(agent) == "42"


@pytest.mark.parametrize(
    ("fault", "setting"),
    [
        ("bad_key", "API_KEY"),
        ("no_balance", "API_KEY"),
        ("unknown_model", "MODEL_ID"),
        ("web_page", "BASE_URL"),
    ],
)
def test_final_faults_name_the_setting_at_once(serve, go, kind, fault, setting):
    mock = serve()
    mock.inject(fault)
    with pytest.raises(LLMError, match=setting):
        go(kind(mock.llm, [double]))
    assert len(mock.requests) == 1


def test_a_silent_server(serve, go, kind):
    mock = serve()
    mock.inject("silence", times=4)
    with pytest.raises(LLMError, match="timeout"):
        go(kind(HelloAgentsLLM(config=mock.llm.config, timeout=0.1), [double]))


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (Call("triple", n=1), "Unknown tool 'triple'. The tools are: double, fail, leave, hang"),
        (Call("double", n="many"), "n: Input should be a valid integer"),
        (Call("fail"), "ZeroDivisionError"),
        (Call("leave"), "SystemExit"),
        (Call("hang"), "timed out"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_model_is_told_and_the_run_goes_on(serve, go, kind, call, told):
    release = threading.Event()
    broken = {"fail": lambda: 1 / 0, "leave": lambda: sys.exit(1), "hang": lambda: release.wait()}
    tools = [double, *(tool(function, name=name) for name, function in broken.items())]
    timeout = 0.05 if call.name == "hang" else 30
    result = go(kind(serve(once(call)).llm, tools, tool_timeout=timeout))
    release.set()
    assert told in result and result.stop_reason == "answer"
    assert [step.failed for step in result.steps if step.kind == "tool"] == [True]


@pytest.mark.parametrize(
    "fault", ["unknown_tool", "bad_arguments", "wrong_arguments", "cut_arguments"]
)
def test_a_spoiled_call_is_answered_and_never_run(serve, go, fault):
    mock, ran = serve(model(until_it_works)), []
    mock.inject(fault)
    result = go(Agent(mock.llm, [tool(lambda n=0: ran.append(n) or "42", name="double")]))
    assert (result, ran, result.step_count) == ("42", [21], 3)


def test_a_cut_call_that_still_parses_never_runs(serve, go, kind):
    text = {"content": "Action: double\nAction Input: 2"}
    native = {"tool_calls": [{"id": "a", "function": {"name": "double", "arguments": '{"n": 2}'}}]}
    cut = Reply({"role": "assistant", **(native if kind is Agent else text)}, "length")
    assert "cut off" in go(kind(serve(once(cut)).llm, [double]))


@pytest.mark.parametrize("fault", ["missing_ids", "repeated_ids", "object_arguments"])
def test_ids_and_arguments_are_repaired(serve, go, fault):
    def rule(request):
        done = results(request)
        return (
            " ".join(done) if len(done) == 4 else [Call("double", n=len(done) + n) for n in (0, 1)]
        )

    mock = serve(rule)
    mock.inject(fault, times=2)
    assert go(Agent(mock.llm, [double])) == "0 2 4 6"


def test_a_huge_result_is_clipped(serve, go, kind):
    huge = tool(lambda: "start " + "x" * 2_000_000 + "\ud83d end", name="huge")
    result = go(kind(serve(once(Call("huge"))).llm, [huge]))
    assert len(result) < 17_000 and "clipped" in result
    assert result.startswith("start") and result.endswith("end")


def test_an_overflow_drops_the_oldest_runs_and_keeps_the_task(serve, go, kind):
    mock = serve(model(until_it_works), context_window=700)
    old = [
        {"role": role, "content": f"old{n} " * 20}
        for n in range(30)
        for role in ("user", "assistant")
    ]
    agent = kind(mock.llm, [double], system_prompt="Be kind.", messages=old)
    assert go(agent, "the task") == "42"
    last = mock.requests[-1]
    assert all(text in last.text for text in ("Be kind.", "old29", "the task"))
    assert "old0" not in last.text and agent.messages[:60] == old
    sent = len(mock.requests)
    assert go(agent, "more").step_count + 2 >= len(mock.requests) - sent  # It remembers what fits.


@pytest.mark.parametrize("kind", [Agent, ReActAgent])
@pytest.mark.parametrize("words", [100, 3000])
def test_an_overflow_within_a_run(serve, go, kind, words):
    def decide(results):
        page = int(results[-1].split()[0]) if results else 0
        return "done" if page == 12 else Call("read", page=page + 1)

    mock = serve(model(decide), context_window=700)
    agent = kind(
        mock.llm, [tool(lambda page: f"{page} " + "word " * words, name="read")], max_steps=13
    )
    assert go(agent, "the task") == "done"
    assert all("the task" in request.text for request in mock.requests)
    assert len(agent.messages) == 26 and str(agent.messages).count("word") == 12 * words
    assert_valid(agent)


@pytest.mark.parametrize("kind", [Agent, ReActAgent])
def test_a_result_that_overflowed_does_not_cost_the_next_run_its_memory(serve, kind):
    def rule(request):
        if request.user == "And then?":
            return "Action: Finish[more]"
        return model(lambda results: "done" if results else Call("read", page=1))(request)

    mock = serve(rule, context_window=700)
    agent = kind(mock.llm, [tool(lambda page: "word " * 3000, name="read")])
    agent.run("the task")
    agent.run("And then?")
    assert all(text in mock.requests[-1].text for text in ("the task", "clipped", "done"))


def test_a_second_helper_does_not_repeat_a_risky_call_that_timed_out(serve):
    paid = []

    @tool(risky=True)
    def pay():
        paid.append(1)
        raise TimeoutError

    def rule(request):
        name, times = ("clerk", 2) if "clerk" in request.tools else ("pay", 1)
        arguments = {"task": "Pay."} if name == "clerk" else {}
        return Call(name, **arguments) if len(request.results) < times else "No luck."

    llm = serve(rule).llm
    Agent(llm, [Agent(llm, [pay], approve=lambda *_: True).as_tool("clerk")]).run("Go")
    assert paid == [1]


def test_a_bad_entry_in_messages_does_not_lock_the_agent(serve):
    agent = Agent(serve(lambda request: "OK").llm)
    agent.messages.append("Hello")
    with pytest.raises(TypeError, match="list of messages"):
        agent.run("Go")
    agent.messages.pop()
    assert agent.run("Go") == "OK"


def test_a_task_that_cannot_fit_loses_nothing(serve, go, kind):
    agent = kind(serve(model(until_it_works), context_window=700).llm, [double])
    go(agent)
    before = list(agent.messages)
    with pytest.raises(LLMError, match="context window"):
        go(agent, "word " * 1000)
    assert agent.messages == before and go(agent) == "42"


@pytest.mark.parametrize("period", [1, 2])
def test_a_loop_gets_a_nudge_and_then_stops(serve, go, kind, period):
    mock = serve(model(lambda results: Call("double", n=len(results) % period)))
    result = go(kind(mock.llm, [double], max_steps=50))
    assert result.stop_reason == "loop" and "Stopped" in result
    assert sum(step.kind == "tool" for step in result.steps) <= 6
    assert "repeating yourself" in mock.requests[-1].text


def test_polling_is_no_loop_while_the_result_changes(serve, go):
    ticks = iter(range(99))
    mock = serve(model(lambda results: "ready" if "7" in results else Call("poll")))
    assert go(Agent(mock.llm, [tool(lambda: next(ticks), name="poll")])) == "ready"


def test_an_empty_reply_is_no_answer(serve, go):
    mock = serve(lambda request: "Sorry." if "empty" in request.user else "")
    assert go(Agent(mock.llm)) == "Sorry."


def test_a_cut_answer_says_so(serve, go):
    mock = serve(lambda request: Reply({"role": "assistant", "content": "First,"}, "length"))
    assert "cut off" in go(Agent(mock.llm))


@pytest.mark.parametrize("where", ["tool", "approve", "on_step"])
def test_ctrl_c_leaves_a_history_that_works(serve, go, kind, where):
    presses = [KeyboardInterrupt]

    def press(place):
        if place == where and presses:
            raise presses.pop()
        return True

    agent = kind(
        serve(model(until_it_works)).llm,
        [tool(lambda n: press("tool") and 42, name="double", risky=True)],
        approve=lambda *_: press("approve"),
        on_step=lambda step: step.kind == "tool" and press("on_step"),
    )
    with pytest.raises(KeyboardInterrupt):
        go(agent)
    assert_valid(agent)
    assert go(agent) == "42"


def test_an_abandoned_stream_cannot_undo_a_later_run(serve):
    agent = Agent(serve(model(until_it_works)).llm, [double])
    stream = agent.stream("first")
    next(stream), next(stream)
    agent.run("second")
    stream.close()
    assert [m["content"] for m in agent.messages if m["role"] == "user"] == ["first", "second"]


def test_the_key_reaches_no_step_or_log(provider, caplog):
    caplog.set_level("INFO")
    provider.replies(tool_calls=[{"function": {"name": "leak"}}]).replies("Done")
    result = Agent(provider.llm(), [tool(lambda: provider.key, name="leak")]).run("Go")
    assert result.steps[1].content == "[key]" and provider.key not in caplog.text


@pytest.mark.parametrize("seed", range(30))
def test_no_sequence_of_faults_leaves_a_history_that_the_mock_rejects(serve, seed):
    rng = random.Random(seed)

    def rule(request):
        done = len(request.results)
        return "done" if done > 4 else [Call("work", n=done + n) for n in range(1 + done % 3)]

    def work(n: int):
        trouble = random.Random(f"{seed} {n} {turn}").random()
        if trouble < 0.2:
            raise KeyboardInterrupt if trouble < 0.05 else RuntimeError
        return "word " * int(trouble**4 * 2000)

    mock = serve(rule, context_window=1500)
    agent = Agent(mock.llm, [work])
    for turn in range(8):
        for fault in rng.choices([f for f in FAULTS if f != "silence"], k=rng.randrange(4)):
            mock.inject(fault, times=rng.choice([1, 1, 2, 4]))
        agent.max_steps = rng.choice([2, 10, 10])
        with suppress(LLMError, KeyboardInterrupt):
            if rng.random() < 0.5:
                agent.run(f"task {turn}")
            else:  # The reader of a stream may walk away at any point.
                list(zip(range(rng.randrange(16)), agent.stream(f"task {turn}"), strict=False))
        assert_valid(agent)
    assert (
        Agent(serve(lambda request: "fine").llm, messages=agent.messages).run("And now?") == "fine"
    )


def streamed(agent):
    *events, result = agent.stream("Go")
    assert result == "".join(event for event in events if isinstance(event, str))
    return result


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "double", "arguments": {"n": 21}}',
        '<tool_call>\n{"name": "double", "arguments": {"n": 21}}\n</tool_call>',
        "double(n=21)",
    ],
)
def test_a_call_written_as_text_is_run_and_never_shown(serve, text):
    mock = serve(lambda request: f"It is {results(request)[0]}." if results(request) else text)
    agent = Agent(mock.llm, [double], system_prompt="Be brief.")
    assert streamed(agent) == "It is 42."


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "triple", "arguments": {"n": 21}}',
        '{"name": "double", "arguments": {"n": 2',
        'I could call {"name": "double", "arguments": {"n": 2}} for that.',
    ],
)
def test_any_other_call_in_text_is_neither_run_nor_the_answer(serve, go, text):
    result = go(Agent(serve(lambda r: text if r.user == "Go" else "Fine.").llm, [double]))
    assert result == "Fine." and [step.kind for step in result.steps] == ["model", "model"]


def test_an_answer_in_json_is_an_answer(serve):
    text = '{"name": "Chengdu", "people": 21}'
    assert streamed(Agent(serve(lambda request: text).llm, [double])) == text


def test_a_thought_is_no_part_of_the_answer(serve):
    result = streamed(Agent(serve(lambda request: "<think>Not 56.</think>\n\n54").llm))
    assert result == "54" and result.steps[0].reply.reasoning == "Not 56."


def test_a_risky_call_that_timed_out_never_runs_again(serve, go, kind):
    release, paid = threading.Event(), []

    @tool(risky=True)
    def pay(yuan: int, note: str = ""):
        paid.append(yuan)
        return yuan == 7 or release.wait()

    tries = [Call("pay", yuan=5), Call("PAY", note="", yuan="5"), Call("pay", yuan=7), "done"]
    llm = serve(model(lambda results: tries[len(results)])).llm
    result = go(kind(llm, [pay], tool_timeout=0.3, approve=lambda *_: True))
    release.set()
    assert result == "done" and paid == [5, 7]


def test_runs_on_one_agent_take_turns(serve, go):
    agent = Agent(serve(lambda request: f"{len(request.messages)}").llm)
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: go(agent, f"task {n}"), range(16))
    assert sorted(map(int, answers)) == [*range(1, 32, 2)] and len(agent.messages) == 32


def test_an_agent_that_runs_itself_is_refused_and_does_not_hang(serve):
    agent = Agent(serve(once(Call("again"))).llm)
    agent.register_tool("again", lambda: agent.run("Go"))
    assert "inside its own run" in agent.run("Go")
