"""The learner's language: how it is chosen, and what reaches them in it."""

import ast
import json
import random
import shutil
from pathlib import Path

import pytest

from helloagents_lite import HelloAgentsError, cards, course
from helloagents_lite.cli.author.translation.extraction import every_phrase, shown_phrases
from helloagents_lite.cli.learner import workbook
from helloagents_lite.cli.learner.updating.record import Record
from helloagents_lite.cli.main import main
from helloagents_lite.course import exercises, language, phrasebook, switches
from helloagents_lite.course.phrasebook import Phrasebook

PHRASES = {
    "Strings have an `upper` method.": "字符串有 `upper` 方法。",
    "Use capitals.": "请用大写。",
    "city": "城市",
    "Chengdu": "成都",
}


@pytest.fixture
def in_chinese(chapter, monkeypatch):
    """As JupyterLab starts the kernel of a Chinese notebook."""
    monkeypatch.setenv("JPY_SESSION_NAME", "ch99_demo/demo.zh.ipynb")
    stored = json.dumps({"format": 1, "phrases": PHRASES}, ensure_ascii=False)
    Path(language.PHRASEBOOK).write_text(stored, encoding="utf-8-sig")  # as Notepad saves it


def test_the_open_notebook_outranks_the_workbook(chapter, monkeypatch):
    assert language.current() == "en"
    shutil.copy(Path(__file__).parent / "samples/format-1.workbook.json", "../.workbook.json")
    assert language.current() == "zh"
    monkeypatch.setenv("JPY_SESSION_NAME", "Untitled.ipynb")
    assert language.current() == "zh"
    Path("demo.zh.ipynb").touch()
    monkeypatch.setenv("JPY_SESSION_NAME", "ch99_demo/demo.ipynb")
    assert language.current() == "en"
    monkeypatch.setenv("JPY_SESSION_NAME", "demo.zh-Copy1.ipynb")
    assert language.current() == "zh"
    monkeypatch.setenv(switches.LANGUAGE, "EN")
    assert language.current() == "en"


def test_a_verdict_and_its_hints_are_in_chinese(in_chinese, monkeypatch):
    views = []
    monkeypatch.setattr(exercises, "display", views.append)
    course.check("shout", lambda text: text)
    course.check("shout", str.upper)
    wrong, right = views
    assert wrong.text.splitlines()[0] == "shout: 还不对"
    assert wrong.text.splitlines()[2:] == ["预期：'<B>HI'", "实际：'<b>hi'", "建议：请用大写。"]
    assert "提示 1</summary><p>字符串有 <code>upper</code> 方法。" in wrong.html
    assert "参考答案" in wrong.html and "<b>" not in wrong.html
    assert right.text == "shout: 通过"
    assert "1/1" in course.progress().text and "已完成" in course.progress().text


def test_the_mocks_notices_are_in_chinese(in_chinese, capsys):
    llm = course.setup()
    assert "正在使用模拟模型" in capsys.readouterr().out
    assert llm.invoke("你是谁？").startswith("[mock] 没有规则")
    assert llm.invoke("Hello") == "Hi"


def test_widgets_have_chinese_labels_and_the_same_values(in_chinese):
    panel = course.explore(lambda city="Beijing": city, city=["Chengdu", "Beijing"])
    menu = panel.controls["city"]
    assert (menu.description, menu.value) == ("城市", "Beijing")
    menu.label = "成都"
    assert "Chengdu" in panel.screen.value
    game = course.be_the_model(lambda llm: llm.invoke("Hello"))
    assert (game.send.description, game.choice.label) == ("发送", "写一条回复")


def test_the_teaching_aids_phrases_are_all_there_and_all_used():
    rooms = [Path(cards.__file__).with_name(room) for room in ("mock", "course", "cli")]
    sources = [Path(cards.__file__), *(file for room in rooms for file in room.rglob("*.py"))]
    trees = [ast.parse(path.read_bytes()) for path in sources]
    phrases = phrasebook.read_phrases(phrasebook.COURSE)
    in_the_code = set().union(*map(every_phrase, trees))
    ours = [tree for tree in trees if "id='say'" in ast.dump(tree)]
    assert {phrase for tree in ours for phrase in shown_phrases(tree)} <= phrases.keys()
    assert phrases.keys() <= in_the_code | {f"{label}:" for label in in_the_code}


def test_values_are_filled_in_reordered_and_looked_up():
    say = Phrasebook(
        {"{} calls to {}": "对 {1} 的 {0} 次调用", "Right. {}": "对。{}", "Stop.": "停。", "x": ""}
    )
    assert say("3 calls to {0}") == "对 {0} 的 3 次调用"
    assert say("Right. Stop.") == "对。停。"
    assert say("Stop. Stop.") == "停。停。"
    assert [say("x"), say("unknown")] == ["x", "unknown"]


def test_any_value_comes_through_unchanged():
    rng = random.Random(0)
    say = Phrasebook({"from {} to {}!": "从{}到{}！"})
    for _ in range(500):
        a, b = ("".join(rng.choices("{}01\\$.*(\n 北ab!", k=rng.randrange(12))) for _ in "ab")
        assert say(f"from {a} to {b}!") == f"从{a}到{b}！"


def test_tips_are_found_in_tables_names_and_helpers():
    source = """
SHARED = "From the module."
def helper(got, why):
    expect(got, 1, why)
@exercise("A hint.")
def task(answer):
    named = "From a name."
    for given, tip in [("an input", "From a table."), ("another input", named)]:
        with case(f"task({given})"), case(f"a city called {given!r}"):
            expect_that(answer(given), "a list", given, tip if given else SHARED)
    helper("not shown", "From a helper.")
"""
    assert set(shown_phrases(ast.parse(source))) == {
        *("A hint.", "a list", "a city called {}"),
        *(f"From {place}." for place in ["the module", "a name", "a table", "a helper"]),
    }


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 1, "phrases": {"a": 1}}'])
def test_a_damaged_phrasebook_is_named(text):
    Path(language.PHRASEBOOK).write_text(text, encoding="utf-8")
    with pytest.raises(HelloAgentsError, match="phrases.zh.json is damaged"):
        phrasebook.read_phrases(Path("."))


@pytest.fixture
def files_after(tmp_path, monkeypatch):
    """Run `init` on a small course in two languages, and list the workbook's chapter."""
    folder = tmp_path / "course" / "ch01"
    shutil.copytree(Path(__file__).parents[1] / "cli/samples/format-1.translation", folder)
    (folder / "untranslated.svg").touch()
    monkeypatch.setattr(workbook, "chapters", lambda: folder.parent)

    def init(*options):
        assert main(["init", "my", *options]) == 0
        return {path.name for path in Path("my/ch01").iterdir()} - {"exercises.py"}

    return init


ENGLISH = {"demo.ipynb", "notes.md", "untranslated.svg"}
CHINESE = {"demo.zh.ipynb", "notes.zh.md", "untranslated.svg", "phrases.zh.json"}


def test_the_workbook_holds_one_language_and_remembers_it(files_after):
    assert files_after() == ENGLISH
    assert files_after("--lang", "ZH") == CHINESE
    assert files_after() == CHINESE
    assert files_after("--lang", "en") == files_after() == ENGLISH


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 3}', "newer format"), ("zh", "damaged"), ("{}", "damaged")]
)
def test_an_unreadable_choice_is_named_and_left(text, cause, capsys):
    Path(language.SETTINGS).write_text(text, encoding="utf-8")
    assert main(["init", "."]) == 1 and cause in capsys.readouterr().err
    assert Path(language.SETTINGS).read_text(encoding="utf-8") == text


@pytest.mark.parametrize(("lang", "name"), [("en", "tips.ipynb"), ("zh", "tips.zh.ipynb")])
def test_a_new_extra_comes_in_the_workbooks_language_only(lang, name):
    Record(lang, [], {}).save(Path("."))
    assert main(["new", "extra", "tips"]) == 0
    assert [path.name for path in Path("extras/tips").glob("*.ipynb")] == [name]


def test_a_mock_of_your_own_says_in_chinese_that_it_has_no_rule(monkeypatch):
    monkeypatch.setenv(switches.LANGUAGE, "zh")
    with course.Mock() as mock:
        assert "规则" in mock.llm.invoke("你是谁？")
