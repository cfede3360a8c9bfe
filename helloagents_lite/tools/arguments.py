"""Split the inside of a call, such as `Xi'an, day=2`, into named arguments."""

import re
from contextlib import suppress
from itertools import takewhile
from typing import Any

from ..errors import ParseError, ToolError
from ..messages import Json
from ..parsing.literal import STRING, read_call
from .conversion import fit, literal, types_of

QUOTED = re.compile(rf"(?<!\w)(?:{STRING.pattern})", STRING.flags)  # not the mark in Xi'an
BRACKETED = re.compile(r"[(\[{][^()\[\]{}]*+[)\]}]")
GROUPED = re.compile(r"\d,\d{3}\b")
JSON_START = re.compile(r"""[{\[]\s*+["'“]|\{\s*+\w++:|"\w++":\s*+["\d]""")
UNKNOWN_NAME = r"(?<![^\s，])[a-z_]{3,}(?==)"  # `place=Rome` has a wrong name, but `E=mc2` has none
FOR_CODE = re.compile(
    r"(?is)(?:run|exec|eval|pars|valid|运行|执行|解析|校验).{0,30}(?:code|代码|python|sql|json|command)"
)
LANGUAGES = {"python", "sql", "shell", "bash", "script", "command"}
FOR_ANYTHING = re.compile(r"(?i)json|\A(?:text|content|data|body|payload|document)\b")
NOTHING = ("none", "null", "n/a", '""', "无")
HOW = 'Put each text in double quotes, as in "Paris, Texas", or write name=value.'


def split_arguments(text: str, function: Json) -> Json:
    """Read `{"a": 1}`, `1, "x, y"` or `a=1` for the function that this schema describes."""
    properties = function["parameters"]["properties"]
    required = function["parameters"].get("required", [])
    order = list(dict.fromkeys([*required, *properties]))
    only = order[0] if order and len(required) < 2 else ""  # the one that may get the whole text
    types = types_of(properties.get(only, {}))
    # Only its names and its purpose can tell that a tool takes code or JSON as its text.
    purpose = re.split(r"(?i)return| as |返回", function["description"])[0]
    about = f"{only} {function['name']} {purpose} {only}" if only else ""
    is_code = FOR_CODE.search(about) or (only and {only, function["name"]} & LANGUAGES)
    takes_json = is_code or FOR_ANYTHING.search(about) or types & {"object", "array"}

    if isinstance(whole := literal(text), dict):
        return {only: text} if takes_json and whole and not whole.keys() & order else whole
    if not text or (not order and text.lower() in NOTHING):
        return {}
    is_call = _is_python_call(text)
    if is_code and not (is_call or text.startswith(f"{only}=")):
        return {only: text}
    if only and not takes_json and JSON_START.match(text) and (types or whole == text):
        raise ToolError(f"Wrong arguments. The JSON is broken, or is not an object. {HOW}")
    names = [r"\w++"] if is_call or not order else [*map(re.escape, order), UNKNOWN_NAME]
    unnamed, given = _by_name(text.rstrip(",，"), "|".join(names))
    if unnamed:
        free = {name: properties[name] for name in takewhile(lambda n: n not in given, order)}
        given = _by_position(unnamed, free, list(free)[: len(required) or 1]) | given
    return {name: _read(raw.strip(), properties.get(name, {})) for name, raw in given.items()}


def _is_python_call(text: str) -> bool:
    with suppress(ParseError):
        return read_call(f"({text})", 0)[1] == len(text) + 2
    return False


def _mask(text: str) -> str:
    """Blot out all that is quoted or bracketed, so that no comma or name is found in it."""
    for pattern in [QUOTED] + [BRACKETED] * 20:  # from the innermost brackets outwards
        text = pattern.sub(lambda found: "\0" * len(found[0]), text)
    return text


def _by_name(text: str, names: str) -> tuple[str, dict[str, str]]:
    """Return the text before the first `name=`, and the text that follows each name."""
    # A colon is common in prose, so it names a value only in a call that starts with one.
    sign = r"(?::\s|：)" if re.match(rf"(?:{names})(?::\s|：)", text) else "=(?!=)"
    pattern = rf"(?:^|[,，;；\n]|(?<=\0) )\s{{0,20}}+({names}) *+{sign}"
    keywords = list(re.finditer(pattern, _mask(text)))
    first, *ends = [found.start() for found in keywords] + [len(text)]
    given: dict[str, str] = {}
    for found, end in zip(keywords, ends, strict=True):
        if found[1] in given:
            raise ToolError(f"Wrong arguments. {found[1]} is given twice.")
        given[found[1]] = text[found.end() : end]
    return text[:first], given


def _by_position(text: str, free: Json, needed: list[str]) -> dict[str, str]:
    """Give the values to the parameters in turn, unless a comma may be part of a value."""
    if not free:
        raise ToolError(f"Wrong arguments. {text!r:.40} has no parameter.")
    pieces = re.finditer(r"(?:^|(?<=[,，、]))[^,，、]*", _mask(text))
    values = [text[piece.start() : piece.end()].strip() for piece in pieces]
    optional = [schema for name, schema in free.items() if name not in needed]
    spare = zip(values[len(needed) :], optional, strict=False)
    are_choices = [value in schema.get("enum", []) for value, schema in spare] or [False]
    # An unquoted text may go on past its comma, as `Washington, DC` does, and so may `1,200`.
    may_go_on = len(values) > len(needed) and any(
        not QUOTED.fullmatch(value) and (_is_text(value, free[name]) or GROUPED.search(text))
        for name, value in zip(needed, values, strict=False)
    )
    if all(are_choices):  # but not into the very words that the next parameters list
        may_go_on = False
    if may_go_on and len(needed) == 1 and not any(_may_fill(values[-1], s) for s in optional):
        return {needed[0]: text}
    if may_go_on or len(values) > len(free):
        names = ", ".join(free)
        raise ToolError(f"Wrong arguments. There are {len(values)} values for {names}. {HOW}")
    return dict(zip(free, values, strict=False))


def _is_text(text: str, schema: Json) -> bool:
    return literal(text) == text or types_of(schema) - {"null"} == {"string"}


def _may_fill(text: str, schema: Json) -> bool:
    with suppress(ToolError):
        value = fit(text, schema, strict=True)
        return value in schema.get("enum", [value])
    return False


def _read(text: str, schema: Json) -> Any:
    """Read one value. Where the schema names no type, the way it is written decides."""
    value, types = literal(text), types_of(schema | {"default": None})
    is_numeral = re.fullmatch(r"(?!0\d)[-+]?(?:\d++\.?\d*+|\.\d++)", text)  # 007 is a code
    if not types and is_numeral and (value == text or str(value) != text):
        number = f"{float(text):.15g}"
        raise ToolError(f'Wrong arguments. Write {number} for a number, or "{text}" for text.')
    is_clear = not types or isinstance(value, str) or (value is None and "null" in types)
    return fit(value if is_clear else text, schema)
