"""The learner's language: how it is chosen, and what reaches them in it."""

import ast
import json
import random
import shutil
from pathlib import Path

import pytest

from helloagents_lite import HelloAgentsError, course
from helloagents_lite.cli.learner import workbook
from helloagents_lite.cli.learner.updating.record import Record
from helloagents_lite.cli.main import main
from helloagents_lite.cli.translation.phrases import shown_phrases
from helloagents_lite.course import exercises, language, switches
from helloagents_lite.course.catalogue import Phrases, read_catalogue

PHRASES = {
    "Strings have an `upper` method.": "字符串有 `upper` 方法。",
    "Use capitals.": "请用大写。",
    "city": "城市",
    "Chengdu": "成都",
}


@pytest.fixture(params=["zh.po", "phrases.zh.json"])
def in_chinese(chapter, monkeypatch, request):
    """As JupyterLab starts a Chinese notebook, also in a chapter that the release copied."""
    monkeypatch.setenv("JPY_SESSION_NAME", "ch99_demo/demo.zh.ipynb")
    stored = {
        "zh.po": "\n".join(f'msgid "{text}"\nmsgstr "{zh}"\n' for text, zh in PHRASES.items()),
        "phrases.zh.json": json.dumps({"format": 1, "phrases": PHRASES}, ensure_ascii=False),
    }
    Path(request.param).write_text(stored[request.param], encoding="utf-8-sig")  # as Notepad does


def test_the_open_notebook_outranks_the_workbook(chapter, monkeypatch):
    assert language.current() == "en"
    shutil.copy(Path(__file__).parent / "samples/format-1.workbook.json", "../.workbook.json")
    assert language.current() == "zh"
    monkeypatch.setenv("JPY_SESSION_NAME", "Untitled.ipynb")
    assert language.current() == "zh"
    Path("../.workbook.json").unlink()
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


def test_values_are_filled_in_reordered_and_looked_up():
    say = Phrases(
        {"{} calls to {}": "对 {1} 的 {0} 次调用", "Right. {}": "对。{}", "Stop.": "停。", "x": ""}
    )
    assert say("3 calls to {0}") == "对 {0} 的 3 次调用"
    assert say("Right. Stop.") == "对。停。"
    assert say("Stop. Stop.") == "停。停。"
    assert [say("x"), say("unknown")] == ["x", "unknown"]


def test_any_value_comes_through_unchanged():
    rng = random.Random(0)
    say = Phrases({"from {} to {}!": "从{}到{}！"})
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


def test_say_and_tell_are_ours_only_in_the_package():
    tree = ast.parse('say("Some words."); self.tell("More words.")')
    assert shown_phrases(tree) == []
    assert shown_phrases(tree, in_package=True) == ["Some words.", "More words."]


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 1, "phrases": {"a": 1}}'])
def test_damaged_phrases_of_the_release_are_named(text):
    Path("phrases.zh.json").write_text(text, encoding="utf-8")
    with pytest.raises(HelloAgentsError, match="phrases.zh.json is damaged"):
        read_catalogue(Path("."))


@pytest.fixture(params=["format-1.catalogue", "format-1.translation"])
def files_after(tmp_path, monkeypatch, request):
    """Run `init` on a small course in two languages, and list the workbook's chapter."""
    folder = tmp_path / "course" / "ch01"
    shutil.copytree(Path(__file__).parents[1] / "cli/samples" / request.param, folder)
    (folder / "untranslated.svg").touch()
    monkeypatch.setattr(workbook, "chapters", lambda: folder.parent)

    def init(*options):
        assert main(["init", "my", *options]) == 0
        names = {path.name for path in Path("my/ch01").iterdir()} - {"exercises.py"}
        return {name.replace("phrases.zh.json", "zh.po") for name in names}

    return init


ENGLISH = {"demo.ipynb", "notes.md", "untranslated.svg"}
CHINESE = {"demo.zh.ipynb", "notes.zh.md", "untranslated.svg", "zh.po"}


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
