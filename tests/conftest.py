"""Fixtures for these tests. Those that a lesson's tests share are in cli/author/fixtures.py."""

import shutil
import signal
import subprocess

import pytest

# Both fill .cache/runtime, which only one build at a time may do.
SAME_WORKER = {"test_book_run": "test_runtime"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures, and so one worker. Notebooks go to whichever is free."""
    for item in items:
        if item.path.name != "test_notebooks.py":
            group = SAME_WORKER.get(item.path.stem, item.path.stem)
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A script's background job inherits a deafness to Ctrl+C, which some tests press."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture(autouse=True)
def isolated(no_provider):
    """Every test here runs in an empty folder, with no provider in sight."""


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


@pytest.fixture(scope="session")
def from_npm(tmp_path_factory):
    """A function that installs a package, and returns its folder."""

    def install(package, version):
        npm, folder = shutil.which("npm"), tmp_path_factory.mktemp("npm")
        assert npm, "This test needs Node.js and npm."
        options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run([npm, "install", *options, f"{package}@{version}"], check=True)
        return folder / "node_modules" / package

    return install
