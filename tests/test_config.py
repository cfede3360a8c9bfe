import json
import os
import random
from pathlib import Path

import pytest

from helloagents_lite import Config, ConfigError, HelloAgentsLLM

ROOT = Path(__file__).parents[1]
LINES = (ROOT / "tests/cases/learner-inputs.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [case for case in map(json.loads, LINES) if case["kind"] == "dotenv"]
CAUSES = {"placeholder_key": "placeholder", "conflicting_duplicates": "set twice"}

KEY, URL, MODEL = "fake-key-123", "https://llm.example/v1", "demo-model"
CLEAN = {"LLM_API_KEY": KEY, "LLM_BASE_URL": URL, "LLM_MODEL_ID": MODEL}
EXPECTED = Config(model=MODEL, base_url=URL, api_key=KEY)


def write(text, encoding="utf-8"):
    Path(".env").write_bytes(text.encode(encoding))


def dotenv(**changes):
    return "".join(f"{name}={value}\n" for name, value in (CLEAN | changes).items())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_learners_files(case):
    write(case["input"])
    if "error" in case["expected"]:
        with pytest.raises(ConfigError, match=CAUSES[case["expected"]["cause"]]):
            Config.load(".env")
    else:
        config = Config.load(".env")
        found = {"key": config.api_key, "base_url": config.base_url, "model": config.model}
        assert found == case["expected"]


@pytest.mark.parametrize("seed", range(150))
def test_any_mix_of_typing_habits_reads_as_the_clean_file(seed):
    pick = random.Random(seed).choice
    lines = [pick(["", "# 我的设置", "My settings", "[llm]", "OTHER=it's"])]
    for name, value in CLEAN.items():
        opening, closing = pick(["  ", '""', "''", "“”", "‘’", "``", "\u200b\u3000"])
        lines += [
            pick(["", "  ", "export ", "set ", "$env:"])
            + pick([name, name.lower()])
            + pick(["=", " = ", "＝", ": ", "：", "\t=\t"])
            + f"{opening}{value}{closing}"
            + pick(["", " ", " # note", "\u3000＃ 备注"]),
            pick(["", f"# {name}=other", f"{name}={value}"]),
        ]
    write(pick(["", "\ufeff"]) + pick(["\n", "\r\n", "\r"]).join(lines))
    assert Config.load() == EXPECTED


@pytest.mark.parametrize("seed", range(100))
def test_damage_gives_a_config_error_that_hides_the_key(seed):
    rng = random.Random(seed)
    text = list(dotenv())
    for _ in range(3):
        text.insert(rng.randrange(len(text)), rng.choice("\"'#=\n${}\\[]:@ 密"))
    write("".join(text))
    try:
        shown = repr(Config.load())
    except ConfigError as error:
        shown = str(error)
    assert KEY not in shown


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (URL + "/", URL),
        (URL + "/chat/completions/", URL),
        ("https://llm.example", "https://llm.example"),
        ("https://llm.example/api/paas/v4/", "https://llm.example/api/paas/v4"),
    ],
)
def test_a_url_loses_its_tail_and_never_gains_v1(typed, url):
    write(dotenv(LLM_BASE_URL=typed))
    assert Config.load().base_url == url


@pytest.mark.parametrize(
    "key",
    [
        "your-api-key",
        "YOUR_API_KEY_HERE",
        "sk-xxxxxxxx",
        "<key>",
        "sk-...",
        "sk-ab****yz",
        "sk-你的密钥",
    ]
    + ["sk-your-deepseek-key", "paste key", "changeme", "xxxx-xxxx", "sk-"],
)
def test_placeholders_are_refused(key):
    write(dotenv(LLM_API_KEY=key))
    with pytest.raises(ConfigError, match="placeholder"):
        Config.load()


@pytest.mark.parametrize("key", ["ollama", "EMPTY", "sk-xxxA1b2", "ab12.Cd34", "a#b=c", "sk-a$b"])
def test_real_keys_are_kept(key):
    write(dotenv(LLM_API_KEY=key))
    assert Config.load().api_key == key


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (dotenv(LLM_BASE_URL="llm.example/v1"), "https://"),
        (dotenv(LLM_BASE_URL=f"https://me:{KEY}@llm.example"), "password"),
        (dotenv(LLM_BASE_URL="http://localhost:port/v1"), "web address"),
        (dotenv(LLM_API_KEY=""), "needs a key"),
        (dotenv(LLM_MODEL_ID=""), "LLM_MODEL_ID"),
        (dotenv(LLM_MODEL_ID="sk-" + KEY), "looks like a key"),
        (dotenv(LLM_EXTRA_BODY="[1]"), "JSON object"),
        (dotenv(LLM_EXTRA_BODY="[" * 50_000), "JSON object"),
        (dotenv(LLM_API_KEY='"' + KEY), "Line 1"),
        (dotenv() + f"\n\nLLM_BASE_URL {URL}", "Line 6"),
        ('OTHER="open\n' + dotenv() + 'MORE=shut"', "Line 1"),
        (dotenv() + "#" * 200_000, "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_names_the_cause_and_not_the_key(text, cause):
    write(text)
    with pytest.raises(ConfigError, match=cause) as caught:
        Config.load()
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "gbk"])
def test_another_encoding_reads_alike(encoding):
    write("# 设置\n" + dotenv(), encoding)
    assert Config.load().api_key == KEY


def test_a_file_that_is_not_text_is_refused_with_the_fix():
    write("\0\1\2" + dotenv())
    with pytest.raises(ConfigError, match="UTF-8"):
        Config.load()


def test_a_named_file_must_exist():
    with pytest.raises(ConfigError, match="missing.env"):
        Config.load("missing.env")


def test_the_nearest_file_is_read_on_every_call(tmp_path, monkeypatch):
    (tmp_path / "a 章/b").mkdir(parents=True)
    write(dotenv())
    monkeypatch.chdir("a 章/b")
    before = dict(os.environ)
    assert Config.load() == EXPECTED
    write(dotenv(LLM_MODEL_ID="nearer"))
    assert Config.load().model == "nearer"
    assert os.environ == before


def test_a_value_may_name_another_variable():
    write(f"MY_KEY={KEY}\n" + dotenv(LLM_API_KEY="${MY_KEY}", LLM_EXTRA_BODY='{"a": false}'))
    assert (Config.load().api_key, Config.load().extra_body) == (KEY, {"a": False})


def test_text_in_the_extra_body_is_kept():
    write(dotenv(LLM_EXTRA_BODY='{"stop": "观察："}'))
    assert Config.load().extra_body == {"stop": "观察："}


def test_the_environment_comes_before_the_file(monkeypatch):
    write(dotenv())
    monkeypatch.setenv("LLM_BASE_URL", "http://127.0.0.1:1/v1")
    assert Config.load() == Config(model=MODEL, base_url="http://127.0.0.1:1/v1", api_key=None)


def test_an_openai_key_never_joins_another_url(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    write(dotenv())
    assert Config.load() == EXPECTED
    assert HelloAgentsLLM(base_url="http://127.0.0.1:1/v1").config.api_key is None


def test_a_key_and_a_url_in_different_places_are_not_paired(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    write(dotenv(LLM_API_KEY=""))
    with pytest.raises(ConfigError, match="different places"):
        Config.load()


def test_no_url_means_openai():
    write(f"OPENAI_API_KEY={KEY}\nMODEL_NAME=m")
    assert Config.load().base_url == "https://api.openai.com/v1"


def test_model_name_counts_only_beside_the_openai_pair():
    write(dotenv(LLM_MODEL_ID="", MODEL_NAME="m"))
    with pytest.raises(ConfigError, match="LLM_MODEL_ID"):
        Config.load()


def test_the_template_configures_nothing_until_it_is_filled_in():
    template = (ROOT / ".env.example").read_text(encoding="utf-8")
    assert template == (ROOT / "helloagents_lite/course/assets/env.example").read_text("utf-8")
    write(template)
    with pytest.raises(ConfigError, match="No model"):
        Config.load()
    write(template + dotenv())
    assert Config.load() == EXPECTED
