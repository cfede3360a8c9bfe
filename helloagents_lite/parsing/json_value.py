"""Find the one JSON value that a reply means, among its prose."""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import Any, NamedTuple

from ..errors import ParseError
from .literal import QUOTE_MARKS, read_value
from .reply import CutShortError, closing_bracket, unwrap, visible_text

MAX_BRACKETS = 1_000  # in the prose; those inside a value are not counted

OPENER = re.compile(r"[\[{［｛【]")
# What tells a broken value from a {placeholder} or a [link] in the prose.
MEANT_AS_JSON = re.compile(rf".[ \t]*+[\n{QUOTE_MARKS}]|\[\s*+[\[{{]|\{{\s*+\w++[:：]")
CITATION = re.compile(r".[\d\s,，]*+[\]}］】｝]")  # [1], [2, 3] and the empty [ ]

# The more a value is set apart, the surer it is the answer.
Place = IntEnum("Place", "CITATION IN_A_SENTENCE AFTER_A_COLON ON_ITS_OWN_LINES IN_A_FENCE")


class Candidate(NamedTuple):
    place: Place
    start: int
    value: Any  # a ParseError, if the value is broken


def parse_json(text: str) -> Any:
    """Return the JSON value in a model's reply, or raise `ParseError`.

    Examples:
        >>> parse_json("Sure! {'city': 'Quito', 'days': 2,} Anything else?")
        {'city': 'Quito', 'days': 2}
    """
    text = visible_text(text)
    with suppress(ParseError):
        return whole_value(unwrap(text))
    return choose(list(candidates(text)))


def whole_value(text: str) -> Any:
    """Read a text that is one value and nothing else. Only so does a bare 42 or "yes" count."""
    value, end = read_value(text)
    if end < len(text) or text.startswith("("):
        raise ParseError("The text is not one JSON value.")
    return value


def choose(found: list[Candidate]) -> Any:
    """Return the value that is most set apart, provided that it is whole and has no rival."""
    if not found:
        raise ParseError('The reply has no valid JSON. Write one value, such as {"key": "value"}.')
    best = max(candidate.place for candidate in found)
    values = [value for place, _, value in found if place == best or type(value) is CutShortError]
    if errors := [value for value in values if isinstance(value, ParseError)]:
        raise errors[-1]
    if any(value != values[0] for value in values):
        raise ParseError("The reply has several different JSON values. Reply with only one.")
    return values[0]


def candidates(text: str) -> Iterator[Candidate]:
    """Yield each outermost value. A broken one is passed whole, so no part of it is mistaken."""
    end = fences = 0
    for _ in range(MAX_BRACKETS + 1):
        if not (opener := OPENER.search(text, end)):
            return
        start = opener.start()
        fences += text.count("```", end, start)
        try:
            value, end = read_value(text, start)
        except CutShortError as error:
            value, end = error, len(text)
        except ParseError as error:
            line = text[start:].partition("\n")[0].rstrip()
            close = closing_bracket(line, 0)
            runs_on = not close and line[-1] in ',"[]{}0123456789'
            if not (runs_on or MEANT_AS_JSON.match(text, start)):
                end = start + (close or len(line))
                continue
            value, end = error, (closing_bracket(text, start) or len(text)) + 1
        if place := place_of(text[:start], text[start:end], text[end:], fences % 2 == 1):
            yield Candidate(place, start, value)
    raise ParseError(f"The prose has over {MAX_BRACKETS:,} brackets. Reply with only the JSON.")


def place_of(before: str, written: str, after: str, in_fence: bool) -> Place | None:
    before = before.rpartition("\n")[2].strip().strip("`*")
    after = after.partition("\n")[0].strip().strip("`*.。;")
    if not after and before in ("", "json"):
        return Place.IN_A_FENCE if in_fence else Place.ON_ITS_OWN_LINES
    introduced = not after and before.rstrip().endswith((":", "：", "="))
    if CITATION.fullmatch(written):  # [1] alone in a sentence is never the answer
        return Place.CITATION if introduced or re.search("[,，{]", written) else None
    return Place.AFTER_A_COLON if introduced else Place.IN_A_SENTENCE


def fields(value: Any, names: str) -> list[Any]:
    """Return what a JSON object holds under any of `a|b|c`, in their order."""
    keys = value if isinstance(value, dict) else ()
    return [value[k] for name in names.split("|") for k in keys if re.fullmatch(name, k, re.I)]
