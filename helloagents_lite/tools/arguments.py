"""From the text that a model writes to arguments of the types that a schema names."""

import re
from contextlib import suppress
from typing import Any

from ..errors import ParseError, ToolError
from ..messages import Json
from ..parsing.json_value import whole_value
from ..parsing.literal import STRING
from .json_schema import CHOICES

TYPE_NAMES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array"}
TYPE_NAMES |= {dict: "object", type(None): "null"}
QUOTED = re.compile(rf"(?<!\w)(?:{STRING.pattern})", STRING.flags)  # not the mark in Xi'an
BRACKETED = re.compile(r"[(\[{][^()\[\]{}]*+[)\]}]")
# These two read masked text, in which all that is quoted or bracketed has become NULs.
VALUE = re.compile(r"(?:^|(?<=[,，]))[^,，]*")
CALL = re.compile(r"(?=.*[\0,，])(?:\s*+(?:\w++=[^,，]*+|\w++ = \0++|\0++|[\d.-]++)(?:[,，]|$))++")


def split_arguments(text: str, schema: Json) -> Json:
    """Read `{"a": 1}`, `1, "x, y"` or `a=1`. A tool's only required text may hold any commas."""
    properties, required = schema["properties"], schema.get("required", [])
    if isinstance(whole := _literal(text), dict) and (
        len(required) != 1 or not whole or whole.keys() & properties.keys()
    ):
        return whole
    if not text or not (properties or "=" in text):
        return {}
    masked, names = _mask(text), [*map(re.escape, properties)]
    # In `E=mc2` there is no keyword, but in `to="Rome"` there is, even if the name is wrong.
    if CALL.fullmatch(masked) or not names:
        text, masked, names = text.rstrip(",，"), masked.rstrip(",，"), [*names, r"\w+"]
    keywords = list(re.finditer(rf"(?:^|[,，])\s*+({'|'.join(names)})\s*+=(?!=)", masked))
    first, *ends = [found.start() for found in keywords] + [len(text)]
    given = _by_position(text[:first], masked[:first], schema) if first else {}
    for found, end in zip(keywords, ends, strict=True):
        if found[1] in given:
            raise ToolError(f"Wrong arguments. {found[1]} is given twice.")
        given[found[1]] = text[found.end() : end]
    return {name: _read(raw.strip(), properties.get(name, {})) for name, raw in given.items()}


def _mask(text: str) -> str:
    for pattern in [QUOTED] + [BRACKETED] * 20:  # from the innermost brackets outwards
        text = pattern.sub(lambda found: "\0" * len(found[0]), text)
    return text


def _by_position(text: str, masked: str, schema: Json) -> dict[str, str]:
    properties = schema["properties"]
    order = list(dict.fromkeys([*schema.get("required", []), *properties]))
    needed = order[: len(schema.get("required", [])) or 1]
    values = [text[found.start() : found.end()].strip() for found in VALUE.finditer(masked)]
    if len(values) > len(needed):
        # A spare comma may belong to a value, as in `Washington, DC` or `1,200`.
        in_doubt = re.search(r"\d,\d{3}\b", masked) or any(
            _literal(value) == value or _types(properties[name]) - {"null"} == {"string"}
            for name, value in zip(needed, values, strict=False)
            if not QUOTED.fullmatch(value)
        )
        if in_doubt and len(needed) == 1:
            return {needed[0]: text}
        if in_doubt or len(values) > len(order):
            raise ToolError(
                f"Wrong arguments. There are {len(values)} values for {', '.join(needed)}. "
                "Put each text in double quotes, and write any other as name=value."
            )
    return dict(zip(order, values, strict=False))


def _read(text: str, schema: Json) -> Any:
    """Read one value. Where the schema names no type, the way it is written decides."""
    value, types = _literal(text), _types(schema | {"default": None})
    if not types and re.fullmatch(r"[-+]?\d*\.\d+", text) and (number := str(float(text))) != text:
        raise ToolError(f'Wrong arguments. Write {number} for a number, or "{text}" for text.')
    is_clear = not types or isinstance(value, str) or (value is None and "null" in types)
    return fit(value if is_clear else text, schema)


def fit(value: Any, schema: Json, strict: bool = False) -> Any:
    """Give a value the schema's type: models write text for numbers and lists, and the reverse.

    With `strict`, refuse text that spells no value of that type.
    """
    types = _types(schema)
    if isinstance(value, str) and types:
        spelled = _literal(value)
        if TYPE_NAMES[type(spelled)] in types and (
            isinstance(spelled, list | dict) or not _allows(schema, value)
        ):
            value = spelled
        elif strict and "string" not in types:
            raise ToolError(f"Wrong arguments. {value!r:.80} is no {' or '.join(sorted(types))}.")
    if type(value) in (int, float) and types - {"null"} == {"string"}:
        return str(value)
    choices = [each for each in _choices(schema) if TYPE_NAMES.get(type(value)) in _types(each)]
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


def _types(schema: Json) -> set[str]:
    """The JSON types that a schema names, or that its listed or default values have."""
    types: set[str] = set()
    for choice in _choices(schema):
        values = choice.get("enum") or [choice.get("const", choice.get("default"))]
        named = choice.get("type") or [TYPE_NAMES[type(v)] for v in values if v is not None]
        types.update([named] if isinstance(named, str) else named)
    return {"number" if name == "integer" else name for name in types}


def _allows(schema: Json, text: str) -> bool:
    """Whether the text is a value as it stands. `null` is one for a name, but not for a date."""
    texts = [each for each in _choices(schema) if "string" in _types(each) and "format" not in each]
    return any(text in each.get("enum", [each.get("const", text)]) for each in texts)


def _literal(text: str) -> Any:
    """The value that a text spells in JSON or Python, or else the text itself."""
    with suppress(ParseError):
        return whole_value(text.strip())
    return text
