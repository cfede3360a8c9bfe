"""`grade`, on real kernels, with submissions that go wrong in each way."""

import csv
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from helloagents_lite.cli.learner.workbook import chapters
from helloagents_lite.cli.main import main
from helloagents_lite.cli.teacher.grading import kernel
from helloagents_lite.course.chapter import read_solutions

pytestmark = pytest.mark.full

SETUP = "from helloagents_lite import course"
RIGHT = "def shout(text):\n    return text.upper()"
CHECK = 'course.check("shout", shout)'
PRIVATE = """
from helloagents_lite.course.checking import exercise, expect_call

@exercise()
def shout(answer):
    expect_call(answer, "private", gives="PRIVATE")

@exercise()
def whisper(answer):
    expect_call(answer, "A", gives="a")
"""
NO_KEYS_OR_SOLUTIONS = """
import os
assert not {"LLM_API_KEY", "CLOUD_TOKEN"} & set(os.environ) and not os.path.exists("solutions.py")
assert course.setup().invoke("Hello") == "Hi"
"""


def write(path, *sources):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[*map(new_code_cell, [SETUP, *sources])]), path)


def marks(path="in/grades.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_private_checks_and_one_bad_submission_stops_no_other(chapter, monkeypatch):
    monkeypatch.chdir(chapter.parent)
    monkeypatch.setenv("LLM_API_KEY", "secret")
    monkeypatch.setenv("CLOUD_TOKEN", "secret")
    write(chapter / "demo.ipynb", CHECK)
    Path("private.py").write_text(PRIVATE, encoding="utf-8")
    write("in/李雷/a.ipynb", NO_KEYS_OR_SOLUTIONS, RIGHT, CHECK, "whisper = str.lower")
    write("in/=fitted.ipynb", "shout = lambda text: {'OK': 'OK'}.get(text)", CHECK, "input()")
    write("in/exits.ipynb", RIGHT, CHECK, "import os; os._exit(1)", "whisper = str.lower")
    Path("in/broken.ipynb").write_text("{", encoding="utf-8")
    Path("in/grades.csv").write_text("my corrections", encoding="utf-8")

    assert main(["grade", "in", "--lesson", chapter.name, "--checks", "private.py"]) == 0
    assert Path("in/grades.csv").read_text(encoding="utf-8") == "my corrections"
    rows = marks("in/grades-2.csv")
    assert {name: (row["score"], row["status"]) for name, row in rows.items()} == {
        "李雷/a.ipynb": ("100", "ran"),
        "'=fitted.ipynb": ("0", "ran with errors"),
        "exits.ipynb": ("50", "ran with errors"),
        "broken.ipynb": ("", "not graded"),
    }
    assert "Expected: 'PRIVATE'" in rows["'=fitted.ipynb"]["feedback"]
    assert "Cell 4: grading stopped here, as Python exited" in rows["exits.ipynb"]["feedback"]


def test_an_endless_cell_is_interrupted_and_a_stubborn_one_is_ended(chapter, monkeypatch):
    monkeypatch.setattr(kernel, "SECONDS_TO_OBEY", 3)
    write(chapter / "demo.ipynb", CHECK)
    endless = "import time\nwhile True:\n    print('again')\n    time.sleep(0.001)"
    deaf = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\n" + endless
    write("../in/a.ipynb", endless, RIGHT, CHECK, deaf)
    assert main(["grade", "../in", "--lesson", ".", "--seconds", "10"]) == 0
    [row] = marks("../in/grades.csv").values()
    assert row["score"] == "100"
    assert "Cell 2: it ran too long, and was interrupted" in row["feedback"]
    assert "Cell 5: grading stopped here" in row["feedback"]


def test_a_course_lesson_is_recognised_and_a_deleted_exercise_counts():
    folder = chapters() / "ch00_setup"
    first, second = [part for part in read_solutions(folder) if not part.mistake]
    check = f'course.check("{first.exercise}", {first.exercise})'
    write("in/a.ipynb", "from helloagents_lite.course import world", first.source, check)
    write("in/b.ipynb", "1 + 1")
    assert main(["grade", "in"]) == 0
    known, unknown = marks().values()
    assert (known["lesson"], known["score"]) == ("ch00_setup/setup.ipynb", "50")
    assert f"{second.exercise}: not attempted" in known["feedback"]
    assert unknown["score"] == "" and "--lesson" in unknown["feedback"]
