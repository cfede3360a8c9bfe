"""The course under Pyodide: every chapter's exercises in Node, and the kernel in a real worker."""

import json
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from helloagents_lite.cli.author import stand_in
from helloagents_lite.cli.notebooks import checked_names, read_notebook
from helloagents_lite.course import exercises, switches

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]
NOTEBOOKS = {
    f"{path.parent.name}/{path.stem}": path for path in sorted(ROOT.glob("notebooks/ch*/*.ipynb"))
}
ALL_RUN = ("ch00", "ch01", "ch02", "ch03", "ch04", "ch07_framework/1_", "ch08", "ch09")
SETUP = "ch00_setup/setup"
WORKER = """
import { start } from "./run/kernel.mjs";
const started = start();
onmessage = ({ data: [method, ...values] }) =>
  started.then((kernel) => kernel[method](...values)).then(postMessage, (e) => postMessage(`${e}`));
"""
CALL = """(call) => new Promise((resolve) => {
  window.worker ??= new Worker("worker.js", { type: "module" });
  worker.onmessage = worker.onerror = ({ data }) => resolve(data);
  worker.postMessage(call);
})"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "a book"
    command = [sys.executable, ROOT / "docs/runtime/bundle.py", folder / "run", *NOTEBOOKS]
    subprocess.run(command, check=True)
    (folder / "index.html").write_text("<title>A lesson</title>", encoding="utf-8")
    (folder / "worker.js").write_text(WORKER, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def findings(site):
    return json.loads((site / "run/cells.json").read_bytes())


def tried(findings, lesson):
    return {cell["exercise"]: cell for cell in findings[lesson].values() if "exercise" in cell}


@pytest.mark.parametrize("lesson", [name for name in NOTEBOOKS if name.startswith(ALL_RUN)])
def test_each_stub_solution_and_wrong_answer_gets_its_verdict(findings, lesson):
    found = tried(findings, lesson)
    assert list(found) == checked_names(read_notebook(NOTEBOOKS[lesson]))
    assert [cell for cell in found.values() if not cell["runs"]] == []


def test_four_in_five_of_the_core_lessons_exercises_can_be_solved(findings):
    core = [n for n, path in NOTEBOOKS.items() if not read_notebook(path).metadata.get("requires")]
    runs = [cell["runs"] for lesson in core for cell in tried(findings, lesson).values()]
    assert sum(runs) >= 0.8 * len(runs) > 0


def test_a_cell_that_plots_is_found_to_lack_matplotlib(findings):
    lesson = "ch03_llms/1_inside"
    cells = read_notebook(NOTEBOOKS[lesson]).cells
    plot = next(cell.id for cell in cells if "plt.plot(" in cell.source)
    assert findings[lesson][plot] | {"detail": ""} == {
        "runs": False,
        "lacks": "matplotlib",
        "detail": "",
    }


class Reader:
    """Types into the last cell of a lesson, whose kernel is in a worker of a real browser."""

    def __init__(self, tab, findings):
        self.tab, self.findings = tab, findings

    def call(self, *call):
        return self.tab.evaluate(CALL, call)

    def open(self, lesson, language="en"):
        assert self.call("open", lesson, language) is None
        self.call("useModel", None)
        self.cell = list(self.findings[lesson])[-1]

    def run(self, source):
        return self.call("run", self.cell, {"edits": {self.cell: source}})


@pytest.fixture(scope="module")
def started(browser, site, findings):
    sizes = []

    class Files(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def copyfile(self, source, target):
            sizes.append(target.write(source.read()))

    handler = partial(Files, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as tab:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        reader = Reader(tab, findings)
        tab.goto(f"http://127.0.0.1:{server.server_port}/{site.name}/")
        # Of the first lessons, this exercise downloads most, since it imports openai.
        reader.open("ch01_agents/agents")
        answer = "lambda question, llm: ask([{'role': 'user', 'content': question}], llm)"
        reader.first = reader.run(f"course.check('guarded_agent', {answer})"), sum(sizes)
        yield reader
        server.shutdown()


@pytest.fixture
def reader(started):
    started.open(SETUP)
    return started


def test_the_first_verdict_takes_at_most_25_mb(started):
    [verdict], downloaded = started.first
    assert verdict["status"] == "not yet" and "Raised" not in verdict["text"]
    assert 15e6 < downloaded <= 25e6


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_verdict_and_its_hints_are_those_of_a_notebook(reader, language, monkeypatch):
    monkeypatch.chdir(NOTEBOOKS[SETUP].parent)
    monkeypatch.setenv(switches.LANGUAGE, language)
    monkeypatch.setattr(exercises, "display", (shown := []).append)
    exercises.check("hotel_rule", lambda request: "<b>No</b>")
    reader.open(SETUP, language)
    outputs = reader.run("course.check('hotel_rule', lambda request: '<b>No</b>')")
    assert outputs == [{"type": "verdict", **vars(shown[0])}]
    assert shown[0].status == "not yet" and shown[0].html.count("<details>") > 1


def test_what_a_cell_prints_or_raises_is_text(reader):
    printed, error = reader.run("print('<b>', end='')\nprint('粗')\nraise ValueError('<i>')")
    assert printed == {"type": "text", "stream": "stdout", "text": "<b>粗\n"}
    assert (error["name"], error["message"], error["lacks"]) == ("ValueError", "<i>", None)
    assert "line 3" in error["traceback"] and "helloagents_lite" not in error["traceback"]


def test_endless_printing_is_cut_short(reader):
    printed, notice = reader.run("for _ in range(500):\n    print('x' * 999)")
    assert len(printed["text"]) == 100_000 and "left out" in notice["text"]


@pytest.mark.parametrize(
    ("lacks", "source"),
    [
        ("pandas", "import pandas as pd\npd.DataFrame()"),
        ("threads", "import threading\nthreading.Thread(target=print).start()"),
        ("processes", "import subprocess\nsubprocess.run(['true'])"),
        ("input", "course.check('hotel_rule', lambda request: input())"),
    ],
)
def test_what_a_browser_lacks_is_named_and_is_no_verdict(reader, lacks, source):
    [error] = reader.run(source)
    assert error["lacks"] == lacks and lacks in error["message"]


def test_numpy_is_fetched_when_it_is_imported(reader):
    [result] = reader.run("import numpy as np\nint(np.arange(4).sum())")
    assert result["text"] == "6\n"


class AllowingBrowsers(stand_in.Handler):
    def do_OPTIONS(self):
        self.send_response(204)
        self.send_header("Access-Control-Allow-Headers", "authorization, content-type")
        self.end_headers()

    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()


BARE_SDK = """
from openai import OpenAI
client = OpenAI(base_url=llm.config.base_url, api_key=llm.config.api_key)
messages = [{"role": "user", "content": "Hi"}]
print(client.chat.completions.create(model="demo", messages=messages).choices[0].message.content)
"""


@pytest.mark.parametrize("source", ["print(llm.invoke('Hi'))", BARE_SDK], ids=["ours", "openai"])
def test_the_readers_model_gets_the_key_and_no_output_does(reader, provider, source):
    provider.RequestHandlerClass = AllowingBrowsers
    provider.replies(f"你好 {provider.key}")
    reader.call("useModel", {"url": provider.url, "model": "demo", "key": provider.key})
    [printed] = reader.run(source)
    assert printed["text"].startswith("你好 ") and provider.key not in printed["text"]
    assert [headers["Authorization"] for headers in provider.headers] == [f"Bearer {provider.key}"]
    assert provider.bodies == [{"model": "demo", "messages": [{"role": "user", "content": "Hi"}]}]


@pytest.mark.parametrize(("language", "words"), [("en", "from a web page"), ("zh", "网页")])
def test_a_provider_that_refuses_browsers_is_explained(reader, provider, language, words):
    reader.open(SETUP, language)
    reader.call("useModel", {"url": provider.url, "model": "demo", "key": provider.key})
    [error] = reader.run("llm.invoke('Hi')")
    assert words in error["message"] and provider.url in error["message"]
    assert provider.bodies == []


def test_a_server_that_the_reader_has_not_named_gets_no_request(reader, provider):
    provider.RequestHandlerClass = AllowingBrowsers
    provider.replies("Hello")
    [error] = reader.run(f"import httpx2\nhttpx2.get('{provider.url}/models')")
    assert error["name"] == "ConnectError" and provider.headers == []
