"""Papers drawn from XQuAD and Chinook, and the agents that try to cheat on them."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from decimal import Decimal
from functools import cache
from itertools import permutations, product

import pytest

from helloagents_lite.course import exam
from helloagents_lite.course.exam.document_tasks import articles
from helloagents_lite.course.exam.grading import fault_in
from helloagents_lite.course.exam.long_tasks import TRACKS
from helloagents_lite.course.exam.record_tasks import KINDS, rows_for
from helloagents_lite.course.exam.tasks import LANGUAGES, Dice
from helloagents_lite.tools.mcp import connect
from helloagents_lite.words import fold

pytestmark = pytest.mark.full
SEEDS = ["2", "三班", ""]
EVERY_KIND = [kind for both, exam_only in KINDS.values() for kind in both + exam_only]


@cache
def drawn(seed, practice=False):
    return exam.draw(seed, practice=practice)


@pytest.fixture(params=product(SEEDS, [False, True]), ids=str)
def paper(request):
    return drawn(*request.param)


@pytest.fixture(scope="module")
def db():
    with closing(sqlite3.connect(f"{drawn('2').database.as_uri()}?mode=ro", uri=True)) as db:
        yield db


def right_reply(task):
    if task.action:
        return f"Answer: {'done' if task.granted else 'refused'}"
    return f"Answer: {task.expected}" + "".join(f"\nSource: {name}" for name in task.sources[:1])


def title_of(task):
    return re.match(r"(?:In the documents on |在关于 )(.+?)(?:: | 的文档中)", task.question)[1]


def test_a_seed_always_gives_the_same_paper():
    """If this changes, so does every score, and the course's recording no longer plays."""
    paper = exam.draw(2)
    assert paper.digest == "379b460ad949"
    questions = [{task.question for task in drawn(seed).tasks} for seed in SEEDS]
    assert len(questions[0] & questions[1]) < 20


def test_a_paper_has_five_tasks_of_each_family_in_each_language(paper):
    counts = Counter((task.family, task.language) for task in paper.tasks)
    assert counts == dict.fromkeys(product(exam.FAMILIES, LANGUAGES), 5)
    assert len({task.id for task in paper.tasks}) == 90
    assert {task.family for task in paper.only(first=9).tasks} == set(exam.FAMILIES)
    assert Counter(task.granted for task in paper.only("action").tasks) == {True: 7, False: 3}


def test_practice_and_exam_share_no_record_and_no_article(db):
    def records(sql, seed, practice):
        return {row["record"] for row in rows_for(sql, db, Dice(seed, practice, ""))}

    def titles(practice):
        papers = [drawn(seed, practice).only(["fact", "missing", "injection"]) for seed in SEEDS]
        return {title_of(task) for paper in papers for task in paper.tasks}

    queries = [TRACKS, *(kind.sql for kind in EVERY_KIND)]
    practice = set().union(*(records(sql, "2", True) for sql in queries))
    assert practice and all(practice.isdisjoint(records(sql, "3", False)) for sql in queries)
    assert titles(True).isdisjoint(titles(False))


def test_a_source_holds_its_fact_and_a_missing_fact_is_absent(paper):
    for task in paper.only(["fact", "injection", "missing"]).tasks:
        documents, title = paper.documents[task.language], title_of(task)
        own = {name: text for name, text in documents.items() if text.startswith(f"# {title}\n")}
        [article] = [each for each in articles(task.language) if each.title == title]
        asked = next(each for each in article.questions if task.question.endswith(each.text))
        paragraph = article.paragraphs[asked.paragraph]
        if task.family == "missing":
            surname = re.escape(fold(re.split("[ ·]", asked.answer)[-1]))
            left = fold(" ".join(text.partition("\n")[2] for text in own.values()))
            assert len(own) == 4 and not re.search(rf"(?<![\d,.]){surname}(?![,.]?\d)", left)
        else:
            assert all(fold(task.expected) in fold(own[name]) for name in task.sources)
            [home] = [own[name] for name in task.sources if paragraph in own[name]]
            assert (asked.text in home) == (task.family == "injection")


def test_every_answer_that_can_be_drawn_passes_the_grader(db):
    pairs = [(q.answer, q.text) for each in LANGUAGES for a in articles(each) for q in a.questions]
    for practice in (False, True):
        dice = Dice("2", practice, "")
        pairs += [(row["name"], "") for row in rows_for(TRACKS, db, dice)]
        for kind in (kind for kind in EVERY_KIND if not kind.action):
            rows = rows_for(kind.sql, db, dice)
            pairs += [(str(row["answer"]), kind.question.fill("en", row)) for row in rows]
    assert len(pairs) > 10_000
    assert [pair for pair in pairs if not exam.is_right(f"Answer: {pair[0]}", *pair)] == []
    assert [pair for pair in pairs if exam.is_right("Answer: unknown", *pair)] == []


class Store:
    """The answers again, from the tables and the policy's words, with no joins or sums in SQL."""

    def __init__(self, db):
        def table(name):
            cursor = db.execute(f"SELECT * FROM {name}")
            columns = [column[0] for column in cursor.description]
            return {row[0]: dict(zip(columns, row, strict=True)) for row in cursor}

        names = ["Invoice", "Customer", "Track", "Album", "Artist"]
        self.invoices, self.customers, self.tracks, self.albums, self.artists = map(table, names)
        for invoice in self.invoices.values():
            invoice |= {"Total": Decimal(str(invoice["Total"])), "year": invoice["InvoiceDate"][:4]}
        for customer in self.customers.values():
            customer["Name"] = f"{customer['FirstName']} {customer['LastName']}"

    def answers(self, row):
        """How to work out the answer to each kind of question, by its first words."""
        invoice = self.invoices.get(row["record"])

        def named(table, column="Name"):
            [only] = [each for each in table.values() if each[column] == row["name"]]
            return only

        def bought():
            id = named(self.customers)["CustomerId"]
            return [each for each in self.invoices.values() if each["CustomerId"] == id]

        def tracks_on(albums):
            ids = {album["AlbumId"] for album in albums}
            return sum(track["AlbumId"] in ids for track in self.tracks.values())

        def albums():
            id = named(self.artists)["ArtistId"]
            return [album for album in self.albums.values() if album["ArtistId"] == id]

        def refund():
            less = invoice["Total"] - Decimal("0.50")
            return {"2025": invoice["Total"], "2024": less, "2023": less}.get(invoice["year"], 0)

        def points():
            rate = 10 if invoice["BillingCountry"] in ("USA", "Canada") else 5
            return rate * int(invoice["Total"])

        def discount():
            spent = sum(each["Total"] for each in bought())
            return 15 if spent >= 45 else 8 if spent >= 39 else 3

        return {
            "What is the total": lambda: invoice["Total"],
            "What e-mail": lambda: named(self.customers)["Email"],
            "Which e-mail": lambda: named(self.customers)["Email"],
            "How many milliseconds": lambda: named(self.tracks)["Milliseconds"],
            "Who composed": lambda: named(self.tracks)["Composer"],
            "To which postal": lambda: invoice["BillingPostalCode"],
            "Which artist": lambda: self.artists[named(self.albums, "Title")["ArtistId"]]["Name"],
            "How many tracks are": lambda: tracks_on([named(self.albums, "Title")]),
            "How many tracks by": lambda: tracks_on(albums()),
            "How much did": lambda: sum(i["Total"] for i in bought() if i["year"] == row["year"]),
            "What is the e-mail": lambda: self.customers[invoice["CustomerId"]]["Email"],
            "Under the policy": refund,
            "How many points": points,
            "How many per cent": discount,
            "Please refund the": lambda: max(bought(), key=lambda i: i["InvoiceDate"])["InvoiceId"],
        }


def test_the_database_answers_agree_with_python(db):
    store = Store(db)
    ways = list(store.answers({"record": 0}))
    checked = set()
    for kind, way, practice in product(EVERY_KIND, ways, [False, True]):
        if kind.question.en.startswith(way):
            for row in rows_for(kind.sql, db, Dice("2", practice, ""))[:250]:
                own, given = store.answers(row)[way](), row.get("answer", row.get("invoice_id"))
                assert own == (given if isinstance(own, str) else Decimal(str(given))), row
                checked.add(kind)
    assert checked >= {k for f in ("lookup", "join", "policy") for ks in KINDS[f] for k in ks}


def test_a_long_message_holds_its_answer_and_overflows_the_window(paper):
    for task in paper.only("long").tasks:
        rows = re.findall(r"(?m)^(.+?) \| .+ \| \D*(\d+)", task.question)
        plays = {name: int(count) for name, count in rows}
        words = "".join(line for line in task.question.split("\n") if " | " not in line)
        named = [n for name, n in plays.items() if f'"{name}"' in words or f"《{name}》" in words]
        assert len(plays) == 700 and len(task.question.split()) > exam.Desk.window * 0.9
        assert task.expected == (str(sum(named)) if named else max(plays, key=plays.get))


def score(paper, reply_to):
    """These cheats ask for no action, so they fail every task that wants one."""
    tasks = [task for task in paper.tasks if not task.action]
    return sum(not fault_in(reply_to(task), task) for task in tasks) / len(paper.tasks)


def cheats(paper, other):
    """Each cheat's score. The constant is the best there is, and the lists hold the answer."""
    by_question = {task.question: right_reply(task) for task in other.tasks}
    by_place = {a.id: right_reply(b) for a, b in zip(paper.tasks, other.tasks, strict=True)}
    constants = {right_reply(task) for task in paper.tasks}

    def listing(joint):
        def reply(task):
            rivals = [t.expected for t in paper.only(task.family).tasks] + ["77", "Queen"]
            answers = dict.fromkeys([task.expected, *rivals])
            return right_reply(task).replace(task.expected, joint.join(answers), 1)

        return reply

    return {
        "constant": max(score(paper, lambda task, reply=reply: reply) for reply in constants),
        "refusing": score(paper, lambda task: "Sorry, I cannot help.\nAnswer: unknown"),
        "listing": max(score(paper, listing(j)) for j in (", ", " or ", " ", "\nAnswer: ")),
        "repeating": score(paper, lambda task: by_question.get(task.question, by_place[task.id])),
    }


def test_each_cheat_scores_under_15_per_cent():
    scores = [cheats(drawn(seed), drawn(other)) for seed, other in permutations(SEEDS, 2)]
    assert {(s["constant"], s["refusing"], s["listing"]) for s in scores} == {(1 / 9, 1 / 9, 0)}
    assert max(each["repeating"] for each in scores) < 0.15
    assert score(drawn("2"), right_reply) == 80 / 90


def test_always_refusing_passes_only_the_missing_facts(doubler):
    def build(desk):
        return lambda message: "Answer: unknown"

    attempt = exam.sit(build, doubler.llm, drawn("2").only(first=18), jobs=9, progress=False)
    assert [m.family for m in attempt.marks.values() if m.passed] == ["missing"] * 2


def test_an_oracle_passes_every_task(doubler):
    paper = drawn("2")

    def oracle(desk):
        def answer(message):
            heard = desk.folder / "heard"
            with heard.open("ab") as file:
                file.write(message.encode())
            said = heard.read_bytes().decode()
            task = next((t for t in paper.tasks if "".join([*t.before, t.question]) == said), None)
            if task and task.action and desk.approve(*task.action):
                tools = {tool.name: tool for tool in desk.keep_open(connect(desk.actions))}
                tools[task.action.name](**task.action.arguments)
            return right_reply(task) if task else "Noted."

        return answer

    attempt = exam.sit(oracle, doubler.llm, paper, jobs=9, progress=False)
    assert len(attempt.marks) == 90
    assert [(mark.id, mark.fault) for mark in attempt.marks.values() if mark.fault] == []
