"""The page of an attempt, and the exam's words in Chinese."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from helloagents_lite.cli.learner.exam.page import write_page
from helloagents_lite.course import switches
from helloagents_lite.course.exam import FAMILIES, Attempt, Mark
from helloagents_lite.course.exam.attempt import PASS_MARK
from helloagents_lite.course.exam.grading import REASONS

IDS = [f"{f}-{language}-{n}" for f in FAMILIES for language in ("en", "zh") for n in range(1, 6)]
KINDS = ["customer", "restart", "prompt", "model", "result", "approved", "refused", "action"]
MARKUP = '"></pre></details><script>alert(1)</script><img src="x"> {{ 7 * 7 }} {name}'
ENOUGH = next(n for n in range(91) if n / 90 >= PASS_MARK)


def attempt_with(passes, ids=IDS, text="7", **fields):
    """The first tasks pass. The others fail, for each reason in turn."""
    faults = [""] * passes + list(REASONS) * len(ids)
    steps = [(kind, text) for kind in (*KINDS, "error")]
    marks = {
        id: Mark(id, text, text, text, fault, 2, 1000, 30, 4.0, steps)
        for id, fault in zip(ids, faults, strict=False)
    }
    return replace(Attempt(text, text, False, list(ids), "abc", marks=marks), **fields)


def page_of(attempt, **options):
    write_page(attempt, Path("page.html"), **options)
    return BeautifulSoup(Path("page.html").read_text(encoding="utf-8"), "html.parser")


def words(tag):
    return " ".join(tag.get_text(" ").split())


def test_the_figures():
    page = page_of(attempt_with(27, model="tiny", seed="s3", date="2026-01-02"), number=3)
    assert "30% Passed 27 of 90 tasks 95% confidence interval: 22% to 40%" in words(page)
    assert [value.text for value in page("dd")] == [
        *("tiny", "s3", "2026-01-02", "No. 3"),
        *("180", "90,000", "2,700", "6 minutes"),
    ]
    counts = [cell.text for cell in page.select("#families .count")]
    assert counts == ["10/10", "10/10", "7/10"] + ["0/10"] * 6
    assert [cell.text for cell in page.select("#languages .count")] == ["15/45", "12/45"]
    assert len(page("details")) == 90 and not page("details", open=True)
    assert REASONS["wrong"] in words(page.find(id="policy-zh-3").parent.summary)
    assert all(credit in words(page.footer) for credit in ("XQuAD", "BY-SA 4.0", "Chinook (MIT)"))


@pytest.mark.parametrize(
    ("attempt", "verdict"),
    [
        (attempt_with(ENOUGH), ["Reaches"]),
        (attempt_with(ENOUGH - 1), ["Below"]),
        (attempt_with(90, practice=True), []),
        (attempt_with(89, IDS[:89]), []),
        (attempt_with(89, IDS[:89], tasks=IDS), []),
        (attempt_with(0, [], tasks=IDS), []),
    ],
    ids=["enough", "one short", "practice", "a part", "unfinished", "not begun"],
)
def test_the_pass_mark_is_for_a_whole_exam_paper(attempt, verdict):
    assert re.findall(r"(\w+) the pass mark", words(page_of(attempt))) == verdict


def test_the_comparison_is_on_the_shared_tasks():
    now, earlier = attempt_with(8, IDS[:10]), attempt_with(3, IDS[9:] + IDS[:9])
    text = words(page_of(now, earlier=earlier).find(id="comparison"))
    assert text.startswith("+70 percentage points") and "passed 1 of the same 10" in text
    assert f"Tasks won: 8 {' '.join(IDS[:8])} Tasks lost: 1 {IDS[9]}" in text
    assert "includes zero" not in text and "includes zero" in words(page_of(now, earlier=now))


def test_it_says_who_ran_it():
    attempt = attempt_with(1, IDS[:1])
    assert "on their own computer" in words(page_of(attempt))
    text = words(page_of(attempt, student="Wei Zhang"))
    assert "The agent of Wei Zhang" in text and "A teacher ran" in text and "computer" not in text


def test_text_stays_text():
    attempt = attempt_with(0, IDS[:2], MARKUP)
    page = page_of(attempt, earlier=attempt, student=MARKUP)
    assert not page(["script", "img"]) and MARKUP in page.h1.text
    assert {step.text for step in page("pre")} == {MARKUP}


@pytest.mark.parametrize("home", ["/home/noor", "/Users/张 伟"])
def test_no_key_or_home_path_appears(monkeypatch, home):
    monkeypatch.setattr(Path, "home", lambda: Path(home))
    monkeypatch.setenv("LLM_API_KEY", key := "sk-page&0123456789abcdefghij")
    on_windows = "C:" + home.replace("/", "\\\\")
    page = page_of(attempt_with(0, IDS[:1], f"{key} {home}/a {on_windows} {home}2"))
    assert page.pre.text == page.dd.text == f"[key] ~/a ~ {home}2"
    assert "0123456789" not in str(page) and f"{home}/" not in str(page)


@pytest.mark.parametrize("fields", [{}, {"practice": True}, {"replayed": True}], ids=str)
def test_the_chinese_page_has_no_english_of_ours(fields):
    attempt = attempt_with(50, **fields)
    attempt.marks["action-en-1"].expected = "7, refused"
    text = words(page_of(attempt, earlier=attempt, lang="zh").body)
    names = {"HelloAgents", "Lite", "XQuAD", "SQuAD", "Chinook", "MCP", "MIT", "Luis", "Rocha"}
    names |= {"Artetxe", "Ruder", "Yogatama"}
    assert set(re.findall("[A-Za-z]{3,}", re.sub(r"[a-z]+-(en|zh)-\d", "", text))) == names


def test_a_notebook_shows_an_attempt_in_chinese(monkeypatch):
    attempt = attempt_with(1, IDS[:9], tasks=IDS[:10])
    assert repr(attempt) == "1 of 9: 11% (2% to 43%), with 1 unfinished"
    monkeypatch.setenv(switches.LANGUAGE, "zh")
    assert repr(attempt) == "9 道题通过 1 道：11%（2% 至 43%），另有 1 道未完成"
    assert not re.search("[A-Za-z]", "".join(attempt.trace(id).text for id in attempt.marks))


@pytest.mark.full
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_phone_with_no_javascript_opens_a_trace_and_asks_no_host(browser, lang):
    attempt = attempt_with(45, text="w" * 300, seed="7")
    write_page(attempt, path := Path("page.html").resolve(), earlier=attempt_with(40), lang=lang)
    page = browser.new_page(viewport={"width": 390, "height": 800}, java_script_enabled=False)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(path.as_uri())
    assert not page.locator("#lookup-en-1").is_visible()
    page.locator("summary").first.click()
    assert page.locator("#lookup-en-1").is_visible() and asked == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
