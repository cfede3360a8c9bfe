"""`translate`, and what `check` says of a Chinese twin."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from helloagents_lite.cli.author.check import edition_problems
from helloagents_lite.cli.author.translation.notebook import NotebookPair
from helloagents_lite.cli.author.translation.page import PagePair
from helloagents_lite.cli.main import main
from helloagents_lite.cli.notebooks import find_lessons, read_notebook

SAMPLES = Path(__file__).parent / "samples"
ENGLISH, CHINESE, PHRASES = Path("demo.ipynb"), Path("demo.zh.ipynb"), Path("phrases.zh.json")


def change(path, cell_id, **fields):
    notebook = read_notebook(path)
    next(cell for cell in notebook.cells if cell.id == cell_id).update(fields)
    nbformat.write(notebook, path)


def change_cells(path, how):
    notebook = read_notebook(path)
    how(notebook.cells)
    nbformat.write(notebook, path)


def sources(path):
    return [cell.source for cell in read_notebook(path).cells]


def problems():
    return list(edition_problems(ENGLISH))


@pytest.fixture
def translated(chapter, capsys):
    cells = [
        new_markdown_cell("# How to shout", id="title"),
        new_code_cell('course.check("shout", ...)', id="code", execution_count=1),
        new_markdown_cell("Capitals are loud.", id="text"),
    ]
    nbformat.write(new_notebook(cells=cells), ENGLISH)
    assert main(["translate", str(ENGLISH)]) == 1
    change(CHINESE, "title", source="# 怎样大喊")
    change(CHINESE, "text", source="大写字母很响亮。")
    stored = json.loads(PHRASES.read_bytes())
    assert list(stored["phrases"]) == ["Strings have an `upper` method.", "Use capitals."]
    stored["phrases"] = dict.fromkeys(stored["phrases"], "用大写。")
    PHRASES.write_text(json.dumps(stored), encoding="utf-8")
    assert main(["translate", ".", "--done"]) == 0 and problems() == []
    capsys.readouterr()


def test_only_the_source_is_a_lesson_to_run(translated):
    assert find_lessons(Path(".")) == find_lessons(CHINESE) == [ENGLISH]
    ENGLISH.unlink()
    assert find_lessons(Path(".")) == [CHINESE] and list(edition_problems(CHINESE)) == []


def test_an_english_edit_names_the_stale_chinese_cell(translated):
    change(ENGLISH, "text", source="Capitals are very loud.")
    [problem] = problems()
    assert problem.startswith("demo.zh.ipynb: Cell 3 (大写字母很响亮。) is stale")
    assert main(["translate", "."]) == 1  # Carrying code across does not hide it.
    change(CHINESE, "text", source="大写字母非常响亮。")
    assert main(["translate", ".", "--done"]) == 0 and problems() == []


def test_wrapping_the_lines_again_makes_nothing_stale(translated):
    change(ENGLISH, "text", source="Capitals\nare loud.")
    assert problems() == []


def test_one_command_carries_code_and_outputs(translated):
    outputs = [new_output("stream", text="HI\n")]
    change(ENGLISH, "code", source='course.check("shout", str.upper)', outputs=outputs)
    assert "Run `translate`" in problems()[0]
    assert main(["translate", "."]) == 0 and problems() == []
    assert read_notebook(CHINESE).cells[1] == read_notebook(ENGLISH).cells[1]
    assert sources(CHINESE)[::2] == ["# 怎样大喊", "大写字母很响亮。"]


def test_a_change_of_output_alone_is_noticed(translated):
    change(ENGLISH, "code", outputs=[new_output("stream", text="HI\n")])
    assert "Run `translate`" in problems()[0]


def test_a_new_text_stays_stale_until_it_is_in_chinese(translated):
    change_cells(ENGLISH, lambda cells: cells.insert(1, new_markdown_cell("Try it for yourself.")))
    assert main(["translate", ".", "--done"]) == 1
    assert "Cell 2 (Try it for yourself.) is stale" in problems()[0]


def test_one_who_knows_only_english_marks_the_chinese_as_behind(translated):
    change(ENGLISH, "text", source="Capitals are very loud.")
    hints = Path("exercises.py")
    hints.write_bytes(hints.read_bytes().replace(b"Use capitals.", b"Use capital letters."))
    assert len(problems()) == 2 and "'Use capital letters.'" in problems()[1]
    assert main(["translate", ".", "--behind", "zh"]) == 0 and problems() == []
    assert NotebookPair(ENGLISH).stale() == ["text"]  # which the book shows
    change(ENGLISH, "text", source="Capitals are rude.")
    assert "Cell 3" in problems()[0]  # A mark covers one change, not every later one.


def test_one_who_knows_only_chinese_marks_the_english_as_behind(translated):
    change(CHINESE, "text", source="大写字母显得没礼貌。")
    assert main(["translate", str(CHINESE), "--behind", "en"]) == 0 and problems() == []
    assert NotebookPair(ENGLISH).english_is_behind
    assert main(["translate", str(CHINESE), "--done"]) == 0
    assert not NotebookPair(ENGLISH).english_is_behind


def test_code_written_in_the_chinese_notebook_is_not_lost(translated, capsys):
    mine = 'course.check("shout", str.upper)'
    change(CHINESE, "code", source=mine)
    before = CHINESE.read_bytes()
    assert main(["translate", "."]) == 1 and CHINESE.read_bytes() == before
    assert "Cell 2" in capsys.readouterr().err
    change(ENGLISH, "code", source=mine)
    assert main(["translate", "."]) == 0


def test_a_translators_note_stays_and_a_dropped_text_is_printed(translated, capsys):
    change_cells(CHINESE, lambda cells: cells.insert(1, new_markdown_cell("译注：汉字没有大写。")))
    assert problems() == []
    change_cells(ENGLISH, lambda cells: cells.pop())
    assert main(["translate", "."]) == 0
    assert sources(CHINESE)[:2] == ["# 怎样大喊", "译注：汉字没有大写。"]
    assert len(sources(CHINESE)) == 3 and "大写字母很响亮。" in capsys.readouterr().out


def test_a_chinese_lesson_links_to_chinese_files(translated):
    Path("loop.svg").write_text("<svg>Think</svg>", encoding="utf-8")
    change(CHINESE, "text", source="![循环](loop.svg)")
    assert problems() == []
    Path("loop.zh.svg").write_text("<svg>思考</svg>", encoding="utf-8")
    assert main(["translate", ".", "--done"]) == 0
    assert "Link to loop.zh.svg" in problems()[0]


def test_a_page_goes_stale_and_can_be_marked():
    english, chinese = Path("faq.md"), Path("faq.zh.md")
    english.write_text("# Questions\n", encoding="utf-8")
    assert main(["translate", "faq.md", "--done"]) == 1  # A mere copy is no translation.
    chinese.write_text("\ufeff# 问题\r\n", encoding="utf-8", newline="")
    assert main(["translate", ".", "--done"]) == 0
    english.write_text("# Answers\n", encoding="utf-8")
    assert main(["translate", "."]) == 1
    assert main(["translate", ".", "--behind", "zh"]) == 0 and PagePair(english).stale()
    assert main(["translate", ".", "--behind", "en"]) == 0 and PagePair(english).english_is_behind
    assert chinese.read_text(encoding="utf-8").startswith("# 问题\n\n<!--")
    assert chinese.read_text(encoding="utf-8").count("<!--") == 1


@pytest.mark.parametrize("path", [".", "nowhere.md", ".env"])
def test_nothing_to_translate_gets_one_line(path, capsys):
    assert main(["translate", path]) == 1 and capsys.readouterr().err.count("\n") == 1


@pytest.fixture
def sample():
    return Path(shutil.copytree(SAMPLES / "format-1.translation", "sample"))


def test_format_1_still_opens_and_is_written_back_the_same(sample):
    before = {path: path.read_bytes() for path in sample.iterdir()}
    assert NotebookPair(sample / ENGLISH).stale() == ["text"]
    assert PagePair(sample / "notes.md").english_is_behind
    assert main(["translate", str(sample)]) == 0
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("name", [CHINESE, PHRASES, "notes.zh.md"], ids=str)
def test_a_newer_format_is_left_alone(sample, name, capsys):
    old = (sample / name).read_bytes()
    newer = old.replace(b'"format": 1', b'"format": 2').replace(b"translation 1", b"translation 2")
    (sample / name).write_bytes(newer)
    assert main(["translate", str(sample)]) == 1 and "newer format" in capsys.readouterr().err
    assert (sample / name).read_bytes() == newer
