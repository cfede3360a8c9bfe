"""Which values are hidden as keys, and which are left alone. Every key here is made up."""

import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote, quote_plus

import pytest

from helloagents_lite import Config, HelloAgentsLLM, ToolError, keys
from helloagents_lite.evaluation import Case, evaluate, save_csv
from helloagents_lite.keys import hide_keys, remember_secrets
from helloagents_lite.memory import KnowledgeBase, Memory, OpenAIEmbedder
from helloagents_lite.tools import file_tools
from helloagents_lite.tools.mcp import connect

KEY = "made-up/key+0=1"
RANDOM = "0a1b2c3d4e5f6a7b8c9d0e1f"
URL = "http://127.0.0.1:9/v1"


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    monkeypatch.setattr(keys, "_known", set())
    yield
    monkeypatch.undo()
    keys._scan_environment.cache_clear()


@pytest.mark.parametrize(
    "give",
    [
        lambda: HelloAgentsLLM("demo", KEY, URL),
        lambda: OpenAIEmbedder("demo", api_key=KEY, base_url=URL),
        lambda: HelloAgentsLLM(config=Config(model="m", base_url=URL, extra_body={"apiKey": KEY})),
        lambda: HelloAgentsLLM("m", base_url=URL).with_options(extra_body={"a": {"token": KEY}}),
        lambda: connect([sys.executable], env={"MAP_KEY": KEY}),
        lambda: connect([sys.executable], env={"HEADERS": json.dumps({"X-Token": KEY})}),
        lambda: connect([sys.executable, "--api-key", KEY]),
        lambda: connect([sys.executable, f"--token={KEY}"]),
        lambda: connect(URL, headers={"Authorization": f"Bearer {KEY}"}),
        lambda: connect(URL, headers={"Cookie": f"theme=dark; session_token={KEY}"}),
        lambda: connect(f"{URL}?city=Chengdu&key={quote_plus(KEY)}"),
        lambda: connect(f"http://me:{quote_plus(KEY)}@127.0.0.1:9/"),
    ],
)
def test_a_key_is_hidden_once_the_package_is_given_it(give):
    assert hide_keys(KEY) == KEY
    give()
    assert hide_keys(f"a {KEY} b") == "a [key] b"


@pytest.mark.parametrize("name", ["OPENAI_API_KEY", "SEARCH_API_KEY", "QDRANT_API_KEY", "HF_TOKEN"])
def test_an_unused_key_in_the_environment_is_hidden(monkeypatch, name):
    assert hide_keys(KEY) == KEY
    monkeypatch.setenv(name, KEY)
    assert hide_keys(KEY) == "[key]"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "line",
    [
        f"LLM_API_KEY={KEY}",
        f"# llm_api_key ＝ “{KEY}”  # 旧的密钥",
        f'export OTHER_SECRET="{KEY}',
        f"GEMINI_API_KEYS=another-key-1, {KEY}",
        f'BAIDU_SK="{KEY}";',
        f"SEARCH_API_KEY={KEY}#旧的",
        f'LLM_EXTRA_BODY={{"plugin": {{"api_key": "{KEY}"}}}}',
        f"DATABASE_URL=postgres://me:{quote_plus(KEY)}@localhost/trips",
    ],
)
def test_a_key_in_the_env_file_is_hidden_as_soon_as_it_is_saved(line, encoding):
    assert hide_keys(KEY) == KEY
    Path(".env").write_text(f"LLM_MODEL_ID=demo\n{line}\n", encoding=encoding)
    assert hide_keys(KEY) == "[key]"


def test_a_key_is_hidden_however_it_is_spelled():
    key = 'made/up+key\\"é'
    keys.remember_key(key)
    in_json = [json.dumps(key)[1:-1], json.dumps(key, ensure_ascii=False)[1:-1]]
    spellings = [key, quote(key), quote_plus(key), *in_json, in_json[0].replace("/", "\\/")]
    assert {hide_keys(spelling) for spelling in spellings} == {"[key]"}


def test_a_key_that_starts_with_another_is_hidden_whole():
    keys.remember_key(KEY)
    keys.remember_key(f"{KEY}-longer")
    assert hide_keys(f"{KEY}-longer") == "[key]"


@pytest.mark.parametrize("settings", [{"AMAP": RANDOM}, f"{URL}/{RANDOM}/mcp", f"{URL}?k={RANDOM}"])
def test_what_looks_like_a_key_needs_no_telling_name(settings):
    remember_secrets(settings)
    assert hide_keys(RANDOM) == "[key]"


def test_harmless_values_are_left_alone(tmp_path):
    settings = {
        "PATH": os.environ["PATH"],
        "DATA": str(tmp_path),
        "APP_CREDENTIALS": str(tmp_path / ".env"),
        "KEY_FILE": "secrets/not-there.pem",
        "DATABASE_ID": RANDOM,
        "POSTGRES_PASSWORD": "postgres",
        "AUTH_MODE": "client-credentials",
        "TOKEN_ENCODING": "cl100k_base",
        "MAX_TOKENS": "100000000",
        "MODEL": "Qwen3-235B-A22B-Instruct-2507",
        "Content-Type": "application/json",
        "LLM_API_KEY": "your-api-key-here",
        "SERVER": f"{URL}/timetables?city=Guangzhou",
    }
    remember_secrets(settings)
    HelloAgentsLLM("demo", "ollama", URL)
    text = " ".join([*settings.values(), "ollama"])
    assert hide_keys(text) == text


def test_no_saved_file_holds_a_key_or_fails_on_half_an_emoji(monkeypatch):
    monkeypatch.setenv("MAP_KEY", KEY)
    text = f"The map wants {KEY} \ud83d"
    with Memory("facts.db") as memory, KnowledgeBase("notes.db") as notes:
        memory.add(text)
        notes.add_text(text)
    agent, cases = SimpleNamespace(run=lambda task: text), [Case(input="Map?", reference="a")]
    save_csv(evaluate(lambda: agent, cases, checkpoint="runs.jsonl", progress=False), "runs.csv")
    for name in ("facts.db", "notes.db", "runs.jsonl", "runs.csv"):
        saved = Path(name).read_bytes()
        assert b"The map wants [key]" in saved and KEY.encode() not in saved


def test_an_unreadable_env_file_stops_nothing():
    Path(".env").write_bytes(b"\0\1\2" * 50_000)
    assert hide_keys("text") == "text"


@pytest.mark.parametrize("word", ["anything", "lm-studio", "not-needed", "12345678"])
def test_a_local_servers_stand_in_key_stays_a_word(word):
    HelloAgentsLLM("demo", word, URL)
    assert hide_keys(f"Ask me {word}.") == f"Ask me {word}."


def test_the_file_tools_neither_show_a_key_nor_write_over_it(monkeypatch):
    monkeypatch.setenv("MAP_KEY", KEY)
    _, read_file, write_file = file_tools(".")
    original = "#" * 9_990 + f"\nk={KEY}\nzoom=3"  # The key lies across the end of a page.
    Path("map.ini").write_text(original, encoding="utf-8")
    assert read_file("map.ini", 9_000).endswith("k=[key]\nzoom=3")
    assert KEY[:5] not in read_file("map.ini")
    with pytest.raises(ToolError, match="destroy the key"):
        write_file("map.ini", "k=[key]\nzoom=4")
    assert Path("map.ini").read_text(encoding="utf-8") == original
    for code in ("prices[key]", "fares[key]"):
        write_file("look_up.py", code)
        assert read_file("look_up.py") == code
