"""Read one value written as JSON, or nearly: as Python, as JavaScript, or on a Chinese keyboard.

Each token is respelled as strict JSON. A missing quote, comma or bracket is never supplied.
"""

import json
import math
import re
from typing import Any

from ..errors import ParseError
from .reply import CutShortError

MAX_DEPTH = 100
MAX_DIGITS = 1_000

QUOTE_MARKS = "\"'“”‘「"
STRING = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""
      | "(?:[^"\\]|\\.)*+"
      | '(?:[^'\\]|\\.|(?<=[a-zA-Z])'(?=[a-z]))*+'    # the mark in it's ends nothing
      | [“”](?:[^“”\\]|\\.|“[^“”]*+”)*+”
      | ‘(?:[^’]|(?<=[a-zA-Z])’(?=[a-z]))*+’
      | 「[^」]*+」''',
    re.DOTALL | re.VERBOSE,
)
BLANKS = r"(?:\s++|(?<![(=])(?://|\#)[^\n]*+|/\*.*?(?:\*/|\Z))*+"  # comments are blank too
TOKEN = re.compile(
    rf"{BLANKS}(?:({STRING.pattern})|([\w$]++)(?={BLANKS}[:：])|([\w$.+-]++|.))", STRING.flags
)
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*+)(\.[0-9]++)?([eE][+-]?[0-9]++)?")
SPELLINGS = dict(zip("{}[]():,｛｝［］【】：，、", "{}[]():,{}[][]:,,", strict=True))
SPELLINGS |= {"true": "true", "false": "false", "null": "null", "none": "null"}
ESCAPE = re.compile(r"""\\(u[0-9a-fA-F]{4}|[bfnrt"'/\\])""")
ESCAPED = dict(zip("bfnrt\"'/\\", "\b\f\n\r\t\"'/\\", strict=True))
BEFORE_ARGUMENT = re.compile(r"\s*+(?:(?P<end>[)）])|(?P<name>\w++)\s*+=(?!=))?")
AFTER_ARGUMENT = re.compile(r"\s*+(?:[,，]|(?=[)）]))")


def read_value(text: str, position: int = 0) -> tuple[Any, int]:
    """Return the value that starts at `position`, and where it ends."""
    strict: list[str] = []
    opened: list[str] = []
    while token := TOKEN.match(text, position):
        word, position = respell(token), token.end()
        if word in ("{", "[", "("):
            opened.append(word)
        elif opened and opened[-1] + word in ("{}", "[]", "()"):
            opened.pop()
            if strict[-1] == ",":
                strict.pop()
        elif word in ("}", "]", ")"):
            raise broken(token[0])
        if len(opened) > MAX_DEPTH:
            raise ParseError(f"The JSON nests over {MAX_DEPTH} levels. Write a flatter value.")
        strict.append({"(": "[", ")": "]"}.get(word, word))
        if not opened:
            try:
                return json.loads(" ".join(strict)), position
            except json.JSONDecodeError as error:
                raise broken(error.doc[error.pos :]) from None
    raise CutShortError("a bracket")


def respell(token: re.Match[str]) -> str:
    string, key, word = token.groups()
    if string:
        inside = string[3:-3] if string.startswith('"""') else string[1:-1]
        text = ESCAPE.sub(lambda found: ESCAPED.get(found[1]) or chr(int(found[1][1:], 16)), inside)
        # JSON escapes an emoji as two halves. This joins them, and replaces a lone one.
        return json.dumps(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    if key:
        return f'"{key}"'
    if word in QUOTE_MARKS:
        raise CutShortError("a quoted string")
    if number := NUMBER.fullmatch(word):
        if len(word) > MAX_DIGITS or (number.lastindex and math.isinf(float(word))):
            raise ParseError("A number in the JSON is too large. Write it as a string.")
        return word
    if word.lower() in SPELLINGS:
        return SPELLINGS[word.lower()]
    if re.fullmatch(r"[\w.+-]++\s*+", rest := token.string[token.start(3) :]):
        raise CutShortError("a bracket")
    raise broken(rest)


def broken(rest: str) -> ParseError:
    advice = 'Put commas between items and text in double quotes, with \\" for a quote inside it.'
    return ParseError(f"The JSON is broken at {rest[:20]!r}. {advice}")


def read_call(text: str, start: int) -> tuple[dict[str | int, Any], int]:
    """Read the `("a", b=1)` at `start`. Return each value by its name or place, and the end."""
    arguments: dict[str | int, Any] = {}
    position = start + 1
    while (before := BEFORE_ARGUMENT.match(text, position)) and not before["end"]:
        key = before["name"] or len(arguments)
        value, position = read_value(text, before.end())
        if key in arguments or not (after := AFTER_ARGUMENT.match(text, position)):
            raise broken(text[position:])
        arguments[key], position = value, after.end()
    return arguments, before.end() if before else position
