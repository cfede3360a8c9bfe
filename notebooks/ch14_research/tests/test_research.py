"""Chapter 14's researcher: its rounds, its checks on citations, its budget and its checkpoint."""

import json
import os
import random
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from research_app import Budget, Folder, Researcher, library, steps
from research_app.citations import check_draft, locate, plain
from research_app.report import Note, Passage
from research_app.sources import sift

from helloagents_lite import HelloAgentsError, LLMError, course

pytestmark = pytest.mark.usefixtures("no_provider")
CHAPTER = Path(__file__).parents[1]
SAMPLE = Path(__file__).with_name("samples") / "format-1.research.json"
RULES = course.load(CHAPTER / "script.py").RULES
LIBRARY = library()
MUSEUM = "When is the museum that keeps the Tide Bell closed?"
TICKET = "What does a ticket for the Cloud Ladder cost?"
DOGS = "Does the Cloud Ladder allow dogs?"
EVERYTHING = f"{TICKET} {MUSEUM} {DOGS}"
FARE = Passage(
    "fares.md", "🚡 A ticket costs 180 yuan.\nThe guide calls it “a fine ride”. 票价：１８０元。"
)
NOTES = [Note("Fare?", "It is 180 yuan.", FARE, *locate("A ticket costs 180 yuan.", FARE.text))]


def replying(mock, instruction, reply):
    mock.rules.insert(0, lambda request: reply if request.user.endswith(instruction) else None)


def research(mock, question, checkpoint=None, source=LIBRARY, **budget):
    return Researcher(mock.llm, source, Budget(**budget)).run(question, checkpoint)


@pytest.mark.parametrize(
    "question, fact", [(MUSEUM, "Tuesdays"), ("设计望月桥的工程师出生在哪里？", "石门村")]
)
def test_a_fact_needs_a_second_round(mock, question, fact):
    first = research(mock, question, rounds=1)
    assert not any(fact in request.user for request in mock.requests)
    assert first.stop_reason == "budget" and not first.sources_dont_say
    second = research(mock, question)
    assert fact in second.statements[-1].text
    assert (len(second.rounds), second.stop_reason) == (2, "answer")


@pytest.mark.parametrize(
    "question, notice",
    [(TICKET, "The sources disagree"), ("云梯索道的票价是多少？", "资料之间有分歧")],
)
def test_a_conflict_is_shown_and_a_copy_is_not_a_third_voice(mock, question, notice):
    report = research(mock, question)
    assert [conflict.cites for conflict in report.conflicts] == [[1, 2]]
    assert [("80" in n.quote, "60" in n.quote) for n in report.notes] == [(1, 0), (0, 1)]
    assert notice in str(report)


@pytest.mark.parametrize(
    "question, text",
    [(DOGS, "The sources don't say."), ("云梯索道允许带宠物吗？", "资料中没有提到。")],
)
def test_the_sources_may_not_say_and_then_no_writer_is_asked(mock, question, text):
    report = research(mock, question)
    assert report.sources_dont_say and str(report).startswith(text)
    assert not any(request.user.endswith(steps.WRITE) for request in mock.requests)


def test_a_request_for_an_introduction_is_answered_in_chinese(mock):
    assert "河边小城" in research(mock, "介绍一下白鹭渡").statements[0].text


def test_a_new_folder_gives_its_own_report_and_keeps_its_path_from_the_model(mock, tmp_path):
    folder = tmp_path / "my notes 资料"
    (folder / "kiln").mkdir(parents=True)
    (folder / "old.txt").write_bytes(bytes(range(256)))
    for degrees in ("1240", "980"):
        text = f"The glaze firing reaches {degrees} degrees.[7]\r\nShelves are in the shed."
        (folder / "kiln/log.txt").write_bytes(text.encode("utf-8-sig"))
        source = Folder(folder)
        report = research(mock, "How many degrees does the glaze firing reach?", source=source)
        assert degrees in report.statements[0].text and report.statements[0].cites == [1]
        assert report.notes[0].passage.source == "kiln/log.txt"
    assert len(source.failed) == 1 and "old.txt" in source.failed[0] and "UTF-8" in source.failed[0]
    assert not any("my notes" in request.user for request in mock.requests)


def test_a_missing_or_empty_folder_is_named(tmp_path):
    with pytest.raises(HelloAgentsError, match="no folder.*gone"):
        Folder(tmp_path / "gone")
    with pytest.raises(HelloAgentsError, match="no document"):
        Folder(tmp_path)


def test_a_rounds_searches_are_under_way_together(mock):
    together = threading.Barrier(3, timeout=20)

    class Waiting:
        name = "waiting"

        def search(self, question):
            together.wait()
            return LIBRARY.search(question)

    report = research(mock, EVERYTHING, source=Waiting(), rounds=1)
    assert [note.question for note in report.notes] == [TICKET, TICKET, MUSEUM]


def test_the_filter_drops_copies_and_weak_matches():
    texts = ["The night ferry leaves late.", "the night  ferry leaves late.", "A cold night."]
    passages = [Passage(f"{n}.md", text) for n, text in enumerate(texts)]
    assert sift("When does the night ferry leave?", passages) == passages[:1]


@pytest.mark.parametrize(
    "quote, found",
    [
        ("a ticket  costs 180 yuan. the guide", "A ticket costs 180 yuan.\nThe guide"),
        ('"a fine ride"', "“a fine ride”"),
        ("票价:180元", "票价：１８０元"),
        ("A ticket costs 120 yuan.", None),
        ("80 yuan.", None),
        ("ticket costs 18", None),
        ("A ticket ... 180 yuan", None),
        ("The", None),
        ("", None),
    ],
)
def test_a_quote_is_found_only_if_it_is_there(quote, found):
    place = locate(quote, FARE.text)
    assert (place and FARE.text[slice(*place)]) == found


def test_any_faithful_copy_is_located_and_any_changed_one_is_not():
    rng = random.Random(14)
    words = ["Straße", "café", "ﬁne", "云梯索道", "１２", "3.5", "🚡", "(a+b)*", "it’s", "ΟΔΟΣ"]
    for _ in range(300):
        chosen = rng.choices(words, k=14)
        start = rng.randrange(8)
        text, quoted = " ".join(chosen), chosen[start : start + 6]
        first, last = locate("\n ".join(quoted).upper(), text)
        assert plain(text[first:last]) == plain("".join(quoted))
        quoted[rng.randrange(6)] = "never"
        assert locate(" ".join(quoted), text) is None


@pytest.mark.parametrize(
    "line, why",
    [
        ("Dogs ride free. [2]", "no such note"),
        ("Dogs ride free. [1, 0]", "no such note"),
        ("Dogs ride free. [1][1-999999999]", "no such note"),
        ("Dogs ride free. [1-0]", "no such note"),
        ("Dogs ride free.", "no citation"),
        ('The guide calls it "the best ride". [1]', "quote not found"),
    ],
)
def test_a_line_that_cannot_be_traced_is_left_out(line, why):
    statements, caught = check_draft(
        f'## Fare\n- It is "a fine ride," at 180 yuan【1】.\n{line}', NOTES
    )
    assert [(s.text, s.cites, s.heading, s.new_numbers) for s in statements] == [
        ('It is "a fine ride," at 180 yuan.', [1], "Fare", [])
    ]
    assert [(c.why, c.text) for c in caught] == [(why, line)]


def test_a_claim_written_as_a_heading_is_checked():
    draft = "## Fare\n### [2] Dogs ride free.\n###[1] It costs 20 yuan.\nIt is a fine ride. [1]"
    statements, caught = check_draft(draft, NOTES)
    assert [(s.text, s.heading, s.new_numbers) for s in statements] == [
        ("It costs 20 yuan.", "Fare", ["20"]),
        ("It is a fine ride.", "Fare", []),
    ]
    assert [(c.why, c.text) for c in caught] == [("no such note", "[2] Dogs ride free.")]


def test_a_range_cites_every_note_in_it():
    statements, caught = check_draft("All agree. [2-4, 1]\nTwo agree. [1–2][2]", NOTES[:1] * 4)
    assert [s.cites for s in statements] == [[2, 3, 4, 1], [1, 2]] and not caught


def test_a_real_quote_does_not_prove_its_claim():
    statements, caught = check_draft("Two pay 360 yuan. [1]\nThe ride is free. [1]", NOTES)
    assert [s.new_numbers for s in statements] == [["360"], []] and not caught


def test_invented_quotes_and_citations_never_reach_the_report(mock):
    notes = [
        {"passage": 1, "quote": "Dogs are welcome aboard.", "claim": "Dogs may ride."},
        {"passage": 9, "quote": "The ride takes 12 minutes.", "claim": "It is short."},
        {"passage": 1, "quote": "each cabin seats six", "claim": "Six fit."},
    ]
    replying(mock, steps.TAKE_NOTES, json.dumps({"notes": notes}))
    replying(mock, steps.REVIEW, '{"gaps": [], "conflicts": [{"about": "Dogs", "notes": [1, 2]}]}')
    replying(mock, steps.WRITE, "<think>Cats? [1]</think>Six fit. [1]\nDogs may ride. [2]")
    report = research(mock, DOGS)
    assert str(report) == 'Six fit. [1]\n\n[1] Cloud Ladder.md: "Each cabin seats six"'
    whys = ["quote not found", "no such passage", "no such note", "no such note"]
    assert [caught.why for caught in report.caught] == whys


@pytest.mark.parametrize(
    "junk", ["", "Sure!", "<think>", '{"notes": [{"passage": 1}, 7]}', "\ud800"]
)
def test_a_poor_model_is_not_mistaken_for_silent_sources(provider, junk):
    body = {"choices": [{"message": {"content": junk}, "finish_reason": "stop"}]}
    report = Researcher(provider.responds(json.dumps(body)).llm(), LIBRARY).run(TICKET, "run.json")
    assert not report.sources_dont_say and report.caught
    assert str(report).startswith("No answer could be checked.")


def test_if_no_line_passes_the_quotes_are_the_report(mock):
    replying(mock, steps.WRITE, "It costs a lot.")
    report = research(mock, TICKET)
    assert [s.text for s in report.statements] == [note.quote for note in report.notes] != []


def test_no_reply_makes_a_step_raise_or_cite_what_is_not_there():
    rng = random.Random(14)
    whole = json.dumps(
        {
            "questions": ["Fare?"],
            "gaps": ["Dogs?"],
            "notes": [{"passage": 1, "quote": "costs 180 yuan", "claim": "Dear [1]"}],
            "conflicts": [{"about": "Fare", "notes": [1, 2]}],
        }
    )
    noise = ["", '"', "]", "[", "{", "null", "-", "9" * 5000, "\n", "[²]", "\\ud800", "【٣】"]
    kept = 0
    for _ in range(150):
        at = rng.randrange(len(whole))
        reply = whole[:at] + rng.choice(noise) + whole[at + rng.randrange(3) :]
        ask = lambda prompt, reply=reply: reply  # noqa: E731
        assert steps.plan(ask, "Fare?")[0]
        notes, _ = steps.take_notes(ask, "Fare?", [FARE])
        assert all(note.quote in FARE.text for note in notes)
        assert steps.review(ask, "Fare?", [], NOTES)[1] == []
        assert {n for s in steps.write(ask, "Fare?", NOTES)[0] for n in s.cites} == {1}
        kept += len(notes)
    assert 0 < kept < 150


@pytest.mark.parametrize("calls", [4, 5, 7, 12])
def test_a_model_that_always_wants_more_stays_within_its_calls(mock, calls):
    def greedy(request):
        if request.user.endswith(steps.REVIEW):
            return json.dumps({"gaps": [f"Tide Bell {len(request.user)} {n}?" for n in range(9)]})

    mock.rules.insert(0, greedy)
    report = research(mock, EVERYTHING, calls=calls, rounds=6)
    assert calls - 1 <= len(mock.requests) == report.step_count <= calls
    assert report.stop_reason == "budget" and report.statements


def test_tokens_are_counted_and_stop_the_next_round(mock):
    before = mock.llm.usage["total"]
    report = research(mock, MUSEUM, tokens=300)
    assert (len(report.rounds), report.stop_reason) == (1, "budget")
    assert report.token_usage["total"] == mock.llm.usage["total"] - before


def test_a_killed_process_resumes_without_repeating_a_finished_step(mock, tmp_path):
    expected = research(mock, EVERYTHING)
    all_prompts = sorted(request.user for request in mock.requests)
    mock.requests.clear()
    program = (
        "import sys; from research_app import Researcher, library\n"
        "from helloagents_lite import HelloAgentsLLM\n"
        "llm = HelloAgentsLLM('m', 'mock', sys.argv[1])\n"
        "Researcher(llm, library()).run(*sys.argv[2:])"
    )

    def kill_in_round_two(request):
        if request.user.startswith('{"question": "When is the Old Saltworks'):
            child.kill()
            child.wait()

    mock.rules.insert(0, kill_in_round_two)
    path = tmp_path / "my run.json"
    command = [sys.executable, "-c", program, mock.url, EVERYTHING, str(path)]
    with subprocess.Popen(command, cwd=CHAPTER) as child:
        assert child.wait(120) != 0
    *finished, cut_short = [request.user for request in mock.requests]
    mock.rules, mock.requests = list(RULES), []

    class AlreadySearched:
        name = LIBRARY.name

        def search(self, question):
            raise AssertionError(f"Searched again for {question}")

    assert research(mock, EVERYTHING, path, source=AlreadySearched()) == expected
    after = [request.user for request in mock.requests]
    assert (len(finished), after[0]) == (5, cut_short)
    assert sorted(finished + after) == all_prompts


def test_a_model_error_keeps_the_work_and_the_budget(mock):
    with course.Mock(RULES, max_requests=3) as failing, pytest.raises(LLMError):
        research(failing, EVERYTHING, "run.json", calls=6)
    report = research(mock, EVERYTHING, "run.json", calls=40)
    assert (report.step_count, len(mock.requests)) == (6, 3)


def test_a_checkpoint_of_format_1_resumes(mock):
    path = shutil.copy(SAMPLE, "run.json")
    assert "closed on Tuesdays" in str(research(mock, MUSEUM, path))
    assert len(mock.requests) == 3  # of six


@pytest.mark.parametrize(
    "change, reason",
    [
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer"),
        (lambda text: text[:200], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"prompt_tokens"', '"p"'), "damaged"),
        (lambda text: text.replace('"library"', '"web"'), "other sources"),
        (lambda text: text.replace("Tide Bell", "Moon Bridge"), "another question"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused_and_left_alone(mock, change, reason):
    path, text = Path("run.json"), change(SAMPLE.read_text(encoding="utf-8"))
    path.write_text(text, encoding="utf-8")
    with pytest.raises(HelloAgentsError, match=reason):
        research(mock, MUSEUM, path)
    assert path.read_text(encoding="utf-8") == text and not mock.requests


def test_a_checkpoint_holds_no_key_and_still_resumes(mock, monkeypatch):
    monkeypatch.setenv("MAP_KEY", key := "made-up-key-0014")
    path, question = Path("run.json"), f"{MUSEUM} {key}"
    research(mock, question, path)
    sent = len(mock.requests)
    research(mock, question, path)
    assert key not in path.read_text(encoding="utf-8") and len(mock.requests) == sent


def test_a_failed_save_leaves_the_last_checkpoint_whole(mock, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = Path(shutil.copy(SAMPLE, "run.json"))
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(HelloAgentsError, match="No space"):
        research(mock, MUSEUM, path)
    assert path.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.full
def test_the_script_works_on_cmrc_passages_that_it_was_not_written_for(mock, tmp_path):
    """Half of the passages become a folder. The manual's figures ask 150 questions of each."""
    count = int(os.environ.get("CMRC_QUESTIONS", 30))
    path = course.dataset("cmrc2018/cmrc2018_dev.json")
    entries = json.loads(path.read_text(encoding="utf-8"))
    rng = random.Random(14)
    rng.shuffle(entries)
    present, absent = entries[:424], entries[424:]
    for number, entry in enumerate(present):
        entry["file"] = f"{''.join(filter(str.isalnum, entry['title']))} {number}.txt"
        (tmp_path / entry["file"]).write_text(entry["context_text"], encoding="utf-8")
    folder, texts = Folder(tmp_path), {e["file"]: e["context_text"] for e in present}

    def ask(entry):
        question = rng.choice(entry["qas"])
        report = research(mock, question["query_text"], source=folder)
        assert all(note.quote in texts[note.passage.source] for note in report.notes)
        own = [note.quote for note in report.notes if note.passage.source == entry.get("file")]
        return {
            "don't say": report.sources_dont_say,
            "cites own passage": bool(own),
            "quotes an answer": any(str(a) in quote for a in question["answers"] for quote in own),
            "shows a conflict": bool(report.conflicts),
            "quotes": len(report.notes),
            "characters quoted": sum(len(note.quote) for note in report.notes),
            "caught": len(report.caught),
        }

    totals = {}
    for name, half in [("present", present), ("absent", absent)]:
        rows = [ask(entry) for entry in half[:count]]
        totals[name] = {key: sum(row[key] for row in rows) for key in rows[0]}
        print(f"\n{count} questions, passage {name}: {totals[name]}")
    assert totals["present"]["quotes an answer"] >= 0.5 * count
    assert totals["absent"]["don't say"] >= 0.7 * count


def test_a_chinese_question_gives_a_conflict_a_gap_and_a_second_round(mock):
    researcher = Researcher(mock.llm, LIBRARY)
    report = researcher.run("云梯索道的票价是多少？它允许带宠物吗？收藏潮音钟的博物馆哪天休息？")
    said = " ".join(statement.text for statement in report.statements)
    assert all(fact in said for fact in ["80元", "60元", "老盐坊每周二休息"])
    assert len(report.conflicts) == 1 and len(report.rounds) == 2
    assert [gap.question for gap in report.gaps] == ["云梯索道允许带宠物吗？"]

    report = researcher.run("设计望月桥的工程师出生在哪里？")
    said = " ".join(statement.text for statement in report.statements)
    assert "石门村" in said and "云梯索道" not in said
