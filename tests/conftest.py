"""Options and fixtures for all the tests."""

import json
import os
import shutil
import signal
import socketserver
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import pytest

from helloagents_lite import HelloAgentsLLM
from helloagents_lite.config import NAMES
from helloagents_lite.course import switches
from helloagents_lite.llm import client

if switches.DATA in os.environ:  # Tests change folder, so a relative path would be lost.
    os.environ[switches.DATA] = os.path.abspath(os.path.expanduser(os.environ[switches.DATA]))


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run what needs the full install")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures, and so one worker. Notebooks go to whichever is free."""
    for item in items:
        if item.path.name != "test_notebooks.py":
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


def pytest_runtest_setup(item):
    if item.get_closest_marker("full") and not item.config.getoption("--all"):
        pytest.skip("needs `python start.py test --all`")


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A script's background job inherits a deafness to Ctrl+C, which some tests press."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture(autouse=True)
def no_provider(tmp_path, monkeypatch):
    """No test sees the developer's provider variables or `.env`."""
    for name in (*NAMES, switches.MOCK, switches.STRICT, switches.RECORD, switches.LANGUAGE):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)  # set inside JupyterLab
    (tmp_path / ".env").touch()
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def past_the_proxy():
    """For a stand-in that is reached by a client which, rightly, obeys `HTTP_PROXY`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def waits(monkeypatch):
    """Skip the client's back-off, and list the seconds that it would have waited."""
    seconds = []
    monkeypatch.setattr(client, "sleep", seconds.append)
    return seconds


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ["chromium", "chromium-browser", "google-chrome"]
    found = next(filter(None, map(shutil.which, names)), None)  # None: Playwright's own
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=found)
        yield chromium
        chromium.close()


class StandIn(socketserver.ThreadingTCPServer):
    """A loopback stand-in for a provider, which sends exactly the responses that it is given.

    The shapes that the tests give it are built from providers' documentation and public bug
    reports. No test calls a real provider.
    """

    daemon_threads = True
    key = "sk-test-0123456789abcdef"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), StandInHandler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        self.responses, self.bodies, self.headers = [], [], []

    def llm(self, **options):
        return HelloAgentsLLM("demo", self.key, self.url, **options)

    def responds(self, body, status=200, headers=None):
        """Queue JSON, text, or an iterator of bytes. The last response is repeated."""
        if isinstance(body, dict | list):
            body = json.dumps(body, ensure_ascii=False)
        self.responses.append(
            (status, headers or {}, [body.encode()] if isinstance(body, str) else body)
        )
        return self

    def replies(self, content=None, finish="stop", usage=None, **fields):
        message = {"role": "assistant", "content": content, **fields}
        return self.responds(
            {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}
        )

    def streams(self, *deltas, finish="stop", then=()):
        events = [{"choices": [{"delta": delta}]} for delta in deltas]
        events += [{"choices": [{"delta": {}, "finish_reason": finish}]}] if finish else []
        lines = [f"data: {json.dumps(e, ensure_ascii=False)}\n\n" for e in [*events, *then]]
        return self.responds("".join(lines), headers={"Content-Type": "text/event-stream"})


class StandInHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.do_GET()

    def do_GET(self):
        self.server.headers.append(self.headers)
        queue = self.server.responses
        status, headers, pieces = queue.pop(0) if len(queue) > 1 else queue[0]
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for piece in pieces:
                self.wfile.write(piece)

    def log_message(self, *args):
        pass


@pytest.fixture
def provider(waits):
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


EXERCISES = """
from helloagents_lite.course.checking import exercise, expect_call


@exercise("Strings have an `upper` method.")
def shout(answer):
    expect_call(answer, "OK", gives="OK")
    expect_call(answer, "<b>hi", gives="<B>HI", tip="Use capitals.")
"""
SOLUTIONS = """
# %% shout
def shout(text):
    return text.upper()


# %% shout (wrong: changes nothing)
def shout(text):
    return text
"""
SCRIPT = 'RULES = [lambda request: "Hi" if request.user == "Hello" else None]\n'


@pytest.fixture
def chapter(tmp_path, monkeypatch):
    """Work in a small chapter with one rule and one exercise."""
    folder = tmp_path / "ch99_demo"
    folder.mkdir()
    for name, text in {"exercises": EXERCISES, "solutions": SOLUTIONS, "script": SCRIPT}.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def spans(monkeypatch):
    """Where the real OpenTelemetry SDK puts the spans that end during the test."""
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
    return exporter
