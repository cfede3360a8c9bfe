"""The invented replies here are model-labelled. Their formats are those of Hermes, Mistral,
Llama and Qwen."""

import json
import random

import pytest

from helloagents_lite.errors import ParseError
from helloagents_lite.messages import ToolCall
from helloagents_lite.parsing import parse_calls

OFFERED = ["weather", "clock"]
CALL = '{"name": "weather", "arguments": {"city": "Quito"}}'
QWEN = "<function=weather>\n<parameter=city>\nQuito\n</parameter>\n</function>"
SPELLINGS = [
    CALL,
    '{"name": "weather", "parameters": {"city": "Quito"}}',
    '{"name": "weather", "arguments": "{\\"city\\": \\"Quito\\"}"}',
    f'{{"id": "1", "type": "function", "function": {CALL}}}',
    '{"tool": "weather", "args": {"city": "Quito"}}',
    '{"action": "weather", "action_input": {"city": "Quito"}}',
    '{"function": "weather", "parameters": {"city": "Quito"}}',
    '{"type": "tool_use", "name": "weather", "input": {"city": "Quito"}}',
    f"[{CALL}]",
    f"```json\n{CALL}\n```",
    f"<tool_call>\n{CALL}\n</tool_call>",
    f"[TOOL_CALLS] [{CALL}]",
    '[TOOL_CALLS]weather[ARGS]{"city": "Quito"}',
    f"<|python_tag|>{CALL}<|eom_id|>",
    f"<tool_call>\n{QWEN}\n</tool_call>",
    "weather(city='Quito')",
    '[weather(city="Quito")]',
    '```python\nweather(\n    city="Quito",\n)\n```',
]


@pytest.mark.parametrize("reply", SPELLINGS)
def test_spellings_of_one_call_and_of_two(reply):
    call = ToolCall("", "weather", {"city": "Quito"})
    assert parse_calls(reply, OFFERED) == [call]
    assert parse_calls(f"{reply}\n{reply}", OFFERED) == [call, call]
    assert parse_calls(reply, []) == []


@pytest.mark.parametrize(
    "reply",
    ["clock()", "<think>Or weather()?</think>clock()", '{"name": "clock", "arguments": {}}'],
)
def test_a_call_may_have_no_arguments(reply):
    assert parse_calls(reply, OFFERED) == [ToolCall("", "clock", {})]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "42",
        "[1, 2]",
        "The weather (in Quito) is mild.",
        'I called weather(city="Quito"), and it is mild.',
        "Qwen wraps a call in `<tool_call>` tags.",
        'print(end="")',
        '{"name": "Ada", "age": 36}',
        '{"action": "buy", "input": {"item": "tea"}}',
        '{"name": "clock", "price": 3}',
        '{"name": "SmolLM3", "parameters": "3B"}',
        '{"name": "weather", "description": "Look it up.", "parameters": {"type": "object"}}',
    ],
)
def test_an_ordinary_answer_has_no_calls(reply):
    assert parse_calls(reply, OFFERED) == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (CALL.replace("weather", "rain"), "no tool 'rain'. Use one of: weather, clock"),
        (QWEN.replace("weather", "rain"), "no tool 'rain'"),
        (CALL[:-1], "cut short"),
        (CALL[:20], "cut short"),
        (f"[{CALL},", "cut short"),
        ('[weather(city="Quito")', "cut short"),
        (CALL.replace("weather", "rain")[:-4], "cut short"),
        (QWEN[:-5], "cut short"),
        ('weather(city="Qui', "cut short"),
        ('weather("Quito")', "broken"),
        ('weather\n{"city": "Quito"}', "broken"),
        ('functions.weather({"city": "Quito"})', "broken"),
        ('```tool_code\nprint(weather(city="Quito"))\n```', "broken"),
        ('<invoke name="weather"><parameter name="city">Quito</parameter></invoke>', "broken"),
        ("<｜tool▁call▁begin｜>function<｜tool▁sep｜>weather", "cut short"),
        (f"Let me look.\n{CALL}", "among other text"),
        (f"<tool_call>{CALL}</tool_call> It is mild.", "among other text"),
        ('I will look: weather(city="Quito")', "among other text"),
    ],
)
def test_refusals_name_their_cause(reply, cause):
    with pytest.raises(ParseError, match=cause):
        parse_calls(reply, OFFERED)


def test_arguments_round_trip_and_no_prefix_runs():
    rng = random.Random(0)
    pieces = [*"a 成\"'\\\n[]{}()=,", "```", "</tool_call>", "clock()"]
    for _ in range(40):
        city = "".join(rng.choices(pieces, k=5))
        as_json = json.dumps({"name": "weather", "arguments": {"city": city}})
        for reply in (as_json, f"weather(city={city!r})"):
            assert parse_calls(reply, OFFERED) == [ToolCall("", "weather", {"city": city})]
            for end in range(len("weather(" if reply[0] == "w" else as_json[:18]), len(reply)):
                with pytest.raises(ParseError):
                    parse_calls(reply[:end], OFFERED)


def test_a_spare_closing_brace_is_forgiven_unless_arguments_follow_it():
    assert parse_calls(CALL + "}", OFFERED) == parse_calls(CALL, OFFERED) != []
    with pytest.raises(ParseError):
        parse_calls(CALL + '}, "day": "Monday"}', OFFERED)


def test_two_calls_in_one_object_are_asked_for_again():
    with pytest.raises(ParseError, match="only the call"):
        parse_calls(f"{CALL[:-1]}, {CALL[1:].replace('Quito', 'Lima')}", OFFERED)


def test_a_call_that_was_drafted_in_a_thought_counts_once():
    assert parse_calls(f"<think>{CALL}</think>{CALL}", OFFERED) == parse_calls(CALL, OFFERED) != []
