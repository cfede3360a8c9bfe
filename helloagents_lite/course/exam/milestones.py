"""`exam.check`: try an agent's behaviour against a milestone, with no model and no download."""

from pathlib import Path

from ..catalogue import say
from ..exercises import Verdict, judge, verdict_view
from ..views import View
from .checkers import CHECKERS
from .folders import STUBS, files_of, my_agent


def check(milestone: int, agent: str | Path | None = None) -> View:
    """Check your agent, or the one in another folder, on a scripted model. It reads it afresh."""
    verdict = verdict_on(milestone, Path(agent or my_agent()))
    return verdict_view(say(f"Milestone {milestone}"), verdict, CHECKERS[milestone], [])


def verdict_on(milestone: int, agent: Path) -> Verdict:
    if all(_is_stub(agent / name) for name in files_of(milestone)):
        return Verdict("not attempted")
    if milestone in (8, 9, 10) and any(_is_stub(agent / name) for name in files_of(7)):
        tip = say("Milestone 7 comes first. Write it, or take the course's with exam.take(7).")
        return Verdict("not yet", {"Tip": tip})
    return judge(CHECKERS[milestone], agent)


def _is_stub(file: Path) -> bool:
    return file.exists() and file.read_bytes() == (STUBS / file.name).read_bytes()
