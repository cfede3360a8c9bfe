"""`course.check`: try a learner's answer, and say what happened."""

import io
import os
import re
import sys
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, Literal

from IPython.display import display

from ..cards import GREEN, GREY, ORANGE, card, folded, verbatim
from ..errors import HelloAgentsError
from . import switches
from .catalogue import say
from .chapter import Section, load, read_solutions
from .checking import Exercise, Mismatch
from .progress import record_pass
from .views import View, python_html

COLORS = {"passed": GREEN, "not yet": ORANGE, "not attempted": GREY}


@dataclass
class Verdict:
    status: Literal["passed", "not yet", "not attempted"]
    rows: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        rows = [(say(f"{label}:"), text) for label, text in self.rows.items() if text]
        return "\n".join(f"{label:<{10 if label.isascii() else 0}}{text}" for label, text in rows)


@dataclass(repr=False)
class VerdictView(View):
    exercise: str
    status: str


def check(name: str, answer: object) -> None:
    """Try your answer to an exercise on several inputs, and show the first that fails.

    The verdict comes with hints and a solution, folded away. Checks use a mock of their own, so
    they are free, and the same whichever model you have connected.
    """
    folder = Path.cwd()
    exercises = find_exercises(folder)
    if name not in exercises:
        raise HelloAgentsError(f"No exercise is called {name!r}. Try: {', '.join(exercises)}.")
    sections = [section for section in read_solutions(folder) if section.exercise == name]
    verdict = judge(exercises[name], answer)
    display(verdict_view(name, verdict, exercises[name], sections))
    # Checkers have mocks of their own, so the run in thinking mode would prove the same again.
    if switches.is_on(switches.STRICT) and os.environ.get(switches.MOCK) != "thinking":
        _prove(name, verdict, exercises[name], sections, notebook=sys._getframe(1).f_globals)
    elif verdict.status == "passed":
        record_pass(folder, name)


def find_exercises(folder: Path) -> dict[str, Exercise]:
    return exercises_in(folder / "exercises.py")


def exercises_in(file: Path) -> dict[str, Exercise]:
    members = vars(load(file))
    return {name: member for name, member in members.items() if isinstance(member, Exercise)}


def judge(exercise: Exercise, answer: object) -> Verdict:
    if answer is ...:
        return Verdict("not attempted")
    try:
        with redirect_stdout(io.StringIO()) as printed:
            exercise.checker(answer)
    except NotImplementedError:
        return Verdict("not attempted")
    except Exception as error:
        notes = getattr(error, "__notes__", [])
        cases = [note.removeprefix("Tried: ") for note in reversed(notes) if "Tried: " in note]
        tried = "; ".join(map(say, cases))
        found = error.rows if isinstance(error, Mismatch) else _crash(error, answer)
        return Verdict("not yet", {"Tried": tried, **found, "Printed": printed.getvalue()[-400:]})
    return Verdict("passed")


def _crash(error: Exception, answer: object) -> dict[str, str]:
    """Name the error, and the last line of the learner's own code that it passed through."""
    own_file = getattr(getattr(answer, "__code__", None), "co_filename", None)
    folder = answer if isinstance(answer, Path) else None  # A milestone's answer is a package.
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == own_file or Path(frame.filename).parent == folder
    ]
    place = say(f"line {frames[-1].lineno}: {frames[-1].line}") if frames else ""
    if frames and folder:
        place = f"{Path(frames[-1].filename).name}, {place}"
    return {"Raised": f"{type(error).__name__}: {error!s:.600}", "At": place}


def verdict_view(name: str, verdict: Verdict, exercise: Exercise, sections: list[Section]) -> View:
    title, details = f"{name}: {say(verdict.status)}", str(verdict)
    body = verbatim(details) if details else ""
    if verdict.status != "passed":
        for number, hint in enumerate(exercise.hints, 1):
            body += folded(say(f"Hint {number}"), f"<p>{hint_html(say(hint))}</p>")
    for section in sections:
        if not section.mistake:
            body += folded(say("A solution"), python_html(section.source))
    html = card("verdict", COLORS[verdict.status], title, body)
    return VerdictView(html, f"{title}\n{details}".strip(), name, verdict.status)


def hint_html(hint: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(hint))


def _prove(
    name: str, stub: Verdict, exercise: Exercise, sections: list[Section], notebook: dict[str, Any]
) -> None:
    """Under tests: the stub is not attempted, the solution passes, and each wrong answer fails."""
    if stub.status != "not attempted":
        raise HelloAgentsError(f"The stub of {name} must raise NotImplementedError, or be `...`.")
    if {bool(section.mistake) for section in sections} != {True, False}:
        raise HelloAgentsError(
            f"solutions.py needs the sections `# %% {name}` and `# %% {name} (wrong: why)`."
        )
    for section in sections:
        names = dict(notebook)
        with redirect_stdout(io.StringIO()):
            exec(section.source, names)
        verdict = judge(exercise, names[name])
        if not section.mistake and verdict.status != "passed":
            raise HelloAgentsError(f"The solution of {name} fails its check.\n{verdict}")
        if section.mistake and verdict.status != "not yet":
            raise HelloAgentsError(f"The check of {name} misses a wrong answer: {section.mistake}.")
