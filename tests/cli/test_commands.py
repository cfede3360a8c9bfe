"""`init`, `doctor` and `mock`."""

import subprocess
import sys
from pathlib import Path

import pytest

from helloagents_lite import HelloAgentsLLM, LLMError
from helloagents_lite.cli.main import main
from helloagents_lite.cli.notebooks import read_notebook

CALL = {"id": "a", "function": {"name": "weather", "arguments": '{"city": "Chengdu"}'}}


def test_init_adds_what_is_missing_and_keeps_work():
    folder = Path("我的 workbook")
    assert main(["init", str(folder)]) == 0
    lesson, script = folder / "ch00_setup/setup.ipynb", folder / "ch01_agents/script.py"
    assert not any(cell.get("outputs") for cell in read_notebook(lesson).cells)
    assert (folder / ".env.example").exists()
    lesson.write_text("my work", encoding="utf-8")
    script.unlink()
    assert main(["init", str(folder)]) == 0
    assert lesson.read_text(encoding="utf-8") == "my work" and script.exists()


@pytest.mark.parametrize(
    "command", [["init", ".env"], ["check", "nowhere"], ["mock", "nothing.py"]]
)
def test_a_bad_path_gets_one_line(command, capsys):
    assert main(command) == 1
    assert capsys.readouterr().err.count("\n") == 1


@pytest.fixture
def doctor(provider, capsys):
    def run(model="demo"):
        text = f"LLM_BASE_URL={provider.url}\nLLM_API_KEY={provider.key}\nLLM_MODEL_ID={model}"
        Path(".env").write_text(text, encoding="utf-8")
        status, printed = main(["doctor"]), capsys.readouterr().out
        assert provider.key not in printed
        return status, printed

    return run


def test_doctor_tries_the_mock_when_nothing_is_set(capsys):
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert "No model is configured" in printed and printed.count(" ok\n") == 3


def test_doctor_says_where_each_setting_came_from(doctor, provider, monkeypatch):
    monkeypatch.setenv("LLM_MODEL_ID", "other")
    provider.replies("ready").streams({"content": "ready"}).replies(tool_calls=[CALL]).replies(
        "Rain"
    )
    status, printed = doctor()
    assert status == 0 and printed.count(" ok\n") == 3
    assert "LLM_MODEL_ID in the environment" in printed
    assert f"LLM_API_KEY in {Path('.env').resolve()}" in printed
    assert provider.bodies[1]["stream"] and provider.bodies[3]["messages"][-1]["role"] == "tool"


def test_doctor_names_a_bad_key(doctor, provider):
    provider.responds({"error": {"message": f"Wrong key {provider.key}"}}, 401)
    status, printed = doctor()
    assert status == 1 and "Check LLM_API_KEY" in printed and len(provider.bodies) == 1


def test_doctor_notices_a_model_without_tools(doctor, provider):
    provider.replies("ready")
    status, printed = doctor()
    assert status == 1 and "trained for tools" in printed and printed.count(" ok\n") == 2


@pytest.mark.parametrize("model", ["", "retired"])
def test_doctor_lists_model_ids(doctor, provider, model):
    if model:
        provider.responds({"error": {"code": "model_not_found"}}, 404)
    provider.responds({"data": [{"id": "current-one"}]})
    status, printed = doctor(model)
    assert status == 1 and "LLM_MODEL_ID" in printed and "current-one" in printed


@pytest.mark.parametrize(
    ("name", "text", "fix"),
    [(".env.txt", "LLM_MODEL_ID=m", "Rename it"), (".env", "LLM_MODEL=m", "LLM_MODEL is not")],
)
def test_doctor_spots_a_wrong_name(capsys, name, text, fix):
    Path(name).write_text(text, encoding="utf-8")
    main(["doctor"])
    assert fix in capsys.readouterr().out


def test_mock_serves_a_script_to_another_process(chapter):
    command = [sys.executable, "-m", "helloagents_lite.cli", "mock", "--fault", "bad_key"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            url = server.stdout.readline().strip().removeprefix("LLM_BASE_URL=")
            assert url.startswith("http://127.0.0.1:")
            llm = HelloAgentsLLM("any", base_url=url)
            with pytest.raises(LLMError, match="key was refused"):
                llm.invoke("Hello")
            assert llm.invoke("Hello") == "Hi"
        finally:
            server.terminate()
