"""An app replays a real model's recording, and says so."""

import pickle
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

from helloagents_lite import course
from helloagents_lite.cli.main import main
from helloagents_lite.course.webapp import is_replay, new_app, serve
from helloagents_lite.mock import Reply
from helloagents_lite.mock.recording import exchange_line, header_line, key_of

APP = """
from pathlib import Path
from helloagents_lite.course.webapp import event_stream, new_app

def create_app(llm):
    app = new_app(Path(__file__).parent, llm)
    app.get("/once")(lambda text: llm.invoke(text))
    app.get("/stream")(lambda text: event_stream({"text": t} for t in llm.stream(text)))
    return app
"""
PAGE = '<header class="bar"></header><p id="error"></p>'
RECORDING = Path("data/app.recording.jsonl")


@pytest.fixture(autouse=True)
def recorded_app(isolated):
    Path("app.py").write_text(APP, encoding="utf-8")
    Path("index.html").write_text(PAGE, encoding="utf-8")
    request = key_of({"messages": [{"role": "user", "content": "Hi"}]})
    exchange = exchange_line(request, Reply({"role": "assistant", "content": "Hello"}))
    RECORDING.parent.mkdir()
    RECORDING.write_text(header_line("small") + exchange, encoding="utf-8")


@contextmanager
def started(*options):
    """Yield the first three lines in the terminal, and a client on a Chinese page."""
    command = [sys.executable, "-m", "helloagents_lite.cli", "app", ".", "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = [process.stdout.readline() for _ in range(3)]
            url, headers = lines[1].split()[-1], {"Accept-Language": "zh"}
            with httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as page:
                yield lines, page
        finally:
            process.kill()


def test_a_replay_answers_what_was_recorded_and_explains_the_rest():
    with started("--replay") as (lines, page):
        assert "recording of a real model, small" in lines[0] and "--replay" not in lines[2]
        assert page.get("/api/about").json() == {
            "model": "small",
            "scripted": False,
            "replay": True,
        }
        assert page.get("/once?text=Hi").json() == "Hello"
        assert page.get("/stream?text=Hi").json() == {"text": "Hello"}
        assert page.get("/once?text=Bye").json()["error"].startswith("这是回放，录制内容里没有")
        assert page.get("/stream?text=Bye").json()["message"].startswith("这是回放，录制内容里没有")


def test_on_the_script_the_terminal_mentions_the_replay():
    with started() as (lines, page):
        assert "--replay" in lines[2] and not page.get("/api/about").json()["replay"]


def test_an_app_with_no_recording_says_so(capsys):
    RECORDING.unlink()
    assert main(["app", ".", "--replay"]) == 1
    assert "has no recording at" in capsys.readouterr().err


def test_a_lesson_gets_the_notice_as_a_reply_and_can_send_its_client_to_a_worker():
    llm = course.recorded("app")
    assert llm.invoke("Bye").startswith("[mock] The recording has no reply")
    copy = pickle.loads(pickle.dumps(llm))
    assert is_replay(copy) and copy.invoke("Hi") == "Hello"


@pytest.mark.full
def test_the_header_says_that_it_is_a_recording(browser):
    app = new_app(Path.cwd(), course.recorded("app"))
    with serve(app) as running, browser.new_context(locale="en-US") as window:
        page = window.new_page()
        page.goto(running.url)
        page.evaluate('import("/shared/app.js").then((shared) => shared.startPage({}))')
        assert page.inner_text("#model") == "Replay: a recording of a real model, small"
        page.click("#language")
        assert page.inner_text("#model") == "回放：真实模型 small 的运行录制"
