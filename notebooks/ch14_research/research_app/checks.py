"""Check what the model wrote in its own words. No model is asked here.

These checks show that words stand in a source. They cannot show that an answer follows from them.
"""

import re
import unicodedata

from .report import Caught, Statement
from .sentences import Sentence, unmarked

QUOTATION = re.compile(r'["“]([^"“”]+)["”]|「([^「」]+)」|『([^『』]+)』|‘([^‘’]+)’|«([^«»]+)»')
NUMBER = re.compile(r"\d+(?:[.:]\d+|,\d{3})*")
SAME_MARKS = str.maketrans("“”‘’–—", "\"\"''--")
HYPHEN = re.compile(r"(?<=[^\W\d])[-‐\xad]\s*(?=[^\W\d])")  # in a word, perhaps at a line's end


def plain(text: str) -> str:
    """Leave out what a faithful copy may change: spacing, case, Markdown and the shape of marks."""
    text = HYPHEN.sub("", unmarked(text))
    return "".join(unicodedata.normalize("NFKD", text).casefold().translate(SAME_MARKS).split())


def numbers_in(text: str) -> set[str]:
    return {n.replace(",", "") for n in NUMBER.findall(unicodedata.normalize("NFKC", text))}


def check(answer: str, cites: list[int], notes: list[Sentence], heading: str) -> Statement | Caught:
    """The answer as a statement of the report, or the reason to leave it out."""
    if not cites:
        return Caught("no citation", answer)
    if not all(1 <= number <= len(notes) for number in cites):
        return Caught("no such note", answer)
    cited, text = [notes[number - 1] for number in cites], unmarked(answer).strip()
    for quotation in QUOTATION.findall(text):
        wanted = plain("".join(quotation).rstrip(",.，。"))
        if not any(wanted in plain(note.passage.text) for note in cited):
            return Caught("quote not found", answer)
    # A new number may be an honest sum, so it is marked and not removed.
    new_numbers = numbers_in(text) - numbers_in(" ".join(note.text for note in cited))
    return Statement(text, cites, heading, sorted(new_numbers))
