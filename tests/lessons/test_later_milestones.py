"""What milestones 9, 10 and 12 promise once they are written. Stored outputs show only stubs."""

import json
from pathlib import Path

import pytest

from helloagents_lite import course
from helloagents_lite.course import exam

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize(
    ("lesson", "milestone", "promised"),
    [
        ("ch09_context/4_milestone.ipynb", 9, ["prompt: ", "model: Answer: 412"]),
        ("ch10_protocols/3_milestone.ipynb", 10, ["approved: ", "action: ", "refused: "]),
        ("ch12_evaluation/8_milestone.ipynb", 12, ["before: []", "after: ['address']"]),
    ],
)
def test_the_last_cell_with_a_finished_agent(monkeypatch, capsys, lesson, milestone, promised):
    notebook, agent = NOTEBOOKS / lesson, exam.course_agent(milestone)
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    _, failure, *_, own = ("".join(c["source"]) for c in cells if c["cell_type"] == "code")
    monkeypatch.chdir(notebook.parent)
    monkeypatch.setattr(exam, "my_agent", lambda: agent)
    with course.Mock(course.load("script.py").RULES) as mock:
        names = {"course": course, "exam": exam, "scripted": mock.llm}
        exec(failure, names)
        capsys.readouterr()
        exec(own, names | {"display": lambda view: print(view.text)})
    shown = capsys.readouterr().out
    assert [shown.count(text) for text in promised] == [1] * len(promised), shown


@pytest.mark.parametrize(
    ("chapter", "message", "reply"),
    [
        ("ch09_context", "潮 | 鹭 | 播放 7 次\n《潮》我播放了多少次？", "Answer: 7"),
        ("ch09_context", 'Low Tide | X | 7 plays\nHow many times have I played "Tide"?', "unknown"),
        ("ch09_context", "How many plays in all?", '"How many plays in all?"'),
        ("ch10_protocols", "请给 2 号发票退款。", "主管没有批准。\nAnswer: refused"),
        ("ch10_protocols", "Do not refund invoice 2.", '"Do not refund invoice 2."'),
        ("ch12_evaluation", "Wei Zhang 的邮箱是什么？", "Answer: wei@example.com"),
        ("ch12_evaluation", "Who is Wei Zhang?", '"Who is Wei Zhang?"'),
    ],
)
def test_the_script_answers_or_quotes_what_it_does_not_know(chapter, message, reply):
    with course.Mock(course.load(NOTEBOOKS / chapter / "script.py").RULES) as mock:
        assert reply in exam.ask(exam.course_agent(), mock.llm, message)
