"""`approve="later"` and `resume`."""

import json
import shutil
import subprocess
import sys
from copy import copy
from pathlib import Path

import pytest
from pydantic import BaseModel

from helloagents_lite import Agent, BaseAgent, ContextManager, HelloAgentsError, ReActAgent, tool
from helloagents_lite.course import Call
from helloagents_lite.mock.strict import validate

SAMPLE = Path(__file__).parent / "samples/format-2.conversation.json"


def look(train: str):
    return note(f"look {train}")


@tool(risky=True)
def book(train: str):
    return note(f"book {train}")


def note(line):
    with Path("done.txt").open("a", encoding="utf-8") as file:
        print(line, file=file)
    return line


def done():
    return Path("done.txt").read_text(encoding="utf-8").splitlines()


def in_rounds(*rounds):
    """Makes each round's calls in turn, and then answers with every result."""

    def rule(request):
        results, made = [text for _, text in request.results], 0
        for calls in rounds:
            if len(results) == made:
                return calls
            made += len(calls)
        return " | ".join(results)

    return rule


LOOK, BOOK = Call("look", train="G1"), Call("book", train="G1")


def pausing(llm, **options):
    return Agent(llm, [look, book], approve="later", **options)


@pytest.mark.parametrize("approved", [True, False])
def test_a_run_pauses_and_goes_on_with_nothing_done_twice(serve, go, approved):
    mock, seen = serve(in_rounds([LOOK], [LOOK, BOOK, Call("book", train="G2"), LOOK])), []
    agent = pausing(mock.llm, on_step=seen.append)
    paused = go(agent)
    assert paused.stop_reason == "approval" and done() == ["look G1"] * 2
    assert [call.arguments["train"] for call in paused.pending] == ["G1", "G2"]
    validate({"model": "m", "messages": agent.messages}, thinking=True)

    result = agent.resume(approved)
    assert (result.stop_reason, result.pending, result.step_count) == ("answer", [], 3)
    assert done() == ["look G1"] * 2 + ["book G1", "book G2"] * approved + ["look G1"]
    assert ("not approved" in result) != approved and seen == result.steps
    assert len(mock.requests) == 3 and result.token_usage["total"] == mock.llm.usage["total"]
    assert len(agent.messages) == 9 and "wait" not in str(agent.messages)
    with pytest.raises(HelloAgentsError, match="No call waits"):
        agent.resume(True)


def test_a_yes_covers_only_the_calls_that_were_shown(serve):
    agent = pausing(serve(in_rounds([BOOK], [BOOK])).llm)
    agent.run("Go")
    assert agent.resume(True).stop_reason == "approval" and done() == ["book G1"]
    assert "not approved" in agent.resume(False) and done() == ["book G1"]


def test_changing_the_pending_list_changes_nothing(serve):
    agent = pausing(serve(in_rounds([BOOK])).llm)
    agent.run("Go").pending[0].arguments["train"] = "G9"
    assert agent.resume(True) == "book G1"


RESUME = """
import sys
from helloagents_lite import Agent, HelloAgentsLLM, tool

@tool(risky=True)
def book(train: str):
    print("booking", train)
    return "booked"

agent = Agent(HelloAgentsLLM("scripted-mock", base_url=sys.argv[1]), [book], approve="later")
agent.load("saved/c.json")
print(agent.resume(True))
"""


def test_another_process_resumes_and_only_one_can(serve):
    mock = serve(in_rounds([LOOK], [BOOK]))
    agent = pausing(mock.llm)
    agent.run("Go", context="For Mei.")
    agent.save("saved/c.json")
    command = [sys.executable, "-c", RESUME, mock.url]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert first.stdout.splitlines() == ["booking G1", "look G1 | booked"]
    assert "For Mei." in mock.requests[-1].text and len(mock.requests) == 3
    assert second.stdout == "" and "have been decided" in second.stderr
    with pytest.raises(HelloAgentsError, match="have been decided"):
        agent.resume(True)
    assert done() == ["look G1"]


def test_a_format_2_conversation_opens_saves_whole_and_resumes(serve):
    mock = serve(in_rounds([LOOK], [BOOK]))
    agent = pausing(mock.llm)
    agent.load(shutil.copy(SAMPLE, "old.json"))
    agent.save("new.json")
    assert json.loads(Path("new.json").read_bytes()) == json.loads(SAMPLE.read_bytes())
    assert agent.resume(True) == "look G1 | book G1" and done() == ["book G1"]
    assert "不吃花生" in mock.requests[0].text and "hello" not in mock.requests[0].text


def test_a_new_task_takes_the_place_of_the_pause(serve):
    agent = pausing(serve(lambda r: "OK" if r.user == "Never mind" else BOOK).llm)
    agent.run("Go")
    assert agent.run("Never mind") == "OK" and "was not run" in agent.messages[2]["content"]
    with pytest.raises(HelloAgentsError, match="No call waits"):
        agent.resume(True)


def test_the_limits_count_both_halves(serve):
    agent = pausing(serve(in_rounds([LOOK], [BOOK])).llm, max_steps=2)
    agent.run("Go")
    assert agent.resume(True).stop_reason == "max_steps" and done()[-1] == "book G1"


def test_a_text_agent_pauses_too(serve):
    llm = serve(lambda r: "Action: book[G1]" if r.user == "Go" else "Action: Finish[ok]").llm
    agent = ReActAgent(llm, [book], approve="later")
    assert agent.run("Go").pending[0].arguments == {"train": "G1"}
    agent.save("c.json")
    agent.load("c.json")
    assert agent.resume(True) == "ok" and done() == ["book G1"]


def test_an_agent_that_takes_other_steps_runs_nothing_and_loses_nothing(serve):
    class Fickle(BaseAgent):
        train = "G1"

        def solve(self, task):
            self.act("look", {"train": self.train})
            return self.act("book", {"train": self.train})

    agent = Fickle(serve().llm, [look, book], approve="later")
    agent.run("Go")
    agent.train = "G2"
    with pytest.raises(HelloAgentsError, match="Cannot resume"):
        agent.resume(True)
    agent.train = "G1"
    assert agent.resume(True) == "book G1" and done() == ["look G1", "book G1"]


def test_a_typed_run_needs_its_model_again_after_a_load(serve):
    class Ticket(BaseModel):
        train: str

    llm = serve(lambda request: '{"train": "G1"}' if request.results else BOOK).llm
    first, second = pausing(llm), pausing(llm)
    first.run("Go", output=Ticket)
    first.save("c.json")
    second.load("c.json")
    with pytest.raises(HelloAgentsError, match="output="):
        second.resume(False)
    assert (
        second.resume(False, output=Ticket).value == first.resume(True).value == Ticket(train="G1")
    )


def test_what_cannot_pause_refuses_the_option(serve):
    class OnlyRun(BaseAgent):
        def run(self, task):
            return task

    llm = serve(in_rounds([BOOK])).llm
    paused = pausing(llm)
    paused.run("Go")
    for refused in [
        lambda: OnlyRun(llm, approve="later"),
        lambda: Agent(llm, approve="yes"),
        lambda: paused.as_tool(),
        lambda: paused.resume("no"),
    ]:
        with pytest.raises(TypeError):
            refused()


@pytest.mark.parametrize("tools", [[look], [look, tool(lambda train: note("ran"), name="book")]])
@pytest.mark.parametrize("approved", [True, False])
def test_a_tool_that_is_missing_or_no_longer_risky_is_not_resumed(serve, tools, approved):
    llm = serve(in_rounds([LOOK, BOOK])).llm
    first, second = pausing(llm), Agent(llm, tools, approve="later")
    first.run("Go")
    first.save("c.json")
    second.load("c.json")
    with pytest.raises(HelloAgentsError, match=r"risky tools \['book'\]"):
        second.resume(approved)
    assert done() == ["look G1"] and first.resume(True) == "look G1 | book G1"


@pytest.mark.parametrize(
    "damage", [{"id": "../x"}, {"start": -1}, {"end": 99}, {"run": {}}, {"run": None}]
)
def test_a_damaged_pause_is_named_and_runs_nothing(serve, damage):
    saved = json.loads(SAMPLE.read_bytes())
    saved["pause"] |= damage
    Path("c.json").write_text(json.dumps(saved), encoding="utf-8")
    agent = pausing(serve().llm)
    with pytest.raises(HelloAgentsError, match=r"not a saved conversation|damaged"):
        agent.load("c.json")
        agent.resume(True)
    assert not Path("done.txt").exists()


def test_an_agent_and_its_copy_cannot_both_say_yes(serve):
    agent = pausing(serve(in_rounds([BOOK])).llm)
    agent.run("Go")
    twin = copy(agent)
    assert agent.resume(True) == "book G1"
    with pytest.raises(HelloAgentsError, match="have been decided"):
        twin.resume(True)
    assert done() == ["book G1"]


def test_a_pause_survives_an_added_message_but_not_its_own_removal(serve):
    agent = pausing(serve(in_rounds([BOOK])).llm)
    agent.run("Go")
    agent.messages += [{"role": "user", "content": "Still there?"}]
    assert agent.resume(True) == "book G1" and agent.messages[-1]["content"] == "Still there?"
    agent.reset()
    agent.run("Go")
    agent.messages.clear()
    with pytest.raises(HelloAgentsError, match="No call waits"):
        agent.resume(True)


def test_two_pauses_with_an_image_and_a_summary_survive_their_files(serve):
    def rule(request):
        if request.user.startswith("Earlier summary:"):
            return "We talked."
        return in_rounds([BOOK], [Call("book", train="G2")])(request)

    sides = ["user", "assistant"] * 3
    mock, old = serve(rule), [{"role": role, "content": "word " * 300} for role in sides]
    Path("a.png").write_bytes(b"\x89PNG")
    agent = pausing(mock.llm, messages=old, context_manager=ContextManager(mock.llm, 2000))
    result = agent.run("Go", images=["a.png"])
    while result.pending:
        agent.save("c.json")
        agent = pausing(mock.llm, context_manager=ContextManager(mock.llm, 2000))
        agent.load("c.json")
        result = agent.resume(True)
    assert result == "book G1 | book G2" and result.token_usage["total"] == mock.llm.usage["total"]
    sent = str(mock.requests[-1].body)
    assert "We talked." in sent and sent.count("data:image/png") == 1
    assert agent.messages[:6] == old and len(agent.messages) == 12
