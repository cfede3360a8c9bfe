"""Give a model's values the types that a schema names."""

import re
from contextlib import suppress
from typing import Any

from ..errors import ParseError, ToolError
from ..messages import Json
from ..parsing.json_value import whole_value
from .json_schema import CHOICES

TYPE_NAMES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array"}
TYPE_NAMES |= {dict: "object", type(None): "null"}


def fit(value: Any, schema: Json, strict: bool = False) -> Any:
    """Give a value the schema's type: models write text for numbers and lists, and the reverse.

    With `strict`, refuse text that spells no value of that type.
    """
    types = types_of(schema)
    if isinstance(value, str) and types:
        spelled = literal(value)
        if TYPE_NAMES[type(spelled)] in types and (
            isinstance(spelled, list | dict) or not _allows(schema, value)
        ):
            value = spelled
        elif strict and "string" not in types:
            raise ToolError(f"Wrong arguments. {value!r:.80} is no {' or '.join(sorted(types))}.")
    # pydantic would take true for 1, and 2026 for that many seconds into 1970.
    if isinstance(value, bool) and "number" in types and "boolean" not in types:
        raise ToolError(f"Wrong arguments. {value} is no number.")
    is_date = any("date" in each.get("format", "") for each in _choices(schema))
    if is_date and "number" not in types and re.fullmatch(r"\d{1,8}", str(value)):
        raise ToolError(f"Wrong arguments. Write a date as 2026-05-01, and not as {value}.")
    if type(value) in (int, float) and types - {"null"} == {"string"}:
        return str(value)
    choices = [each for each in _choices(schema) if TYPE_NAMES.get(type(value)) in types_of(each)]
    inner = choices[0] if len(choices) == 1 else {}
    if isinstance(value, list):
        return [fit(item, inner.get("items", {}), strict) for item in value]
    if isinstance(value, dict):
        known, other = inner.get("properties", {}), inner.get("additionalProperties")
        other = other if isinstance(other, dict) else {}
        return {name: fit(item, known.get(name, other), strict) for name, item in value.items()}
    return value


def _choices(schema: Json) -> list[Json]:
    """The members of a union, or else the schema itself."""
    members = [member for key in CHOICES for member in schema.get(key, [])]
    return [choice for member in members for choice in _choices(member)] or [schema]


def types_of(schema: Json) -> set[str]:
    """The JSON types that a schema names, or that its listed or default values have."""
    types: set[str] = set()
    for choice in _choices(schema):
        values = choice.get("enum") or [choice.get("const", choice.get("default"))]
        named = choice.get("type") or [TYPE_NAMES[type(v)] for v in values if v is not None]
        types.update([named] if isinstance(named, str) else named)
    return {"number" if name == "integer" else name for name in types}


def _allows(schema: Json, text: str) -> bool:
    """Whether the text is a value as it stands. `null` is one for a name, but not for a date."""
    texts = [
        each for each in _choices(schema) if "string" in types_of(each) and "format" not in each
    ]
    return any(text in each.get("enum", [each.get("const", text)]) for each in texts)


def literal(text: str) -> Any:
    """The value that a text spells in JSON or Python, or else the text itself."""
    with suppress(ParseError):
        return whole_value(text.strip())
    return text
