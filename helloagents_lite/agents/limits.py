"""What ends a run early."""

from itertools import takewhile

from ..context.history import with_text
from ..messages import Json, text_of
from .result import Step, StopReason

NUDGE_AFTER, STOP_AFTER = 2, 4  # rounds in a row that bring nothing new
NUDGE = "\n[You are repeating yourself, with the same result. Try something else, or answer now.]"


class Stop(BaseException):
    """Ends a run from inside `solve`. As with Ctrl-C, `except Exception` does not catch it."""

    def __init__(self, reason: StopReason, explanation: str) -> None:
        super().__init__(f"Stopped before finishing: {explanation}.")
        self.reason = reason


class Repeats:
    """Notices rounds that bring nothing new: first with a warning, and then with a stop."""

    def __init__(self) -> None:
        self.seen: set[str] = set()
        self.stale_rounds = 0

    def nudge(self, *happenings: str) -> str:
        self.stale_rounds = self.stale_rounds + 1 if self.seen.issuperset(happenings) else 0
        self.seen.update(happenings)
        if self.stale_rounds >= STOP_AFTER:
            raise Stop("loop", "the model kept repeating itself")
        return NUDGE if self.stale_rounds >= NUDGE_AFTER else ""

    def nudged(self, work: list[Json], steps: list[Step]) -> list[Json]:
        """The work, with any warning at its end. A round is its results, or else its words."""
        last = text_of(work[-1].get("content"))
        results = takewhile(lambda step: step.kind == "tool", reversed(steps))
        nudge = self.nudge(*[*map(str, results)] or [f"{steps[-1:]}{last}"])
        return [*work[:-1], with_text(work[-1], last + nudge)] if nudge else work
