"""Catalogues: `translate`, the Chinese that is made from them, and what `check` says of it."""

import json
import random
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from helloagents_lite.cli.author.reading import reading_problems
from helloagents_lite.cli.main import main
from helloagents_lite.cli.notebooks import find_lessons, read_notebook
from helloagents_lite.cli.translation import texts
from helloagents_lite.cli.translation.edition import ChineseEdition, english_files
from helloagents_lite.cli.translation.folder import dump_catalogue
from helloagents_lite.course.catalogue import read_catalogue

SAMPLES = Path(__file__).parent / "samples"
LESSON, CATALOGUE = Path("demo.ipynb"), Path("zh.po")
CODE = 'course.check("shout", ...)  # Write it here.'
CHINESE = {
    "# How to shout": "# 怎样大喊",
    "Write it here.": "写在这里。",
    "Capitals are loud,\nand small letters are quiet.": "大写响亮，小写安静。",
    "See ![the loop](figures/loop.svg).": "见![循环](figures/loop.zh.svg)。",
    "Think": "思考 <1>",
    "Top {} of {}": "{1} 个里的前 {0} 个",
    "Strings have an `upper` method.": "字符串有 `upper` 方法。",
    "Use capitals.": "请用大写。",
}
TEXT = "大写响亮，小写安静。\n\n见![循环](figures/loop.zh.svg)。"


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def chinese(path=LESSON):
    """Each cell's text, and the ids of those that are behind."""
    made = ChineseEdition().of(path)
    return [cell.source for cell in nbformat.v4.reads(made.text).cells], made.behind


def problems():
    return list(reading_problems(LESSON))


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def translated(chapter, capsys):
    plot = new_output("display_data", {"image/svg+xml": "<svg><text>Top 3 of 7.5</text></svg>"})
    cells = [
        new_markdown_cell("# How to shout", id="title"),
        new_code_cell(CODE, id="code", execution_count=1, outputs=[plot]),
        new_markdown_cell("\n\n".join(list(CHINESE)[2:4]), id="text"),
    ]
    nbformat.write(new_notebook(cells=cells), LESSON)
    Path("figures").mkdir()
    Path("figures/loop.svg").write_text("<svg><text>Think</text></svg>", encoding="utf-8")
    assert main(["translate", "."]) == 1
    catalogue = read_catalogue(Path("."))
    assert [entry.id for entry in catalogue if entry.id] == list(CHINESE)
    for entry in catalogue:
        entry.string = CHINESE.get(entry.id, "")
    CATALOGUE.write_text(dump_catalogue(catalogue), encoding="utf-8")
    assert main(["translate", "."]) == 0 and problems() == []
    capsys.readouterr()


def test_prose_comments_diagrams_and_plots_are_made_from_the_catalogue(translated, tmp_path):
    assert chinese() == (["# 怎样大喊", CODE.replace("Write it here.", "写在这里。"), TEXT], [])
    out = tmp_path / "out"
    assert main(["translate", ".", "--into", str(out)]) == 0
    assert "7.5 个里的前 3 个" in str(read_notebook(out / "demo.zh.ipynb").cells[1].outputs)
    assert ">思考 &lt;1&gt;<" in (out / "figures/loop.zh.svg").read_text(encoding="utf-8")
    assert main(["translate", ".", "--into", str(out)]) == 1  # It writes over nothing.


@pytest.mark.parametrize(
    ("old", "new", "cell"),
    [("are loud", "are very loud", "text"), ("# How to shout", "# Raising a voice", "title")],
)
def test_an_edit_to_the_english_alone_passes_and_its_chinese_is_behind(translated, old, new, cell):
    before, _ = chinese()
    edit(LESSON, old, new)
    assert problems() == [] and chinese() == (before, [cell])
    assert "译文尚未更新" in ChineseEdition().of(LESSON, marked=True).text
    assert main(["translate", "."]) == main(["translate", "."]) == 1
    stored = CATALOGUE.read_text(encoding="utf-8")
    assert stored.count("#, fuzzy") == 1 and old in stored and chinese() == (before, [cell])
    assert main(["translate", ".", "--done"]) == 0 and chinese() == (before, [])


def test_a_changed_hint_keeps_its_chinese(translated):
    edit("exercises.py", "Use capitals.", "Use only capitals.")
    assert problems() == []
    assert ChineseEdition().phrases(Path("."))("Use only capitals.") == "请用大写。（译文未更新）"


def test_wrapping_lines_or_renaming_the_file_puts_nothing_behind(translated):
    before = chinese()
    edit(LESSON, "are quiet", "are\\nquiet")
    assert chinese(LESSON.rename("1_demo.ipynb")) == before


def test_a_new_paragraph_borrows_no_chinese_and_links_to_chinese_files(translated):
    edit(LESSON, "loop.svg).", "loop.svg).\\n\\nSee ![the loop](figures/loop.svg) too.")
    sources, behind = chinese()
    assert sources[2] == f"{TEXT}\n\nSee ![the loop](figures/loop.zh.svg) too."
    assert behind == ["text"] and problems() == []


def test_chinese_that_links_to_a_file_that_has_gone_gives_way_to_the_english(translated):
    Path("figures/loop.svg").rename("figures/ring.svg")
    edit(LESSON, "loop.svg", "ring.svg")
    assert chinese()[0][2].endswith("(figures/ring.zh.svg).") and problems() == []


def test_each_edition_has_its_own_screenshot(chapter):
    figures = chapter / "figures"
    figures.mkdir(exist_ok=True)
    for name in ("page.png", "page.zh.png", "both.png"):
        (figures / name).write_bytes(name.encode())
    paragraphs = ["![A page](figures/page.png)", "![Both](figures/both.png)"]
    paragraphs += ['New: <img src="figures/page.png">']
    Path("tour.md").write_text("\n\n".join(paragraphs), encoding="utf-8")
    entry = f'msgctxt "tour.md"\nmsgid "{paragraphs[0]}"\nmsgstr "![页面](figures/page.png)"\n'
    Path("zh.po").write_text(entry, encoding="utf-8")
    english, chinese = english_files(chapter), ChineseEdition().files(chapter)
    assert {f.name for f in english if f.suffix == ".png"} == {"page.png", "both.png"}
    assert {f.name for f in chinese if f.suffix == ".png"} == {"page.zh.png", "both.png"}
    shown = re.findall(r"[\w.]+\.png", chinese[chapter / "tour.zh.md"].decode())
    assert shown == ["page.zh.png", "both.png", "page.zh.png"]


def test_a_dropped_text_is_printed(translated, capsys):
    edit(LESSON, "  # Write it here.", "")
    assert main(["translate", "."]) == 0 and "写在这里。" in capsys.readouterr().out


def test_a_translated_comment_cannot_become_code(translated):
    edit(CATALOGUE, "写在这里。", "写在\\nprint(1)")
    assert chinese()[0][1].endswith("# 写在 print(1)")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("loop.zh.svg", "lop.zh.svg", "links to figures/lop.zh.svg"),
        ('怎样大喊"', "怎样大喊", "zh.po, line 9"),
        ('msgstr "# 怎样大喊"', 'msgstr "# 怎样"\n大喊', "zh.po, line 10"),
        ("helloagents-lite 1", "helloagents-lite 2", "newer format"),
    ],
)
def test_a_slip_in_the_catalogue_is_named(translated, old, new, cause):
    edit(CATALOGUE, old, new)
    [problem] = problems()
    assert cause in problem


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_catalogue_reads_the_same_however_it_was_saved(translated, encoding):
    before = chinese()
    CATALOGUE.write_text(CATALOGUE.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert chinese() == before


def test_slides_and_check_take_a_lessons_chinese_name(translated):
    assert find_lessons(Path("demo.zh.ipynb")) == [LESSON]
    assert main(["slides", "demo.zh.ipynb"]) == 0
    assert "怎样大喊" in Path("demo.zh.slides.html").read_text(encoding="utf-8")


def test_any_text_comes_through_a_walk_and_a_catalogue_unchanged(tmp_path):
    rng = random.Random(0)
    pieces = [
        "\n",
        "\n\n",
        "```",
        "```py\n",
        "# ",
        " ",
        "ab",
        "北",
        '"',
        "\\",
        "%s",
        "{}",
        "<text>",
    ]
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=rng.randrange(25)))
        for name in ("a.md", "a.svg", "a.py"):
            assert texts.with_text(Path(name), text, str) == text
        assert "".join("".join(texts.paragraphs(text)).split()) == "".join(text.split())
        catalogue = read_catalogue(Path("nowhere"))
        catalogue.add(f"a{text}", f"中文的{text}")
        (tmp_path / "zh.po").write_text(dump_catalogue(catalogue), encoding="utf-8")
        assert read_catalogue(tmp_path)[f"a{text}"].string == f"中文的{text}"


@pytest.mark.parametrize("path", [".", "nowhere.md", ".env"])
def test_nothing_to_translate_gets_one_line(path, capsys):
    assert main(["translate", path]) == 1 and capsys.readouterr().err.count("\n") == 1


@pytest.fixture
def twins():
    """A folder as the release translated it."""
    return Path(shutil.copytree(SAMPLES / "format-1.translation", "sample"))


def test_the_releases_twins_convert_with_one_command(twins):
    assert len(find_lessons(twins)) == 2  # Until then, each is a lesson of its own.
    main(["translate", str(twins)])
    assert not list(twins.glob("*.zh.*"))
    for folder in (twins, SAMPLES / "format-1.catalogue"):
        assert chinese(folder / LESSON) == (
            ["# 怎样大喊", 'print("HI")', "大写字母很响亮。"],
            ["text"],
        )
        assert ChineseEdition().of(folder / "notes.md") == ("# 笔记\n", [])
        assert ChineseEdition().phrases(folder)("Use capitals.") == "请用大写。"


def test_a_twin_loses_no_paragraph_however_they_are_divided(twins):
    rng = random.Random(0)
    for _ in range(30):
        english = [f"Text {rng.randrange(3)}." for _ in range(rng.randrange(1, 6))]
        theirs = [f"第 {number} 段" for number in range(rng.randrange(1, 9))]
        (twins / "notes.md").write_text("\n\n".join(english), encoding="utf-8")
        (twins / "notes.zh.md").write_text("\n\n".join(theirs), encoding="utf-8")
        main(["translate", str(twins)])
        assert texts.paragraphs(ChineseEdition().of(twins / "notes.md").text) == theirs


def test_a_translators_note_comes_across(twins):
    notebook = read_notebook(twins / "demo.zh.ipynb")
    notebook.cells.insert(1, new_markdown_cell("译注：汉字没有大写。"))
    (twins / "demo.zh.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    main(["translate", str(twins)])
    assert chinese(twins / LESSON)[0][0] == "# 怎样大喊\n\n译注：汉字没有大写。"


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("demo.zh.ipynb", "print(", "my_print(", "has code of its own"),
        ("demo.zh.ipynb", '"format": 1', '"format": 2', "newer format"),
        ("notes.zh.md", "translation 1", "translation 2", "newer format"),
        ("phrases.zh.json", '"format": 1', '"format": 2', "newer format"),
    ],
)
def test_a_twin_that_cannot_be_converted_is_left_alone(twins, name, old, new, cause, capsys):
    edit(twins / name, old, new)
    before = contents(twins)
    assert main(["translate", str(twins)]) == 1 and cause in capsys.readouterr().err
    assert contents(twins) == before
