"""Reflection: try, have the try criticised, and try again with the lessons."""

import re
from collections.abc import Callable
from typing import Any

from ..context.turn import clip
from ..messages import says
from .limits import Repeats
from .react import ReActAgent
from .run import run_of

CRITICISE = """Task: {task}

Answer: {answer}{evidence}

Check the answer against the task. If it is right and complete, reply with the one word APPROVED.
Otherwise say briefly what is wrong."""
RETRY = """{task}

Your last answer was: {answer}

Lessons from your earlier tries:
{lessons}

Give a better answer."""
Critic = Callable[[str], str | None]
MAX_EVIDENCE = 8_000  # characters
APPROVAL = re.compile(
    r"\W{0,9}(approved|通过|无需改进|no (issues|improvements? needed))\**([.!。！\n]|$)", re.I
)


class ReflectionAgent(ReActAgent):
    """Answers, and revises until its critic approves or `max_steps` is reached.

    Args:
        critic: Takes an answer and returns what is wrong with it, or nothing. Code that checks
            facts or runs tests is a far better critic than the default, which is the model
            itself, shown the tools' results.
        **options: As for `BaseAgent`.
    """

    keeps_work = False

    def __init__(self, *args: Any, critic: Critic | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        self.critic = critic

    def solve(self, task: str) -> str:
        request, lessons, repeats = task, "", Repeats()
        while True:
            answer = run_of(self).best_so_far = self.attempt(request)
            if not (lesson := self._criticise(task, answer)):
                return answer
            lessons += f"- {lesson}{repeats.nudge(answer + lesson)}\n"
            request = RETRY.format(task=task, answer=answer, lessons=lessons.strip())

    def _criticise(self, task: str, answer: str) -> str | None:
        if self.critic:
            return run_of(self).relay.call(self.critic, answer)
        results = "\n".join(str(step) for step in self.steps if step.kind == "tool")
        evidence = f"\n\nThe tools returned:\n{clip(results, MAX_EVIDENCE)}" if results else ""
        request = CRITICISE.format(task=task, answer=answer, evidence=evidence)
        verdict = self.ask([says("user", request)]).content.strip()
        return None if APPROVAL.match(verdict) else verdict
