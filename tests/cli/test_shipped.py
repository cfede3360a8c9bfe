"""A cell marked `shipped_in` stays the same as its module."""

from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from helloagents_lite.cli.author.reading import reading_problems
from helloagents_lite.cli.author.shipped import copy_shipped, shipped_problems
from helloagents_lite.cli.main import main
from helloagents_lite.errors import HelloAgentsError

MODULE = '''"""Tea."""

from functools import cache

PRICE: int = 3


@cache
def cost(cups):
    # No discount.
    return cups * PRICE
'''
OLD = "from functools import cache\n\nPRICE = 2\ndef cost(): ...\n\n# Try it.\ncost(2)"
NEW = f"from functools import cache\n\nPRICE: int = 3\n{MODULE[MODULE.index('@') :]}"
NEW += "\n# Try it.\ncost(2)"


def lesson(source, module="shop/tea.py", name="demo.ipynb"):
    Path("shop").mkdir(exist_ok=True)
    Path("shop/tea.py").write_text(MODULE, encoding="utf-8")
    cell = new_code_cell(source, metadata={"shipped_in": module}, execution_count=1)
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Tea"), cell]), name)
    return Path(name)


def test_check_names_each_definition_that_differs():
    assert list(reading_problems(lesson(NEW))) == []
    price, cost = reading_problems(lesson(OLD))
    assert price.startswith("Cell 2 ") and "another PRICE than shop/tea.py" in price
    assert "another cost" in cost
    assert len(list(reading_problems(lesson(NEW.replace("No discount", "Dear"))))) == 1


@pytest.mark.full
def test_refresh_copies_the_definitions_and_runs_them(capsys):
    assert main(["refresh", str(lesson(OLD))]) == 0
    cell = nbformat.read("demo.ipynb", 4).cells[1]
    assert cell.source == NEW and cell.outputs[0].data["text/plain"] == "6"
    assert "PRICE, cost" in capsys.readouterr().out


def test_a_chinese_lesson_keeps_its_comments_but_not_other_code():
    chinese = NEW.replace("No discount.", "不打折。")
    assert list(shipped_problems(lesson(chinese, name="demo.zh.ipynb"))) == []
    path = lesson(chinese.replace("= 3", "= 4"), name="demo.zh.ipynb")
    notebook = nbformat.read(path, 4)
    assert copy_shipped(notebook, path) == ["PRICE"] and notebook.cells[1].source == chinese


@pytest.mark.parametrize(
    ("source", "module", "complaint"),
    [
        ("def brew(): ...", "shop/tea.py", "defines brew, which shop/tea.py lacks"),
        ("print(1)", "shop/tea.py", "defines nothing of shop/tea.py"),
        ("def cost(:", "shop/tea.py", "Mend this: .*the cell, line 1"),
        (NEW, "shop/coffee.py", "not a file in the lesson's folder"),
        (NEW, __file__, "not a file in the lesson's folder"),
    ],
    ids=["name", "empty", "syntax", "module", "outside"],
)
def test_a_mistake_is_named(source, module, complaint):
    path = lesson(source, module)
    [problem] = shipped_problems(path)
    with pytest.raises(HelloAgentsError, match=complaint) as caught:
        copy_shipped(nbformat.read(path, 4), path)
    assert str(caught.value) == f"demo.ipynb: {problem}"
