"""Every test talks to a real server on loopback, with script.py as its model."""

import json
import sys
import time
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path

import httpx2
import pytest

from helloagents_lite import course
from helloagents_lite.course.webapp import serve
from helloagents_lite.tools.mcp import serving

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT))
NUMBERS = count()


class Visitor:
    """One user of the API."""

    def __init__(self, desk, name, token):
        self.desk, self.name, self.token = desk, name, token
        self.folder = desk.saved / "users" / name
        self.headers = {}

    def send(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}", **self.headers}
        return self.desk.http.request(method, f"/api/{path}", headers=headers, **options)

    def post_question(self, question, conversation=None):
        return self.send("POST", "ask", json={"question": question, "conversation": conversation})

    def events(self, question, conversation=None):
        lines = self.post_question(question, conversation).raise_for_status().text.splitlines()
        return [json.loads(line) for line in lines]

    def ask(self, question, conversation=None):
        return self.events(question, conversation)[-1]

    def answer(self, question):
        return self.ask(question)["turn"]["answer"]

    def shelf(self):
        return self.send("GET", "shelf").raise_for_status().json()

    def put(self, name, text):
        return self.send("PUT", "documents", params={"name": name}, content=text)

    def indexed(self):
        """Wait for the background indexer, and return each document's status."""
        for _ in range(600):
            documents = self.send("GET", "documents").json()["documents"]
            if all(document["state"] != "indexing" for document in documents):
                return {document["name"]: document for document in documents}
            time.sleep(0.05)
        pytest.fail("The documents were not indexed.")


class Desk:
    """A running app."""

    def __init__(self, app, saved, http):
        self.app, self.saved, self.http, self.url = app, saved, http, str(http.base_url)

    def visitor(self, files=None, name=None, token=None):
        name = name or f"user{next(NUMBERS)}"
        visitor = Visitor(self, name, token or self.app.state.tokens.issue(name))
        for file, text in (files or {}).items():
            visitor.put(file, text).raise_for_status()
        if files:
            visitor.indexed()
        return visitor


@pytest.fixture(scope="session")
def project():
    return PROJECT


@pytest.fixture(scope="session")
def running_mock():
    with course.Mock() as mock:
        yield mock


@pytest.fixture(scope="session")
def rules():
    return course.load(PROJECT / "script.py").RULES


@pytest.fixture(autouse=True)
def mock(running_mock, rules, monkeypatch):
    """A test may put a rule of its own in front. No test can reach a real model."""
    monkeypatch.setenv("HELLOAGENTS_MOCK", "1")
    running_mock.rules = list(rules)
    running_mock.requests.clear()
    return running_mock


@pytest.fixture(scope="session")
def calendar():
    """One MCP server for all the tests, since a process for each would be slow to start."""
    from library_desk.calendar_server import TOOLS

    with serving(TOOLS) as url:
        yield url


@pytest.fixture(scope="session")
def start(running_mock, calendar):
    from library_desk import team
    from library_desk.service import create_app
    from library_desk.settings import Settings

    @contextmanager
    def start(saved, llm=running_mock.llm, answer=team.answer, **changes):
        usual = {"demo": False, "index_seconds": 0.1, "mcp_servers": [calendar]}
        app = create_app(llm, saved, settings=Settings(**usual | changes), answer=answer)
        with (
            serve(app) as running,
            httpx2.Client(base_url=running.url, trust_env=False, timeout=90) as http,
        ):
            yield Desk(app, saved, http)

    return start


@pytest.fixture(scope="module")
def desk(start, tmp_path_factory):
    with start(tmp_path_factory.mktemp("saved") / "我的 data") as running:
        yield running


@pytest.fixture(scope="module")
def replay(start, tmp_path_factory):
    with chdir(PROJECT):
        llm = course.recorded("app")
    with start(tmp_path_factory.mktemp("own"), llm) as running:
        yield running


@pytest.fixture
def librarian(mock):
    """Put a function in the librarian's place. Its answer cites passages that do not exist."""

    def replace(write):
        def rule(request):
            if "answer" in request.schema["properties"]:
                return json.dumps({"answer": write(), "passages": [0, 9]})

        mock.rules.insert(0, rule)

    return replace
