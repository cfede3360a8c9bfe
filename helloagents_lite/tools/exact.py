"""The calculator's arithmetic. Every number is a fraction, so that 0.1 + 0.2 is 0.3."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from ..errors import ToolError

MAX_DIGITS = 1_000
LIMIT = Fraction(10) ** MAX_DIGITS
PRECISION = 2 * MAX_DIGITS + 200  # the digits kept of what no fraction equals, such as a root
NOISE = Fraction(10) ** (100 - PRECISION)


def settle(number: Fraction | int) -> Fraction:
    """Keep a step small, and free of noise: floor(log(1000, 10)) must be 3, and never 2."""
    value = Fraction(number)
    if value.denominator > LIMIT:
        short = round(value, MAX_DIGITS)
        is_noise = abs(value - short) < NOISE * (1 + abs(value))
        value = short if is_noise else round(value, PRECISION)
    if value and not 1 / LIMIT <= abs(value) < LIMIT:
        raise OverflowError
    return value


def approximate(name: str, *values: Fraction | int) -> Fraction:
    """Apply mpmath's function of this name, which works to any precision."""
    import mpmath

    context = mpmath.mp.clone()
    context.dps = PRECISION
    result = getattr(context, name)(*map(context.convert, values))
    if result.imag or context.isinf(result):
        raise ValueError
    if name == "power" and result and abs(context.mag(result)) > 4 * MAX_DIGITS:  # in bits
        raise OverflowError
    return settle(Fraction(int(context.ldexp(result, 4 * PRECISION)), 16**PRECISION))


def power(base: Fraction, exponent: Fraction) -> Fraction:
    digits = math.log10(max(abs(base.numerator), base.denominator)) * math.fabs(exponent)
    if exponent.denominator == 1 and digits <= MAX_DIGITS:
        return base**exponent.numerator
    if abs(exponent) > 10**30:
        raise OverflowError
    return approximate("power", base, exponent)  # at once, where the exact power takes hours


def small_integer(value: Fraction | int) -> int:
    if value.denominator != 1:
        raise ToolError(f"{float(value):g} must be a whole number here. Round it first.")
    if abs(value.numerator) > MAX_DIGITS:
        raise OverflowError
    return value.numerator


sqrt, ln, sin, cos = (partial(approximate, name) for name in ("sqrt", "ln", "sin", "cos"))
Operation = Callable[..., Fraction | int]
OPERATORS: dict[str, Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda left, right: math.floor(settle(left / right)),
    "mod": lambda left, right: left - right * OPERATORS["//"](left, right),
    "^": power,
}
FUNCTIONS: dict[str, Operation] = {
    **{name: partial(approximate, name) for name in ("sqrt", "ln", "sin", "cos", "radians")},
    **{name: partial(approximate, name) for name in ("asin", "acos", "atan", "degrees")},
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda value, places=0: round(value, small_integer(places)),
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: reduce(lambda total, value: settle(total + value), values),
    "factorial": lambda value: math.factorial(small_integer(value)),
    "pow": power,
    "exp": lambda value: power(approximate("e"), value),
    "cbrt": lambda value: approximate("cbrt", abs(value)) * (1 if value > 0 else -1),
    "log": lambda value, base=None: ln(value) / (1 if base is None else ln(base)),
    "log2": lambda value: ln(value) / ln(2),
    "log10": lambda value: ln(value) / ln(10),
    "tan": lambda angle: sin(angle) / cos(angle),
}
SUFFIXES: dict[str, Operation] = {
    "%": lambda value: value / 100,
    "万": lambda value: value * 10**4,
    "亿": lambda value: value * 10**8,
    "°": FUNCTIONS["radians"],
    "!": FUNCTIONS["factorial"],
}
