"""Text becomes the right type, or the call is refused."""

import json
import random
from datetime import date
from enum import IntEnum
from typing import Literal

import pytest
from pydantic import BaseModel

from helloagents_lite import ReActAgent, ToolError, ToolRegistry, tool
from helloagents_lite.mock import Mock
from helloagents_lite.parsing import parse_react
from helloagents_lite.tools.mcp import connect, serving


class Deck(IntEnum):
    lower = 1
    upper = 2


class Bag(BaseModel):
    deck: Literal[1, 2]
    tags: list[str] = []


def times(x, y):
    return x * y


def power(base, exponent=2):
    return base**exponent


def fly(start: str, end: str, seats: int = 1):
    return [start, end, seats]


def look(place: str, when: str | None = "now"):
    return [place, when]


def pay(yuan: int, tip: int = 0):
    return [yuan, tip]


def pack(bag: Bag, sizes: list[int]):
    return [bag.deck, bag.tags, sizes]


def find(topic: str, limit: int = 5, order: Literal["new", "old"] = "new"):
    return [topic, limit, order]


def python(code: str, shell: str = ""):
    """Run Python."""
    return [code]


def keys(raw: str):
    """List the keys of a JSON object."""
    return [raw]


def quote(code: str, day: str = "today"):
    """查询股票代码的报价，返回 JSON。"""


def sky(city: str, day: Literal["today", "tomorrow"] = "today"):
    return [city, day]


def clock():
    return ["noon"]


def stock(**counts: int):
    return counts


def due(day: date):
    return [day]


REGISTRY = ToolRegistry(
    [times, power, fly, look, pay, pack, find, python, keys, quote, sky, clock, stock, due]
)


@pytest.mark.parametrize(
    ("name", "text", "result"),
    [
        ("times", "4, 2.5", 10.0),
        ("times", '"4", 2', 44),
        ("times", "y=2, x=[1, 2]", [1, 2, 1, 2]),
        ("power", "2, 5", 32),
        ("power", "3", 9),
        ("fly", '"Paris, Texas", "Rome"', ["Paris, Texas", "Rome", 1]),
        ("fly", "'Paris, Texas', Xi'an", ["Paris, Texas", "Xi'an", 1]),
        ("fly", "“北京，首都”，“成都”，2", ["北京，首都", "成都", 2]),
        ("fly", "Xi'an, Huai'an, seats=3", ["Xi'an", "Huai'an", 3]),
        (
            "fly",
            "end=Paris, Texas, start=Rome (Lazio, IT)",
            ["Rome (Lazio, IT)", "Paris, Texas", 1],
        ),
        ("fly", r'"a \", end=b", 1.10', ['a ", end=b', "1.10", 1]),
        ("find", "Paris, Texas", ["Paris, Texas", 5, "new"]),
        ("look", "Paris, Texas, when=noon", ["Paris, Texas", "noon"]),
        ("look", 'place="Rome" when="noon"', ["Rome", "noon"]),
        ("look", "place=Rome\nwhen=noon", ["Rome", "noon"]),
        ("look", "place: Rome\nwhen: 12:00", ["Rome", "12:00"]),
        ("look", "place：成都；when：明天", ["成都", "明天"]),
        ("look", "place://Rome", ["place://Rome", "now"]),
        ("fly", "北京、成都", ["北京", "成都", 1]),
        ("look", "place=Paris, Texas", ["Paris, Texas", "now"]),
        ("look", '"Rome", "noon"', ["Rome", "noon"]),
        ("look", "Rome, when=None", ["Rome", None]),
        ("look", 'Rome, when="None"', ["Rome", "None"]),
        ("look", 'place="Rome", when="noon",', ["Rome", "noon"]),
        ("look", "None", ["None", "now"]),
        ("keys", "1, 2", ["1, 2"]),
        ("keys", '{"a": 1}', ['{"a": 1}']),
        ("keys", '{"a": ', ['{"a":']),
        ("look", "E=mc2", ["E=mc2", "now"]),
        ("look", "place == 1", ["place == 1", "now"]),
        ("find", "UPDATE t SET a=1, b='x'", ["UPDATE t SET a=1, b='x'", 5, "new"]),
        ("python", 'a, b = "x", "y"', ['a, b = "x", "y"']),
        ("python", 'code = "x"\nshell=code', ['code = "x"\nshell=code']),
        ("python", "total=3; total * 2", ["total=3; total * 2"]),
        ("python", 'code="1 + 1"', ["1 + 1"]),
        ("sky", "Chengdu, tomorrow", ["Chengdu", "tomorrow"]),
        ("sky", "Paris, Texas", ["Paris, Texas", "today"]),
        ("clock", "None", ["noon"]),
        ("stock", 'pens="2", ink=3', {"pens": 2, "ink": 3}),
        ("pay", "20, 3", [20, 3]),
        ("pack", '{"deck": "2", "tags": ["a", "b"]}, [1, 2]', [2, ["a", "b"], [1, 2]]),
    ],
)
def test_the_inside_of_a_call_is_read(name, text, result):
    assert json.loads(REGISTRY.execute_tool(name, text)) == result


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("fly", "Paris, Texas, Rome", "3 values for start, end.*double quotes"),
        ("fly", '"a", "b", 1, 2', "4 values"),
        ("fly", "from=Rome, to=Oslo", "start: Field required"),
        ("fly", "Rome, start=Oslo", "'Rome' has no parameter"),
        ("fly", "start=Rome, start=Oslo", "start is given twice"),
        ("fly", "Rome, 2, end=Oslo, seats=x", "seats: .*valid integer"),
        ("look", "Chengdu, tomorrow", "2 values for place, when"),
        ("look", "成都，明天", "2 values for place, when"),
        ("find", "cats, 3", "2 values"),
        ("find", "cats, old", "2 values"),
        ("quote", "600519, 明天", "2 values"),
        ("look", "city=Rome", "city: Extra"),
        ("look", '{"city": "Rome", "unit": "c"}', "city: Extra"),
        ("look", '{"place": "Rome"', "JSON is broken"),
        ("look", '["Rome", "noon"]', "not an object"),
        ("sky", "Paris, Texas, tomorrow", "3 values"),
        ("clock", "Tokyo", "'Tokyo' has no parameter"),
        ("stock", "pens=many", "pens: .*valid integer"),
        ("due", "2026", "date as 2026-05-01"),
        ("times", "２，３", "2 for a number"),
        ("look", 'when="noon"', "place: Field required"),
        ("look", '{"when": "noon"}', "place: Field required"),
        ("look", 'city="Rome"', "city: Extra"),
        ("look", '"Rome", day="noon"', "day: Extra"),
        ("pay", "1,200", "2 values for yuan, tip"),
        ("times", ".5, 2", "0.5 for a number"),
        ("pay", "true", "yuan: .*valid integer"),
        ("times", "3.10, 2", '3.1 for a number, or "3.10" for text'),
    ],
)
def test_an_unclear_call_is_refused(name, text, cause):
    with pytest.raises(ToolError, match=cause):
        REGISTRY.execute_tool(name, text)


@pytest.mark.parametrize(
    ("action", "result"),
    [
        ("times[6, 7]", "42"),
        ('fly("Paris, Texas", "Rome")', '["Paris, Texas", "Rome", 1]'),
        ('times("6", 2)', "66"),
        ("look[place=Rome]", '["Rome", "now"]'),
        ('look("when=noon, or so")', '["when=noon, or so", "now"]'),
    ],
)
def test_react_runs_what_was_written(action, result):
    def rule(request):
        return "Action: Finish[ok]" if "Observation" in request.user else f"Action: {action}"

    with Mock([rule]) as mock:
        steps = ReActAgent(mock.llm, list(REGISTRY)).run("Go.").steps
    assert [step.content for step in steps if step.kind == "tool"] == [result]


@pytest.mark.parametrize("name", ["look", "python", "keys"])
def test_keywords_with_no_known_name_never_pass_for_the_one_text(name):
    action = parse_react(f'Action: {name}(location="Rome", unit="c")')
    with pytest.raises(ToolError, match="location: Extra"):
        REGISTRY.execute_tool(action.tool, action.input)


def test_true_is_no_number():
    with pytest.raises(ToolError, match="True is no number"):
        REGISTRY.execute_tool("pay", {"yuan": True})


def test_any_quoted_texts_arrive_whole():
    chance = random.Random(3)
    pieces = [*",，=\"'“”[](){}\\\n 1", "end=", "成都", "null"]
    for _ in range(500):
        start, end = ("".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in "ab")
        form = chance.choice(["{}, {}", "start={}, end={}", "{}，end = {}"])
        text = form.format(*(json.dumps(each, ensure_ascii=False) for each in (start, end)))
        assert REGISTRY.read_arguments("fly", text) == {"start": start, "end": end}


CONVERSIONS = [
    (Literal[1, 2], "2", 2),
    (Literal["1", "2"], 2, "2"),
    (Literal[1, "all"], "1", 1),
    (Literal[1, "all"], "all", "all"),
    (Deck | None, "2", 2),
    (list[Deck], '["1", 2]', [1, 2]),
    (int | None, "null", None),
    (date | None, "null", None),
    (dict[str, Literal[1, 2]], {"a": "1"}, {"a": 1}),
    (bool, "False", False),
    (str, '{"a": 1}', '{"a": 1}'),
    (str | None, "null", "null"),
    (str | None, 7, "7"),
    (int | str, "007", "007"),
    (list[str] | str, '["a"]', ["a"]),
    (dict[str, int], "{'a': 1}", {"a": 1}),
    (Bag | None, '{"deck": "1", "tags": "[\\"x\\"]"}', {"deck": 1, "tags": ["x"]}),
    (list[Bag], ['{"deck": 2, "tags": []}'], [{"deck": 2, "tags": []}]),
]


def taking(kind, name="take"):
    def take(value: kind):
        return [value]

    return tool(take, name=name)


@pytest.fixture(scope="module")
def both():
    """The same tools twice. The server's schemas do the converting for the remote ones."""
    local = [taking(kind, f"take{n}") for n, (kind, _, _) in enumerate(CONVERSIONS)]
    with serving(local) as url, connect(url) as remote:
        yield local, remote


@pytest.mark.parametrize("number", range(len(CONVERSIONS)))
def test_a_value_takes_the_type_of_its_parameter(both, number):
    (local, remote), (_, given, wanted) = both, CONVERSIONS[number]
    result = ToolRegistry(local).execute_tool(f"take{number}", {"value": given})
    assert result == json.dumps([wanted])
    assert remote[number].parameters.bind({"value": given}) == ([], {"value": wanted})


def test_text_of_another_type_never_reaches_a_server(both):
    with pytest.raises(ToolError, match="'two' is no number"):
        both[1][0].parameters.bind({"value": "two"})


def test_keywords_reach_a_tool_that_names_no_parameters():
    registry = ToolRegistry([tool(lambda **filters: filters, name="find")])
    assert registry.execute_tool("find", "stars=4") == '{"stars": 4}'


def test_a_default_tells_the_type_of_an_unannotated_parameter():
    assert REGISTRY.execute_tool("power", {"base": 2, "exponent": "3"}) == "8"
