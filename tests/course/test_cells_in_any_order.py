"""What the book's pages run before a cell. This part needs no Pyodide."""

import asyncio

from helloagents_lite.course.browser.imports import Lacking
from helloagents_lite.course.browser.notebook import Notebook


def notebook(*sources):
    """Its cells have the ids "0", "1", ..., and may call `note`, which adds to `notes`."""
    made = Notebook({str(number): source for number, source in enumerate(sources)})
    made.notes = []
    vars(made.module).update(note=lambda value: made.notes.append(value) or value, Lacking=Lacking)
    return made


def run(notebook, cell, edits=None):
    async def both():
        await notebook.prepare(cell, edits or {}, everything=False)
        return await notebook.run(cell, edits or {})

    value, failure = asyncio.run(both())
    return (type(failure.error), failure.cell) if failure else value


def test_only_what_a_cell_needs_runs_before_it_and_only_once():
    cells = notebook("a = note(1)\nb = note(2)", "c = note(a + 10)", "c * 2", "d = note(4)")
    assert [run(cells, "2"), run(cells, "2")] == [22, 22]
    assert cells.notes == [1, 11]


def test_a_function_gets_the_names_of_the_time_when_it_is_called():
    cells = notebook("def f():\n    return g()", "def g():\n    return 1", "g = lambda: 2", "f()")
    assert run(cells, "3") == 2


def test_changes_to_an_object_come_with_it():
    cells = notebook(
        "a = []\ndef fill(items):\n    items.append(3)\nclass A: pass\nclass B(A): pass",
        "a.append(1)\na += [2]\nfill(a)\nA.size = 4",
        "[*a, B.size]",
    )
    assert run(cells, "2") == [1, 2, 3, 4]


def test_an_earlier_question_to_the_model_is_not_asked_again():
    cells = notebook("class llm:\n    invoke = note\nllm = llm", "llm.invoke(1)", "llm.invoke(2)")
    assert (run(cells, "2"), cells.notes) == (2, [2])


def test_a_name_that_is_used_twice_has_the_right_value_in_any_order():
    cells = notebook("x = note('first')", "x", "x = note('second')", "x")
    assert [run(cells, cell) for cell in "313"] == ["second", "first", "second"]
    assert cells.notes == ["second", "first"]


def test_an_edit_reaches_what_was_made_from_it():
    cells = notebook("a = 1", "b = a + 1", "b")
    assert [run(cells, "2"), run(cells, "2", {"0": "a = 5"}), run(cells, "2")] == [2, 6, 2]


def test_a_failure_holds_up_only_what_needs_it_and_names_its_cell():
    cells = notebook("raise Lacking('pandas')\na = 1\nb = 1 / 0", "c = b", "a", "c")
    assert [run(cells, "2"), run(cells, "3")] == [1, (ZeroDivisionError, "0")]


def test_a_half_written_cell_holds_up_only_what_needs_it():
    cells, edits = notebook("a = 1", "b = 2", "a", "b"), {"1": "b = ("}
    assert [run(cells, "2", edits), run(cells, "3", edits)] == [1, (SyntaxError, "1")]


def test_a_cell_may_await():
    assert run(notebook("async def f():\n    return 7", "a = await f()", "a"), "2") == 7
