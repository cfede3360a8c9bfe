"""The invented replies here are model-labelled."""

import json
import random

import pytest

from helloagents_lite.errors import ParseError
from helloagents_lite.parsing import parse_json


@pytest.mark.parametrize(
    "reply",
    [
        '\ufeff{"a": 1}',
        "{a: 1,}",
        "｛“a”：1｝",
        '{ // one\n "a": /* } */ 1 # two\n}',
        'As [1] and [2, 3] say, {name} gets {"a": 1} today.',
        'See [the docs](https://docs.example) or 【注】: {"a": 1}',
        'The range is [0, 1).\n{"a": 1}',
        '{"a": 1}\nSources: [1]',
        'The form is {"a": <number>}, so:\n{"a": 1}',
        'Unlike {"a": 0}, use this:\n```json\n{"a": 1}\n```',
        '```json\n{"a": 1}',
        '<think>{"a": 0}</think>{"a": 1}',
        '{"a": 0}</think>{"a": 1}',
        '{"a": 1}\n{"a": 1}',
    ],
)
def test_spellings_of_an_object(reply):
    assert parse_json(reply) == {"a": 1}


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("42", 42),
        ("```json\nnull\n```", None),
        ('"a [1, 2]"', "a [1, 2]"),
        ("[1]", [1]),
        ("Result: []", []),
        ("Nothing matched, so {} is all.", {}),
        ("The primes are [2, 3, 5].", [2, 3, 5]),
        ('["a\nb", "http://x.example/#y"]', ["a\nb", "http://x.example/#y"]),
        ('["他说“好”，True,]"]', ["他说“好”，True,]"]),
        ("[“去“故宫”看看”]", ["去“故宫”看看"]),
        ("['it's', (1, 2)]", ["it's", [1, 2]]),
        (r'["\d+ \ud83d\ude00"]', ["\\d+ 😀"]),
        (r'["\ud83d"]', ["\ufffd"]),
        ('{"tag": "<think>x</think>"}', {"tag": "<think>x</think>"}),
    ],
)
def test_values(reply, value):
    assert parse_json(reply) == value


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "no valid JSON"),
        ("See [1] for {details}.", "no valid JSON"),
        ('{"a": {"b": 1}', "cut short"),
        ('```json\n{"a": [1, 2], "b":\n```', "broken"),
        ('{"a": oops, "b": {"c": 1}}', "broken"),
        ('[1, "a",\n oops,\n [3, 4]\n]', "broken"),
        ('["a"] or [[', "cut short"),
        ('{"a": 1 "b": 2}', "comma"),
        ('{"a": "say "hi" now"}', "comma"),
        ('{"a": NaN}', "broken"),
        ('{"a": 1e999}', "too large"),
        ("[1, 2, ...]", "no valid JSON"),
        ('{"a": 1}\n{"a": 2}', "several"),
        ("[" * 200 + "]" * 200, "nests"),
        ("[x] " * 1_001, "brackets"),
        (" " * 200_001, "characters"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals_name_their_cause(reply, cause):
    with pytest.raises(ParseError, match=cause):
        parse_json(reply)


def random_value(rng, depth=0):
    text = "".join(rng.choices([*"a 成\"'\\\n[]{}“”，:#😀", "```", "//", "</think>"], k=4))
    if depth == 3 or (depth and rng.random() < 0.5):
        return rng.choice([text, text, rng.randint(-99, 99), rng.random() * 1e20, True, None])
    values = [random_value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    return rng.choice([values, {f"{text}{n}": value for n, value in enumerate(values)}])


def test_values_round_trip():
    rng = random.Random(0)
    for _ in range(300):
        value = random_value(rng)
        for text in (
            json.dumps(value),
            json.dumps(value, ensure_ascii=False, indent=2),
            repr(value),
        ):
            assert parse_json(text) == value
            assert parse_json(f"As [1] says of {{x}}:\n```json\n{text}\n```\nOK?") == value


def test_every_proper_prefix_is_refused():
    rng = random.Random(1)
    for _ in range(60):
        text = json.dumps(random_value(rng), ensure_ascii=False, indent=rng.choice([None, 1]))
        for end in range(len(text)):
            with pytest.raises(ParseError):
                parse_json("Here: " + text[:end])
