"""Check the model's quotes and citations. No model is asked here.

These checks show that words stand in a source. They cannot show that a claim follows from them.
"""

import re
import unicodedata

from .report import Caught, Note, Statement

SHORTEST_QUOTE = 6  # characters, spaces aside: "the" is in every passage
SAME_MARKS = str.maketrans("“”‘’–—", "\"\"''--")
CITATION = re.compile(r" ?[\[【](\d{1,9}(?: ?[,，、–-] ?\d{1,9})*)[\]】]")
SPAN = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")  # within a citation: "2", or "2-4"
QUOTATION = re.compile(r'["“]([^"“”]+)["”]')
NUMBER = re.compile(r"\d+(?:[.:]\d+|,\d{3})*")
# The place between two characters of one word or number, as in "1|80" or "1.|5".
MID_WORD = re.compile(r"(?<=[A-Za-z])[A-Za-z]|(?<=\d)[.,:]?\d|(?<=\d[.,:])\d")


def plain(text: str) -> str:
    """Leave out what a faithful copy may change: spacing, case, and the shape of marks."""
    return "".join(unicodedata.normalize("NFKD", text).casefold().translate(SAME_MARKS).split())


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where `quote` starts and ends in `text`, or None if it is not there."""
    wanted = plain(quote)
    if len(wanted) < SHORTEST_QUOTE:
        return None
    pieces = [plain(character) for character in text]
    origin = [place for place, piece in enumerate(pieces) for _ in piece]
    for found in re.finditer(re.escape(wanted), "".join(pieces)):
        start, end = origin[found.start()], origin[found.end() - 1] + 1
        if not MID_WORD.match(text, start) and not MID_WORD.match(text, end):
            return start, end
    return None


def numbers_in(text: str) -> set[str]:
    return {n.replace(",", "") for n in NUMBER.findall(unicodedata.normalize("NFKC", text))}


def check_line(line: str, notes: list[Note], heading: str = "") -> Statement | Caught:
    """One line of a draft: a statement with its citations, or the reason to leave it out."""
    marks = " ".join(CITATION.findall(line))
    spans = [(int(first), int(last or first)) for first, last in SPAN.findall(marks)]
    text = CITATION.sub("", line).strip()
    if not spans or not text:
        return Caught("no citation", line)
    if not all(1 <= first <= last <= len(notes) for first, last in spans):
        return Caught("no such note", line)
    cites = list(dict.fromkeys(n for first, last in spans for n in range(first, last + 1)))
    cited = [notes[number - 1] for number in cites]
    for words in QUOTATION.findall(text):
        if not any(plain(words.rstrip(",.，。")) in plain(note.passage.text) for note in cited):
            return Caught("quote not found", line)
    # A new number may be an honest sum, so it is marked and not removed.
    new_numbers = numbers_in(text) - numbers_in(" ".join(note.quote for note in cited))
    return Statement(text, cites, heading, sorted(new_numbers))


def check_draft(draft: str, notes: list[Note]) -> tuple[list[Statement], list[Caught]]:
    statements, caught, heading = [], [], ""
    for line in filter(None, map(str.strip, draft.splitlines())):
        # Some models write their claims as headings, so a line that cites is always checked.
        if line.startswith("#") and not CITATION.search(line):
            heading = line.lstrip("# ")
            continue
        result = check_line(re.sub(r"^(#+ *|([-*•]|\d+[.)]) +)", "", line), notes, heading)
        if isinstance(result, Statement):
            statements.append(result)
        else:
            caught.append(result)
    return statements, caught
