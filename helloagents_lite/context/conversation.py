"""All that an agent and its user have said, and its form in a file. It is never shortened."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from uuid import UUID

from pydantic import TypeAdapter

from ..errors import HelloAgentsError
from ..keys import hide_keys
from ..messages import INSTRUCTING, Json, Message, to_wire
from ..textfile import replace_file

FORMAT = 2
T = TypeVar("T")


@dataclass
class Pause:
    """A run that waits for approval. Its work so far is `messages[start:end]`."""

    id: UUID
    start: int
    end: int
    run: Json


@dataclass
class Conversation:
    messages: list[Json]
    summary: str = ""  # sent in place of the messages before `start`
    start: int = 0
    pause: Pause | None = None

    def __post_init__(self) -> None:
        self._take_stock()
        self.approved: set[UUID] = set()  # shared with an agent's copies
        self.folder: Path | None = None  # where it was last saved or loaded

    def __getstate__(self) -> Json:
        return vars(self) | {"messages": list(self.messages), "known": list(self.known)}

    def put(self, start: int, end: int, messages: list[Json]) -> None:
        self.messages = list(self.messages)  # A list that the user took earlier stays as it was.
        self.messages[start:end] = self.known[start:end] = messages

    def notice_edits(self) -> None:
        """`messages` is open to its user. What was made from a part that has changed must go."""
        if self.messages == self.known:
            return
        now, known = to_wire(self.messages), self.known
        if now[: self.start or 1] != known[: self.start or 1]:
            self.summary, self.start = "", 0
        if self.pause and now[: self.pause.end] != known[: self.pause.end]:
            self.pause = None
        self.messages[:] = now
        self._take_stock()

    def _take_stock(self) -> None:
        self.known = list(self.messages)  # what the summary and the pause are about
        self.instructions = [m for m in self.known if m.get("role") in INSTRUCTING]

    def save(self, path: Path) -> None:
        self.notice_edits()
        more: Json = {"summary": self.summary, "start": self.start} if self.summary else {}
        more |= {"pause": vars(self.pause)} if self.pause else {}
        saved = {"format": FORMAT if more else 1, "messages": self.messages, **more}
        text = json.dumps(saved, ensure_ascii=False, indent=1, default=str)
        replace_file(path, hide_keys(text))
        self.folder = path.resolve().parent

    @classmethod
    def load(cls, path: Path) -> "Conversation":
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] > FORMAT:
                raise HelloAgentsError(f"{path} has a newer format. Update the package to read it.")
            talk = TypeAdapter(cls).validate_python(saved)
            count = len([Message.from_dict(message) for message in talk.messages])
            places = [0, talk.start, *([talk.pause.start, talk.pause.end] if talk.pause else [])]
            if [*places, count] != sorted([*places, count]):
                raise ValueError("its summary or its pause is about other messages")
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            problem = f"{path} is not a saved conversation ({error!r:.100})."
            raise HelloAgentsError(problem) from None
        talk.folder = path.resolve().parent
        return talk

    def paused(self, kind: type[T]) -> tuple[Pause, T]:
        """The pause, and a copy of its run."""
        self.notice_edits()
        if not self.pause:
            raise HelloAgentsError("No call waits for approval.")
        try:
            return self.pause, TypeAdapter(kind).validate_python(self.pause.run)
        except ValueError:
            raise HelloAgentsError("Cannot resume: the saved run is damaged.") from None

    def decide(self, pause: Pause, approved: bool) -> None:
        """A yes leaves a mark beside the saved file, so that loading it twice cannot pay twice."""
        mark = self.folder and self.folder / ".approved" / str(pause.id)
        if self.pause is not pause or pause.id in self.approved or (mark and mark.exists()):
            raise HelloAgentsError("These calls no longer wait: they have been decided.")
        if mark and approved:
            mark.mkdir(parents=True)  # Of two processes that get here at once, one fails.
        if approved:
            self.approved.add(pause.id)
        self.pause = None
