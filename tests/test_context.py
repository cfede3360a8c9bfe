import copy
import json
import pickle
import random
import re
from contextlib import ExitStack
from pathlib import Path

import pytest

from helloagents_lite import (
    Agent,
    ContextManager,
    LLMError,
    Message,
    PlanAndSolveAgent,
    ReActAgent,
    ReflectionAgent,
    SimpleAgent,
    tool,
)
from helloagents_lite.context.history import HEADING
from helloagents_lite.context.tokens import estimate_tokens
from helloagents_lite.course import Call, Mock
from helloagents_lite.messages import ToolCall
from helloagents_lite.mock.provider import count_tokens
from helloagents_lite.mock.rules import TOKEN, Reply
from helloagents_lite.mock.strict import validate

AGENTS = [Agent, SimpleAgent, ReActAgent, PlanAndSolveAgent, ReflectionAgent]
FACT = re.compile(r"F\d+x")
PIECES = ["rain ", "Xi'an ", "成都", "火锅。", "2026", "\n", " ", '"\\', "😀", "é", "ABC", "\u200b"]
# Format 1 of a saved conversation, with a summary in it.
SAVED = """{"format": 1, "messages": [
 {"role": "user", "content": "Summary of what was said and done so far:\\nF1x F2x"},
 {"role": "user", "content": "F3x"}, {"role": "assistant", "content": "OK"}]}"""


@pytest.fixture
def serve(waits):
    with ExitStack() as stack:
        yield lambda *rules, **options: stack.enter_context(Mock(rules, thinking=True, **options))


def is_summary(request):
    return request.user.startswith("Earlier summary:")


def pickled(value):
    return pickle.loads(pickle.dumps(value))


def facts(messages):
    return set(FACT.findall(str(messages)))


def keeps_facts(request):
    if is_summary(request):
        return " ".join(dict.fromkeys(FACT.findall(request.user))) or "Nothing."


def rambles(request):
    return "很长的摘要 and more. " * 300 if is_summary(request) else None


def answers(request):
    if "Make a short plan" in request.user:
        return '["first", "second"]'
    if "APPROVED" in request.user:
        return "APPROVED"
    seen = " ".join(FACT.findall(request.text)[:1])
    return f"Action: Finish[OK {seen}]" if "Finish[" in request.system else f"OK {seen}"


def page(number: int):
    """Read a page."""
    return f"F{number}x " + "Words on a page. 书上的字。" * 8


def reads_pages(request):
    """Reads up to page 20, and knows where it is only from what it is sent."""
    number = 1 + max((int(fact[1:-1]) for fact in facts(request.text)), default=0)
    if "Make a short plan" in request.user:
        return '["read"]'
    if number > 20:
        return "APPROVED" if "APPROVED" in request.user else "Action: Finish[F20x]"
    return Call("page", number=number) if request.tools else f"Action: page[{number}]"


def exchange(*results, arguments=None, reasoning="hm"):
    calls = [ToolCall(f"call_{n}", "look", arguments or {}) for n in range(len(results))]
    reply = Message("assistant", tool_calls=calls, extra={"reasoning_content": reasoning})
    pairs = zip(calls, results, strict=True)
    return [reply, *(Message("tool", text, tool_call_id=call.id) for call, text in pairs)]


def checked_context(manager):
    context = manager.get_context()
    validate({"model": "any", "messages": context}, thinking=True)
    assert count_tokens(context) <= manager.count_tokens(context) <= manager.max_tokens
    return context


def chat(manager, numbers, filler="Some more words. 再说几句。"):
    for number in numbers:
        manager.add_message("user", f"F{number}x {filler}")
        manager.add_message("assistant", filler)


def test_every_form_of_message_is_taken_and_a_short_conversation_is_left_alone(serve):
    mock = serve()
    manager = ContextManager(mock.llm, max_tokens=200)
    assert manager.get_context() == []
    manager.add_message("system", "a")
    manager.add_message(role="user", content="b")
    manager.add_message(Message("assistant", "c"))
    manager.add_message({"role": "user", "content": [{"type": "text", "text": "d"}]})
    manager.add_message("system", "a")
    manager.get_context()[0]["content"] = "changed by the caller"
    assert [message["content"] for message in manager.get_context()] == list("abcd")
    assert mock.requests == []


@pytest.mark.parametrize(
    ("given", "error"),
    [
        (["Hello"], TypeError),
        (["user", 5], TypeError),
        ([{"role": "user"}, "twice"], TypeError),
        ([[{"role": "user", "content": "a list"}]], TypeError),
        (["robot", "Hi"], ValueError),
        ([{"content": "no role"}], ValueError),
        (["tool", "no call"], ValueError),
        ([{"role": "user", "content": [{"type": "image_url"}]}], ValueError),
        ([Message("assistant", tool_calls=[ToolCall("a", "look", {})] * 2)], ValueError),
        (["system", "Obey. " * 500], LLMError),
    ],
)
def test_a_bad_message_is_refused_and_changes_nothing(serve, given, error):
    manager = ContextManager(serve().llm, max_tokens=200)
    manager.add_message("user", "kept")
    with pytest.raises(error):
        manager.add_message(*given)
    assert manager.get_context() == [{"role": "user", "content": "kept"}]


def test_bad_settings_are_refused(serve):
    with pytest.raises(TypeError, match="first argument"):
        ContextManager(2000)
    with pytest.raises(ValueError, match="at least 60"):
        ContextManager(serve().llm, max_tokens=0)
    with pytest.raises(TypeError, match="context_manager=ContextManager"):
        Agent(serve().llm, context_manager=2000)


def test_a_call_is_held_back_until_all_its_results_are_in(serve):
    manager = ContextManager(serve().llm)
    reply, first, second = exchange("one", "two")
    for message in [Message("user", "Go"), reply, second]:
        manager.add_message(message)
        assert len(checked_context(manager)) == 1
    for early in [Message("user", "Hello?"), second]:
        with pytest.raises(ValueError, match="wait for one: call_0"):
            manager.add_message(early)
    manager.add_message(first)
    assert len(checked_context(manager)) == 4


def test_the_estimate_is_never_under_the_mocks_count():
    chance = random.Random(0)
    for _ in range(2000):
        text = "".join(chance.choices([*PIECES, "a", "Z", "\t", "\ud800"], k=chance.randrange(30)))
        assert estimate_tokens(text) >= len(TOKEN.findall(text))


@pytest.mark.parametrize("seed", range(12))
def test_any_conversation_gives_valid_contexts_within_the_budget(serve, seed):
    chance = random.Random(seed)
    budget = [75, 150, 400, 1500][seed % 4]
    mock = serve([keeps_facts, rambles][seed // 4 % 2], context_window=max(budget, 300))
    manager = ContextManager(mock.llm, max_tokens=budget)

    def text():
        return "".join(chance.choices(PIECES, k=chance.choice([0, 3, 3, 10, 30, 30, 1500])))

    manager.add_message("system", "Be brief.")
    for _ in range(40):
        results = [text() for _ in range(chance.choice([1, 1, 2, 12]))]
        calls = exchange(*results, arguments={"q": text()[:600]}, reasoning=text())
        thought = Message("assistant", text(), extra={"reasoning_content": text()})
        for message in chance.choice([[Message("user", text())], [thought], calls]):
            manager.add_message(message)
        if seed >= 8 and chance.random() < 0.4:
            mock.inject("bad_key")
        assert checked_context(manager)[0]["content"] == "Be brief."
    sizes = [count_tokens(request.body["messages"]) for request in mock.requests]
    assert sizes and max(sizes) <= mock.context_window


@pytest.mark.parametrize("filler", ["It will rain in Chengdu.", "成都明天下雨。"])
def test_2000_turns_keep_the_budget_and_the_first_facts(serve, filler):
    mock = serve(keeps_facts, context_window=600)
    manager = ContextManager(mock.llm, max_tokens=600)
    for turn in range(2000):
        manager.add_message("user", f"F{turn}x" if turn % 100 == 0 else filler)
        manager.add_message("assistant", "OK")
        context = manager.get_context()
        assert count_tokens(context) <= 600
        validate({"model": "any", "messages": context}, thinking=True)
    assert facts(context) == {f"F{turn}x" for turn in range(0, 2000, 100)}
    assert len(mock.requests) < 2000 / 5
    assert len(manager._history.exchanges) < 100


def test_the_context_only_grows_between_summaries(serve):
    mock = serve(keeps_facts)
    manager, before, rewritten = ContextManager(mock.llm, max_tokens=1000), [], 0
    for number in range(60):
        chat(manager, [number])
        context = manager.get_context()
        rewritten += context[: len(before)] != before
        before = context
    assert 0 < rewritten <= len(mock.requests) < 10


def test_a_huge_result_is_clipped_and_costs_neither_the_task_nor_a_small_result(serve):
    manager = ContextManager(serve(keeps_facts).llm, max_tokens=400)
    task = Message("user", "Find the fare. " * 15)
    for message in [task, *exchange("START" + "长" * 200_000 + "END", "small")]:
        manager.add_message(message)
    asked, _, huge, small = checked_context(manager)
    assert (asked, small["content"]) == (task.to_dict(), "small")
    assert re.fullmatch(r"START长+\n\[clipped\]\n长+END", huge["content"])


def test_an_action_stays_with_its_observation(serve):
    manager = ContextManager(serve(keeps_facts).llm, max_tokens=300)
    manager.add_message("user", "The task")
    for number in range(30):
        manager.add_message("assistant", f"Action: look[{number}]")
        manager.add_message("user", "Observation: " + "word " * number)
        text = str(checked_context(manager))
        assert text.count("Action:") == text.count("Observation:") and "The task" in text


@pytest.mark.parametrize(
    "failure",
    ["server_error", "bad_key", "", "<think>on and on", Reply({"content": "F0"}, "length")],
)
def test_failed_summaries_lose_nothing_and_catching_up_fits(serve, failure, caplog):
    mock = serve(lambda request: failure, context_window=900)
    manager = ContextManager(mock.llm, max_tokens=900)
    if is_fault := failure in ("server_error", "bad_key"):
        mock.inject(failure, times=1000)
    for number in range(0, 60, 10):
        chat(manager, range(number, number + 10))
        assert f"F{number + 9}x" in facts(checked_context(manager))
    assert "old messages wait" in caplog.text and "F0x" not in facts(manager.get_context())
    assert is_fault == (mock.llm.usage["calls"] == 0)

    mended = serve(keeps_facts, context_window=900)
    manager.llm = mended.llm
    assert facts(checked_context(manager)) == {f"F{number}x" for number in range(60)}
    assert len(mended.requests) > 2


def test_a_summary_holds_no_reasoning_and_is_no_instruction(serve):
    manager = ContextManager(serve(lambda request: "<think>hm</think>Short.").llm, max_tokens=200)
    chat(manager, range(10))
    assert checked_context(manager)[0] == {"role": "user", "content": HEADING + "Short."}


def test_the_callers_counter_and_tools_are_counted(serve):
    manager = ContextManager(serve(rambles).llm, max_tokens=900, counter=len)
    tools = Agent(manager.llm, [page]).tools.schemas()
    for number in range(20):
        chat(manager, [number])
        used = sum(len(message["content"]) for message in manager.get_context(tools))
        assert used + len(json.dumps(tools)) <= 900
    assert manager.count_tokens("x" * 100) == 105


@pytest.mark.parametrize("kind", AGENTS)
def test_an_agent_remembers_across_runs_within_the_budget(serve, kind):
    mock = serve(keeps_facts, answers)
    agent = kind(mock.llm, system_prompt="Be brief.", context_manager=ContextManager(mock.llm, 600))
    spent = 0
    for number in range(20):
        result = agent.run(f"F{number}x 明天去成都。" + "Tell me more. " * 6, context="It is May.")
        spent += result.token_usage["total"]
    assert "OK F0x" in result and spent == mock.llm.usage["total"]
    assert len(facts(agent.messages)) == 20 and len(agent.messages) == 40
    assert "It is May." not in str(agent.messages)
    assert max(count_tokens(request.body["messages"]) for request in mock.requests) <= 600
    summaries = [request.user for request in mock.requests if is_summary(request)]
    assert 0 < len(summaries) == len(set(summaries))


@pytest.mark.parametrize("kind", AGENTS)
def test_one_long_run_keeps_its_task_and_its_budget(serve, kind):
    mock = serve(keeps_facts, reads_pages)
    agent = kind(mock.llm, [page], max_steps=30, context_manager=ContextManager(mock.llm, 1000))
    result = agent.run("Read the whole book.", context="It is May.")
    assert result.stop_reason == "answer" and "F20x" in result
    pages = [int(step.arguments["number"]) for step in result.steps if step.kind == "tool"]
    assert pages == [*range(1, 21)]
    work = [request for request in mock.requests if not is_summary(request)]
    assert result.step_count == len(work) < len(mock.requests)
    assert all("Read the whole book." in request.text for request in mock.requests)
    # `context=` is for this run only, so it must not reach a summary, which is kept.
    assert all(("It is May." in r.text) != is_summary(r) for r in mock.requests)
    for request in mock.requests:
        tools = json.dumps(request.body["tools"]) if request.tools else ""
        assert count_tokens(request.body["messages"], tools) <= 1000


def test_a_run_loses_no_work_while_summaries_fail(serve):
    mock = serve(reads_pages, context_window=800)
    manager = ContextManager(serve(lambda request: "").llm, 800)
    agent = Agent(mock.llm, [page], max_steps=30, context_manager=manager)
    assert agent.run("Read.").stop_reason == "answer"
    assert len(agent.messages) == 42
    manager.llm = serve(keeps_facts).llm
    agent.run("Again.")
    assert len(facts(mock.requests[-1].text)) == 20 and len(agent.messages) == 44


@pytest.mark.parametrize("kind", AGENTS)
def test_a_request_that_fits_is_the_same_as_without_a_manager(serve, kind):
    sent = []
    for managed in [False, True]:
        mock = serve(answers)
        manager = ContextManager(mock.llm) if managed else None
        agent = kind(mock.llm, [page], system_prompt="Be brief.", context_manager=manager)
        agent.run("one")
        agent.run("two", context="It is May.")
        sent.append([request.body for request in mock.requests])
    assert sent[0] == sent[1]


@pytest.mark.parametrize("kind", AGENTS)
def test_a_huge_context_is_clipped_and_the_task_is_not(serve, kind):
    mock = serve(answers, context_window=700)
    agent = kind(mock.llm, context_manager=ContextManager(mock.llm, 700))
    agent.run("Find the fare.", context="资料" * 5000)
    assert all("Find the fare." in r.user and "[clipped]" in r.user for r in mock.requests)


def test_instructions_that_leave_no_room_are_refused_before_any_call(serve):
    mock = serve(answers)
    manager = ContextManager(mock.llm, 100)
    with pytest.raises(LLMError, match="raise max_tokens"):
        Agent(mock.llm, [page], context_manager=manager).run("Go")
    assert mock.requests == []


def test_a_saved_summary_is_carried_forward_and_reset_forgets_it(serve):
    mock = serve(keeps_facts, answers)
    manager = ContextManager(mock.llm, 300)
    agent, other = (Agent(mock.llm, context_manager=manager) for _ in range(2))
    Path("old.json").write_text(SAVED, encoding="utf-8")
    agent.load("old.json")
    for number in range(4, 12):
        agent.run(f"F{number}x " + "word " * 30)
    assert mock.requests[-1].text.count(HEADING.strip()) == 1 and len(agent.messages) == 19
    agent.save("new.json")
    agent.reset()
    assert agent.run("Anything?") == other.run("Anything?") == "OK "
    other.load("new.json")
    before = len(mock.requests)
    other.run("And now?")
    assert len(mock.requests) - before <= 2  # The backlog is not summarised again.
    assert facts(mock.requests[-1].text) == {f"F{number}x" for number in range(1, 12)}


def test_a_helper_starts_clean_and_its_summaries_are_charged_to_its_caller(serve):
    def delegates(request):
        if "reader" in request.tools:
            return "Done" if request.results else Call("reader", task="Read.")

    mock = serve(keeps_facts, delegates, reads_pages)
    earlier = [{"role": "user", "content": HEADING + "F99x"}]
    manager = ContextManager(mock.llm, 800)
    helper = Agent(mock.llm, [page], max_steps=30, messages=earlier, context_manager=manager)
    result = Agent(mock.llm, [helper.as_tool("reader")], context_manager=manager).run("Go")
    assert result.token_usage["total"] == mock.llm.usage["total"]
    assert any(map(is_summary, mock.requests)) and helper.messages == earlier
    assert not any("F99x" in request.text for request in mock.requests)


def test_a_summary_is_not_streamed_to_the_user(serve):
    mock = serve(keeps_facts, reads_pages)
    agent = Agent(mock.llm, [page], max_steps=30, context_manager=ContextManager(mock.llm, 800))
    *events, result = agent.stream("Read.")
    assert "".join(event for event in events if isinstance(event, str)) == result
    assert any(map(is_summary, mock.requests))


def test_catching_up_stops_at_the_token_budget_and_loses_nothing(serve):
    mock = serve(keeps_facts, answers)
    old = [{"role": "user", "content": f"F{n}x " + "word " * 60} for n in range(30)]
    given = copy.deepcopy(old)
    manager = ContextManager(mock.llm, 600)
    agent = Agent(mock.llm, messages=given, token_budget=500, context_manager=manager)
    assert agent.run("Go").stop_reason == "budget"
    assert len(mock.requests) == 1 and facts(agent.messages) == facts(old)
    assert agent.messages[:30] == given == old


def counts(provider, cost):
    """Make the stand-in report `cost(messages)` prompt tokens, and return the list of them."""
    reported = []

    class Responses:
        def __iter__(self):
            reported.append(round(cost(provider.bodies[-1]["messages"])))
            usage = {"prompt_tokens": reported[-1], "completion_tokens": 2}
            choice = {
                "message": {"role": "assistant", "content": "好的。"},
                "finish_reason": "stop",
            }
            yield json.dumps({"choices": [choice], "usage": usage}).encode()

    provider.responds(Responses())
    return reported


@pytest.mark.parametrize("where", ["agent", "Message", "dict", "text"])
@pytest.mark.parametrize(("rate", "fixed"), [(1.08, 0), (1.5, 0), (1, 400), (1.2, 150), (0.5, 0)])
def test_the_estimate_is_corrected_by_the_servers_count(provider, where, rate, fixed):
    llm, estimate = provider.llm(), ContextManager(provider.llm()).count_tokens
    reported = counts(provider, lambda messages: fixed + rate * estimate(messages))
    manager = ContextManager(llm, max_tokens=1000)
    agent = Agent(llm, context_manager=manager)
    for number in range(60):
        text = f"第{number}天，早上吃了豆浆油条，坐地铁去了博物馆。"
        if where == "agent":
            agent.run(text)
        else:
            manager.add_message("user", text)
            reply = llm.chat(manager.get_context())
            forms = {"dict": [reply.to_dict()], "text": ["assistant", reply.content]}
            manager.add_message(*forms.get(where, [reply]))
    assert min(rate, 1) * 850 < max(reported) <= 1000  # It holds, and is not wasted.


def test_text_that_the_caller_adds_to_a_request_does_not_empty_the_context(serve):
    manager = ContextManager(serve(answers).llm, max_tokens=900)
    manager.add_message("user", "Hello")
    before = manager.count_tokens("word " * 100)
    manager.add_message(manager.llm.chat([*manager.get_context(), Message("user", "word " * 5000)]))
    assert manager.count_tokens("word " * 100) == pytest.approx(3 * before, abs=1)


def test_a_summariser_with_a_leaner_tokenizer_does_not_undo_the_correction(provider, serve):
    estimate = ContextManager(provider.llm()).count_tokens
    reported = counts(provider, lambda messages: 1.3 * estimate(messages))
    agent = Agent(provider.llm(), context_manager=ContextManager(serve(rambles).llm, 1000))
    for number in range(40):
        agent.run(f"第{number}天，我们去了博物馆。" * (1 + number % 7))
    assert 850 < max(reported) <= 1000


@pytest.mark.parametrize("budget", range(170, 260, 15))
def test_second_tries_that_were_summarised_cost_no_later_step(serve, budget):
    calls = [Call("look", n=1), Call("look", n=2)]
    replies = iter([calls[0], "", "", "", calls, "Done"])
    mock = serve(keeps_facts, lambda request: next(replies))
    look = tool(lambda n: f"F{n}x", name="look")
    agent = Agent(mock.llm, [look], context_manager=ContextManager(mock.llm, budget))
    assert agent.run("Read.") == "Done" and "F2x" in mock.requests[-1].text


def summarised(serve):
    mock = serve(keeps_facts, lambda request: "OK")
    agent = Agent(mock.llm, context_manager=ContextManager(mock.llm, 300))
    for number in range(10):
        agent.run(f"F{number}x " + "word " * 30)
    mock.requests.clear()
    return mock, agent


@pytest.mark.parametrize("removed", [2, 6, 20])
def test_messages_that_are_removed_by_hand_leave_the_summary_too(serve, removed):
    mock, agent = summarised(serve)
    del agent.messages[:removed]
    agent.save("c.json")
    agent.run("And now?")
    left = {f"F{number}x" for number in range(removed // 2, 10)}
    assert facts(mock.requests[-1].text) == facts(Path("c.json").read_text("utf-8")) == left


def test_an_edit_at_the_end_keeps_the_summary(serve):
    mock, agent = summarised(serve)
    del agent.messages[-2:]
    agent.messages += [Message("user", "F77x")]
    agent.messages.append(Message("assistant", "OK"))
    agent.run("And now?")
    assert len(mock.requests) == 1 and "F9x" not in mock.requests[0].text
    assert {"F0x", "F77x"} < facts(mock.requests[0].text)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickled])
def test_a_copy_of_an_agent_goes_its_own_way_with_the_summary(serve, duplicate):
    mock, agent = summarised(serve)
    twin = duplicate(agent)
    result = twin.run("F77x")
    assert "F0x" in mock.requests[-1].text and duplicate(result).steps == result.steps
    assert (len(agent.messages), len(twin.messages)) == (20, 22) and len(mock.requests) <= 2


def test_an_image_counts_and_is_never_dropped_from_its_task(serve):
    mock = serve(answers)
    Path("a.png").write_bytes(b"\x89PNG" + bytes(50_000))
    agent = Agent(mock.llm, context_manager=ContextManager(mock.llm, 1500))
    agent.run("What is this?", context="资料" * 5000, images=["a.png"])
    text, image = mock.requests[-1].body["messages"][-1]["content"]
    assert text["text"].endswith("What is this?") and image["type"] == "image_url"
    with pytest.raises(LLMError, match="images do not fit"):
        agent.run("And these?", images=["a.png"] * 2)
