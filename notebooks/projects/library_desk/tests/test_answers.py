"""Questions, from the request to the saved turn."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from library_desk.citations import check_citations
from library_desk.demo import DOCUMENTS
from library_desk.documents import Passage
from library_desk.team import answer
from library_desk.visit import Visit

from helloagents_lite import ParseError, tool
from helloagents_lite.course import Call

LEASE = {"lease.md": "The rent is 900.\nIt ends on 2028-03-10, with notice 10 days before that."}


def test_an_answer_reports_its_steps_and_uses_the_librarian_and_the_clerk(desk):
    *events, done = desk.visitor(LEASE).events("What is the last day to give notice?")
    steps = [event["tool"] for event in events if event["type"] == "step"]
    pieces = [event["text"] for event in events if event["type"] == "text"]
    assert steps == ["ask_librarian", "ask_clerk"]
    assert "".join(pieces) == done["turn"]["answer"]
    assert "2028-02-29 (Tuesday)" in done["turn"]["answer"]
    assert done["turn"]["sources"] == [{"source": "lease.md", "text": LEASE["lease.md"]}]


def test_a_date_in_the_question_goes_straight_to_the_clerk(desk):
    ann = desk.visitor()
    assert ann.answer("What is 10 days after 2027-01-01?") == "2027-01-11 (Monday)"
    assert ann.answer("2027-01-01 的 10 天前是哪天？") == "2026-12-22 (Tuesday)"


def test_conversations_memories_and_tokens_survive_a_restart_and_a_move(start, tmp_path, mock):
    with start(tmp_path / "old") as desk:
        ann = desk.visitor(LEASE)
        first = ann.ask("How much is the rent?")
        ann.ask("Remember that 我对花生过敏")
    with start((tmp_path / "old").rename(tmp_path / "new")) as desk:
        ann = desk.visitor(name=ann.name, token=ann.token)
        ann.indexed()
        talk = first["conversation"]
        assert ann.send("GET", f"conversations/{talk}").json()["turns"] == [first["turn"]]
        assert "花生" in ann.ask("What do you know about me?", talk)["turn"]["answer"]
        assert first["turn"]["answer"] in mock.requests[-1].text
        assert ann.ask("How much is the rent?")["turn"]["sources"] == first["turn"]["sources"]
        assert "/old/" not in mock.requests[-1].text


def test_a_deleted_memory_or_conversation_is_gone(desk):
    ann = desk.visitor()
    talk = ann.ask("Remember that I like tea.")["conversation"]
    [fact] = ann.shelf()["memories"]
    ann.send("DELETE", f"memories/{fact['id']}").raise_for_status()
    ann.send("DELETE", f"conversations/{talk}").raise_for_status()
    assert ann.shelf()["conversations"] == []
    assert ann.answer("What do you know about me?") == "You have told me nothing yet."


def test_two_tabs_in_one_conversation_lose_no_turn(desk, librarian):
    ann, together = desk.visitor(), threading.Barrier(2)
    talk = ann.ask("First?")["conversation"]
    librarian(lambda: (together.wait(60), "Yes.")[1])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda question: ann.ask(question, talk), ["Left?", "Right?"]))
    turns = ann.send("GET", f"conversations/{talk}").json()["turns"]
    assert sorted(turn["question"] for turn in turns) == ["First?", "Left?", "Right?"]


def test_a_model_error_is_the_last_event_and_saves_nothing(desk, mock):
    ann = desk.visitor(LEASE)
    mock.inject("no_balance")
    assert ann.ask("How much is the rent?")["type"] == "error"
    assert ann.shelf()["conversations"] == []
    assert "900" in ann.answer("How much is the rent?")


@pytest.mark.parametrize("reply", ["", '{"half": ', Call("no_such_tool")])
def test_a_reply_that_cannot_be_used_is_an_error_and_no_turn(desk, mock, reply):
    mock.rules = [lambda request: reply]
    ann = desk.visitor()
    assert ann.ask("How much is the rent?")["type"] == "error"
    assert ann.shelf()["conversations"] == []


def test_an_invented_citation_is_named(desk, librarian):
    ann = desk.visitor(LEASE)
    librarian(lambda: "It is 5 [合同.pdf] [1].")
    turn = ann.ask("How much is the rent?")["turn"]
    assert (turn["sources"], turn["unread"]) == ([], ["合同.pdf"])


def test_a_tool_that_fails_is_a_failed_step_and_the_model_is_told(desk, mock):
    task = json.dumps({"tool": "days_before", "arguments": "soon, 10"})
    mock.rules.insert(0, lambda request: task if "Task" in request.schema.values() else None)
    events = desk.visitor(LEASE).events("What is the last day to give notice?")
    assert events[1] == {"type": "step", "tool": "ask_clerk", "failed": True}
    assert mock.requests[2].user.startswith("The tool failed") and events[-1]["type"] == "done"


def test_the_clerk_cannot_run_a_destructive_tool(desk, mock):
    ran, shelf = [], desk.app.state.shelves.of(desk.visitor().name)
    shred = tool(lambda: ran.append(1), name="shred", description="Shred it all.", risky=True)
    task = json.dumps({"tool": "shred", "arguments": ""})
    mock.rules.insert(0, lambda request: task if "Task" in request.schema.values() else None)
    with pytest.raises(ParseError):
        Visit(mock.llm, shelf, [shred]).run(answer, "What is the deadline?")
    assert ran == [] and "shred" not in mock.requests[0].text


def test_each_request_extends_the_last_so_that_a_cache_serves_it(desk, mock):
    desk.visitor(LEASE).ask("What is the last day to give notice?")
    sent = [request.body["messages"] for request in mock.requests]
    assert len(sent) == 3 and all(new[: len(old)] == old for old, new in pairwise(sent))


def test_the_app_runs_the_version_that_it_is_given(start, tmp_path, mock):
    def mine(visit, question):
        [passage] = visit.search(question)
        yield f"See [{passage.source}]"

    with start(tmp_path, answer=mine) as desk:
        turn = desk.visitor(LEASE).ask("How much is the rent?")["turn"]
    assert turn["answer"] == "See [lease.md]" and turn["sources"] and not mock.requests


def test_citations_are_split_into_read_and_unread_whatever_surrounds_them():
    names, rng = ["a.md", "aa.md", "b [final].pdf", "租 房.docx", "x/a.md"], random.Random(0)
    for _ in range(300):
        read, cited = rng.sample(names, 3), rng.sample(names, 2)
        noise = ["".join(rng.choices("[]. \n字", k=5)) for _ in cited]
        answer = "".join(f"{text}[{name}]" for text, name in zip(noise, cited, strict=True))
        sources, unread = check_citations(answer, [Passage(source=n, text="") for n in read * 2])
        assert sorted(p.source for p in sources) == sorted(set(read) & set(cited))
        # A made-up name with brackets of its own is not seen as a citation, so it gets no card.
        assert set(unread) == set(cited) - set(read) - {"b [final].pdf"}


def test_the_team_works_out_meis_last_day_and_not_for_ann(desk):
    mei, ann = desk.visitor(DOCUMENTS["mei"]), desk.visitor(DOCUMENTS["ann"])
    assert mei.answer("退租最晚哪天通知？").startswith("最晚是 2027-07-17。")
    assert ann.answer("退租最晚哪天通知？") == "你的文档里没有提到。"
