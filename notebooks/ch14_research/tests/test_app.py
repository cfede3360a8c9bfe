"""Chapter 14's app: its routes, and its page in a real browser."""

import json
import threading
from pathlib import Path

import httpx2
import pytest
from research_app import routes, steps

from helloagents_lite import course
from helloagents_lite.course.webapp import serve

pytestmark = pytest.mark.usefixtures("no_provider")
CHAPTER = Path(__file__).parents[1]
create_app = course.load(CHAPTER / "app.py").create_app
FERRY = "When does the last Night Ferry leave?"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def start(mock, tmp_path):
    """Starts the app, and gives a client for it."""
    apps = []

    def start(*folder):
        apps.append(serve(create_app(mock.llm, *folder, saved=tmp_path / "saved")))
        return httpx2.Client(base_url=apps[-1].url, trust_env=False, timeout=60)

    yield start
    for app in apps:
        app.stop()


@pytest.fixture
def held(mock):
    """The writer waits until the event is set."""
    release = threading.Event()

    def wait(request):
        if request.user.endswith(steps.WRITE):
            release.wait(60)

    mock.rules.insert(0, wait)
    yield release
    release.set()


def events(response):
    return [json.loads(line) for line in response.text.splitlines()]


def test_bad_requests_get_a_4xx_with_the_reason_and_cost_nothing(start, mock):
    client = start()
    for path, body, status, reason in [
        ("research", {"question": " "}, 422, "question"),
        ("research", {"question": "a" * 1001}, 422, "1000"),
        ("research", {"question": "a" * 70_000}, 413, "bytes"),
        ("research", {"question": FERRY, "budget": {"calls": 41}}, 422, "calls"),
        ("research", {"question": FERRY, "folder": "notes"}, 422, "folder"),
        ("research", {"question": FERRY, "web": True}, 400, "SEARCH_SERVICE"),
        ("resume", {"id": "../notes"}, 422, "id"),
        ("delete", {"id": "0" * 16}, 404, "no such run"),
    ]:
        response = client.post(f"/api/{path}", json=body)
        assert (response.status_code, reason in response.json()["error"]) == (status, True)
    broken = client.post("/api/research", content="{", headers={"Content-Type": "application/json"})
    assert broken.status_code == 422 and "JSON" in broken.json()["error"]
    assert not mock.requests and client.get("/api/runs").json() == []


def test_a_run_reopens_after_a_restart_for_free_and_only_on_its_own_sources(start, mock, tmp_path):
    started, *_, report = events(start().post("/api/research", json={"question": FERRY}))
    mock.requests.clear()
    assert events(start().post("/api/resume", json={"id": started["id"]}))[-1] == report
    (tmp_path / "note.txt").write_text("Other things.", encoding="utf-8")
    refused = start(tmp_path).post("/api/resume", json={"id": started["id"]})
    assert refused.status_code == 409 and not mock.requests


def test_saved_runs_are_limited_and_a_damaged_one_is_named(start, tmp_path, monkeypatch):
    monkeypatch.setattr(routes, "MOST_SAVED", 1)
    client, run = start(), {"id": "0" * 16}
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved" / f"{run['id']}.json").write_text("{", encoding="utf-8")
    assert [run["state"] for run in client.get("/api/runs").json()] == ["damaged"]
    assert "damaged" in client.post("/api/resume", json=run).json()["error"]
    assert "Delete one" in client.post("/api/research", json={"question": FERRY}).json()["error"]
    client.post("/api/delete", json=run)
    assert events(client.post("/api/research", json={"question": FERRY}))[-1]["type"] == "report"


def test_progress_comes_early_and_a_busy_run_has_one_owner(start, held, monkeypatch):
    monkeypatch.setattr(routes, "MOST_RUNNING", 1)
    client = start()
    with client.stream("POST", "/api/research", json={"question": FERRY}) as response:
        lines = map(json.loads, response.iter_lines())
        run = {"id": next(lines)["id"]}
        kinds = [next(lines)["type"] for _ in range(5)]
        assert kinds == ["round", "searched", "noted", "reviewed", "writing"]
        assert client.get("/api/runs").json() == [run | {"question": FERRY, "state": "unfinished"}]
        assert client.post("/api/resume", json=run).status_code == 409
        assert client.post("/api/delete", json=run).status_code == 409
        assert client.post("/api/research", json={"question": FERRY}).status_code == 429
        held.set()
        assert [event["type"] for event in lines] == ["report"]


def test_a_run_that_nobody_watches_stops_spending(mock, tmp_path):
    left, running, path = threading.Event(), {}, tmp_path / "run.json"
    mock.rules.insert(0, lambda request: left.wait(60) and None)
    source = course.load(CHAPTER / "app.py").library()
    run = routes.Journal(path, FERRY, source.name, routes.Budget()).saved
    stream = routes._start(mock.llm, source, run, path, running)
    next(stream)
    stream.close()
    left.set()
    while running:
        threading.Event().wait(0.01)
    assert len(mock.requests) == 1 and list(routes.journal.read(path).replies) == ["plan"]


@pytest.fixture
def tab(browser):
    """Opens tabs in one window. None may raise an error, or reach another host."""
    window, problems = browser.new_context(locale="en-US"), []

    def tab(client):
        page, home = window.new_page(), str(client.base_url)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: home in sent.url or problems.append(sent.url))
        page.goto(home)
        page.wait_for_selector("#welcome h2")
        return page

    yield tab
    window.close()
    assert problems == []


def ask(page, question):
    page.fill("#question", question)
    page.click("#go")


@pytest.mark.full
def test_the_main_path_in_both_languages(start, tab):
    page = tab(start())
    assert "Scripted" in page.inner_text("#model")
    assert "Heronford" in page.get_attribute("#question", "placeholder")
    ask(page, "  ")
    assert page.inner_text("#error") == "Type a question first."
    page.click("text=A full report")
    assert "60 yuan" in page.inner_text(".conflict") and "80 yuan" in page.inner_text(".conflict")
    assert "Round 2" in page.inner_text("#trail") and "dogs" in page.inner_text(".gaps")
    assert "8 of 16" in page.inner_text("#spent")
    page.reload()
    page.wait_for_selector(".statement")
    assert page.locator(".statement").count() == 4
    for statement in page.locator(".statement").all():
        statement.locator(".cite").click()
        quote, source = page.inner_text("mark"), page.inner_text("#passage-source")
        assert statement.inner_text().startswith(quote)
        document = (CHAPTER / "data/library" / source).read_text(encoding="utf-8")
        assert quote and page.text_content("blockquote") == document.strip()
        page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.click("#download")
    assert "closed on Tuesdays. [4]" in download.value.path().read_text(encoding="utf-8")

    page.set_viewport_size({"width": 360, "height": 740})
    page.click("#language")
    assert "资料之间有分歧" in page.inner_text(".conflict")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click("text=没有答案")
    assert page.inner_text(".verdict") == "资料中没有提到。"


@pytest.mark.full
def test_markup_stays_text_and_an_invented_citation_is_shown_as_caught(start, tab, mock, tmp_path):
    fact = f"The kiln {MARKUP} reaches 1240 degrees."
    (tmp_path / "kiln.txt").write_text(f"🔥🔥 Hot things. {fact} {MARKUP}", encoding="utf-8")
    draft = f"## {MARKUP}\nIt is 99 {MARKUP} [1]\nInvented {MARKUP} [8]"
    mock.rules.insert(0, lambda request: draft if request.user.endswith(steps.WRITE) else None)
    page = tab(start(tmp_path))
    ask(page, f"How many degrees does the kiln {MARKUP} reach?")
    assert "Not in the quotes: 99" in page.inner_text(".statement")
    assert "does not exist Invented" in page.text_content(".caught")
    page.click(".statement .cite")
    assert page.inner_text("mark") == fact
    for part in ["#trail", "#report h2", "#report h3", ".statement", ".caught", "#runs"]:
        page.wait_for_selector(f"{part}:has-text('{MARKUP}')")
    assert page.locator("img").count() == 0


@pytest.mark.full
def test_two_tabs_keep_their_own_work(start, tab, held):
    client = start()
    one, other = tab(client), tab(client)
    ask(one, FERRY)
    ask(other, "when was the Tide Bell cast")
    for page in (one, other):
        page.wait_for_selector("text=Writing and checking")
    held.set()
    for page, own, foreign in [(one, "22:30", "Bell"), (other, "1642", "Ferry")]:
        page.wait_for_selector(".statement")
        shown = page.inner_text("#report") + page.inner_text("#trail")
        assert own in shown and foreign not in shown
        assert page.locator("#report h3").count() == 0  # It would only repeat the question.


@pytest.mark.full
def test_a_model_error_is_shown_the_question_is_kept_and_the_run_resumes(start, tab, mock):
    def run_out_of_credit(request):
        if request.user.endswith(steps.REVIEW):
            mock.inject("no_balance")

    mock.rules.insert(0, run_out_of_credit)
    page = tab(start())
    ask(page, FERRY)
    assert "credit" in page.wait_for_selector("#error").inner_text()
    assert page.input_value("#question") == FERRY
    page.click("#resume")
    page.wait_for_selector(".conflict")
    assert page.is_hidden("#error") and len(mock.requests) == 5  # four steps, and the refused one
