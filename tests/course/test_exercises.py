import shutil
from pathlib import Path

import numpy as np
import pytest

from helloagents_lite import HelloAgentsError, course
from helloagents_lite.course import exercises
from helloagents_lite.course.checking import Mismatch, expect

SAMPLE = Path(__file__).parent / "samples/format-1.progress.jsonl"


@pytest.fixture
def verdict(chapter, monkeypatch):
    shown = []
    monkeypatch.setattr(exercises, "display", shown.append)
    return lambda answer: course.check("shout", answer) or shown[-1]


def stub(text):
    raise NotImplementedError


@pytest.mark.parametrize("answer", [stub, ...])
def test_a_stub_is_not_attempted_and_offers_help(verdict, answer):
    view = verdict(answer)
    assert view.text == "shout: not attempted"
    assert "Hint 1" in view.html and "<code>upper</code>" in view.html and "A solution" in view.html
    assert view.html.count("<details>") == 2


def test_a_wrong_answer_sees_the_first_failing_case(verdict):
    def shout(text):
        print("debugging")
        return text

    view = verdict(shout)
    assert view.text.splitlines()[:6] == [
        "shout: not yet",
        "Tried:    shout('<b>hi')",
        "Expected: '<B>HI'",
        "Got:      '<b>hi'",
        "Tip:      Use capitals.",
        "Printed:  debugging",
    ]
    assert "<b>" not in view.html


def test_a_crash_shows_the_learners_line(verdict):
    def shout(text):
        return text.capitals()

    text = verdict(shout).text
    assert "shout('OK')" in text and "AttributeError" in text and "return text.capitals()" in text


def test_only_a_pass_counts_as_progress(verdict):
    verdict(stub), verdict(str.lower)
    assert course.progress().text.split() == ["ch99_demo", "0", "of", "1", "next:", "shout"]
    assert verdict(str.upper).text == "shout: passed"
    verdict(stub)
    assert course.progress().text.split() == ["ch99_demo", "1", "of", "1", "done"]


def test_a_long_chapter_name_keeps_the_columns_apart(chapter):
    shutil.copytree(chapter, chapter.parent / "extras/a_rather_long_chapter_name")
    short, long = course.progress().text.splitlines()
    assert long.split()[:2] == ["extras/a_rather_long_chapter_name", "0"]
    assert short.index("0 of 1") == long.index("0 of 1")


def test_format_1_progress_opens(chapter):
    shutil.copy(SAMPLE, chapter.parent / ".progress.jsonl")
    assert "1 of 1" in course.progress().text


def test_a_damaged_line_loses_nothing_else(verdict, chapter):
    (chapter.parent / ".progress.jsonl").write_bytes(b'\xff\n[]\n{"format": 1, "chap')
    verdict(str.upper)
    assert "1 of 1" in course.progress().text


def test_newer_progress_is_refused(chapter):
    (chapter.parent / ".progress.jsonl").write_text('{"format": 2}', encoding="utf-8")
    with pytest.raises(HelloAgentsError, match="newer"):
        course.progress()


def test_a_misspelt_name_and_a_wrong_folder(chapter, monkeypatch):
    with pytest.raises(HelloAgentsError, match="Try: shout"):
        course.check("shuot", stub)
    monkeypatch.chdir(chapter.parent)
    with pytest.raises(HelloAgentsError, match="chapter's folder"):
        course.check("shout", stub)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("text.upper()", "text.title()", "solution of shout fails"),
        ("return text\n", "return text.upper()\n", "misses a wrong answer"),
        (" (wrong: changes nothing)", "", "needs the sections"),
    ],
)
def test_under_tests_each_exercise_is_proved(verdict, chapter, monkeypatch, old, new, complaint):
    monkeypatch.setenv("HELLOAGENTS_STRICT", "1")
    verdict(stub)
    with pytest.raises(HelloAgentsError, match="stub"):
        verdict(str.upper)
    solutions = chapter / "solutions.py"
    solutions.write_text(solutions.read_text("utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(HelloAgentsError, match=complaint):
        verdict(stub)


def test_numbers_need_only_be_close():
    expect({"a": (0.1 + 0.2, np.float32(0.7))}, {"a": [0.3, 0.7]})
    for got, expected in [
        (None, 0.5),
        ([1, 1], 1.0),
        (np.ones(2), np.ones((2, 2))),
        ("ab", ["a", "b"]),
    ]:
        with pytest.raises(Mismatch):
            expect(got, expected)
