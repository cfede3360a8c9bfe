import functools
import math
import random
from datetime import date
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from helloagents_lite import BaseTool, ToolError, ToolRegistry, tool
from helloagents_lite.mock.strict import validate


@tool
def book(city: str, nights: int, room: Literal["single", "double"] = "single") -> str:
    """Book a hotel
    room.

    Args:
        city: Where, in English
            or Chinese.
        nights (int): How long.

    Returns:
        The booking.
    """
    return f"{city}/{nights}/{room}"


def echo(text: str, times: int = 1):
    return text * times


def test_the_schema_comes_from_the_signature_and_docstring():
    assert book("Xi'an", 2) == "Xi'an/2/single"
    assert book.schema["function"] == {
        "name": "book",
        "description": "Book a hotel room.",
        "parameters": {
            "type": "object",
            "properties": {
                "city": {"type": "string", "description": "Where, in English or Chinese."},
                "nights": {"type": "integer", "description": "How long."},
                "room": {"type": "string", "enum": ["single", "double"], "default": "single"},
            },
            "required": ["city", "nights"],
            "additionalProperties": False,
        },
    }


class Guest(BaseModel):
    name: str


def test_rich_types_and_awkward_names_are_converted():
    def stay(
        title: Guest,
        json: "date",
        _at: tuple[int, int],
        n: Annotated[int, Field(gt=0)] | None = None,
    ):
        return [title.name, json.year, _at, n]

    registry = ToolRegistry([stay, math.sqrt, functools.partial(echo, times=2)])
    validate(
        {"model": "m", "messages": [{"role": "user", "content": ""}], "tools": registry.schemas()},
        thinking=False,
    )
    given = {"title": {"name": "李"}, "json": "2026-01-02", "_at": [1, "2"]}
    assert registry.execute_tool("stay", given) == '["李", 2026, [1, 2], null]'
    assert registry.execute_tool("sqrt", {"x": 9}) == "3.0"
    assert registry.execute_tool("echo", "ab") == "abab"


def test_classes_methods_and_the_three_argument_form():
    class Counter(BaseTool):
        def __init__(self):
            super().__init__(name="count", description="Count up.")
            self.total = 0

        def run(self, by: int):
            self.total += by
            return self.total

    async def later(text):
        return text

    registry = ToolRegistry([Counter()])
    registry.register_tool("shout", lambda text: text.upper(), "Capitals.")
    registry.register_tool(name="later", func=later, description="Waits.")
    assert registry.list_tools() == ["count", "shout", "later"]
    assert [registry.execute_tool("count", "2") for _ in range(2)] == ["2", "4"]
    assert (registry.execute_tool("shout", "a"), registry.execute_tool("later", "b")) == ("A", "b")


@pytest.mark.parametrize(
    ("name", "text", "result"),
    [
        ("book", "成都， 2", "成都/2/single"),
        ("book", 'nights=2, city="Beijing"', "Beijing/2/single"),
        ("book", "{'city': 'Beijing', 'nights': 2, 'room': 'double'}", "Beijing/2/double"),
        ("echo", "a, b", "a, b"),
        ("echo", "text=007", "007"),
        ("echo", '{"text": "a", "times": 2}', "aa"),
        ("echo", '{"other": 1}', '{"other": 1}'),
        ("echo", '{"text": "a"} and more', '{"text": "a"} and more'),
        ("ECHO", '"quoted"', "quoted"),
    ],
)
def test_arguments_from_text(name, text, result):
    assert ToolRegistry([book, echo]).execute_tool(name, text) == result


def test_any_text_gives_a_result_or_a_tool_error():
    registry, outcomes = ToolRegistry([book]), set()
    for seed in range(500):
        pieces = ["a", "2", ",", "，", "=", "city", "nights", "{", "}", '"', ":", "[", " ", "\n"]
        try:
            outcomes.add(
                type(
                    registry.execute_tool("book", "".join(random.Random(seed).choices(pieces, k=4)))
                )
            )
        except ToolError:
            outcomes.add(ToolError)
    assert outcomes == {str, ToolError}


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("fly", {}, "The tools are: book"),
        ("book", {"city": "Xi'an"}, "nights: Field required"),
        (
            "book",
            {"city": "Xi'an", "nights": 1, "pets": 2},
            "The parameters are: city, nights, room",
        ),
    ],
)
def test_errors_say_what_would_work(name, arguments, message):
    with pytest.raises(ToolError, match=message):
        ToolRegistry([book]).execute_tool(name, arguments)


def test_mistakes_are_caught_at_registration():
    def opaque(thing: random.Random):
        pass

    registry = ToolRegistry([echo])
    registry.register_tool(echo)  # as when a cell is run again
    for arguments, message in [
        (("天气", echo), "cannot be a tool's name"),
        (("echo", book), "Two tools"),
        ((opaque,), "Annotate"),
        ((BaseTool,), "instance"),
    ]:
        with pytest.raises(ToolError, match=message):
            registry.register_tool(*arguments)
