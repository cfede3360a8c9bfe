"""Read a folder's gettext catalogue, and put its phrases into Chinese as they are shown.

A phrase is a hint, a verdict, a notice or a label. `{}` stands for whatever the code fills in,
and the Chinese may reorder those as `{0}`, `{1}`.
"""

import itertools
import json
import re
from functools import lru_cache
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import PoFileError, read_po

from ..errors import HelloAgentsError
from ..textfile import decode
from . import language

FORMAT = 1  # the number at the end of the header's Project-Id-Version
PHRASES_OF_THE_RELEASE = "phrases.zh.json"  # in a chapter that has not been updated yet
COURSE = Path(__file__).parent / "assets"  # holds the catalogue of the package itself
PLOTS = "plots"  # the context of a plot's labels
APP = "app"  # the context of the words on an app's page; other phrases have none
BLANK = re.compile(r"\{(\d?)\}")
LONGEST = 2000  # characters; a longer text is a learner's data, and slow to match


class Phrases:
    def __init__(self, phrases: dict[str, str]) -> None:
        self.phrases = {english: chinese for english, chinese in phrases.items() if chinese}
        # The phrase with the most words of its own is the closest fit.
        self._longest_first = sorted(self.phrases, key=lambda p: -len(p.replace("{}", "")))

    def __call__(self, text: str) -> str:
        """The text in Chinese. What the catalogue lacks stays as it is."""
        if text in self.phrases or len(text) > LONGEST:
            return self.phrases.get(text, text)
        for phrase in self._longest_first:
            if "{}" in phrase and (values := _values_in(text, phrase)) is not None:
                return fill(self.phrases[phrase], [self(v) if v != text else v for v in values])
        return self._sentences(text)

    def _sentences(self, text: str) -> str:
        """A checker may join several phrases into one tip."""
        for phrase in self._longest_first:
            if phrase.rstrip().endswith(".") and text.startswith(phrase):
                return self.phrases[phrase] + self(text.removeprefix(phrase).lstrip())
        return text


def _values_in(text: str, phrase: str) -> list[str] | None:
    """What was filled into the phrase's blanks to make this text, if it was made so."""
    first, *between, last = phrase.split("{}")
    if len(text) < len(first + last) or not (text.startswith(first) and text.endswith(last)):
        return None
    rest, values = text[len(first) : len(text) - len(last)], []
    for words in between:
        if words not in rest:
            return None
        value, _, rest = rest.partition(words) if words else ("", "", rest)
        values.append(value)
    return [*values, rest]


def fill(chinese: str, values: list[str]) -> str:
    in_order = itertools.count()

    def value(blank: re.Match[str]) -> str:
        number = int(blank[1]) if blank[1] else next(in_order)
        return values[number] if number < len(values) else blank[0]

    return BLANK.sub(value, chinese)


def read_catalogue(folder: Path) -> Catalog:
    """The folder's catalogue, which is empty if it has none."""
    path = folder / language.CATALOGUE
    if not path.exists():
        return _release_phrases(folder / PHRASES_OF_THE_RELEASE)
    if (text := decode(path.read_bytes())) is None:
        raise HelloAgentsError(f"{path} is not text. Save it again as UTF-8.")
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):  # Babel would drop the line's last character.
        if re.match(r'\s*(msg|")', line) and not re.fullmatch(r'[^"]*".*"\s*', line):
            raise HelloAgentsError(f'{path}, line {number}: put the text between two " marks.')
    try:
        catalogue = read_po(lines, abort_invalid=True)
    except PoFileError as error:
        raise HelloAgentsError(
            f"{path}, line {error.lineno + 1}: this is not part of a gettext entry. Mend it."
        ) from None
    except (ValueError, LookupError) as error:
        raise HelloAgentsError(f"{path} is damaged ({error!s:.100}). Mend it.") from None
    if catalogue.version.isdigit() and int(catalogue.version) > FORMAT:
        raise HelloAgentsError(f"{path} has a newer format. Update the course to read it.")
    return catalogue


def _release_phrases(path: Path) -> Catalog:
    catalogue = Catalog()
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > 1:
            raise HelloAgentsError(f"{path} has a newer format. Update the course to read it.")
        for english, chinese in stored["phrases"].items():
            catalogue.add(english, chinese + "")
    except FileNotFoundError:
        pass
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise HelloAgentsError(f"{path} is damaged ({error!s:.100}). Mend it.") from None
    return catalogue


def phrases_in(*catalogues: Catalog, context: str | None = None) -> Phrases:
    entries = (entry for catalogue in catalogues for entry in catalogue if entry.id)
    return Phrases({str(e.id): str(e.string) for e in entries if e.context == context and e.string})


@lru_cache
def chinese(folder: Path, context: str | None = None) -> Phrases:
    """The phrases of the package, and those of the chapter in this folder."""
    return phrases_in(read_catalogue(COURSE), read_catalogue(folder), context=context)


def phrases_here() -> Phrases:
    """An app finds its catalogue by its page, and a lesson in the folder where it runs."""
    page = language.PAGE.get()
    return chinese(page.folder if page else Path.cwd())


def say(text: str) -> str:
    """Return the text in the learner's language: while an app answers a request, the page's.

    Give it a plain string or an f-string, so that `translate` finds the text for `zh.po`.
    """
    return phrases_here()(text) if language.current() == "zh" else text
