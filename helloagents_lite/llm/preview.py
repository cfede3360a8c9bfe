"""Choose what a stream may show before its reply is whole."""

import re
from collections.abc import Sequence

from ..messages import END_THINK, THINK, mend


class Preview:
    """Passes on the text that is sure to be the answer's. `rest` gives what was held back."""

    def __init__(self, stop_words: Sequence[str], starts_in_thought: bool) -> None:
        self.words = [*stop_words, END_THINK]
        starts = [re.escape(word[:n]) for word in self.words for n in range(1, len(word))]
        # The start of a stop word or of a tag, or the first half of an emoji.
        self.unfinished = re.compile(rf"({'|'.join(starts)}|[\ud800-\udbff]|)\Z")
        self.stage = "thinking" if starts_in_thought else "start"
        self.held = ""
        self.shown: list[str] = []

    def add(self, piece: str) -> str:
        text = self.held + piece
        if self.stage == "start" and not THINK.startswith(text.lstrip()):
            self.stage = "thinking" if text.lstrip().startswith(THINK) else "answer"
        if self.stage == "thinking":
            _, closed, answer = text.partition(END_THINK)
            text = answer.lstrip() or closed or text[-len(END_THINK) :]
            self.stage = "answer" if answer.strip() else "thinking"
        if self.stage == "answer" and any(word in text for word in self.words):
            self.stage = "over"
        if self.stage != "answer":
            self.held = "" if self.stage == "over" else text
            return ""
        sure, self.held, *_ = self.unfinished.split(text, maxsplit=1)
        self.shown.append(mend(sure))
        return self.shown[-1]

    def rest(self, answer: str) -> str:
        """If what was shown turned out to be a thought, the whole answer follows it."""
        shown = "".join(self.shown)
        return answer[len(shown) :] if answer.startswith(shown) else f"\n\n{answer}"
