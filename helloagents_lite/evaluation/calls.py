"""Compare an agent's tool calls with the expected ones, by the method of the BFCL benchmark."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..messages import Json
from .marks import same_text

OPTIONAL = ""  # among an argument's allowed values, this says that it may be left out
FORM = 'Give the expected calls as a list, such as [{"weather": {"city": ["Chengdu", "成都"]}}].'


@dataclass(frozen=True)
class CallMatch:
    """How a run's calls compare. It is true when both the tools and the arguments are right.

    Attributes:
        tools: The right tools were called, each the right number of times.
        arguments: So were their arguments. It is false whenever `tools` is.
        reason: The first thing that is wrong, or "".
    """

    tools: bool
    arguments: bool
    reason: str = ""

    def __bool__(self) -> bool:
        return self.tools and self.arguments

    def __float__(self) -> float:  # so that a scorer can return it
        return float(bool(self))


def calls_of(result: object) -> list[Json]:
    """Return the tool calls of a `Result`, each as its `name` and `arguments`.

    They are in order, and end with any that wait for approval.
    """
    made = [step for step in getattr(result, "steps", []) if step.kind == "tool"]
    calls = [*made, *getattr(result, "pending", [])]
    return [{"name": call.name, "arguments": call.arguments} for call in calls]


def match_calls(calls: Sequence[Json], expected: Sequence[Json]) -> CallMatch:
    """Pair each call with an expected one, in any order. Texts may differ in case and dress.

    Args:
        calls: Such as `[{"name": "weather", "arguments": {"city": "Chengdu"}}]`.
        expected: For each call, the tool's name and every allowed value of each argument:
            `[{"weather": {"city": ["Chengdu", "成都"], "day": ["today", ""]}}]`.
            An argument that allows `""` may be left out.
    """
    if not isinstance(expected, list | tuple) or not all(map(_is_expectation, expected)):
        raise ValueError(FORM)
    wanted = [next(iter(one.items())) for one in expected]
    names, wanted_names = Counter(c["name"] for c in calls), Counter(name for name, _ in wanted)
    if missing := wanted_names - names:
        return CallMatch(False, False, f"missing a call to {next(iter(missing))}")
    if extra := names - wanted_names:
        return CallMatch(False, False, f"an extra call to {next(iter(extra))}")

    def fits(call: Json, name: str, allowed: Json) -> bool:
        return call["name"] == name and not _argument_problem(call["arguments"], allowed)

    choices = [[n for n, call in enumerate(calls) if fits(call, *entry)] for entry in wanted]
    partners: dict[int, int] = {}
    unpaired = [one for one in range(len(wanted)) if not _pair(one, choices, partners, set())]
    if not unpaired:
        return CallMatch(True, True)
    name, allowed = wanted[unpaired[0]]
    spare = next(c for n, c in enumerate(calls) if c["name"] == name and n not in partners)
    return CallMatch(True, False, f"{name}: {_argument_problem(spare['arguments'], allowed)}")


def _is_expectation(one: object) -> bool:
    return isinstance(one, dict) and len(one) == 1 and isinstance(next(iter(one.values())), dict)


def _pair(one: int, choices: list[list[int]], partners: dict[int, int], tried: set[int]) -> bool:
    """Find a call for this expectation. If the call is taken, its partner looks for another."""
    for call in choices[one]:
        if call not in tried:
            tried.add(call)
            if call not in partners or _pair(partners[call], choices, partners, tried):
                partners[call] = one
                return True
    return False


def _argument_problem(arguments: Mapping[str, Any], allowed: Mapping[str, Any]) -> str:
    for name in arguments:
        if name not in allowed:
            return f"{name} was not expected"
    for name, values in allowed.items():
        values = values if isinstance(values, list) else [values]
        if name not in arguments:
            if OPTIONAL not in values:
                return f"{name} is missing"
        elif not any(_same(arguments[name], value) for value in values):
            return f"{name} is {arguments[name]!r}, not one of {values!r}"
    return ""


def _same(given: Any, wanted: Any) -> bool:
    match given, wanted:
        case str(), str():
            return same_text(given, wanted)
        case list() | tuple(), list():
            return len(given) == len(wanted) and all(map(_same, given, wanted))
        case dict(), dict():
            return not _argument_problem(given, wanted)
    return bool(given == wanted) and isinstance(given, bool) == isinstance(wanted, bool)
