"""Decide whether a short answer is the reference, in the manner of the GAIA benchmark."""

import re
from contextlib import suppress
from decimal import Decimal

from ..errors import ParseError
from ..parsing.reply import visible_text
from .marks import plain, same_text

ZEROS = {"千": 3, "万": 4, "百万": 6, "千万": 7, "亿": 8, "万亿": 12}
ZEROS |= {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
SCALE = (
    rf" ?(?:{'|'.join(sorted(ZEROS, key=len, reverse=True))})(?![a-z米克瓦卡])"  # 千米 is a unit.
)
DIGITS = r"(?:\d{1,3}(?:,\d{3})++(?!\d)|\d++)(?:\.\d++)?|(?<![\w)])\.\d++"
NUMBER = re.compile(
    rf"(?P<sign>[-+负]?)(?P<money>[$¥€£]?) ?(?P<late_sign>-?)(?P<digits>{DIGITS})"
    rf"(?:e(?P<power>[-+]?\d{{1,3}})|/(?P<under>[1-9]\d*+))?"
    rf"(?P<scale>{SCALE})? ?(?P<unit>[$€£%元]?)"
)
# A number with all that clings to it, so that no part of 12:30 or 2^10 is taken for the whole.
NUMERAL = re.compile(
    rf"\d{{4}}-\d\d?-\d\d?|(?:(?<![a-z\d)])[-负])?(?:[$¥€£√]-?)?(?:{DIGITS})"
    rf"(?:(?:[.:/_]|(?:[e^]|\*\*)[({{]?[-+]?|}}{{|[亿万千百]| (?=\d++/\d))\d++)*+"
    rf"(?:{SCALE}|[kwπ]\b)?"
)
UNIT_OR_NAME = re.compile(r"(?<=[a-z])(?<![\d.]e)(?<!rmb|usd|cny)(?:\^-?)?\d++")  # m^2, CO2
MARKUP = [
    (re.compile(r"(?<!\d)\\[dt]?frac\{([\w.]++)\}\{([\w.]++)\}"), r"\1/\2"),
    (re.compile(r"\\(?:boxed|text|mathrm)\{([^{}]*+)\}"), r"\1"),
    (re.compile(r"\\[()\[\]]|\\(?=[$%])|\A```\w*+\n|`"), ""),
    (re.compile(r"(?<![a-z\d)*])(\*{1,3})(?! )([^*].{0,200}?)\1(?![a-z\d(])"), r"\2"),
]
WRAPPED = re.compile(
    r"""\((.+)\)|\[(.+)\]|\{([^,]+)\}|"(.+)"|'(.+)'|\$(.+)\$|_(.+)_|(.+)[.!]""", re.DOTALL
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
    return float(_value(number)) if number else None


def _layers(value: object) -> list[str]:
    """The text without reasoning or markup, and then what is inside each of its wrappings."""
    text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    with suppress(ParseError):
        text = visible_text(text)
    text = plain(text).strip()
    for pattern, replacement in MARKUP:
        text = pattern.sub(replacement, text)
    layers = [text.strip()]
    while len(layers) < 6 and (found := WRAPPED.fullmatch(layers[-1])):
        layers.append("".join(found.groups("")).strip())
    return layers


def _same_list(given: str, wanted: str) -> bool:
    items, wanted_items = (re.split("[,;\n]", text) for text in (given, wanted))
    return len(items) == len(wanted_items) and all(map(_same_item, items, wanted_items))


def _same_item(given: str, wanted: str) -> bool:
    first, second = NUMBER.fullmatch(given.strip()), NUMBER.fullmatch(wanted.strip())
    # 007 is a code and not 7, and 2/4 may be a date and not 1/2.
    if not (first and second) or re.match(r" *0\d", wanted) or first["under"] and second["under"]:
        return same_text(given, wanted)
    units = "".join(first.group("money", "unit") + second.group("money", "unit"))
    return _value(first) == _value(second) and len(set(units.replace("元", "¥"))) <= 1


def _value(number: re.Match[str]) -> Decimal:
    sign = "-" if number["sign"] in ("-", "负") or number["late_sign"] else ""
    power = int(number["power"] or 0) + ZEROS.get((number["scale"] or "").strip(), 0)
    value = Decimal(f"{sign}{number['digits'].replace(',', '')}e{power}")
    return value / Decimal(number["under"]) if number["under"] else value
