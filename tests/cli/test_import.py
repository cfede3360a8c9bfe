"""Work from the book's pages comes into the workbook, and the learner's own work stays."""

import json
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from helloagents_lite import course
from helloagents_lite.cli.learner import workbook
from helloagents_lite.cli.main import main

SAMPLE = Path(__file__).with_name("samples") / "format-1.work.json"
WORK = json.loads(SAMPLE.read_bytes())
LESSON = Path("my/ch01/demo.ipynb")
STUB, ANSWER = (f'shout = {code}\ncourse.check("shout", shout)' for code in ("...", "str.upper"))


def write_lesson(path, **cells):
    made = [v4.new_code_cell(source, id=name) for name, source in cells.items()]
    nbformat.write(v4.new_notebook(cells=made), path)


def cells(path=LESSON):
    notebook = json.loads(path.read_bytes())
    assert not list(nbformat.validator.iter_validate(notebook))
    assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
    return [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]


def files():
    return {path: path.read_bytes() for path in Path("my").rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def chapter(monkeypatch):
    (folder := Path("course/ch01")).mkdir(parents=True)
    for name in ("demo.ipynb", "demo.zh.ipynb"):
        write_lesson(folder / name, one="a = 1", two=STUB)
    (folder / "exercises.py").touch()
    (folder / "solutions.py").write_text("# %% shout\nshout = str.upper\n", encoding="utf-8")
    monkeypatch.setattr(workbook, "chapters", lambda: Path("course").resolve())
    return folder


@pytest.fixture
def take(capsys):
    def command(work=WORK, status=0):
        text = work if isinstance(work, str) else json.dumps(work)
        Path("work.json").write_text(text, encoding="utf-8")
        assert main(["import", "work.json"]) == status
        return "".join(capsys.readouterr())

    return command


def test_answers_fill_untouched_cells_and_passes_count(take, monkeypatch):
    main(["init"])
    assert "Answers in your workbook: 2 of 2. Passes: 1." in take()
    assert cells() == [("code", 'a = "一"'), ("code", ANSWER)]
    monkeypatch.chdir(LESSON.parent)
    assert "1 of 1" in course.progress().text


def test_a_reader_with_no_workbook_gets_one_in_the_books_language(take):
    assert "2 个" in take()
    assert cells(LESSON.with_name("demo.zh.ipynb"))[1] == ("code", ANSWER)


def test_the_learners_own_answer_stays_and_a_second_import_adds_nothing(take):
    main(["init"])
    own = STUB.replace("...", "str.title")
    write_lesson(LESSON, one="a = 1", two=own, mine="b = 2")
    assert "your own version of shout stays" in take()
    expected = [("code", 'a = "一"'), ("code", own), ("raw", ANSWER), ("code", "b = 2")]
    assert cells() == expected
    assert "own version" not in take() and cells() == expected


def test_an_imported_answer_is_work_that_an_update_keeps(take, chapter):
    main(["init"])
    take()
    write_lesson(chapter / "demo.ipynb", one="a = 1", new="b = 2", two=STUB)
    assert main(["update"]) == 0
    assert cells()[1:] == [("code", "b = 2"), ("code", ANSWER)]


def test_an_exercise_that_has_moved_is_found_and_a_cell_that_has_gone_is_named(take, chapter):
    (chapter / "demo.ipynb").unlink()
    (chapter / "demo.zh.ipynb").unlink()
    write_lesson(chapter / "2_more.ipynb", one="c = 3", other=STUB)
    main(["init"])
    assert "ch01/demo: your workbook has no place for one." in take(status=1)
    assert cells(LESSON.with_name("2_more.ipynb")) == [("code", "c = 3"), ("code", ANSWER)]


def test_a_lessons_name_cannot_lead_out_of_the_workbook(take, chapter):
    main(["init"])
    before = files()
    said = take(json.dumps(WORK).replace("ch01/demo", "../course/ch01/demo"), status=1)
    assert "0 of 2. Passes: 0." in said
    assert files() == before and cells(chapter / "demo.ipynb")[1] == ("code", STUB)


@pytest.mark.parametrize(
    ("work", "said"),
    [
        (WORK | {"format": 2}, "newer format"),
        (json.dumps(WORK)[:-20], "Export it again"),
        ([], "Export it again"),
        (WORK | {"answers": [*WORK["answers"], {"lesson": "ch01/demo"}]}, "Export it again"),
        (WORK | {"passes": [{"lesson": "\x1b[2J", "exercise": "shout"}]}, "Export it again"),
    ],
)
def test_a_bad_file_changes_nothing(take, work, said):
    main(["init"])
    before = files()
    assert said in take(work, status=1)
    assert files() == before
