"""What the apps share, on a small app of its own."""

import json
import subprocess
import sys
import threading

import httpx2
import pytest
from pydantic import BaseModel, Field

from helloagents_lite import HelloAgentsError, LLMError
from helloagents_lite.cli import main as cli
from helloagents_lite.course import Mock
from helloagents_lite.course.webapp import event_stream, new_app, serve

CLOSED = threading.Event()
FAILURES = {
    "model": LLMError("no model"),
    "ours": HelloAgentsError("no city"),
    "bug": KeyError("x"),
}


class Said(BaseModel):
    text: str = Field(max_length=20)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    static = tmp_path_factory.mktemp("static")
    (static / "index.html").write_text("<h1>你好</h1>", encoding="utf-8")
    with Mock() as mock:
        app = new_app(static, mock.llm, max_body=1000)

    @app.post("/say")
    def say(said: Said):
        if said.text in FAILURES:
            raise FAILURES[said.text]
        return said

    @app.post("/stream")
    def stream(said: Said):
        def events():
            try:
                yield {"type": "start"}
                while said.text == "endless":
                    yield {"type": "more"}
                raise FAILURES[said.text]
            except GeneratorExit:
                CLOSED.set()

        return event_stream(events())

    # The server closes a connection after a bug, so none is used twice.
    options = {"trust_env": False, "headers": {"Connection": "close"}}
    with serve(app) as running, httpx2.Client(base_url=running.url, **options) as client:
        yield client


def test_the_page_may_load_nothing_from_elsewhere_and_says_that_it_is_scripted(client):
    page = client.get("/")
    assert page.text == "<h1>你好</h1>" and page.url.host == "127.0.0.1"
    assert page.headers["content-security-policy"].startswith("default-src 'self'")
    assert "javascript" in client.get("/shared/app.js").headers["content-type"]
    about = {"model": "scripted-mock", "scripted": True, "replay": False}
    assert client.get("/api/about").json() == about


@pytest.mark.parametrize(
    ("body", "headers", "status", "reason"),
    [
        ('{"text": "model"}', {}, 502, "no model"),
        ('{"text": "ours"}', {}, 400, "no city"),
        ('{"text": "bug"}', {}, 500, "The app failed"),
        ('{"text": 1}', {}, 422, '"text" must be text.'),
        ('{"text": "\\ud83d"}', {}, 422, "not valid JSON"),
        ('{"text": NaN}', {}, 422, "not valid JSON"),
        ("[" * 900, {}, 422, "not valid JSON"),
        (b"\xff", {}, 422, "not valid JSON"),
        ("x" * 1001, {}, 413, "over 1,000 bytes"),
        ([b"x" * 600] * 2, {}, 413, "over 1,000 bytes"),
        ('{"text": "hi"}', {"Host": "other.example"}, 403, "only at 127.0.0.1, localhost"),
        ('{"text": "hi"}', {"Origin": "http://other.example"}, 403, "only its own page"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_failure_has_a_status_and_a_reason(client, body, headers, status, reason):
    reply = client.post(
        "/say", content=body, headers={"Content-Type": "application/json"} | headers
    )
    assert reply.status_code == status and reason in reply.json()["error"]


@pytest.mark.parametrize(("text", "message"), [("model", "no model"), ("bug", "The app failed")])
def test_a_failure_in_mid_stream_is_the_last_event(client, text, message):
    first, last = map(json.loads, client.post("/stream", json={"text": text}).text.splitlines())
    assert (first["type"], last["type"]) == ("start", "error") and message in last["message"]


def test_the_work_stops_when_the_visitor_leaves(client):
    with client.stream("POST", "/stream", json={"text": "endless"}) as reply:
        assert json.loads(next(reply.iter_lines())) == {"type": "start"}
    assert CLOSED.wait(30)


def test_a_port_in_use_is_named(client):
    with pytest.raises(HelloAgentsError, match="is not free"):
        serve(None, client.base_url.port)


APP = """
from pathlib import Path
from helloagents_lite.course.webapp import new_app

def create_app(llm, folder):
    app = new_app(Path(__file__).parent, llm)
    app.get("/hello")(lambda: [llm.invoke("hi"), folder])
    return app
"""


def test_the_command_serves_a_folder_on_its_own_script(tmp_path):
    folder = tmp_path / "my app 应用"
    folder.mkdir()
    (folder / "app.py").write_text(APP, encoding="utf-8")
    (folder / "script.py").write_text("RULES = [lambda request: 'scripted']", encoding="utf-8")
    command = [sys.executable, "-m", "helloagents_lite.cli", "app", folder.name, "notes"]
    with subprocess.Popen([*command, "--no-browser"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "Using the mock" in process.stdout.readline()
            url = process.stdout.readline().split()[-1]
            reply = httpx2.get(f"{url}/hello", trust_env=False, timeout=60)
        finally:
            process.kill()
    assert reply.json() == ["scripted", str((tmp_path / "notes").resolve())]


def test_an_unknown_app_lists_the_known_ones(capsys):
    assert cli.main(["app", "nothing"]) == 1
    assert "Try travel, research, town" in capsys.readouterr().err
