"""The memory stream: what a resident has seen, heard and thought, and what comes to mind."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from helloagents_lite.memory.text import STOP_WORDS, words

from .places import HOUR

HALF_LIFE = 12 * HOUR
RECALLED = 3  # memories in one prompt
LONGEST_LINE = 500  # characters


class Frozen(BaseModel):
    """A record that never changes, so that copies of a town can share it."""

    model_config = ConfigDict(frozen=True)

    def __deepcopy__(self, memo: object = None) -> Self:
        return self


class Line(Frozen):
    """Something that one person said to another."""

    minute: int = Field(ge=0)
    speaker: str
    listener: str
    words: str = Field(max_length=LONGEST_LINE)


class Entry(Frozen):
    """One memory."""

    minute: int = Field(ge=0)
    kind: Literal["known", "seen", "heard", "thought"]
    text: str = Field(max_length=LONGEST_LINE)
    importance: int = Field(ge=1, le=10)
    story: str = ""  # if news: its id, which stays the same however it is worded
    teller: str = ""  # if heard: the name of who said it
    chain: tuple[Line, ...] = ()  # if heard: each line that carried it here, oldest first
    evidence: tuple[str, ...] = ()  # if thought: the memories that it rests on
    shared_with: tuple[str, ...] = ()  # who need not be told, having told it or been told


def one_line(text: str) -> str:
    """Prompts have a line for each memory, so no text may bring line breaks of its own."""
    whole = text.encode(errors="replace").decode()  # Half an emoji could not be saved.
    return " ".join(whole.split())[:LONGEST_LINE]


def is_chinese(text: str) -> bool:
    return any("\u4e00" <= character <= "\u9fff" for character in text)


@lru_cache(maxsize=4096)
def key_words(text: str) -> frozenset[str]:
    """Chapter 8's words, in English or Chinese, without those such as "the"."""
    return frozenset(words(text)) - STOP_WORDS


def worth(entry: Entry, now: int) -> float:
    """Recency plus importance, each from 0 to 1."""
    recency: float = 0.5 ** ((now - entry.minute) / HALF_LIFE)
    return recency + entry.importance / 10


def recall(stream: Sequence[Entry], cue: str, now: int, k: int = RECALLED) -> list[Entry]:
    """The `k` memories with the highest relevance + recency + importance, best first."""
    shared = {entry.text: len(key_words(cue) & key_words(entry.text)) for entry in stream}
    most = max([1, *shared.values()])
    return sorted(stream, key=lambda entry: -(shared[entry.text] / most + worth(entry, now)))[:k]


def story_id(text: str) -> str:
    """An id for news that is told for the first time. Capitals and punctuation do not count."""
    return hashlib.sha256(" ".join(words(text) or [text]).encode()).hexdigest()[:12]


def overlap(text: str, other: str) -> float:
    """The share of the key words of `text` that `other` has too."""
    return len(key_words(text) & key_words(other)) / max(len(key_words(text)), 1)
