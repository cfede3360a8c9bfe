"""Find the words on an app's page: each `t("...")` in its JavaScript, and its marked HTML."""

import io
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

from babel.messages.extract import extract

from ...course.catalogue import COURSE
from ...course.language import CATALOGUE
from .texts import read_text

JAVASCRIPT = {"jsx": False, "parse_template_string": True}


def page_files(folder: Path) -> list[Path]:
    patterns = ["../webapp/shared/*"] if folder == COURSE else ["static/*", "*/static/*"]
    found = (file for pattern in patterns for file in sorted(folder.glob(pattern)))
    pages = [f for f in found if f.suffix in (".html", ".js") and not f.name.startswith(".")]
    # A folder below, such as docs/runner, may have a catalogue of its own.
    return [f for f in pages if f.parents[1] == folder or not (f.parents[1] / CATALOGUE).exists()]


def page_words(folder: Path) -> Iterator[str]:
    for file in page_files(folder):
        source = read_text(file)
        if file.suffix == ".js":
            calls = extract("javascript", io.BytesIO(source.encode()), {"t": None}, (), JAVASCRIPT)
            yield from (str(english) for _, english, _, _ in calls)
        else:
            page = _MarkedWords()
            page.feed(source)
            yield from page.words


class _MarkedWords(HTMLParser):
    """What `startPage` translates. An element that is marked `data-text` holds only text."""

    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self._is_marked = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_marked = "data-text" in dict(attrs)
        self.words += [
            text for name, text in attrs if text and name in ("placeholder", "aria-label")
        ]

    def handle_endtag(self, tag: str) -> None:
        self._is_marked = False

    def handle_data(self, data: str) -> None:
        if self._is_marked and data.strip():
            self.words.append(" ".join(data.split()))
