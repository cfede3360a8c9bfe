import pytest

from helloagents_lite.course import exam
from helloagents_lite.course.exam import sample
from helloagents_lite.mock import Mock


@pytest.fixture
def paper_of(tmp_path):
    """Make a paper of these tasks, on the tiny invented store."""
    database = sample.write_database(tmp_path / "sample.sqlite")
    documents = {"en": sample.DOCUMENTS, "zh": sample.DOCUMENTS}
    return lambda *tasks: exam.Paper("tiny", True, list(tasks), documents, database)


@pytest.fixture
def doubler():
    """A scripted model that doubles the number at the end of a message."""
    with Mock([lambda request: f"Answer: {2 * int(request.user.split()[-1])}"]) as mock:
        yield mock
