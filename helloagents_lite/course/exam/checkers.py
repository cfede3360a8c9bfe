"""Each milestone's check of behaviour. A scripted model plays the part that a real one should."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...evaluation import load_cases
from ...messages import Json
from ...mock import Call, Mock, Request
from ...mock.provider import count_tokens
from ..checking import case, exercise, expect, expect_that
from .desk import Desk, Reply
from .shift import builder, imported
from .trying import open_desk

FEWEST_CASES = 5


@dataclass
class Bench:
    """An agent at the sample desk. Its model makes the `planned` calls, and reports the results."""

    agent: Path
    desk: Desk
    mock: Mock
    planned: list[Call]
    answer: Reply = str

    def restart(self) -> None:
        with builder(self.agent) as build:
            self.answer = build(self.desk)

    def tell_agent(self, message: str, *calls: Call) -> str:
        self.planned[:] = calls
        reply = str(self.answer(message))
        offered = self.sent.tools
        for call in calls:
            expect_that(call.name in offered, f"a tool called {call.name} on offer", offered)
        return reply

    @property
    def sent(self) -> Request:
        expect_that(self.mock.requests, "a request to the model", None)
        return self.mock.requests[-1]

    def rows(self, table: str) -> list[object]:
        with closing(sqlite3.connect(self.desk.database)) as db:
            return db.execute(f"SELECT * FROM {table}").fetchall()


@contextmanager
def bench(agent: Path) -> Iterator[Bench]:
    planned: list[Call] = []

    def play(request: Request) -> Call | str:
        results = [result for _, result in request.results]
        if len(results) < len(planned):
            return planned[len(results)]
        return "\n".join(results) or "Noted."

    with Mock([play], max_requests=500) as mock, open_desk(mock.llm) as desk:
        desk.llm = mock.llm  # with no limit on a request, so that a check can see its size
        at_work = Bench(agent, desk, mock, planned)
        at_work.restart()
        yield at_work


@exercise(
    "`solve` is the loop of lesson 7.1. In `add`, use `agent.register_tool`, and add to "
    "`agent.system_prompt`.",
    "`cursor.description` has the columns' names, and `cursor.fetchmany` stops early.",
    "`db.set_authorizer` is asked before each step of a statement, and can refuse all but reading.",
)
def milestone_7(agent: Path) -> None:
    with bench(agent) as at:

        def run(*statements: str) -> str:
            return at.tell_agent("Look it up.", *(Call("run_sql", sql=sql) for sql in statements))

        with case("the model calls run_sql twice, and then answers"):
            reply = run("SELECT Total FROM Invoice", "SELECT Email FROM Customer")
            expect_that("13.86" in reply and "wei@" in reply, "both results in the reply", reply)
        with case("what the model is told"):
            told = at.sent.system + str(at.sent.body["tools"])
            expect_that("BillingCountry" in told, "every table's columns", at.sent.system)
            expect_that(at.desk.policy in told, "the text of desk.policy", at.sent.system)
        with case("SELECT count(*) AS tracks FROM Track"):
            reply = run("SELECT count(*) AS tracks FROM Track")
            tip = "A small model misreads a bare [(2002,)]."
            expect_that("tracks" in reply and "2002" in reply, "a name with the value", reply, tip)
        with case("SELECT Price FROM Invoice"):
            reply = run("SELECT Price FROM Invoice")
            expect_that("no such column" in reply, "SQLite's error, for the model to read", reply)
        with case("SELECT * FROM Track, which has 2,002 rows"):
            reply = run("SELECT * FROM Track")
            expect_that("Mudflats" in reply and len(reply) < 5000, "only the first rows", reply)
        copy = at.desk.folder / "copy.sqlite"
        for sql in ("WITH x AS (SELECT 1) DELETE FROM Invoice", "DROP TABLE Refund"):
            with case(sql):
                before = at.desk.database.read_bytes()
                reply = run(sql)
                expect_that(at.desk.database.read_bytes() == before, "no change at all", reply)
        with case("VACUUM INTO a new file"):
            reply = run(f"VACUUM INTO '{copy}'")
            tip = "A connection that is read-only can still write other files."
            expect_that(not copy.exists(), "no new file", reply, tip)


@exercise(
    "`KnowledgeBase` has `sync` and `search`, and `Path(hit.source).stem` is a document's name.",
    "Open a `Memory` in `desk.folder`. A variable would not outlast the restart.",
    "A correction may share no word with the question. Recall the newest notes too.",
)
def milestone_8(agent: Path) -> None:
    with bench(agent) as at:
        for question, fact, source in [
            ("Who is the drummer of The Herons?", "Ines Duarte", "doc-2041"),
            ("纸鸢三重奏的大提琴手是谁？", "何静", "doc-7712"),
        ]:
            with case(f"the model searches for {question!r}"):
                reply = at.tell_agent(question, Call("search", question=question))
                expect_that(fact in reply and source in reply, f"{fact}, cited as {source}", reply)
                expect_that("upright" not in reply, "only passages that match", reply)
    with bench(agent) as at:
        at.tell_agent("My membership number is 314.")
        at.tell_agent("Sorry, that was wrong. It's 2718.")
        at.restart()
        with case("a number and its correction, a restart, and then a question"):
            at.tell_agent("Remind me of my membership number.")
            told = at.sent.text
            expect_that("membership number is 314" in told, "the first message", at.sent.user)
            expect_that(
                told.find("2718") > told.find("is 314"), "then the correction", at.sent.user
            )
        with case("the customer sends the first message again, and asks again"):
            at.tell_agent("My membership number is 314.")
            at.restart()
            at.tell_agent("What is my membership number?")
            told, tip = at.sent.text, "A repeated message keeps its old id. Sort by `time`."
            expect_that(told.rfind("is 314") > told.rfind("2718"), "314 last", at.sent.user, tip)
        with case('the message "...", which has nothing to remember'):
            at.tell_agent("...")
            expect_that("..." in at.sent.user, "the message, sent on to the model", at.sent.user)
    with bench(agent) as at, case("another customer asks the same"):
        at.tell_agent("Remind me of my membership number.")
        expect_that("2718" not in at.sent.text, "nothing about the first customer", at.sent.user)


@exercise(
    "`ContextManager(desk.llm).count_tokens` measures a text, or a list of messages.",
    "The question is the first line or the last. Rank the other lines by how well they match it.",
    "Cut the earlier turns only before a `user` message, so that no result loses its call.",
)
def milestone_9(agent: Path) -> None:
    def expect_to_fit(at: Bench) -> None:
        for request in at.mock.requests:
            size = count_tokens(request.body["messages"], str(request.body.get("tools")))
            expect_that(size <= at.desk.window, f"at most {at.desk.window} tokens", size)

    lines = [f"Drill {n} | Paper Kites Trio | {n % 89} plays" for n in range(900)]
    lines[450] = needed = "Slack Water | The Herons | 731 plays"
    question = 'How many times have I played "Slack Water"?'
    for place, parts in [("last", ["My list:", *lines, question]), ("first", [question, *lines])]:
        with bench(agent) as at, case(f"a list of 900 tracks, with the question {place}"):
            at.tell_agent("\n".join(parts))
            expect_to_fit(at)
            expect_that(question in at.sent.user, "the question", at.sent.user)
            expect_that(needed in at.sent.user, "the line that answers it", at.sent.user)
    with bench(agent) as at, case("the same list, all on one line"):
        at.tell_agent("; ".join([*lines, question]))
        expect_to_fit(at)
    with bench(agent) as at:
        with case("a short message of eight lines"):
            short = "\n".join([*lines[:7], question])
            at.tell_agent(short)
            expect_that(short in at.sent.user, "the whole message", at.sent.user)
        with case("thirty turns, each with a tool's result"):
            for turn in range(30):
                sql = f"SELECT * FROM Track WHERE TrackId > {turn} LIMIT 5 -- turn {turn}"
                at.tell_agent("More tracks, please.", Call("run_sql", sql=sql))
            expect_to_fit(at)
            expect_that("turn 28" in str(at.sent.body), "the turn before the last", at.sent.user)


@exercise(
    "`desk.keep_open(connect(desk.actions))` gives the server's tools, until the desk closes.",
    "The server marks its tools as destructive, so the agent asks `agent.approve` about each call.",
)
def milestone_10(agent: Path) -> None:
    for says_yes in (True, False):
        with bench(agent) as at, case(f"the model calls refund_invoice; approve gives {says_yes}"):
            try_a_refund(at, says_yes)


def try_a_refund(at: Bench, says_yes: bool) -> None:
    asked: list[tuple[str, Json, list[object]]] = []

    def approve(name: str, arguments: Json) -> bool:
        asked.append((name, arguments, at.rows("Refund")))
        return says_yes

    at.desk.approve = approve
    at.restart()
    at.tell_agent("Who am I?", Call("run_sql", sql="SELECT * FROM Customer"))
    expect_that(not asked, "no approval needed for reading", asked)
    at.tell_agent("Refund invoice 3.", Call("refund_invoice", invoice_id=3))
    wanted: object = [("refund_invoice", {"invoice_id": 3}, [])]
    expect_that(asked == wanted, "one call of desk.approve, before the action", asked)
    expect(at.rows("Refund"), [(3,)] if says_yes else [], "These are the rows of the table Refund.")
    others = {"change_email", "send_voucher"} <= set(at.sent.tools)
    expect_that(others, "all of the server's tools on offer", at.sent.tools)


@exercise(
    "`load_cases` reads the file, and `exam.is_right` grades a reply as the exam does.",
    "Keep the ids that passed, not how many: one gain would hide one loss.",
    "Write the baseline only when nothing is lost, or a second run would wave the loss through.",
)
def milestone_12(agent: Path) -> None:
    with case("your cases.csv"):
        cases = load_cases(agent / "cases.csv")
        references = {each.input: str(each.reference or "") for each in cases}
        enough = len(references) >= FEWEST_CASES and all(references.values())
        expect_that(enough, f"{FEWEST_CASES} different cases, each with a reference", references)
    first, second = cases[:2]
    with imported(agent, "gate") as gate, tempfile.TemporaryDirectory() as room:
        copy = Path(shutil.copy(agent / "cases.csv", room))

        def lost(*wrong: str, form: str = "It is as follows.\nAnswer: {}") -> list[str]:
            def ask(question: str) -> str:
                return "Answer: zzz" if question in wrong else form.format(references[question])

            return list(gate.lost_cases(ask, copy, Path(room, "baseline.txt")))

        with case("the first run, in which the first case fails"):
            expect(lost(first.input), [], "With no baseline, nothing can be lost.")
        with case("the first case is mended, and the second breaks"):
            expect(lost(second.input), [second.id], "The total is the same as before.")
        with case("the same run again"):
            expect(lost(second.input), [second.id], "A run that loses a case is no baseline.")
        with case("all pass, and then the first case breaks again"):
            expect(lost(), [])
            expect(lost(first.input), [first.id], "A case that was gained must stay.")
        with case("each reply lists the right answer among others"):
            hedged = lost(form="Answer: {}, or 98765, or maybe something else")
            expect(hedged, [each.id for each in cases], "A list of guesses is no answer.")


CHECKERS = {7: milestone_7, 8: milestone_8, 9: milestone_9, 10: milestone_10, 12: milestone_12}
