"""A conversation in the pieces that can be kept or summarised, each as a whole."""

from copy import deepcopy
from dataclasses import dataclass, field

from ..messages import INSTRUCTING, Json, Message, text_of

Exchange = list[Json]  # a message, with the tool results that answer it
HEADING = "Summary of what was said and done so far:\n"  # Saved conversations hold these words.


@dataclass
class History:
    """The instructions, a summary of what is gone, and the exchanges since."""

    instructions: list[Json] = field(default_factory=list)
    summary: str = ""
    exchanges: list[Exchange] = field(default_factory=list)
    task: Exchange = field(default_factory=list)  # the exchange with the user's latest request

    @classmethod
    def of(cls, before: list[Json], task: Exchange, work: list[Json]) -> "History":
        """A run's history. After its task, a `user` message only answers the reply before it."""
        history = cls()
        for message in before:
            history.add(message)
        history.task = task
        history.exchanges.append(task)
        for message in work:
            if message["role"] == "assistant" or history.exchanges[-1] is task:
                history.exchanges.append([])
            history.exchanges[-1].append(message)
        return history

    def add(self, message: Json) -> None:
        role, text = message["role"], text_of(message.get("content"))
        after = self.exchanges[-1][-1]["role"] if self.exchanges else None
        if role in INSTRUCTING:
            if message not in self.instructions:
                self.instructions.append(message)
        elif role == "user" and text.startswith(HEADING) and not (self.summary or after):
            self.summary = text.removeprefix(HEADING)
        elif after and is_result(message) and (role == "tool" or after == "assistant"):
            self.exchanges[-1].append(message)
        else:
            self.exchanges.append([message])
            if role == "user":
                self.task = self.exchanges[-1]

    def waiting(self, staying: int) -> int:
        """How many exchanges are older than the newest `staying`. The task does not count."""
        old = self.exchanges[: len(self.exchanges) - staying]
        return sum(exchange is not self.task for exchange in old)

    def replace(self, taken: int, summary: str) -> None:
        """Put a summary in place of the oldest `taken` exchanges. The task stays."""
        self.summary = summary
        self.exchanges[:taken] = [old for old in self.exchanges[:taken] if old is self.task]


def is_result(message: Json) -> bool:
    """Is it what a tool said, natively or in ReAct's format?"""
    observes = text_of(message.get("content")).startswith("Observation: ")
    return message["role"] == "tool" or (message["role"] == "user" and observes)


def joined(task: Exchange) -> Json:
    """An agent's `context=` and its task as one message: some servers want turns to alternate."""
    return with_text(task[-1], "\n\n".join(text_of(part["content"]) for part in task))


def with_text(message: Json, text: str) -> Json:
    """The message with other words, and the same images."""
    images = images_in(message)
    return message | {"content": [{"type": "text", "text": text}, *images] if images else text}


def images_in(message: Json) -> list[Json]:
    parts = message.get("content")
    return [part for part in parts if "text" not in part] if isinstance(parts, list) else []


def transcript(exchange: Exchange) -> str:
    lines = []
    for message in map(Message.from_dict, exchange):
        calls = [f"[calls {call.name} with {call.arguments}]" for call in message.tool_calls]
        lines.append(" ".join(filter(None, [f"{message.role}:", message.content, *calls])))
    return "\n".join(lines)


def read_message(role: Message | Json | str, content: str | None) -> Json:
    """Check what `add_message` was given, and return a copy in the wire form."""
    given = {"role": role, "content": content} if isinstance(role, str) else role
    data = given.to_dict() if isinstance(given, Message) else given
    if not isinstance(data, dict) or isinstance(role, str) != isinstance(content, str):
        raise TypeError('Give a role and its text, as in ("user", "Hi"), or one Message or dict.')
    if images_in(data):
        raise ValueError("Only text can be counted and summarised. Send images outside of this.")
    message = Message.from_dict({"role": None} | deepcopy(data))
    ids = {call.id for call in message.tool_calls if call.id and message.role == "assistant"}
    if len(ids) < len(message.tool_calls):
        raise ValueError("Tool calls come from the assistant, and each needs an id of its own.")
    return message.to_dict()


def unanswered(messages: list[Json]) -> list[str]:
    """The ids of the tool calls that have no result yet."""
    answered = {m.get("tool_call_id") for m in messages if m["role"] == "tool"}
    return [c["id"] for m in messages for c in m.get("tool_calls") or [] if c["id"] not in answered]
