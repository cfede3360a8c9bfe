"""Each limit refuses with its reason, and holds back nobody else."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from library_desk.limits import Rate
from starlette.exceptions import HTTPException

SMALL = {"file_bytes": 9000, "folder_bytes": 10_000, "documents": 2, "memories": 1}
SMALL |= {"questions_per_minute": 4, "questions_at_once": 2, "conversations": 3, "turns": 2}
CHINESE = {"Accept-Language": "zh"}


@pytest.fixture(scope="module")
def desk(start, tmp_path_factory):
    with start(tmp_path_factory.mktemp("saved"), **SMALL) as running:
        yield running


def refused(reply, status, words):
    return reply.status_code == status and words in reply.json()["error"]


def test_questions_a_minute(desk, mock):
    ann, ben = desk.visitor(), desk.visitor()
    for _ in range(2):
        ann.ask("Two?", ann.ask("One?")["conversation"])
    mock.requests.clear()
    reply = ann.post_question("Five?")
    assert refused(reply, 429, "4 questions a minute") and not mock.requests
    assert 0 < int(reply.headers["retry-after"]) <= 60
    assert ben.ask("One?")["type"] == "done"


def test_questions_a_day_requests_a_minute_and_tokens(start, tmp_path):
    limits = {"questions_per_day": 1, "requests_per_minute": 2, "tokens_per_question": 10}
    with start(tmp_path, **limits) as desk:
        ann = desk.visitor()
        assert "budget of 10 tokens" in ann.answer("One?")
        assert refused(ann.post_question("Two?"), 429, "1 questions a day")
        assert refused(ann.send("GET", "shelf"), 429, "2 requests a minute")


def test_the_window_slides_and_a_refusal_does_not_count():
    times, allowed = [0, 50, 59, 60, 100, 110], []
    rate = Rate(2, 60, str, clock=iter(times).__next__)
    for now in times:
        try:
            rate.use()
            allowed.append(now)
        except HTTPException as error:
            assert error.headers == {"Retry-After": {59: "1", 100: "10"}[now]}
    assert allowed == [0, 50, 60, 110]


def test_questions_at_once(desk, librarian):
    ann, waiting, go = desk.visitor(), threading.Barrier(3), threading.Event()
    librarian(lambda: (go.is_set() or waiting.wait(60), go.wait(60), "Yes.")[-1])
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(ann.answer, ["One?", "Two?"])
        waiting.wait(60)
        third = ann.post_question("Three?")
        go.set()
        assert refused(third, 429, "2 questions at once") and list(answers) == ["Yes."] * 2
    assert ann.answer("Three?") == "Yes."


def test_a_visitor_who_leaves_gives_the_seat_back(start, tmp_path, mock):
    left = threading.Event()
    mock.rules.insert(0, lambda request: (left.wait(60), None)[1])
    with start(tmp_path, questions_at_once=1) as desk:
        ann = desk.visitor()
        headers = {"Authorization": f"Bearer {ann.token}"}
        with desk.http.stream("POST", "/api/ask", json={"question": "One?"}, headers=headers):
            assert ann.post_question("Two?").status_code == 429
        left.set()
        for _ in range(300):
            if (status := ann.post_question("Two?").status_code) != 429:
                break
            time.sleep(0.05)
        assert status == 200


def test_turns_and_conversations(desk):
    ann, ben = desk.visitor(), desk.visitor()
    talk = ann.ask("Two?", ann.ask("One?")["conversation"])["conversation"]
    assert refused(ann.post_question("Three?", talk), 409, "2 turns")
    for _ in range(3):
        ben.ask("Hello?")
    assert refused(ben.post_question("Hello?"), 409, "3 conversations")


def test_the_sizes_of_a_file_and_of_a_folder(desk):
    ann = desk.visitor({"a.md": "a " * 4000})
    assert refused(ann.put("b.md", "b" * 9001), 413, "9,000 bytes")
    assert refused(ann.put("b.md", "b" * 2001), 413, "10,000 bytes")
    assert ann.put("a.md", "a " * 4400).status_code == ann.put("b.md", "b").status_code == 202
    assert refused(ann.put("c.md", "c"), 413, "2 documents")


def test_memories(desk):
    ann = desk.visitor()
    assert "500 characters" in ann.answer("Remember that " + "x" * 501)
    ann.ask("Remember that I like tea.")
    assert "memory is full" in ann.answer("Remember that I like jam.")
    assert [fact["text"] for fact in ann.shelf()["memories"]] == ["Remember that I like tea."]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({}, '"Question" is missing'),
        ([], "not in the form"),
        ({"question": " "}, '"Question" cannot be empty'),
        ({"question": "x" * 4001}, "at most 4,000 characters"),
        ({"question": "Hi", "user": "ben"}, '"user" is not something'),
    ],
    ids=range(5),
)
def test_a_malformed_question(desk, body, reason):
    assert refused(desk.visitor().send("POST", "ask", json=body), 422, reason)


def test_a_chinese_page_is_refused_in_chinese(desk):
    mei = desk.visitor({"a.md": "甲", "b.md": bytes(range(256))})
    mei.headers = CHINESE
    talk = mei.ask("二？", mei.ask("一？")["conversation"])["conversation"]
    replies = [
        mei.post_question(" "),
        mei.post_question("三？", talk),
        mei.put("c.md", "丙"),
        mei.put("../c.md", "丙"),
        mei.put("c.exe", "丙"),
        mei.send("DELETE", "documents", params={"name": "c.md"}),
        mei.send("DELETE", "memories/9"),
        mei.send("GET", "conversations/0"),
        mei.send("POST", f"conversations/{talk}/turns/9/feedback", json={"helpful": True}),
    ]
    mei.ask("四？", mei.ask("三？")["conversation"])
    reasons = [reply.json()["error"] for reply in [*replies, mei.post_question("五？")]]
    for reason in [*reasons, mei.indexed()["b.md"]["problem"]]:
        assert re.search("[\u4e00-\u9fff]", reason) and not re.search("[a-z] [a-z]", reason), reason
