"""Decide whether a short answer is the reference, in the manner of the GAIA benchmark."""

import re
from contextlib import suppress
from decimal import Decimal

from ..errors import ParseError
from ..parsing.reply import visible_text
from .marks import plain, same_text

ZEROS = {"百": 2, "千": 3, "万": 4, "亿": 8}
ZEROS |= {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
SCALE = rf" ?(?!千[米克瓦卡焦帕伏赫]|百分)(?:{'|'.join(ZEROS)})(?![a-z])"  # 千米 is a unit.
MINUS = "-|负|零下|negative "
DIGITS = r"(?:\d{1,3}(?:,\d{3})++(?!\d)|\d++)(?:\.\d++)?|(?<![\w)])\.\d++"
NUMBER = re.compile(
    rf"(?i)(?:\+|(?P<minus>{MINUS}))?(?P<money>[$¥€£]?) ?(?P<late_minus>-?)(?P<digits>{DIGITS})"
    rf"(?:e(?P<power>[-+]?\d{{1,3}})| ?/ ?(?P<under>[1-9]\d*+))?"
    rf"(?P<scale>(?:{SCALE})*+) ?(?P<unit>[$€£%]|°?[^\W\d]*+)"
)
JOINT = r"[.:_年月百千万亿]|分之| ?/ ?|(?:[e^]|\*\*)[({]?[-+]?|}{|,(?!\d{4})| (?=\d{3}\b|\d+/\d)"
# A number with all that clings to it, so that no part of 12:30 or 2^10 is taken for the whole.
NUMERAL = re.compile(
    rf"(?i)\d{{4}}-\d\d?-\d\d?|(?:(?<![a-z\d)])(?:{MINUS}))?(?:[$¥€£√][-{{(]?)?(?:{DIGITS})"
    rf"(?:(?:{JOINT})\d++)*+(?:{SCALE})*+(?:(?:[kwπ]|(?-i:[MB])| ?bn)\b)?"
)
UNIT_OR_NAME = re.compile(r"(?i)(?<=[a-z])(?<![\d.]e)(?<!rmb|usd|cny)(?:\^-?)?\d++")  # m^2, CO2
MARKUP = {  # LaTeX, and then Markdown
    r"(?<=\d)(?:\{,\}|\\,)(?=\d)": ",",
    r"\\(?:text|textbf|mathrm)\{([^{}]*+)\}": r"\1",
    r"(?<!\d)\\[dt]?frac\{([\w.]++)\}\{([\w.]++)\}": r"\1/\2",
    r"\\sqrt(?:\{(\w++)\})?": r"√\1",
    r"\\times|\\cdot\b": "*",
    r" ?\\pi\b": "π",
    r"\^\{?\\circ\}?": "°",
    r"\\boxed\{([^{}]*+)\}": r"\1",
    r"\\[()\[\],]|\\(?=[$%])|\A```\w*+\n|`": "",
    r"(?i)(?<![a-z\d)*])(\*{1,3})(?! )([^*].{0,200}?)\1(?![a-z\d(])": r"\2",
    r"(?m)^(?:[-*·]|\d\.) (?=[^\W\d]{2})": "",
}
WRAPPED = re.compile(
    r"""\((.+)\) | \[(.+)\] | \{([^,]+)\} | "(.+)" | '(.+)' | \$(.+)\$ | _(.+)_
    | <\w+>(.+)</\w+> | \#+[ ](.+) | (.*[^.])\. | (.+)[!✅]""",
    re.DOTALL | re.VERBOSE,
)


def answers_match(answer: object, reference: object) -> bool:
    """Compare as a number, a list or a text, whichever the reference is.

    Marks that dress a value are ignored: `**42**` is 42. Marks that change it count: 34 is not 3/4,
    and $5 is not ¥5. A list is compared item by item, in order. The whole answer must match, so
    "It is 42" is not 42: ask the agent for the answer alone, or take it out first.
    """
    given, wanted = _layers(answer), _layers(reference)
    # Only one side is unwrapped, since [0, 1] is not (0, 1). And the reference 5! is not 5.
    pairs = [(inner, wanted[0]) for inner in given]
    pairs += [(given[0], inner) for inner in wanted if not wanted[0].endswith("!")]
    return any(_same_item(*pair) or _same_list(*pair) for pair in pairs)


def last_number(text: str) -> float | None:
    """Return the last number in a text, such as -$1,200, 1e-5, 3/4 or 3.5万.

    It is None if there is none, or if the last is not one plain number: a date, a time or a power.
    """
    numerals = NUMERAL.findall(UNIT_OR_NAME.sub("", _layers(text)[0]))
    number = NUMBER.fullmatch(numerals[-1]) if numerals else None
    return float(_value(number)) if number and not number["unit"] else None


def _layers(value: object) -> list[str]:
    """The text without reasoning or markup, and then what is inside each of its wrappings."""
    text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    with suppress(ParseError):
        text = visible_text(text)
    text = plain(text).strip()
    for pattern, replacement in MARKUP.items():
        text = re.sub(pattern, replacement, text)
    layers = [text.strip()]
    while len(layers) < 6 and (found := WRAPPED.fullmatch(layers[-1])):
        layers.append("".join(found.groups("")).strip())
    return layers


def _same_list(given: str, wanted: str) -> bool:
    items, wanted_items = (re.split(r"[,;\n]\s*", text) for text in (given, wanted))
    return len(items) == len(wanted_items) and all(map(_same_item, items, wanted_items))


def _same_item(given: str, wanted: str) -> bool:
    first, second = NUMBER.fullmatch(given.strip()), NUMBER.fullmatch(wanted.strip())
    # 007 is a code and not 7, and 2/4 may be a date and not 1/2.
    if not (first and second) or re.match(r" *0\d", wanted) or first["under"] and second["under"]:
        return same_text(given, wanted)
    a, b, units = _value(first), _value(second), {_unit(first), _unit(second)}
    if units == {"%", ""}:  # A bare 40 counts per cent. A bare 0.5 is a share, and so not 0.5%.
        per_cent, bare = (a, b) if first["unit"] else (b, a)
        return per_cent == bare * 100 or per_cent == bare and abs(bare) >= 1
    return a == b and (len(units) == 1 or units - {"$", "¥", "€", "£"} == {""})


def _value(number: re.Match[str]) -> Decimal:
    sign = "-" if number["minus"] or number["late_minus"] else ""
    zeros = sum(ZEROS[word] for word in re.findall("|".join(ZEROS), number["scale"].casefold()))
    value = Decimal(
        f"{sign}{number['digits'].replace(',', '')}e{int(number['power'] or 0) + zeros}"
    )
    return value / Decimal(number["under"]) if number["under"] else value


def _unit(number: re.Match[str]) -> str:
    unit = number["unit"].casefold().replace("元", "¥")
    return number["money"].removesuffix(unit) + unit
