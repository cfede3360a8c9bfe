"""A folder's catalogue, brought up to date with the English beside it. Nothing here writes."""

import ast
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import write_po

from ...course.catalogue import APP, COURSE, FORMAT, PLOTS, Phrases, phrases_in, read_catalogue
from ...course.language import CATALOGUE, is_chinese
from ...messages import Json
from ..notebooks import course_files, read_json_notebook
from . import texts
from .matching import Text, match, text_of
from .pages import page_files, page_words
from .phrases import every_phrase, shown_phrases, template_code, widget_labels

SOURCES = ("*.ipynb", "*.md", "*.svg", "figures/*.svg", "assets/*.svg", "env.example")
NOT_SHOWN = {"tests", "data", "notebooks", "my_lesson"}  # folders whose code has no phrases of ours
SETTINGS = ("hooks/*.toml", "overrides/**/*.html", "../mkdocs.yml")  # the book's own words
QUOTED_OR_A_VALUE = r'(?<=")[^"\n]+(?=")|(?<=: )[^"\n]+'
KEEP = "keep"  # as a comment on a label or a phrase that is nowhere written out whole
SHOWN_IN_THE_OUTLINE = r'\b(?:title|topics|purpose) = "([^"]+)"'
BEHIND = "（译文未更新）"


def home_of(path: Path) -> Path:
    """The folder whose catalogue translates this file."""
    in_subfolder = path.suffix == ".svg" and path.parent.name in ("figures", "assets")
    return path.absolute().parent.parent if in_subfolder else path.absolute().parent


class Folder:
    def __init__(self, path: Path, stored: Catalog | None = None) -> None:
        self.path = path.absolute()
        self.stored = read_catalogue(self.path) if stored is None else stored
        found = (file for pattern in SOURCES for file in sorted(self.path.glob(pattern)))
        self.files = [f for f in found if not is_chinese(f) and not f.name.startswith(".")]
        self._known = {text_of(entry).key for entry in self.stored if entry.string}
        self._notebooks = {f: read_json_notebook(f) for f in sorted(self.path.glob("[!.]*.ipynb"))}
        unique = {text.key: text for text in self._texts()}
        entries, self.unused = match(list(unique.values()), self.stored)
        self.entries = {text_of(entry).key: entry for entry in entries}

    def name_of(self, file: Path) -> str:
        return file.absolute().relative_to(self.path).as_posix()

    def translates(self, file: Path) -> bool:
        return file.absolute() in self.files and self.name_of(file) in self._begun

    def notebook(self, file: Path) -> Json:
        return self._notebooks[file.absolute()]

    def entry(self, file: Path, english: str, seen: Counter[str]) -> Message | None:
        return self.entries.get(self._text(file, english, seen).key)

    def phrases(self) -> Catalog:
        """What a running lesson looks up. A phrase that is behind says so."""
        catalogue = new_catalogue()
        for text, entry in self.entries.items():
            if not text.is_in_a_file and entry.string:
                note = BEHIND if entry.fuzzy and text.context is None else ""
                catalogue.add(entry.id, f"{entry.string}{note}", context=entry.context)
        return catalogue

    @cached_property
    def phrases_to_say(self) -> Phrases:
        return phrases_in(read_catalogue(COURSE), self.phrases())

    def catalogue(self) -> Catalog:
        catalogue = new_catalogue()
        for entry in self.entries.values():
            catalogue[entry.id] = entry
        return catalogue

    @cached_property
    def _begun(self) -> set[str | None]:
        return {entry.context for entry in self.entries.values() if entry.string}

    def _text(self, file: Path, english: str, seen: Counter[str]) -> Text:
        """Where a file repeats a text, the context FILE#2 gives the second a Chinese of its own."""
        text = Text(self.name_of(file), english)
        seen[text.key.english] += 1
        numbered = Text(f"{text.context}#{seen[text.key.english]}", english)
        return numbered if numbered.key in self._known else text

    def _texts(self) -> Iterator[Text]:
        has_chinese = {text.english for text in self._known}
        for file in self.files:
            seen = Counter[str]()
            for english in self._texts_in(file):
                text = self._text(file, english, seen)
                commented = texts.is_code(english) and re.search(r"# \w", english)
                if texts.has_words(english) or commented or text.key.english in has_chinese:
                    yield text
        for notebook in self._notebooks.values():
            yield from (Text(PLOTS, t) for t in texts.plot_labels(notebook) if texts.has_words(t))
        kept = (entry for entry in self.stored if KEEP in entry.user_comments)
        yield from (text_of(entry) for entry in kept if entry.context in (PLOTS, None))
        yield from (Text(None, phrase) for phrase in self._phrases())
        yield from (Text(APP, words) for words in page_words(self.path))

    def _phrases(self) -> Iterator[str]:
        trees, in_package = list(self._code()), self.path == COURSE
        in_app, shown = bool(page_files(self.path)), list[str]()
        for tree in trees:
            shown += shown_phrases(tree, in_package, in_app) + widget_labels(tree)
        yield from shown
        # A translator may add a phrase that reading the code did not show to be one.
        strings = {phrase for tree in trees for phrase in every_phrase(tree)} | set(shown)
        for file in (file for pattern in SETTINGS for file in self.path.glob(pattern)):
            strings.update(re.findall(QUOTED_OR_A_VALUE, texts.read_text(file)))
        strings.update(str(entry.id) for entry in self.stored if KEEP in entry.user_comments)
        added = [str(e.id) for e in self.stored if e.id and e.string and not e.context]
        for phrase in added:
            if {phrase, phrase.removesuffix(":")} & strings:  # A verdict's row adds the colon.
                yield phrase
            else:
                yield from get_close_matches(phrase, strings.difference(added), 1, 0.85)
        for outline in self.path.glob("hooks/outline.toml"):
            yield from re.findall(SHOWN_IN_THE_OUTLINE, texts.read_text(outline))

    def _texts_in(self, file: Path) -> Iterator[str]:
        if file.suffix != ".ipynb":
            text = texts.read_text(file)
            yield from texts.listen(lambda text, note: texts.with_text(file, text, note), text)
            return
        if chapter := self.notebook(file)["metadata"].get("chapter"):
            yield chapter
        for cell in self.notebook(file)["cells"]:
            yield from texts.listen(texts.walk_for(cell), "".join(cell["source"]))

    def _code(self) -> Iterator[ast.Module]:
        root = COURSE.parents[1] if self.path == COURSE else self.path
        sources = [
            file.read_bytes()
            for file in course_files(root)
            if file.suffix == ".py" and not NOT_SHOWN & set(file.relative_to(root).parts)
        ]
        if self.path == COURSE:
            sources += [script.read_bytes() for script in root.parent.glob("start.py")]
            templates = map(texts.read_text, sorted(root.glob("cli/**/*.jinja")))
            sources += [template_code(template).encode() for template in templates]
        for notebook in self._notebooks.values():
            code = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
            sources += ["".join(cell["source"]).encode() for cell in code]
        for source in sources:
            with suppress(SyntaxError):  # ruff reports it, or it is a notebook's %magic
                yield ast.parse(source)


class PageFolder(Folder):
    """For an English workbook. It is quick, as it reads only the page and trusts the rest."""

    def _texts(self) -> Iterator[Text]:
        yield from (text_of(entry) for entry in self.stored if entry.id and not entry.context)
        yield from (Text(APP, words) for words in page_words(self.path))


def has_catalogue(folder: Path) -> bool:
    return (folder / CATALOGUE).exists()


def new_catalogue() -> Catalog:
    return Catalog(locale="zh", project="helloagents-lite", version=str(FORMAT))


def dump_catalogue(catalogue: Catalog) -> str:
    """With a header that has no dates, so that two translators' changes do not collide in it."""
    for entry in catalogue:
        entry.flags &= {"fuzzy"}  # Babel takes every % and {} for a format to check.
    write_po(entries := io.BytesIO(), catalogue, width=0, omit_header=True)
    header = [
        f"Project-Id-Version: {catalogue.project} {FORMAT}",
        "Language: zh",
        "Content-Type: text/plain; charset=utf-8",
    ]
    lines = ['msgid ""', 'msgstr ""', *(f'"{field}\\n"' for field in header)]
    return "\n".join([*lines, "", entries.getvalue().decode()]).rstrip() + "\n"
