"""One user's conversations, a file for each."""

import re
import secrets
import threading
from datetime import UTC, datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field
from starlette.exceptions import HTTPException

from helloagents_lite import HelloAgentsError
from helloagents_lite.course.catalogue import say

from .documents import Passage
from .records import Record
from .settings import Settings


class Feedback(BaseModel):
    helpful: bool = Field(strict=True)
    expected: str = Field("", max_length=500, title="Correction")  # words of a right answer


class Turn(BaseModel):
    question: str
    answer: str
    sources: list[Passage] = []
    unread: list[str] = []
    tokens: int = 0
    feedback: Feedback | None = None


class Conversation(Record):
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    started: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    turns: list[Turn] = []


class Heading(BaseModel):
    id: str
    title: str


class Conversations:
    def __init__(self, home: Path, settings: Settings) -> None:
        self.folder, self.settings = home / "conversations", settings
        # Held from reading a file to writing it, so that two tabs lose none of each other's turns.
        self._lock = threading.RLock()

    def headings(self) -> list[Heading]:
        """The latest first. A file that cannot be read is listed by its problem."""
        found = []
        with self._lock:
            for path in sorted(self._files(), key=lambda path: -path.stat().st_mtime_ns):
                try:
                    turns = Conversation.load(path).turns
                    title = turns[0].question[:80] if turns else "…"
                except HelloAgentsError as error:
                    title = str(error)
                found.append(Heading(id=path.stem, title=title))
        return found

    def get(self, id: str) -> Conversation:
        with self._lock:
            return Conversation.load(self._existing(id))

    def with_room(self, id: str | None) -> Conversation:
        """The conversation to ask in, if it has room for a turn. With no id, an unsaved new one."""
        most, longest = self.settings.conversations, self.settings.turns
        if id is None:
            if len(self._files()) >= most:
                raise HTTPException(409, say(f"The limit is {most} conversations. Delete one."))
            return Conversation()
        conversation = self.get(id)
        if len(conversation.turns) >= longest:
            raise HTTPException(
                409, say(f"The limit is {longest} turns. Start a new conversation.")
            )
        return conversation

    def add(self, id: str | None, turn: Turn) -> Conversation:
        with self._lock:
            conversation = self.with_room(id)  # Read it again: it may have changed meanwhile.
            conversation.turns.append(turn)
            conversation.save(self.folder / f"{id or conversation.id}.json")
        return conversation

    def rate(self, id: str, number: int, feedback: Feedback) -> None:
        with self._lock:
            conversation = self.get(id)
            if not 0 <= number < len(conversation.turns):
                raise HTTPException(404, say("That conversation has no such turn."))
            conversation.turns[number].feedback = feedback
            conversation.save(self._existing(id))

    def delete(self, id: str) -> None:
        with self._lock:
            self._existing(id).unlink()

    def _files(self) -> list[Path]:
        return list(self.folder.glob("*.json"))

    def _existing(self, id: str) -> Path:
        path = self.folder / f"{id}.json"
        if not re.fullmatch("[0-9a-f]{16}", id) or not path.is_file():
            raise HTTPException(404, say("You have no conversation with that id."))
        return path
