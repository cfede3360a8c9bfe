"""A chapter's `phrases.zh.json`, held against the code whose phrases it translates."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....course.language import PHRASEBOOK, is_translation
from ....course.phrasebook import FORMAT, read_phrases
from ....textfile import replace_file
from ...notebooks import read_notebook
from .extraction import every_phrase, shown_phrases, widget_labels


class ChapterPhrases:
    """An empty translation means "not yet": the learner is shown the English."""

    def __init__(self, folder: Path) -> None:
        self.path, self.phrases = folder / PHRASEBOOK, read_phrases(folder)
        stored = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        self.behind: list[str] = stored.get("behind", [])
        self.shown: list[str] = []
        self.in_the_code: set[str] = set()
        for tree in _code(folder):
            self.shown += shown_phrases(tree) + widget_labels(tree)
            self.in_the_code |= every_phrase(tree) | set(widget_labels(tree))

    def stale(self) -> list[str]:
        return [phrase for phrase in dict.fromkeys(self.shown) if not self.phrases.get(phrase)]

    def problems(self) -> Iterator[str]:
        for phrase in self.stale():
            if phrase not in self.behind:
                yield (
                    f"{PHRASEBOOK} has no Chinese for {phrase!r}. Run `translate` and fill it in, "
                    "or run `translate --behind zh`."
                )

    def carry(self) -> None:
        for phrase, chinese in self.phrases.items():
            if chinese and phrase not in self.in_the_code:
                print(f"Its English is gone, so this leaves {PHRASEBOOK}:\n{phrase}\n{chinese}\n")
        kept = {english: zh for english, zh in self.phrases.items() if english in self.in_the_code}
        self.phrases = dict.fromkeys(self.shown, "") | kept
        self.behind = [phrase for phrase in self.stale() if phrase in self.behind]

    def mark_done(self) -> None:
        """A phrase is done as soon as it has its Chinese."""

    def mark_behind(self, language: str) -> None:
        if language == "zh":
            self.behind = self.stale()

    def save(self) -> None:
        if self.phrases or self.path.exists():
            stored = {"format": FORMAT, "behind": self.behind, "phrases": self.phrases}
            replace_file(self.path, json.dumps(stored, indent=1, ensure_ascii=False) + "\n")


def _code(folder: Path) -> Iterator[ast.Module]:
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    for path in sorted(folder.glob("*.ipynb")):
        cells = [] if is_translation(path) else read_notebook(path).cells
        sources += [cell.source.encode() for cell in cells if cell.cell_type == "code"]
    for source in sources:
        with suppress(SyntaxError):  # ruff reports it, or it is a notebook's %magic
            yield ast.parse(source)
