"""Keep account of what a rule has read, so that it cannot answer past the rest."""

import re
from bisect import bisect_left

# A pattern reads whole clauses. "I can eat peanuts" must not be found inside another sentence.
MARKS = r"\n.!?,;:。！？，；："
START = rf"(?:\A|(?<=[{MARKS}])|(?<= and )) *"
END = rf"(?:(?<=[{MARKS}])|(?= *(?:[{MARKS}]|\Z)| and ))"
MANNERS = r"(?:hi|hello|good morning|thanks|thank you|please|and|你好|早上好|谢谢|请问)"
NOTHING = re.compile(rf"(?:[\s{MARKS}]|{MANNERS}\b)*+", re.IGNORECASE)
LEAD_IN = 60  # the most characters of known text that are kept before a change
SENTENCE_START = re.compile(r"(?:[.!?]\s|[\n。！？])\s*(?=\S)")


class Reading:
    """What is left of a request's texts, each with the role that sent it."""

    def __init__(self, texts: list[tuple[str, str]]) -> None:
        self.left = texts
        self.sought: list[tuple[str | None, str]] = []  # each pattern as plain text, by its role

    def take(self, pattern: str, role: str | None) -> list[re.Match[str]]:
        """Take out every clause, or run of clauses, that the pattern matches whole."""
        clauses = re.compile(f"{START}(?:{pattern}){END}[.!?。！？]*", re.IGNORECASE)
        self.sought.append((role, re.sub(r"\\(\W)", r"\1", pattern).lower()))
        matches: list[re.Match[str]] = []
        left = []
        for sender, text in self.left:
            start = 0
            for found in clauses.finditer(text) if role in (None, sender) else ():
                matches.append(found)
                left.append((sender, text[start : found.start()]))
                start = found.end()
            left.append((sender, text[start:]))
        self.left = left
        return matches

    @property
    def unread(self) -> list[str]:
        """The pieces that are left, but for greetings, punctuation and a long known start."""
        return [
            self._from_change(sender, re.sub(rf"\A[\s{MARKS}]+", "", text).rstrip())
            for sender, text in self.left
            if not NOTHING.fullmatch(text)
        ]

    def _from_change(self, sender: str, text: str) -> str:
        """One changed word leaves a whole prompt unread. Go to the sentence that has the word."""
        sought = [known for role, known in self.sought if role in (None, sender)]

        def is_new(index: int) -> bool:
            return not any(text[: index + 1].lower() in known for known in sought)

        change = bisect_left(range(len(text)), True, key=is_new)
        if change <= LEAD_IN:
            return text
        earliest = change - LEAD_IN
        starts = (found.end() for found in SENTENCE_START.finditer(text, earliest))
        sentences = [start for start in starts if start <= change + 1]
        word = text.find(" ", earliest, change) + 1
        return "…" + text[sentences[-1] if sentences else word or earliest :]
