"""`mock.cassette`: what runs once on a model runs the same again with nothing but the file."""

import asyncio
import base64
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helloagents_lite import Agent, ConfigError, HelloAgentsError, LLMError, mock, tool
from helloagents_lite.evaluation import Case, evaluate

FILE = Path("cassettes/测试 1.jsonl")
SAMPLE = Path(__file__).parent / "samples/format-2.recording.jsonl"
CALL = {"id": "x7", "function": {"name": "weather", "arguments": '{"city": "成都"}'}}


@tool
def weather(city: str) -> str:
    """Get the weather in a city."""
    return f"fog in {city}"


def connect(url, key):
    settings = f"LLM_MODEL_ID=demo\nLLM_BASE_URL={url}\nLLM_API_KEY={key}\n"
    Path(".env").write_text(settings, encoding="utf-8")


@pytest.fixture
def model(provider):
    connect(provider.url, provider.key)
    return provider


@pytest.fixture
def twice(monkeypatch):
    """Record a job, replay it with no settings and no way to connect, and return its result."""

    def run(job):
        with mock.cassette(FILE) as llm:
            recorded = job(llm)
        Path(".env").write_text("", encoding="utf-8")
        with monkeypatch.context() as patch, mock.cassette(str(FILE)) as llm:
            patch.setattr(socket, "create_connection", None)
            assert job(llm) == recorded
        return recorded

    return run


def test_an_agent_with_a_tool_replays(model, twice):
    model.replies(tool_calls=[CALL], reasoning_content="Hm.").replies("Fog.")
    assert twice(lambda llm: Agent(llm, tools=[weather]).run("Weather?")) == "Fog."
    assert len(model.bodies) == 2
    assert model.bodies[1]["messages"][-1]["content"] == "fog in 成都"


def test_an_async_run_replays(model, twice):
    model.replies(tool_calls=[CALL]).replies("Fog.")
    assert twice(lambda llm: asyncio.run(Agent(llm, [weather]).arun("Weather?"))) == "Fog."
    assert len(model.bodies) == 2


def test_an_evaluation_replays_and_an_unrecorded_case_has_no_score(model, twice):
    def measure(llm, *more):
        cases = [Case("Weather?", "fog"), Case("And tomorrow?", "rain"), *more]
        return evaluate(lambda: Agent(llm, [weather]), cases).drop(columns="seconds")

    model.replies(tool_calls=[CALL]).replies("Fog.").replies("Sun.")
    assert twice(lambda llm: measure(llm).to_dict("list"))["score"] == [1, 0]
    with mock.cassette(FILE) as llm:
        table = measure(llm, Case("And then?", "snow"))
    assert table.score.isna().tolist() == [False, False, True] and "not recorded" in table.error[2]


def test_a_stream_and_its_usage_replay(model, twice):
    model.replies("Fog all day.", usage={"prompt_tokens": 11, "completion_tokens": 4})
    pieces, prompt = twice(lambda llm: (list(llm.stream("Weather?")), llm.usage["prompt"]))
    assert "".join(pieces) == "Fog all day." and len(pieces) > 1 and prompt == 11


def test_a_repeated_request_gets_its_replies_in_order_and_then_the_last(model, twice):
    model.replies("heads").replies("tails")
    assert twice(lambda llm: [llm.invoke("Toss") for _ in range(2)]) == ["heads", "tails"]
    with mock.cassette(FILE) as llm:
        assert [llm.invoke("Toss") for _ in range(3)] == ["heads", "tails", "tails"]


def test_options_are_part_of_the_request(model, twice):
    model.replies("cold").replies("other")

    def job(llm):
        return llm.with_options(temperature=0).invoke("Hi"), llm.invoke("Hi", model="other")

    assert twice(job) == ("cold", "other")
    assert [body["model"] for body in model.bodies] == ["demo", "other"]
    with mock.cassette(FILE) as llm, pytest.raises(LLMError, match="not recorded"):
        llm.invoke("Hi")


def test_an_image_is_sent_whole_and_stored_as_its_hash(model, twice):
    def shows(data):
        url = "data:image/png;base64," + base64.b64encode(data * 10_000).decode()
        return [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]

    model.replies("A panda.")
    assert twice(lambda llm: llm.invoke(shows(b"panda"))) == "A panda."
    assert model.bodies[0]["messages"] == shows(b"panda") and FILE.stat().st_size < 1000
    with mock.cassette(FILE) as llm, pytest.raises(LLMError, match="not recorded"):
        llm.invoke(shows(b"tiger"))


def test_threads_record_side_by_side(twice):
    everyone = threading.Barrier(8, timeout=30)

    def echo(request):
        everyone.wait()
        return request.user

    def job(llm):
        with ThreadPoolExecutor(8) as pool:
            return "".join(pool.map(llm.invoke, "abcdefgh"))

    with mock.Mock([echo]) as server:
        connect(server.url, "mock")
        assert twice(job) == "abcdefgh"


def test_an_unrecorded_request_says_what_differs_and_what_to_do(model, twice, waits):
    model.replies("Fog.")
    twice(lambda llm: Agent(llm).run("Weather in 成都?"))
    connect(model.url, model.key)
    with mock.cassette(FILE) as llm, pytest.raises(LLMError, match="(?s)delete.*北京.*成都"):
        Agent(llm).run("Weather in 北京?")
    assert waits == [] and len(model.bodies) == 1


def test_what_the_client_mends_is_mended_again(model, twice):
    model.responds({"error": {"message": "Busy."}}, 503)
    model.responds({"error": {"message": f"{model.url} does not take 'stop'."}}, 400)
    model.replies("Fog. Rain.")
    assert twice(lambda llm: llm.invoke("Weather?", stop=["."])) == "Fog"
    assert "127.0.0.1" not in FILE.read_text(encoding="utf-8")


def test_an_overflow_is_replayed_as_an_overflow(model, twice):
    model.responds({"error": {"code": "context_length_exceeded"}}, 400).replies("Fog.")

    def job(llm):
        with pytest.raises(LLMError, match="context window") as caught:
            llm.invoke("A long story")
        return caught.type, llm.invoke("Short")

    assert twice(job)[1] == "Fog."


def test_the_file_holds_no_key_and_no_address(model):
    model.replies(f"You sent {model.key}.")
    with mock.cassette(FILE) as llm:
        llm.invoke(f"My .env holds {model.key}")
    stored = FILE.read_text(encoding="utf-8")
    assert "You sent" in stored and model.key not in stored and "127.0.0.1" not in stored


@pytest.mark.parametrize("trouble", [AssertionError, KeyboardInterrupt])
def test_a_block_that_fails_saves_nothing(model, trouble):
    model.replies("Fog.")
    with pytest.raises(trouble), mock.cassette(FILE) as llm:
        llm.invoke("Weather?")
        raise trouble
    assert list(FILE.parent.iterdir()) == []
    with pytest.raises(LLMError, match="closed"):
        llm.invoke("Weather?")


@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_failure_that_the_block_swallows_saves_nothing(model, status):
    model.replies("Fog.").responds({"error": {"message": "No."}}, status)
    with pytest.warns(UserWarning, match="not saved"), mock.cassette(FILE) as llm:
        llm.invoke("Today?")
        with pytest.raises(LLMError, match="No."):
            llm.invoke("Tomorrow?")
    assert not FILE.exists()


def test_with_no_file_and_no_model_it_names_both():
    with pytest.raises(ConfigError, match="no cassette.*LLM_MODEL_ID"), mock.cassette(FILE):
        pass


def test_a_format_2_file_plays_also_as_windows_saves_it():
    saved = Path("saved.jsonl")
    saved.write_text(SAMPLE.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    with mock.cassette(saved) as llm:
        assert [llm.invoke("抛硬币", stop=["。"]), llm.invoke("抛硬币")] == ["正面", "反面。"]


def test_a_cut_file_is_named():
    Path("cut.jsonl").write_bytes(SAMPLE.read_bytes()[:-20])
    with pytest.raises(HelloAgentsError, match="cut.jsonl is damaged"), mock.cassette("cut.jsonl"):
        pass
