"""Measure texts and messages in tokens, and cut a text to a size."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache

from ..messages import Json, text_of
from .history import images_in

Count = Callable[[str], int]
CLIPPED = "\n[clipped]\n"
PER_MESSAGE = PER_CALL = 5  # tokens that a server adds, to mark a role or a call
PER_IMAGE = 800
ASCII_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,5}| ?[!-/:-~]| {1,4}|[\x00-\x7f]")


def estimate_tokens(text: str) -> int:
    """Too high on purpose: one for five letters, a digit or a sign; seven for three in Chinese."""
    extra_bytes = len(text.encode(errors="surrogatepass")) - len(text)
    return len(ASCII_PIECE.findall(text)) + extra_bytes * 7 // 6


class Ruler:
    """Measures with one way of counting tokens."""

    def __init__(self, counter: Count) -> None:
        self._counter = counter
        self.count = lru_cache(1024)(counter)  # Each turn asks about the same texts again.

    def __reduce__(self) -> tuple[type, tuple[Count]]:
        return Ruler, (self._counter,)  # A cache cannot be pickled.

    def size(self, messages: Iterable[Json]) -> int:
        """The tokens in these messages, with their tool calls and their reasoning."""
        total = 0
        for message in messages:
            calls = [call["function"] for call in message.get("tool_calls") or []]
            reasoning = [value for name, value in message.items() if name.startswith("reasoning")]
            texts = [text_of(message.get("content")), *map(str, calls + reasoning)]
            total += PER_MESSAGE + PER_CALL * len(calls) + sum(map(self.count, texts))
            total += PER_IMAGE * len(images_in(message))
        return total

    def clip(self, text: str, limit: int) -> str:
        """Keep as much of both ends as fits."""
        if self.count(text) <= limit:
            return text

        def ends(length: int) -> str:
            return text[:length] + CLIPPED + text[len(text) - length :]

        lengths = range(min(len(text) // 2, 10 * limit))
        fitting = bisect_right(lengths, limit, key=lambda length: self._counter(ends(length)))
        return ends(fitting - 1) if fitting else ""
