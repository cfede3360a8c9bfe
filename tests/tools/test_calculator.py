"""The invented expressions here are model-labelled."""

import json
import math
import random
import re
from pathlib import Path

import pytest

from helloagents_lite import course
from helloagents_lite.errors import ToolError
from helloagents_lite.tools import calculator

LINES = (Path(__file__).parents[1] / "cases/learner-inputs.jsonl").read_text(encoding="utf-8")
CASES = [case for case in map(json.loads, LINES.splitlines()) if case["kind"] == "calculator"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_learner_case(case):
    if case["expected"] == {"error": True}:
        with pytest.raises(ToolError):
            calculator(case["input"])
    else:
        assert calculator(case["input"]) == case["expected"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0.1 + 0.2", 0.3),
        ("1 / 3 * 3", 1),
        ("1 / 3", 1 / 3),
        ("2 ** 100", 2**100),
        ("2 * 3^2 + 1", 19),
        ("2^3^2", 512),
        ("-2^2", -4),
        ("2^-1", 0.5),
        ("7 // 2", 3),
        ("$1,200.50 x $2", 2401),
        ("￥30 − 5元", 25),
        ("3万 除以 4 等于多少？", 7500),
        ("3x4 x -1", -12),
        ("√9 + 2√(16)", 11),
        ("sqrt(2)^2", 2),
        ("2π", 2 * math.pi),
        ("3² + 10⁻¹", 9.1),
        ("1½ * ¾", 1.125),
        ("17 % 5", 2),
        ("17%5", 2),
        ("10 % -3", -2),
        ("50% - 10%", 0.4),
        ("15% of 240", 36),
        ("max(100,200)", 200),
        ("max(1,200, 950)", 1200),
        ("round(max(100,200), 2)", 200),
        ("sqrt(1,024)", 32),
        ("sum([1, 2, 3])", 6),
        ("007 + 08", 15),
        ("1.5e3 + 1_000", 2500),
        ('"2 + 2 ="', 4),
        ("math.sqrt(16) + ABS(-1)", 5),
        ("round(2 / 3, 2)", 0.67),
        ("log(1000, 10) + ln(e)", 4),
        ("sin(pi) + cos(60°)", 0.5),
        ("5! / factorial(3)", 20),
        ("2(3 + 4)", 14),
        ("[1 + 2](3)", 9),
        ("floor(log(1000, 10)) + ceil(log(125, 5))", 6),
        ("floor(1000^(1/3)) + ceil(cbrt(-27))", 7),
        ("ceil(sqrt(2) * sqrt(8))", 4),
        ("sqrt(2) * sqrt(3) - sqrt(6)", 0),
        ("sqrt(18) // sqrt(2) + sqrt(18) % sqrt(2)", 3),
        ("log(2, 8) * 3", 1),
        ("round(sqrt(6.25)) + round(2.675, 2)", 4.68),
        ("floor(sqrt(10^100 - 1))", 10**50 - 1),
        ("ceil(log2(2^80 + 1))", 81),
        ("sqrt(12345678987654321^2)", 12345678987654321),
        ("10^20 + sqrt(2) - 10^20", math.sqrt(2)),
        ("floor(2 * sin(30°)) + tan(45°)", 2),
        ("sin(10^30 * pi)", 0),
        ("degrees(asin(0.5))", 30),
        ("0.5^2000 * 2^2000", 1),
        ("1000 * (1 + 5%)^2", 1102.5),
        ("200 + 200 * 10%", 220),
        ("50%-10% + 5%", 0.45),
        ("17 % (2 + 3)", 2),
        ("1.5½", 2),
    ],
)
def test_values(expression, expected):
    value = calculator(expression)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("cause", "expressions"),
    [
        ("ends before", ["", "2 +", "(2 + 3"]),
        ("out of place", ["2 3", "1,23", "1.2.3", "2 + 2 = 5", "2)", "3元5", "101₂"]),
        ("unknown", ["2x + 3", "5 km", "0x10", "__import__('os')", "True", "inf", "2j"]),
        ("two ways", ["6/2(1+2)", "3!!"]),
        ("two ways", ["200 + 10%", "80 - (20%)", "5 + -1%", "200 + (5 + 5)%", "2 * 40 - 10%"]),
        ("two ways", ["15%(200)", "15% 200", "15%sqrt(4)", "10%-3", "180° - 45°"]),
        ("one number or two", ["max(1,000,2)", "log(1,500)", "round(1,234)"]),
        ("near zero", ["1e-400", "exp(-800)", "0.5^9999", "1e-900 * 1e-900", "exp(-1e9)"]),
        ("functions and powers", ["ln(2) + " * 201 + "1"]),
        ("zero", ["1/0", "5 % 0", "0^-1", "tan(pi/2)", "tan(90°)", "1/(sqrt(2)^2 - 2)"]),
        ("not a real", ["sqrt(-1)", "(-8)^0.5", "log(0)", "(-1)!"]),
        ("too large", ["1e99999", "exp(1000)", "1e308*pi", "99999!", "round(1, 10^9)", "9" * 4000]),
        ("arguments", ["sqrt(1, 2)"]),
        ("whole number", ["2.5!"]),
        ("nests", ["(" * 200, "-" * 200 + "1", "abs(" * 200, "1^" * 200]),
        ("characters", ["1+" * 3000]),
    ],
)
def test_refusals_name_their_cause(cause, expressions):
    for expression in expressions:
        with pytest.raises(ToolError, match=cause):
            calculator(expression)


def test_random_sums_agree_with_python():
    rng = random.Random(0)
    for _ in range(300):
        a, b, c, d = (rng.randint(1, 9_999) for _ in range(4))
        value = calculator(f"{a:,} - {b} ÷ ({c} + 1) × -{d}^2 + {a} % {b}")
        assert value == pytest.approx(a - b / (c + 1) * -(d**2) + a % b)


def test_whole_roots_and_logarithms_are_exact_and_their_neighbours_are_not():
    rng = random.Random(0)
    for _ in range(20):
        base, n = rng.randint(2, 999), rng.randint(2, 30)
        assert calculator(f"floor(log({base**n}, {base}))") == n
        assert calculator(f"floor(log({base**n - 1}, {base}))") == n - 1
        assert calculator(f"ceil({base**n}^(1/{n}))") == base
        assert calculator(f"ceil({base**n + 1}^(1/{n}))") == base + 1


def test_junk_gives_a_finite_number_or_a_tool_error():
    rng = random.Random(0)
    pieces = [*"0129.+-*/^%!(),√π²½x e٣", "999", "1e300", "max(", "round(", "log(", "pow(", "tan("]
    for _ in range(10_000):
        try:
            value = calculator("".join(rng.choices(pieces, k=rng.randint(1, 7))))
        except ToolError:
            continue
        assert isinstance(value, int) or math.isfinite(value)


def gsm8k_sums(*authors):
    """Yield each <<expression=result>> that the authors wrote."""
    text = course.dataset("gsm8k/example_model_solutions.jsonl").read_text(encoding="utf-8")
    for problem in map(json.loads, text.splitlines()):
        for author in authors:
            solution = problem[author] if author == "ground_truth" else problem[author]["solution"]
            yield from re.findall(r"<<([^<>=]*)=([^<>]*)>>", solution)


@pytest.mark.full
def test_gsm8k_ground_truth_sums():
    sums = list(gsm8k_sums("ground_truth"))
    assert len(sums) > 4_000
    for expression, result in sums:
        top, _, bottom = result.partition("/")
        assert calculator(expression) == pytest.approx(float(top) / float(bottom or 1)), expression


@pytest.mark.full
def test_gsm8k_model_sums_agree_with_python():
    """The models' own results are often wrong, so Python is the judge of the plain sums."""
    models = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")
    number = r"\(*-?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)\)*"
    plain = [
        expression
        for expression, _ in gsm8k_sums(*models)
        if re.fullmatch(rf"{number}(?:[-+*/]{number})*", expression)
        and expression.count("(") == expression.count(")")
    ]
    assert len(plain) > 15_000
    for expression in plain:
        assert calculator(expression) == pytest.approx(eval(expression)), expression
