"""The course's own agent, milestone by milestone, and its recorded run on a real model."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ...messages import Message
from .desk import Desk
from .folders import FILES, files_of, write_course_agent
from .models import RecordedModel

RECORDING = Path(__file__).parents[1] / "assets" / "exam.recording.jsonl"


def bare_model(desk: Desk) -> Callable[[str], str]:
    """The model with the desk's rules and policy, and nothing else: the ladder's first rung."""
    instructions = Message("system", f"{desk.rules}\n\n{desk.policy}")
    llm = desk.llm.with_options(temperature=0, max_tokens=200)
    return lambda message: llm.chat([instructions, Message("user", message)]).content


def course_agent(milestone: int = max(FILES)) -> Path:
    """Return a temporary folder that holds the course's agent, as it is after this milestone."""
    files_of(milestone)
    return write_course_agent(Path(tempfile.mkdtemp(dir=_room().name), "my_agent"), milestone)


@cache  # It is deleted when Python exits.
def _room() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def recording() -> RecordedModel:
    """Return what a real model said to the course's agents, to give `sit` in place of a model.

    It has replies to those exact requests only, on the exam's first seed and chapter 16's practice.
    """
    return RecordedModel(RECORDING)
