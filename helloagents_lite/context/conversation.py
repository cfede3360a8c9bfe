"""All that an agent and its user have said, and its form in a file. It is never shortened."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

from pydantic import TypeAdapter

from ..errors import HelloAgentsError
from ..keys import hide_keys
from ..messages import Json, Message, mend
from ..textfile import replace_file

FORMAT = 2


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
    folder: Path | None = field(default=None, init=False)  # where it was last saved or loaded

    def save(self, path: Path) -> None:
        more: Json = {"summary": self.summary, "start": self.start} if self.summary else {}
        more |= {"pause": vars(self.pause)} if self.pause else {}
        saved = {"format": FORMAT if more else 1, "messages": self.messages, **more}
        text = json.dumps(saved, ensure_ascii=False, indent=1, default=str)
        replace_file(path, hide_keys(mend(text)))
        self.folder = path.resolve().parent

    @classmethod
    def load(cls, path: Path) -> "Conversation":
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] > FORMAT:
                raise HelloAgentsError(f"{path} has a newer format. Update the package to read it.")
            for message in saved["messages"]:
                Message.from_dict(message)  # only to check it
            conversation = TypeAdapter(cls).validate_python(saved)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            problem = f"{path} is not a saved conversation ({error!r:.100})."
            raise HelloAgentsError(problem) from None
        conversation.folder = path.resolve().parent
        return conversation

    def decide(self, pause: Pause, approved: bool) -> None:
        """A yes leaves a mark beside the saved file, so that loading it twice cannot pay twice."""
        mark = self.folder and self.folder / ".approved" / str(pause.id)
        if self.pause is not pause or (mark and mark.exists()):
            raise HelloAgentsError("These calls no longer wait: they have been decided.")
        if mark and approved:
            mark.mkdir(parents=True)  # Of two processes that get here at once, one fails.
        self.pause = None
