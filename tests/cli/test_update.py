"""A workbook follows the course, and the learner's work comes along."""

import itertools
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from helloagents_lite import course
from helloagents_lite.cli.learner import workbook
from helloagents_lite.cli.main import main
from helloagents_lite.course import language

SAMPLES = Path(__file__).with_name("samples")
NEW, MINE = Path("course/ch01"), Path("my/ch01")
LESSON = MINE / "demo.ipynb"
STUB, ANSWER = (f'shout = {code}\ncourse.check("shout", shout)' for code in ("...", "str.upper"))
CELLS = {"title": "# Demo", "one": "a = 1", "two": "b = 2", "shout": STUB, "end": "# Recap"}
SCRIPT = """import re


def greet(request):
    return "Hi"


def part(request):
    return None


RULES = [greet, part]
"""
RULE = 'def hotel(request):\n    return re.escape("600")\n\n\nRULES = [greet, hotel, '


def write_lesson(path, cells):
    made = [
        (v4.new_markdown_cell if text.startswith("#") else v4.new_code_cell)(text, id=name)
        for name, text in cells.items()
    ]
    nbformat.write(v4.new_notebook(cells=made), path)


def sources(path=LESSON):
    notebook = json.loads(path.read_bytes())
    assert not list(nbformat.validator.iter_validate(notebook))
    assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
    return ["".join(cell["source"]) for cell in notebook["cells"]]


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def with_cell(cells, after, **added):
    items = list(cells.items())
    position = list(cells).index(after) + 1 if after else 0
    return dict(items[:position] + list(added.items()) + items[position:])


def contents(folder="my"):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def backups(name):
    return [path.read_bytes() for path in Path("my/.backups").glob(f"*/ch01/{name}")]


@pytest.fixture
def run(capsys):
    def command(*arguments, status=0):
        assert main(list(arguments)) == status
        return "".join(capsys.readouterr())

    return command


@pytest.fixture
def demo(monkeypatch, run):
    """A course of one chapter in two languages, and an English workbook of it."""
    NEW.mkdir(parents=True)
    write_lesson(NEW / "demo.ipynb", CELLS)
    write_lesson(NEW / "demo.zh.ipynb", CELLS | {"title": "# 示例"})
    for name in ["exercises.py", "old.py", "loop.svg", "loop.zh.svg", "phrases.zh.json"]:
        (NEW / name).write_text("first\n", encoding="utf-8")
    (NEW / "script.py").write_text(SCRIPT, encoding="utf-8")
    monkeypatch.setattr(workbook, "chapters", lambda: Path("course").resolve())
    run("init")


def change_the_course(name="demo.ipynb", cells=CELLS | {"one": "a = 10"}):
    for lesson in NEW.glob("*.ipynb"):
        lesson.unlink()
    write_lesson(NEW / name, cells)
    (NEW / "exercises.py").write_text("second\n", encoding="utf-8")
    (NEW / "old.py").rename(NEW / "new.py")
    edit(NEW / "script.py", "[greet, part]", "[part, greet]")


def test_a_chapter_that_was_only_run_follows_the_course(demo, run):
    notebook = nbformat.read(LESSON, 4)
    notebook.metadata.kernelspec = {"name": "other", "display_name": "Other"}
    notebook.cells[2].update(execution_count=1, outputs=[v4.new_output("stream", text="ran")])
    notebook.cells.append(v4.new_code_cell(""))  # Shift+Enter in the last cell adds one.
    for cell in notebook.cells:
        cell.update(id=f"other-{cell.id}", source=cell.source.replace("\n", "\r\n"))
    nbformat.write(notebook, LESSON)
    for path in MINE.glob("*.py"):
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    change_the_course()
    assert "update`" not in run("init")
    assert sources()[:3] == ["# Demo", "a = 10", "b = 2"] and len(sources()) == len(CELLS)
    assert nbformat.read(LESSON, 4).cells[2].outputs[0].text == "ran"
    assert {p.name: p.read_bytes() for p in MINE.glob("*.py")} == {
        p.name: p.read_bytes() for p in NEW.glob("*.py")
    }
    assert not Path("my/.backups").exists()


def test_a_chapter_with_work_is_named_and_waits_as_a_whole(demo, run):
    edit(MINE / "script.py", "Hi", "Hello")
    assert "ch01" not in run("init")
    LESSON.unlink()
    before = contents()
    change_the_course()
    assert "worked: ch01." in run("init") and contents() == before


def test_deleting_the_only_work_gives_the_whole_new_chapter(demo, run):
    write_lesson(LESSON, CELLS | {"shout": ANSWER})
    change_the_course()
    LESSON.unlink()
    run("init")
    assert "a = 10" in sources() and (MINE / "exercises.py").read_text("utf-8") == "second\n"


@pytest.mark.parametrize("name", ["demo.ipynb", "1_renamed.ipynb"])
def test_update_carries_answers_cells_and_rules(demo, run, name):
    mine = with_cell(CELLS | {"shout": ANSWER, "two": "b = 22"}, "one", x="x = 1", y="# 笔记")
    write_lesson(LESSON, with_cell(mine, None, first="# Mine"))
    edit(MINE / "script.py", "RULES = [greet, ", RULE)
    (MINE / "saved").mkdir()
    own = {"ch01/saved/town.json": b"{}", "ch01/demo-Copy1.ipynb": LESSON.read_bytes()}
    for own_name, data in own.items():
        Path("my", own_name).write_bytes(data)
    before = contents()
    change_the_course(name)
    edit(NEW / "script.py", "import re\n", "")
    assert "in the backup" not in run("update")
    expected = ["# Mine", "# Demo", "a = 10", "x = 1", "# 笔记", "b = 22", ANSWER, "# Recap"]
    assert sources(MINE / name) == expected
    rules = course.load(MINE / "script.py").RULES
    assert [rule.__name__ for rule in rules] == ["part", "greet", "hotel"]
    assert rules[2](None) == "600"
    assert own.items() <= contents().items() and not (MINE / "old.py").exists()
    assert backups("demo.ipynb") == [before["ch01/demo.ipynb"]]
    after = contents()
    assert "ch01" not in run("update") and contents() == after


@pytest.mark.parametrize(("changed", "told"), [("two", True), ("end", False)])
def test_a_reworded_exercise_is_pointed_out(demo, run, changed, told):
    write_lesson(LESSON, CELLS | {"shout": ANSWER})
    change_the_course(cells=CELLS | {changed: "# Now do it in Chinese too"})
    assert ("run its check again" in run("update")) == told and ANSWER in sources()


def test_an_answer_follows_its_exercise_to_another_lesson(demo, run):
    write_lesson(LESSON, with_cell(CELLS | {"shout": ANSWER}, "shout", note="# Why it works"))
    change_the_course(cells={name: CELLS[name] for name in ("title", "one", "two", "end")})
    write_lesson(NEW / "more.ipynb", {"head": "# More", "task": STUB.replace("...", "... or 0")})
    assert "run its check again" in run("update")
    assert sources(MINE / "more.ipynb") == ["# More", ANSWER, "# Why it works"]
    assert ANSWER not in sources()


@pytest.mark.parametrize(
    "cells",
    [
        with_cell(CELLS | {"shout": ANSWER}, "two", attempt=STUB.replace("...", "str.lower")),
        with_cell(CELLS | {"shout": "shout = str.upper"}, "shout", rest=ANSWER.split("\n")[1]),
        {f"new-{name}": text for name, text in (CELLS | {"shout": ANSWER}).items()},
    ],
    ids=["two attempts", "a split cell", "new ids"],
)
def test_cells_stay_in_place_however_an_answer_was_typed(demo, run, cells):
    write_lesson(LESSON, cells)
    change_the_course()
    run("update")
    assert sources() == [text.replace("a = 1", "a = 10") for text in cells.values()]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("demo.ipynb", CELLS | {"shout": STUB.replace("shout", "whisper")}),
        ("other.ipynb", {"heading": "# Another lesson"}),
    ],
    ids=["the exercise is replaced", "the lesson is replaced"],
)
def test_an_answer_to_an_exercise_that_has_gone_stays_as_text(demo, run, name, cells):
    write_lesson(LESSON, CELLS | {"shout": ANSWER})
    change_the_course(name, cells)
    assert "the exercise shout has gone" in run("update")
    write_lesson(NEW / name, cells | {"more": "c = 3"})
    run("update")
    kept = [cell for cell in nbformat.read(MINE / name, 4).cells if cell.source == ANSWER]
    assert [cell.cell_type for cell in kept] == ["raw"]
    assert set(cells.values()) < set(sources(MINE / name))


@pytest.mark.parametrize(
    ("name", "old", "new", "note"),
    [
        ("demo.ipynb", "a = 1", "a = 5", "cell 2 (a = 5)"),
        ("demo.ipynb", '"cells"', "<<<<", "demo.ipynb is damaged"),
        ("demo.ipynb", '"source"', '"text"', "demo.ipynb is damaged"),
        ("script.py", "Hi", "Hello", "has changed greet"),
        ("script.py", "def part", "def (", "script.py: the course has changed or dropped"),
        ("exercises.py", "first", "mine", "exercises.py: the course has changed or dropped"),
        ("old.py", "first", "mine", "old.py: the course has changed or dropped"),
    ],
)
def test_what_has_no_place_is_named_and_in_the_backup(demo, run, name, old, new, note):
    edit(MINE / name, old, new)
    mine = (MINE / name).read_bytes()
    cells = CELLS | {"one": "a = 10", "shout": STUB.replace("shout", "whisper")}
    change_the_course(cells=cells)
    edit(NEW / "script.py", "Hi", "Welcome")
    assert note in run("update") and backups(name) == [mine]
    assert sources() == list(cells.values())
    assert course.load(MINE / "script.py").greet(None) == "Welcome"


def test_a_new_file_does_not_silently_take_the_name_of_the_learners(demo, run):
    (MINE / "new.py").write_bytes(b"mine")
    write_lesson(MINE / "more.ipynb", {"own": "x = 1"})
    change_the_course()
    write_lesson(NEW / "more.ipynb", {"head": "# More"})
    assert "worked: ch01." in run("init") and (MINE / "new.py").read_bytes() == b"mine"
    printed = run("update")
    assert "new.py" in printed and backups("new.py") == [b"mine"]
    assert "more.ipynb" in printed and b"x = 1" in backups("more.ipynb")[0]


@pytest.mark.parametrize("worked", [False, True])
def test_a_chapter_that_leaves_the_course_stays_only_with_work(demo, run, worked):
    if worked:
        write_lesson(LESSON, CELLS | {"shout": ANSWER})
    NEW.rename(NEW.with_name("ch02"))
    assert ("has left the course" in run("update")) == MINE.exists() == worked


def test_an_edited_settings_example_is_neither_replaced_nor_copied(demo, run, monkeypatch):
    Path("my/.env.example").write_bytes(b"LLM_API_KEY=secret")
    newer = workbook.edition("en") | {".env.example": b"LLM_MODEL_ID="}
    monkeypatch.setattr(workbook, "edition", lambda lang: newer)
    run("update")
    assert [name for name, data in contents().items() if b"secret" in data] == [".env.example"]


def test_changing_language_carries_the_work_and_keeps_what_a_copy_shows(demo, run):
    mine = with_cell(CELLS | {"shout": ANSWER}, "one", x="x = 1")
    write_lesson(LESSON, mine)
    assert "正在更新 ch01" in run("init", "--lang", "zh")
    assert sources(MINE / "demo.zh.ipynb") == ["# 示例", *list(mine.values())[1:]]
    assert not LESSON.exists() and not (MINE / "loop.svg").exists()
    write_lesson(MINE / "demo.zh-Copy1.ipynb", {"title": "# ![](loop.zh.svg)"})
    run("init", "--lang", "en")
    assert sources() == list(mine.values()) and "ch01" not in run("init")
    assert (MINE / "loop.zh.svg").exists() and (MINE / "phrases.zh.json").exists()


def test_a_diagram_in_figures_stays_only_while_a_learners_own_notebook_shows_it(demo, run):
    (NEW / "figures").mkdir()
    for name in ["shown.svg", "unused.svg"]:
        (NEW / "figures" / name).write_text("<svg/>", encoding="utf-8")
    run("init")
    write_lesson(MINE / "demo-Copy1.ipynb", {"title": "# ![](figures/shown.svg)"})
    for diagram in list((NEW / "figures").iterdir()):
        diagram.unlink()
    run("init")
    assert [path.name for path in (MINE / "figures").iterdir()] == ["shown.svg"]


def test_a_translated_comment_is_no_change_to_the_code(demo, run):
    cells = CELLS | {"one": "a = 1  # the first", "shout": f"{STUB}  # your turn"}
    (NEW / "demo.zh.ipynb").unlink()
    (NEW / "phrases.zh.json").unlink()
    write_lesson(NEW / "demo.ipynb", cells)
    comments = {"the first": "第一个", "your turn": "轮到你了"}
    entries = [f'msgctxt "demo.ipynb"\nmsgid "{en}"\nmsgstr "{zh}"' for en, zh in comments.items()]
    (NEW / "zh.po").write_text("\n".join(entries), encoding="utf-8")
    run("init", "--lang", "zh")
    assert "a = 1  # 第一个" in sources(MINE / "demo.zh.ipynb")
    mine = cells | {"one": "a = 5  # 第一个", "shout": ANSWER}
    write_lesson(MINE / "demo.zh.ipynb", mine)
    assert "has changed" not in run("init", "--lang", "en")
    assert sources() == list(mine.values())


def test_one_blocked_chapter_stops_no_other(demo, run):
    (MINE / "new.py").mkdir()
    change_the_course()
    shutil.copytree(NEW, NEW.with_name("ch02"))
    assert "Could not update ch01" in run("update", status=1)
    assert "a = 1" in sources() and Path("my/ch02/demo.ipynb").exists()


@pytest.mark.parametrize(
    ("command", "cause"), [(["update", "."], "no workbook"), (["init", "course"], "course's own")]
)
def test_a_wrong_folder_is_refused_and_left(demo, run, command, cause):
    before = contents(".")
    assert cause in run(*command, status=1) and contents(".") == before


@pytest.mark.parametrize("files", [[], {"ch01/old.py": 1}, {"../.env": {"": "e3b0c442"}}])
def test_a_damaged_record_is_named_and_deleting_it_loses_nothing(demo, run, files):
    write_lesson(LESSON, CELLS | {"shout": ANSWER})
    record = Path("my", language.SETTINGS)
    record.write_text(json.dumps({"format": 2, "language": "en", "files": files}), "utf-8")
    assert "damaged" in run("init", status=1)
    record.unlink()
    change_the_course()
    run("init")
    run("update")
    assert ANSWER in sources() and "a = 10" in sources()


def test_whatever_was_typed_is_in_the_lesson_or_named(demo, run):
    for seed in range(40):
        rng = random.Random(seed)
        shutil.rmtree("my")
        write_lesson(NEW / "demo.ipynb", CELLS)
        run("init")

        def scramble(mark, rng=rng):
            cells = list((CELLS | {"extra": "c = 3", "again": STUB}).items())
            chosen = rng.sample(cells, rng.randint(1, len(cells)))
            return {n: f"{text}\n{mark}{n}" if rng.random() < 0.4 else text for n, text in chosen}

        write_lesson(LESSON, mine := scramble("mine_"))
        write_lesson(NEW / "demo.ipynb", new := scramble("new_"))
        notes = run("update").count("in the backup")
        typed = {text for text in mine.values() if "mine_" in text}
        assert len(typed - set(sources())) <= notes, seed
        assert {t for t in new.values() if "new_" in t and "shout" not in t} <= set(sources()), seed


class Stopped(BaseException):
    pass


def work_and_change(name):
    write_lesson(LESSON, with_cell(CELLS | {"shout": ANSWER, "one": "a = 5"}, "two", x="x = 1"))
    edit(MINE / "script.py", "RULES = [greet, ", RULE)
    change_the_course(name)


@pytest.mark.parametrize("name", ["demo.ipynb", "renamed.ipynb"])
def test_stopped_at_any_step_the_next_start_has_the_old_chapter_or_the_new(demo, run, name):
    work_and_change(name)
    shutil.copytree("my", "before")
    run("update")
    old, new = contents("before/ch01"), contents(MINE)
    for step in itertools.count():
        shutil.rmtree("my")
        shutil.copytree("before", "my")
        left = iter(range(step))

        def stopping(act, left=left):
            def attempt(*arguments, **options):
                if next(left, None) is None:
                    raise Stopped
                return act(*arguments, **options)

            return attempt

        with pytest.MonkeyPatch.context() as patch:
            for act in ("replace", "unlink"):
                patch.setattr(os, act, stopping(getattr(os, act)))
            try:
                main(["update"])
                break
            except Stopped:
                pass
        printed = run("init")
        assert contents(MINE) == (old if "worked: ch01." in printed else new), step
        printed += run("update")
        assert contents(MINE) == new and "cell 2 (a = 5)" in printed, step
        assert old["demo.ipynb"] in backups("demo.ipynb")
        assert sorted(os.listdir("my")) == sorted([".backups", *os.listdir("before")])
    assert step > 10


HANG_AFTER_THE_LESSON = """
import os, pathlib
from helloagents_lite.cli.learner import workbook

def replace(draft, path, swap=os.replace):
    swap(draft, path)
    if path == pathlib.Path("my/ch01/demo.ipynb"):
        input("swapped\\n")

os.replace, workbook.chapters = replace, lambda: pathlib.Path("course").resolve()
workbook.update(pathlib.Path("my"))
"""


def test_a_killed_update_is_finished_with_what_was_typed_since(demo, run):
    work_and_change("demo.ipynb")
    command, pipe = [sys.executable, "-c", HANG_AFTER_THE_LESSON], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as process:
        assert b"swapped" in map(bytes.strip, process.stdout)
        process.kill()
    assert (MINE / "exercises.py").read_text("utf-8") == "first\n"
    edit(LESSON, "x = 1", "x = 2")
    run("init")
    assert sources() == ["# Demo", "a = 10", "b = 2", "x = 2", ANSWER, "# Recap"]
    assert (MINE / "exercises.py").read_text("utf-8") == "second\n"


def test_a_record_of_format_2_knows_what_is_untouched(demo, run):
    shutil.copy(SAMPLES / "format-2.workbook.json", Path("my", language.SETTINGS))
    change_the_course()
    assert "update`" not in run("init") and "a = 10" in sources()


@pytest.mark.parametrize("languages", [["en"], ["zh"], ["en", "zh"]], ids="+".join)
def test_a_workbook_of_the_first_release_comes_across(run, languages, monkeypatch):
    """The sample is part of chapter 0, as that release's `init` wrote it in each language."""
    folder, names = Path("my/ch00_setup"), {"en": "setup.ipynb", "zh": "setup.zh.ipynb"}
    shutil.copytree(SAMPLES / "format-1.workbook", "my")
    for lang, name in names.items():
        if lang in languages:
            edit(folder / name, "    raise NotImplementedError", f"    return '{lang}'")
        else:
            (folder / name).unlink()
    if "zh" in languages:
        shutil.copy(
            SAMPLES.parents[1] / "course/samples/format-1.workbook.json", "my/.workbook.json"
        )
    passed = {"format": 1, "chapter": "ch00_setup", "exercise": "hotel_rule"}
    Path("my/.progress.jsonl").write_text(json.dumps(passed), encoding="utf-8")
    assert "ch00_setup" in run("init")
    printed = run("update")
    assert "in the backup" not in printed and "备份里" not in printed
    [lesson] = folder.glob("*.ipynb")
    assert lesson.name == names[languages[-1]]
    for lang in languages:
        assert sum(f"return '{lang}'" in text for text in sources(lesson)) == 2
    Path("today.ipynb").write_bytes(
        workbook.edition("zh" if ".zh" in lesson.name else "en")[f"ch00_setup/{lesson.name}"]
    )
    today = sources(Path("today.ipynb"))
    text, todays_text = (
        [s for s in c if "course.check(" not in s] for c in (sources(lesson), today)
    )
    assert text == todays_text
    monkeypatch.chdir(folder)
    assert course.progress().text.split()[1].startswith("1")
