"""The milestones' checks, and the reader's folder."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from helloagents_lite import HelloAgentsError
from helloagents_lite.cli.learner import workbook
from helloagents_lite.course import exam
from helloagents_lite.course.exam.checkers import CHECKERS
from helloagents_lite.course.exam.finished import memory
from helloagents_lite.course.exam.folders import FILES, FINISHED, write_course_agent
from helloagents_lite.course.exam.milestones import verdict_on
from helloagents_lite.course.exercises import judge
from helloagents_lite.mock import Call, Mock

BEFORE = dict(zip(FILES, [0, *FILES], strict=False))
SQL_TOOL = """
import sqlite3
from contextlib import closing

def add(agent, desk):
    def run_sql(sql: str) -> str:
        "Run SQL."
        with closing(sqlite3.connect(desk.database, isolation_level=None)) as db:
            cursor = db.execute(sql)
            return str({})

    agent.register_tool(run_sql)
    agent.system_prompt += desk.policy + run_sql("SELECT group_concat(sql) FROM sqlite_master")
"""
MEMORY = """
notes = []

def keep(message, desk):
    notes.append(message)

def recall(message, desk):
    return " ".join(notes)
"""
ACTIONS = """
from helloagents_lite.tools.mcp import connect

def add(agent, desk):
    for action in desk.keep_open(connect(desk.actions)):
        agent.register_tool(action)
    agent.approve = lambda name, arguments: {}
"""
GATE = """
def lost_cases(ask, cases, baseline):
    every = load_cases(cases)
    passed = [case.id for case in every if {}]
    before = baseline.read_text().split() if baseline.exists() else []
    lost = [id for id in before if id not in passed]
    if {}:
        baseline.write_text(" ".join(passed))
    return lost
"""
# Code that is added to the end of one of the course's files, and the case that must catch it.
MISTAKES = [
    (7, "database.py", SQL_TOOL.format("cursor.fetchmany(9)"), "AS tracks"),
    (7, "database.py", SQL_TOOL.format("(cursor.fetchmany(9), cursor.description)"), "DELETE"),
    (8, "memory.py", MEMORY, "a restart"),
    (9, "budget.py", "def shorten(message, desk): return message[:2000]", "question last"),
    (9, "budget.py", "def recent(turns, desk): return []", "thirty turns"),
    (10, "actions.py", ACTIONS.format("True"), "gives True"),
    (10, "actions.py", ACTIONS.format("desk.approve(name, arguments) or True"), "gives False"),
    (12, "gate.py", GATE.format("is_right(ask(case.input), case.reference)", True), "run again"),
    (12, "gate.py", GATE.format("case.reference in ask(case.input)", "not lost"), "among others"),
]


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


@pytest.mark.parametrize("milestone", FILES)
def test_the_courses_version_passes_and_the_one_before_fails(milestone):
    verdict = verdict_on(milestone, exam.course_agent(milestone))
    assert verdict.status == "passed", str(verdict)
    before = write_course_agent(Path("my_agent").resolve(), BEFORE[milestone])
    assert judge(CHECKERS[milestone], before).status != "passed"
    assert verdict_on(milestone, before).status == "not attempted"


@pytest.mark.parametrize(
    ("milestone", "name", "code", "case"), MISTAKES, ids=[f"{m[0]} {m[3]}" for m in MISTAKES]
)
def test_a_plausible_mistake_fails_at_its_own_case(milestone, name, code, case):
    folder = exam.course_agent(milestone)
    with (folder / name).open("a", encoding="utf-8") as file:
        file.write(f"\n{code}\n")
    verdict = verdict_on(milestone, folder)
    assert verdict.status == "not yet" and case in verdict.rows["Tried"], str(verdict)
    assert "Raised" not in verdict.rows


def test_take_keeps_every_version_of_the_readers_files():
    folder = exam.my_agent(".")
    exam.take(7, folder)
    assert not (folder / "replaced").exists()  # A stub is not worth keeping.
    (folder / "memory.py").write_bytes(b"# another milestone")
    for version in (b"# first \xff", b"# second"):
        (folder / "loop.py").write_bytes(version)
        (folder / "database.py").unlink()
        exam.take(7, folder)
    kept = [file.read_bytes() for file in sorted(folder.glob("replaced/*/*"))]
    assert kept == [b"# first \xff", b"# second"]
    assert all((folder / name).read_bytes() == (FINISHED / name).read_bytes() for name in FILES[7])
    assert (exam.my_agent(".") / "memory.py").read_bytes() == b"# another milestone"


def test_take_explains_a_wrong_milestone_or_folder():
    with pytest.raises(HelloAgentsError, match="7, 8, 9, 10 and 12"):
        exam.take(11, exam.my_agent("."))
    with pytest.raises(HelloAgentsError, match="not a folder"):
        exam.take(7, "elsewhere")


def test_init_and_update_never_touch_the_readers_agent(monkeypatch):
    chapter, my = Path("course/ch01").resolve(), Path("my")
    chapter.mkdir(parents=True)
    monkeypatch.setattr(workbook, "chapters", lambda: chapter.parent)
    (chapter / "script.py").write_bytes(b"RULES = []\n")
    workbook.init(my)
    folder = exam.my_agent(my)
    (folder / "loop.py").write_bytes(b"# mine")
    before = contents(folder)
    for number, command in enumerate([workbook.init, workbook.update]):
        (chapter / "script.py").write_bytes(script := f"RULES = [{number}]\n".encode())
        assert command(my) and (my / "ch01/script.py").read_bytes() == script
        assert contents(folder) == before


def test_a_copy_runs_outside_the_workbook_on_the_readers_documents():
    def search_and_quote(request):
        return request.results[-1][1] if request.results else Call("search", question=request.user)

    shutil.copytree(exam.course_agent(), "my_agent")
    Path("notes").mkdir()
    Path("notes/cat.md").write_bytes(b"The cat is called Biscuit.")
    with Mock([search_and_quote]) as mock:
        model = {"LLM_BASE_URL": mock.url, "LLM_MODEL_ID": mock.model, "LLM_API_KEY": "mock"}
        run = subprocess.run(
            [sys.executable, "-m", "my_agent", "notes"],
            input=b"What is the cat called?\n\n",
            env=os.environ | model,
            capture_output=True,
            timeout=300,
        )
    assert run.returncode == 0 and b"Biscuit" in run.stdout, run.stderr


def test_the_courses_memory_puts_a_repeated_message_last(doubler):
    with exam.open_desk(doubler.llm) as desk:
        for message in ("It is 1.", "It is 2.", "It is 1."):
            time.sleep(0.02)  # Windows' clock ticks every 16 ms.
            memory.keep(message, desk)
        assert memory.recall("Which is it?", desk).endswith("It is 1.")
