"""The learner's attempts: numbered files in the workbook's `exams`, each with its page."""

from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ....course.exam import Attempt
from ....errors import HelloAgentsError
from ..model.asking import tell

ATTEMPT = TypeAdapter(Attempt)


def page_of(file: Path) -> Path:
    return file.with_suffix(".html")


class History:
    """The attempts that can be read, oldest first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.attempts: dict[Path, Attempt] = {}
        for file in sorted(self._numbered("*.jsonl"), key=lambda file: int(file.stem)):
            try:
                self.attempts[file] = ATTEMPT.validate_python(asdict(Attempt.load(file)))
            except (HelloAgentsError, OSError, ValidationError):
                tell(f"{file} is damaged, or has a newer format. It is left as it is.")

    def interrupted(self, new: Attempt) -> Path | None:
        """The file of this very sitting, if that has tasks left or never got its page."""
        for file, old in reversed(self.attempts.items()):
            if old.is_same_sitting(new):
                return file if old.unfinished or not page_of(file).exists() else None
        return None

    def add(self, new: Attempt) -> Path:
        """Take the next number at once, so that a run in another terminal takes another."""
        number = 1 + max((int(file.stem) for file in self._numbered("*")), default=0)
        file = self.folder / f"{number:03}.jsonl"
        self.folder.mkdir(parents=True, exist_ok=True)
        new.start_file(file)
        return file

    def others_at(self, attempt: Attempt, own_file: Path) -> list[Attempt]:
        """The learner's other attempts at these tasks, finished or not. A replay is not theirs."""
        return [
            other
            for file, other in self.attempts.items()
            if file != own_file
            and not (attempt.replayed or other.replayed)
            and other.is_same_paper(attempt)
            and set(attempt.tasks) <= set(other.tasks)
            and other.marks
        ]

    def last_on(self, model: str) -> Attempt | None:
        """The newest attempt that really called this model."""
        for attempt in reversed(self.attempts.values()):
            has_calls = any(mark.calls for mark in attempt.marks.values())
            if attempt.model == model and has_calls and not attempt.replayed:
                return attempt
        return None

    def _numbered(self, pattern: str) -> list[Path]:
        return [file for file in self.folder.glob(pattern) if file.stem.isdecimal()]
