"""Your own agent's milestones, and the exam."""

from .attempt import Attempt, Mark
from .desk import Desk
from .folders import my_agent, take
from .grading import is_right
from .ladder import bare_model, course_agent, recording
from .milestones import check
from .paper import Paper, draw
from .shift import build_of
from .sitting import sit
from .tasks import FAMILIES, Task
from .trying import ask, chat, open_desk, try_out

__all__ = [
    "FAMILIES",
    "Attempt",
    "Desk",
    "Mark",
    "Paper",
    "Task",
    "ask",
    "bare_model",
    "build_of",
    "chat",
    "check",
    "course_agent",
    "draw",
    "is_right",
    "my_agent",
    "open_desk",
    "recording",
    "sit",
    "take",
    "try_out",
]
