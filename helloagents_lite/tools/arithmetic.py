"""A calculator that reads arithmetic itself, because `eval` would run any code a model wrote."""

import re
import sys
import unicodedata
from fractions import Fraction

from ..errors import ToolError
from .exact import FUNCTIONS, MAX_DIGITS, OPERATORS, SUFFIXES, approximate, settle, sqrt

MAX_CHARACTERS = 5_000
MAX_DEPTH = 100
MAX_FUNCTIONS = 200
HOW = "Write only numbers, operators and brackets, such as (12 + 3) * 4."

# How people write an operator, and how `evaluate` does. They apply in this order.
SPELLINGS = {
    r"""^["'“”‘’` ]*+=?|(?:等于多少|[=?。 "'“”‘’`]){1,20}$""": "",
    r"\bmath\.|\bnp\.|\bnumpy\.|[$¥€£₹]|美元|元": " ",
    r"\*\*": "^",
    r"[×✕✖·⋅∗]|\\times|\\cdot|乘以?|(?<=%) ?(?:of\b|的)": "*",
    r"(?<=[\d)%])(?!(?<=\b0)x) *x *(?=[\d.(√])|(?<=[\d)%]) x (?=-[\d.(√])": "*",
    r"[÷⁄∕]|\\div|除以": "/",
    r"[−–—]|减去?": "-",
    r"加上?": "+",
    r"π": " pi ",
    r"\( ?\[([^\[\]]*)\] ?\)": r"(\1)",  # max([1, 2]) is max(1, 2)
    r"[\[{【]": "(",
    r"[\]}】]": ")",
}
# What can be read in two ways, and how to say which is meant.
AMBIGUOUS = {
    r"! ?!": "(n!)! or a product",
    r"\d%(?: ?[(√a-z]| [\d.]|-[\d.]++(?!%))": "15% * 200, 15% - 2 or, for a remainder, 15 mod 2",
    r"^(?!.*\b(?:sin|cos|tan)\b).*°": "° only inside sin, cos or tan",
}
MODULO = re.compile(r"%(?= *[\d.(√a-z])|(?<= )%(?= ?-[\d.(])")  # a percent has no operand after it
GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)"
NUMBER = re.compile(rf"((?:{GROUPED}|\d+(?:_\d+)*)(?:\.\d*)?|\.\d+)(?:e([+-]?\d+))?", re.ASCII)
TOKEN = re.compile(rf"{NUMBER.pattern}|mod|[a-z_][a-z_\d]*|//|, |\S", re.ASCII)
END = ""  # the last token
LIST_TAKERS = ("min", "max", "sum", "pow", "round", "log")
BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "//": 2, "mod": 2, "^": 3} | dict.fromkeys(SUFFIXES, 4)


class Percent(Fraction):
    """A number that was written with %. A product of one is an ordinary number again."""


def calculator(expression: str) -> int | float:
    """Work out an arithmetic expression, such as (12.5 + 3) * 4 or sqrt(2) ^ 3. It knows
    + - * / ^, percentages, pi, sqrt, abs, round, min, max and log, but no variables or units.

    Args:
        expression: The arithmetic to work out, with numbers in place of any names.
    """
    if len(expression := str(expression)) > MAX_CHARACTERS:
        raise ToolError(f"The expression is over {MAX_CHARACTERS:,} characters. Split it up.")
    tokens = tokenize(respell(expression))
    if sum(token in (*FUNCTIONS, "pi", "e", "^", "√", "°") for token in tokens) > MAX_FUNCTIONS:
        raise ToolError(f"The expression has over {MAX_FUNCTIONS} functions and powers. Split it.")
    try:
        value = evaluate(tokens)
        expect(tokens, END)
        if 0 < abs(value) < sys.float_info.min:
            raise OverflowError
        return int(value) if value.denominator == 1 else float(value)
    except ZeroDivisionError:
        problem = "The expression divides by zero. Check each divisor."
    except OverflowError:
        problem = "A number is too large, or too near zero, to work out. Use other units."
    except ValueError:
        problem = "The result is not a real number. Check each root, power, log and factorial."
    raise ToolError(problem)


def respell(text: str) -> str:
    """Rewrite the ways in which people write arithmetic into one way."""
    # These come first, since normalising would turn 2³ into 23, 1½ into 11/2 and 11₂ into 112.
    text = re.sub(r"[⁺⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
    text = re.sub(r"(?<![\d.])([\d.]*+) ?([¼-¾⅐-⅞])", r"(0\1+\2)", text)
    text = re.sub(r"(?<=\d)[₀-₉①-⑳]", r" \g<0>", text)
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    for spelling, meaning in SPELLINGS.items():
        text = re.sub(spelling, meaning, text)
    for pattern, advice in AMBIGUOUS.items():
        if found := re.search(pattern, text):
            raise two_ways(found[0][-20:], advice)
    return MODULO.sub(" mod ", text)


def tokenize(text: str) -> list[str]:
    """Split the text into numbers, names and signs, and decide what each comma means.

    A comma groups thousands, except in a call such as max(100,200), where nothing else
    separates the arguments.
    """
    words = [found[0] for found in TOKEN.finditer(text)]
    opened, enclosing = [0], []  # for each word, where the bracket around it opens
    for index, word in enumerate(words):
        enclosing.append(opened[-1])
        if word == "(":
            opened.append(index)
        elif word == ")" and len(opened) > 1:
            opened.pop()
    spaced = {start for word, start in zip(words, enclosing, strict=True) if word == ", "}
    tokens = []
    for word, start in zip(words, enclosing, strict=True):
        function = words[start - 1] if start and start not in spaced else ""
        if not re.match(GROUPED, word) or function not in LIST_TAKERS:
            tokens.append(word.strip())
        elif ",0" in word or function in ("round", "log"):  # these two also take a single number
            raise ToolError(f"{word[:20]} may be one number or two. Leave out thousands commas.")
        else:
            tokens += re.split("(,)", word)
    return [*tokens, END]


def evaluate(tokens: list[str], depth: int = 0, tighter_than: int = 0) -> Fraction:
    """Take an operand from `tokens`, and then each operator that binds tightly enough."""
    if depth >= MAX_DEPTH:
        raise ToolError(f"The expression nests over {MAX_DEPTH} levels. Split it up.")
    value, sign = operand(tokens, depth + 1), ""
    while True:
        implied = tokens[0] in ("(", "√", "pi", *FUNCTIONS)  # 2(3 + 4) means 2 * (3 + 4)
        before, sign = sign, "*" if implied else tokens[0]
        if BINDING.get(sign, 0) <= tighter_than:
            return value
        if not implied:
            tokens.pop(0)
        elif before in ("/", "//", "mod"):
            raise two_ways("a/b(c)", "a/(b*c) or a/b*c")
        if sign in SUFFIXES:
            value = (Percent if sign == "%" else Fraction)(settle(SUFFIXES[sign](value)))
            continue
        right = evaluate(tokens, depth + 1, BINDING[sign] - (sign == "^"))  # 2^3^2 is 2^(3^2)
        if sign in "+-" and isinstance(right, Percent) and value != 1:  # 1 + 5% is 1.05 both ways
            if not isinstance(value, Percent):
                raise two_ways("a + b%", "a * (1 + b%), a * (1 - b%) or a + b/100")
            value = Percent(OPERATORS[sign](value, right))
        else:
            value = settle(OPERATORS[sign](value, right))


def operand(tokens: list[str], depth: int) -> Fraction:
    """Take a number, a bracket or a call from `tokens`."""
    token = tokens.pop(0)
    if token in ("+", "-", "√"):
        value = evaluate(tokens, depth, BINDING["*"])  # so -2^2 is -(2^2)
        return sqrt(value) if token == "√" else type(value)(-value) if token == "-" else value
    if token == "(":
        value = evaluate(tokens, depth)
        expect(tokens, ")")
        return value
    if token in FUNCTIONS:
        expect(tokens, "(")
        arguments = [evaluate(tokens, depth)]
        while expect(tokens, ",", ")") == ",":
            arguments.append(evaluate(tokens, depth))
        try:
            return settle(FUNCTIONS[token](*arguments))
        except TypeError:
            raise ToolError(f"{token}() cannot take those arguments. Check them.") from None
    if token in ("pi", "e"):
        return approximate(token)
    if not (number := NUMBER.fullmatch(token)):
        raise out_of_place(token)
    if len(token) > MAX_DIGITS or abs(int(number[2] or 0)) > MAX_DIGITS:
        raise OverflowError
    return settle(Fraction(token.replace(",", "")))


def expect(tokens: list[str], *choices: str) -> str:
    if tokens[0] not in choices:
        raise out_of_place(tokens[0])
    return tokens.pop(0)


def out_of_place(token: str) -> ToolError:
    if token == END:
        return ToolError(f"The expression ends before a number or a closing bracket. {HOW}")
    if token.isidentifier():
        return ToolError(f"The name {token[:20]!r} is unknown or out of place. {HOW}")
    return ToolError(f"{token[:20]!r} is out of place. {HOW}")


def two_ways(what: str, advice: str) -> ToolError:
    return ToolError(f"{what} can be read in two ways. Write {advice}.")
