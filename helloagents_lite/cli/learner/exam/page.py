"""An attempt as one HTML page, which needs no other file, no network and no JavaScript."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ....course.catalogue import COURSE, chinese
from ....course.exam import FAMILIES, Attempt, Mark
from ....course.exam.attempt import PASS_MARK, expected_of, reason_of, word
from ....course.exam.tasks import LANGUAGES, PER_LANGUAGE
from ....evaluation import Interval
from ....keys import hide_keys
from ....textfile import replace_file

TEMPLATE = Path(__file__).with_name("page.html.jinja")
WHOLE_PAPER = len(FAMILIES) * len(LANGUAGES) * PER_LANGUAGE


class Comparison(NamedTuple):
    """With an earlier attempt, on the tasks that both have finished."""

    earlier: Attempt
    gain: Interval
    shared: int
    passed_before: int
    won: list[str]
    lost: list[str]


def compare(attempt: Attempt, earlier: Attempt) -> Comparison:
    gain = attempt.gain_over(earlier)
    shared = [id for id in attempt.tasks if id in attempt.marks and id in earlier.marks]
    now, before = ([id for id in shared if a.marks[id].passed] for a in (attempt, earlier))
    won, lost = [id for id in now if id not in before], [id for id in before if id not in now]
    return Comparison(earlier, gain, len(shared), len(before), won, lost)


def reaches_pass_mark(attempt: Attempt) -> bool | None:
    """`None` for practice and for a part of the exam, to which the mark does not apply."""
    if attempt.practice or len(attempt.marks) < WHOLE_PAPER:
        return None
    rate, _, _ = attempt.score()
    return rate >= PASS_MARK


def duration(seconds: float, say: Callable[[str], str]) -> str:
    if seconds < 90:
        return say("{n} seconds").format(n=f"{seconds:.{0 if seconds >= 10 else 1}f}")
    if seconds < 90 * 60:
        return say("{n} minutes").format(n=round(seconds / 60))
    return say("{n} hours").format(n=round(seconds / 3600, 1))


def write_page(
    attempt: Attempt,
    path: Path,
    *,
    earlier: Attempt | None = None,
    number: int = 1,
    lang: str = "en",
    student: str | None = None,
) -> None:
    """Write the page, in place of any file at `path`.

    Args:
        earlier: An attempt at the same tasks, to compare with.
        number: Which attempt at these tasks this is.
        lang: `en` or `zh`.
        student: Whose agent it is, if a teacher ran it.
    """
    say: Callable[[str], str] = chinese(COURSE) if lang == "zh" else str
    jinja = Environment(
        autoescape=True, undefined=StrictUndefined, finalize=_public, trim_blocks=True
    )
    jinja.filters.update(
        percent="{:.0%}".format,
        thousands="{:,}".format,
        points=lambda change: f"{round(100 * change):+d}",
        duration=lambda seconds: duration(seconds, say),
        word=lambda english: word(english, say),
        expected=lambda mark: expected_of(mark, say),
        reason=lambda mark: reason_of(mark, say),
        trace=_trace,
    )
    page = jinja.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        say=lambda english, **blanks: say(english).format(**blanks),
        attempt=attempt,
        marks=[attempt.marks[id] for id in attempt.tasks if id in attempt.marks],
        comparison=compare(attempt, earlier) if earlier else None,
        reached=reaches_pass_mark(attempt),
        pass_mark=PASS_MARK,
        whole_paper=WHOLE_PAPER,
        families=FAMILIES,
        number=number,
        lang=lang,
        student=student,
    )
    replace_file(path, page)


def _trace(mark: Mark) -> list[tuple[str, str]]:
    """An agent may change what its model wrote, and it is the agent's reply that was graded."""
    is_shown = not mark.reply or ("model", mark.reply.strip()) in map(tuple, mark.steps[-1:])
    return mark.steps if is_shown else [*mark.steps, ("reply", mark.reply)]


def _public(value: object) -> object:
    """Every value on the page passes through here, since the page is for others to see."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    _, *folders = Path.home().parts
    # On Windows, an error or a call may spell a path with /, \ or \\.
    home = r"(?:\b\w:)?" + "".join(rf"(?:/|\\{{1,2}}){re.escape(name)}" for name in folders)
    text = hide_keys(value)
    return re.sub(rf"{home}(?![\w-])", "~", text, flags=re.ASCII) if folders else text
