"""A Chinese Markdown page or diagram. A comment on its last line says what it was made from."""

import re
from collections.abc import Iterator
from pathlib import Path

from ....course.language import chinese_of, english_of
from ....errors import HelloAgentsError
from ....textfile import replace_file
from .notebook import fingerprint

FORMAT = 1
RECORD = re.compile(r"^<!-- translation (\d+): made from (\w+)(?:; behind (\w+))?(.*)-->$", re.M)
ENGLISH_IS_BEHIND = "; the English is behind"


class PagePair:
    def __init__(self, path: Path) -> None:
        self.path, english = chinese_of(path), _read(english_of(path))
        self.source = fingerprint(english)
        text = _read(self.path) if self.path.exists() else english
        record = RECORD.search(text)
        if record and int(record[1]) > FORMAT:
            raise HelloAgentsError(f"{self.path} has a newer format. Update the course.")
        self.made_from: str = record[2] if record else "nothing"
        self.behind: str | None = record[3] if record else None
        self.english_is_behind = bool(record and ENGLISH_IS_BEHIND in record[4])
        self.text = RECORD.sub("", text).rstrip()
        self.is_a_copy = fingerprint(self.text) == self.source

    def stale(self) -> bool:
        return self.made_from != self.source

    def problems(self) -> Iterator[str]:
        if self.stale() and self.behind != self.source:
            yield (
                f"{self.path.name} is stale: its English changed. "
                "Update it and run `translate --done`, or run `translate --behind zh`."
            )

    def carry(self) -> None:
        """A page has no code cells."""

    def mark_done(self) -> None:
        if not self.is_a_copy:
            self.made_from, self.behind, self.english_is_behind = self.source, None, False

    def mark_behind(self, language: str) -> None:
        if language == "en":
            self.english_is_behind = True
        elif self.stale():
            self.behind = self.source

    def save(self) -> None:
        marks = f"; behind {self.behind}" if self.behind else ""
        marks += ENGLISH_IS_BEHIND if self.english_is_behind else ""
        record = f"<!-- translation {FORMAT}: made from {self.made_from}{marks} -->"
        replace_file(self.path, f"{self.text}\n\n{record}\n")


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise HelloAgentsError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
