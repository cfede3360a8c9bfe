"""Every page comes in two editions, NAME.html and NAME.zh.html.

A text that exists in one language only is shown in both, so that a reader never loses the
navigation of their own language.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mkdocs.exceptions import PluginError

from helloagents_lite.cli.author.translation.notebook import NotebookPair
from helloagents_lite.cli.author.translation.page import PagePair
from helloagents_lite.course.language import chinese_of, english_of, is_chinese, is_translation
from helloagents_lite.errors import HelloAgentsError

RECORD = re.compile(r"^<!-- translation \d+: made from .*-->\s*\Z", re.MULTILINE)

sources: dict[str, Path] = {}  # the file that each page shows, by the page's path


def language_of(path: Path | str) -> str:
    return "zh" if is_chinese(Path(path)) else "en"


def page_in(language: str, page: str) -> str:
    name = page.removesuffix(".md").removesuffix(".zh")
    return f"{name}.zh.md" if language == "zh" else f"{name}.md"


def source_in(language: str, path: Path) -> Path:
    """The file in this language, or else in the other."""
    wanted, other = english_of(path), chinese_of(path)
    if language == "zh":
        wanted, other = other, wanted
    return wanted if wanted.is_file() else other


def in_both(path: Path) -> bool:
    return is_translation(chinese_of(path)) and chinese_of(path).is_file()


def without_record(markdown: str) -> str:
    """A Chinese page's last line says what it was made from."""
    return RECORD.sub("", markdown)


def follow(target: Path, source: Path, language: str) -> tuple[Path, str]:
    """The file that a link leads to, and in which edition.

    A link stays in the reader's edition, unless its author chose the other of two twins.
    """
    if in_both(target) and language_of(source) == language:
        language = language_of(target)
    return source_in(language, target), language


@dataclass
class Lag:
    """Which of two twins lacks a change made to the other."""

    chinese: bool
    english: bool
    cells: list[str]  # the ids of the Chinese cells that are behind


@cache
def lag_of(english: Path) -> Lag:
    try:
        if english.suffix == ".md":
            page = PagePair(english)
            return Lag(page.stale(), page.english_is_behind, [])
        notebook = NotebookPair(english)
        return Lag(bool(stale := notebook.stale()), notebook.english_is_behind, stale)
    except HelloAgentsError as error:
        raise PluginError(str(error)) from error


@cache
def chinese_words() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("words.zh.toml").read_text(encoding="utf-8"))


def say(language: str, text: str) -> str:
    """The book's own words: the names in its navigation and on its map, and its buttons."""
    return chinese_words().get(text, text) if language == "zh" else text
