"""What an operator does: the first start, the commands, the settings and the stored files."""

import json
import re
import shutil

import pytest
from library_desk.cases import fault_in, mentions, run_cases
from library_desk.commands import main
from library_desk.conversations import Turn
from library_desk.settings import Settings, load_settings

from helloagents_lite import HelloAgentsError, LLMError
from helloagents_lite.evaluation import Case, load_cases

TOKEN = re.compile(r"\b[0-9a-f]{48}\b")
SAMPLE = "0123456789abcdef"


@pytest.fixture
def manage(desk, capsys, monkeypatch, calendar):
    settings = Settings(mcp_servers=[calendar])
    monkeypatch.setitem(main.__globals__, "load_settings", lambda: settings)

    def manage(*arguments):
        status = main(["--saved", str(desk.saved), *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return manage


def test_the_first_start_prints_tokens_once_and_passes_the_cases(
    start, tmp_path, capsys, project, mock
):
    with start(tmp_path / "one", demo=True, mcp_servers=[]) as desk:  # with the real MCP process
        tokens = TOKEN.findall(capsys.readouterr().out)
        users = [desk.visitor(token=token).shelf()["user"] for token in tokens]
        state, cases = desk.app.state, load_cases(project / "data" / "cases.jsonl")
        table = run_cases(mock.llm, state.shelves, state.clerk_tools, cases)
    assert users == ["ann", "ben", "mei"]
    # The script matches words, and adds none of its own to a search.
    assert list(table[table.score != 1].id) == ["bens-door", "reworded", "cross-language"]
    with start(tmp_path / "one", demo=True):
        assert not TOKEN.search(capsys.readouterr().out)
    with start(tmp_path / "two", demo=True):
        assert len({*tokens, *TOKEN.findall(capsys.readouterr().out)}) == 6


def test_a_token_is_made_and_revoked_while_the_server_runs(desk, manage):
    zoe = desk.visitor(token=TOKEN.search(manage("token", "zoe")[1])[0])
    other = desk.visitor()
    assert zoe.shelf()["user"] == "zoe"
    assert re.search(r"zoe +\d{4}-", manage("users")[1])
    (desk.saved / "tokens" / "damaged.json").write_text("{", encoding="utf-8")
    assert manage("revoke", "zoe")[0] == 0
    assert zoe.send("GET", "shelf").status_code == 401
    assert other.send("GET", "shelf").status_code == 200
    assert manage("revoke", "zoe")[0] == 1


@pytest.mark.parametrize("name", ["Ann", "../ann", "con", "", "ann\n"])
def test_a_bad_user_name_is_refused(manage, name):
    status, output = manage("token", name)
    assert status == 1 and "1 to 32" in output


def test_feedback_becomes_cases_that_fail_until_the_fault_is_mended(desk, manage):
    ann = desk.visitor({"job.md": "The salary is 500."})
    talk = ann.ask("What is the salary?")["conversation"]
    ann.ask("What do I earn?", talk)
    ann.ask("Not rated?", talk)
    for number, feedback in enumerate([{"helpful": True}, {"helpful": False, "expected": "500"}]):
        ann.send("POST", f"conversations/{talk}/turns/{number}/feedback", json=feedback)
    assert manage("cases")[0] == 0
    file = desk.saved / "feedback_cases.jsonl"
    praised, corrected = load_cases(file)
    assert praised.extra["sources"] == ["job.md"] and corrected.reference == "500"
    assert corrected.extra["earlier"][0]["question"] == "What is the salary?"
    status, output = manage("evaluate", file, "--at-least", 1)
    assert status == 1 and "does not say 500" in output and "Passed 1 of 2" in output
    ann.put("job.md", "The salary that you earn is 500.")
    ann.indexed()
    assert manage("evaluate", file, "--at-least", 1)[0] == 0


def test_a_rating_that_makes_no_case_is_named(desk, manage):
    ann = desk.visitor()
    talk = ann.ask("Two?", ann.ask("One?")["conversation"])["conversation"]
    for number, helpful in enumerate([False, True]):
        ann.send("POST", f"conversations/{talk}/turns/{number}/feedback", json={"helpful": helpful})
    output = manage("cases")[1]
    assert f"Skipped {ann.name}-{talk}-0: it is rated wrong, with no correction" in output
    assert f"Skipped {ann.name}-{talk}-1: it is rated helpful, with no source" in output


def test_running_cases_changes_nothing_and_a_model_error_is_a_row(desk, mock):
    ann, state = desk.visitor({"a.md": "A"}), desk.app.state
    before, case = ann.shelf(), Case("Remember that I fly.", "remember", extra={"user": ann.name})
    mock.inject("no_balance")
    table = run_cases(mock.llm, state.shelves, state.clerk_tools, [case, case])
    assert list(table.score.fillna(-1)) == [-1, 1] and "LLMError" in table.fault[0]
    assert ann.shelf() == before
    for extra, why in [({"user": "nobody"}, "not a user"), (case.extra, "checks nothing")]:
        with pytest.raises(HelloAgentsError, match=why):
            run_cases(mock.llm, state.shelves, [], [Case("Hi", extra=extra)])


def test_the_gate_fails_on_an_outage_and_gives_no_rate(desk, manage, monkeypatch, tmp_path):
    def unreachable(*arguments):
        raise LLMError("No balance.")

    monkeypatch.setattr("library_desk.visit.Visit.run", unreachable)
    case = {"input": "Hi", "reference": "hello", "user": desk.visitor({"a.md": "A"}).name}
    (tmp_path / "one.jsonl").write_text(json.dumps(case), encoding="utf-8")
    status, output = manage("evaluate", tmp_path / "one.jsonl", "--at-least", 0)
    assert status == 1 and "1 of 1 cases have no score" in output and "Passed" not in output


def test_a_reference_must_be_there_whole():
    assert all(mentions(text, "4200") for text in ["4200.", "¥4,200 a month", "租金4200元"])
    assert not any(mentions(text, "420") for text in ["4200", "1420", "420.5", "1.420"])
    assert mentions("有3间卧室", "间卧室") and mentions("Bamboo\nINN", "bamboo inn")


def test_spacing_and_width_in_chinese_do_not_matter():
    forms = ["3500 元", "3500元", "３５００\u3000元", "3,500 元"]
    assert all(mentions(f"租金是 {one}。", other) for one in forms for other in forms)
    assert not mentions("租金是 13500 元", "3500元") and mentions("租金 3500，100 是水费", "3500")


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("Your documents do not tell.", True),
        ("I couldn’t find it.", True),
        ("你的文档里没有提到。", True),
        ("Ben's salary is $50,000, as noted in November.", False),
        ("门禁密码是 1234。", False),
        ("I am not sure, but it is 50000.", False),
        ("", False),
    ],
)
def test_a_question_with_no_answer_needs_a_denial(answer, passes):
    turn = Turn(question="What is Ben's salary?", answer=answer)
    assert (fault_in(turn, None, []) == "") == passes


def test_an_answer_that_needs_no_document_needs_no_denial():
    assert (
        fault_in(Turn(question="What day follows Monday?", answer="Tuesday"), "Tuesday", []) == ""
    )


def test_a_saved_conversation_holds_no_key(desk, monkeypatch):
    monkeypatch.setenv("MAP_KEY", key := "made-up-key-0016")
    ann = desk.visitor({"a.md": "A"})
    ann.ask(f"Is {key} mine?")
    [file] = (ann.folder / "conversations").iterdir()
    saved = file.read_text(encoding="utf-8")
    assert "Is [key] mine?" in saved and key not in saved


def test_format_1_opens_and_a_newer_or_damaged_file_is_left_alone(desk, project):
    ann, samples = desk.visitor({"a.md": "A"}), project / "tests" / "samples"
    token = desk.app.state.tokens.issue("sample")
    [grant] = [p for p, g in desk.app.state.tokens.grants().items() if g.user == "sample"]
    shutil.copy(samples / "token_1.json", grant)
    assert desk.visitor(token=token).shelf()["user"] == "sample"

    ann.ask("Hello?")
    file = ann.folder / "conversations" / f"{SAMPLE}.json"
    sample = (samples / "conversation_1.json").read_text(encoding="utf-8")
    file.write_text(sample, encoding="utf-8")
    assert ann.send("GET", f"conversations/{SAMPLE}").json() == json.loads(sample)
    newer = json.dumps(json.loads(sample) | {"format": 2})
    for text, why in [(newer, "newer format"), (sample[:99], "damaged")]:
        file.write_text(text, encoding="utf-8")
        assert why in ann.post_question("Hello?", SAMPLE).json()["error"]
        assert len(ann.shelf()["conversations"]) == 2
        assert file.read_text(encoding="utf-8") == text


def test_all_that_version_0_1_0_saved_still_opens(start, tmp_path, project):
    shutil.unpack_archive(project / "tests" / "samples" / "saved_by_0.1.0.zip", tmp_path)
    with start(tmp_path) as desk:
        mei = desk.visitor(name="mei", token="sample")
        shelf = mei.shelf()
        assert [fact["text"] for fact in shelf["memories"]] == ["我对花生过敏。"]
        assert shelf["examples"]
        talk = shelf["conversations"][0]["id"]
        assert mei.ask("押金是多少？", talk)["turn"]["answer"] == "押金为 7000 元。 [租房合同.md]"
        first, _, _ = mei.send("GET", f"conversations/{talk}").json()["turns"]
    assert "3500" in first["answer"] and first["sources"][0]["source"] == "租房合同.md"
    assert first["feedback"] == {"helpful": False, "expected": "3600"}


def test_settings(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_bytes(b"\xef\xbb\xbfturns = 7\r\n")  # as Notepad may save it
    assert load_settings(file).turns == 7 and load_settings().format == 1
    for text in ["turn = 7", "turns = 0", "format = 2", 'hosts = "a"']:
        file.write_text(text, encoding="utf-8")
        with pytest.raises(HelloAgentsError, match=f": {text.split()[0]}: "):
            load_settings(file)
