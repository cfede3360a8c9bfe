"""The mock that the tests of the researcher and of its app share."""

from pathlib import Path

import pytest

from helloagents_lite import course

RULES = course.load(Path(__file__).parents[1] / "script.py").RULES


@pytest.fixture(scope="module")
def server():
    with course.Mock() as mock:
        yield mock


@pytest.fixture
def mock(server):
    server.rules = list(RULES)
    server.requests.clear()
    return server
