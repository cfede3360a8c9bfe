"""What the model is told about a tool."""

import json
import random
from enum import Enum
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from helloagents_lite import ToolRegistry, tool
from helloagents_lite.tools.docstrings import read_docstring
from helloagents_lite.tools.json_schema import for_providers

STYLES = [
    "Go.\n\nArgs:\n    to (str): A city:\n        any.\n    n: Seats.\n\nReturns:\n    A fare.",
    "Go.\n\nArgs:\n  to: A city: any.\n\nKeyword Args:\n  n: Seats.",
    "Go.\n\nArgs:\nto: A city: any.\nn: Seats.",
    "Go.\n\nParameters:\n- to: A city: any.\n- n (int): Seats.",
    "Go.\n\nParameters\n----------\nto : str\n    A city: any.\nn : int, optional\n    Seats.\n"
    "\nReturns\n-------\nint\n    A fare.",
    "Go.\n\n:param str to: A city:\n    any.\n:param n: Seats.\n:type n: int\n:return: A fare.",
    "Go.\n\n@param to: A city: any.\n@param n: Seats.",
    "Go.\n\n参数：\n    to：A city: any.\n    n（整数）：Seats.\n\n返回：\n    票价。",
    "Go.\n\n参数:\nto (str)：A city: any.\nn: Seats.\n返回:\n票价。",
]


@pytest.mark.parametrize("docstring", STYLES)
def test_every_style_describes_the_parameters(docstring):
    def go(to: str, n: int):
        pass

    go.__doc__ = docstring
    about = tool(go).schema["function"]
    assert about["description"] == "Go."
    meanings = [each["description"] for each in about["parameters"]["properties"].values()]
    assert meanings == ["A city: any.", "Seats."]


@pytest.mark.parametrize(
    "prose", ["查天气。\n\n注意：只有今天。", "Add.\n\nExample:\n    add(1, 2)"]
)
def test_other_headings_stay_in_the_description(prose):
    assert read_docstring(prose) == (" ".join(prose.split()), {})


def test_no_docstring_is_an_error():
    chance = random.Random(5)
    pieces = ["Args:", "参数：", "Parameters\n---", ":param", "@param", "Returns:", *"\n\n  :x：("]
    for _ in range(1000):
        purpose, _ = read_docstring("Go.\n" + "".join(chance.choices(pieces, k=8)))
        assert purpose.startswith("Go.")


def test_annotated_describes_a_parameter():
    def wait(
        a: Annotated[int, "Hours.", Field(gt=0)],
        b: Annotated[int, "Minutes."] | None,
        c: Annotated[int, Field(description="Seconds.")],
        d: int = Field(0, description="Days."),
    ):
        pass

    properties = tool(wait).parameters.schema["properties"]
    meanings = [each["description"] for each in properties.values()]
    assert meanings == ["Hours.", "Minutes.", "Seconds.", "Days."]
    assert properties["a"]["exclusiveMinimum"] == 0


class Meal(Enum):
    rice = "rice"


class Order(BaseModel):
    title: Meal


class Part(BaseModel):
    parts: list["Part"] = []


def test_references_are_written_out():
    def order(one: Order, more: list[Meal]):
        pass

    meal = {"enum": ["rice"], "type": "string"}
    assert tool(order).parameters.schema == {
        "type": "object",
        "additionalProperties": False,
        "required": ["one", "more"],
        "properties": {
            "one": {"type": "object", "properties": {"title": meal}, "required": ["title"]},
            "more": {"type": "array", "items": meal},
        },
    }


def test_a_recursive_model_keeps_its_definition():
    def depth(part: Part):
        return 1 + max(map(depth, part.parts), default=0)

    schema = tool(depth).parameters.schema
    assert schema["properties"]["part"]["properties"]["parts"]["items"] == {"$ref": "#/$defs/Part"}
    assert "Part" in schema["$defs"]
    assert ToolRegistry([depth]).execute_tool("depth", '{"parts": [{"parts": [{}]}]}') == "3"


def test_any_pointer_is_followed_and_none_multiplies_without_end():
    properties = {"a/b": {"anyOf": [{"type": "integer"}]}, "gone": {"$ref": "#/$defs/Gone"}}
    properties["c"] = {"$ref": "#/properties/a~1b/anyOf/0", "description": "Mine."}
    tidy = for_providers({"properties": properties})["properties"]
    assert (tidy["c"], tidy["gone"]) == ({"type": "integer", "description": "Mine."}, {})

    web = {"properties": {name: {"$ref": f"#/$defs/{name}"} for name in "abcdefghijkl"}}
    assert len(json.dumps(for_providers(web | {"$defs": dict.fromkeys("abcdefghijkl", web)}))) < 1e5


def test_a_choice_at_the_root_becomes_one_object():
    def branch(kind, name):
        return {"properties": {"kind": {"const": kind}, name: {"type": "string"}}}

    root = {
        "oneOf": [branch("get", "id"), branch("put", "text")],
        "allOf": [{"required": ["kind"]}],
    }
    assert for_providers(root) == {
        "type": "object",
        "required": ["kind"],
        "properties": {
            "kind": {"anyOf": [{"const": "get"}, {"const": "put"}]},
            "id": {"type": "string"},
            "text": {"type": "string"},
        },
    }
