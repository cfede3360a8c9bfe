"""Say what a run will cost, and ask before it is spent."""

import sys
import unicodedata
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple

from ....course.catalogue import say
from ....course.exam import Attempt
from ....course.exam.desk import POLICY, RULES
from ....course.exam.models import Model
from ....mock.provider import count_tokens
from ..model.asking import tell
from .page import duration

# What the course's agent spends on one task, on average
CALLS = 1.8
PROMPT_TOKENS = 4300
COMPLETION_TOKENS = 50

SMALL_REQUEST = [{"role": "user", "content": f"{RULES}\n\n{POLICY}\n\nFor now, only say OK."}]


class Cost(NamedTuple):
    """Of one task."""

    calls: float
    prompt_tokens: float
    completion_tokens: float
    least_seconds: float
    most_seconds: float


def cost_in(attempt: Attempt) -> Cost:
    names = ("calls", "prompt_tokens", "completion_tokens", "seconds", "seconds")
    return Cost(*(fmean(getattr(mark, name) for mark in attempt.marks.values()) for name in names))


def cost_by_timing(model: Model) -> Cost:
    """One timing gives a range: a hosted model's time goes by calls, and a laptop's by tokens."""
    reply, seconds = model.reply("estimate", {"messages": SMALL_REQUEST, "max_tokens": 16})
    tokens = count_tokens([*SMALL_REQUEST, reply.message])
    times = sorted([seconds * CALLS, seconds * (PROMPT_TOKENS + COMPLETION_TOKENS) / tokens])
    return Cost(CALLS, PROMPT_TOKENS, COMPLETION_TOKENS, *times)


def agreed(tasks: int, model: Model, last: Attempt | None, yes: bool) -> bool:
    """Print the estimate, and return whether to go on."""
    tell(f"Tasks to run: {tasks}, on {model.name}.")
    if last:
        tell("A rough estimate, from your last attempt on this model:")
    else:
        tell("A rough estimate, from timing one small request and from the course's own agent:")
    cost = cost_in(last) if last else cost_by_timing(model)
    calls, prompt, completion, least, most = (tasks * each for each in cost)
    time = " – ".join(dict.fromkeys([duration(least, say), duration(most, say)]))
    tell(f"  The model's time, one task after another: {time}")
    prompt, completion = (float(f"{tokens:.2g}") for tokens in (prompt, completion))
    tell(f"  {calls:,.0f} calls, {prompt:,.0f} prompt tokens, {completion:,.0f} completion tokens")
    if yes or not sys.stdin.isatty():
        return True
    with suppress(EOFError):
        answer = unicodedata.normalize("NFKC", input(say("Go on? [y/N] ")))  # a Chinese ｙ
        if answer.strip().lower() in ("y", "yes", "是"):
            return True
    tell("No task was run.")
    return False
