"""Open a finished run of format 1, which holds a model's raw replies and no report.

That researcher had a planner, a reader for each question, a review after each round, and a writer.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from helloagents_lite import ParseError
from helloagents_lite.memory.text import STOP_WORDS
from helloagents_lite.parsing import parse_json
from helloagents_lite.parsing.reply import visible_text
from helloagents_lite.tools.search import keywords

from .checks import SAME_MARKS, check
from .report import Caught, Conflict, Gap, Report, Statement
from .sentences import Passage, Sentence

CITATION = re.compile(r" ?[\[【](\d{1,9}(?: ?[,，、–-] ?\d{1,9})*)[\]】]")
SPAN = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")  # within a citation: "2", or "2-4"
MID_WORD = re.compile(r"(?<=[A-Za-z])[A-Za-z]|(?<=\d)[.,:]?\d|(?<=\d[.,:])\d")


def report_of(question: str, searches: dict[str, list[Passage]], replies: dict[str, str]) -> Report:
    report = Report(question, step_count=len(replies))
    reviews = [replies[step] for step in sorted(replies) if step.startswith("review: ")]
    wanted = _items(replies.get("plan", ""), "questions", str)[:4] or [question]
    wanted += [gap for review in reviews for gap in _items(review, "gaps", str)[:4]]
    asked = {_bare(part): part.strip() for part in reversed(wanted)}
    for part in dict.fromkeys(asked[_bare(part)] for part in wanted):
        if part in searches:
            report.searches[part] = [part]
            _add_notes(report, part, searches[part], replies.get(f"notes: {part}", "[]"))
        else:
            report.gaps.append(Gap(part, "budget"))
    for conflict in (each for review in reviews for each in _items(review, "conflicts", dict)):
        listed = conflict.get("notes") if isinstance(conflict.get("notes"), list) else []
        cites = [n for n in range(1, len(report.notes) + 1) if n in (listed or [])]
        if len(cites) > 1 and cites not in [known.cites for known in report.conflicts]:
            report.conflicts.append(Conflict(str(conflict.get("about")), cites))
    with suppress(ParseError):
        _add_statements(report, visible_text(replies.get("write", "")), asked)
    quotes = [Statement(note.text, [number]) for number, note in enumerate(report.notes, 1)]
    report.statements = report.statements or quotes
    return report


def _add_notes(report: Report, part: str, found: list[Passage], reply: str) -> None:
    """The draft cites notes by number, so exactly the same ones must be kept as then."""
    shown = {str(number): passage for number, passage in enumerate(_shown(part, found), 1)}
    notes = [
        note
        for draft in [d for d in _items(reply, "notes", dict) if d.get("claim")][:5]
        if (passage := shown.get(str(draft.get("passage"))))
        for note in list(_places(str(draft.get("quote")), passage))[:1]
    ]
    report.notes = list(dict.fromkeys(report.notes + notes))
    if not notes:
        is_empty = re.search(r"\[\s*\]", reply)
        report.gaps.append(Gap(part, "not found" if is_empty else "no usable note"))


def _add_statements(report: Report, draft: str, asked: dict[str, str]) -> None:
    heading = ""
    for line in filter(None, map(str.strip, draft.splitlines())):
        spans = SPAN.findall(" ".join(CITATION.findall(line)))
        if line.startswith("#") and not spans:  # Any heading but a question is an unchecked claim.
            heading = asked.get(_bare(line.lstrip("# ")), "")
            continue
        cites = [n for first, last in spans for n in range(int(first), int(last or first) + 1)[:99]]
        text = re.sub(r"^(#+ *|([-*•]|\d+[.)]) +)", "", CITATION.sub("", line))
        result = check(text, list(dict.fromkeys(cites)), report.notes, heading)
        if isinstance(result, Caught):
            report.caught.append(result)
        else:
            report.statements.append(result)


def _items(reply: str, key: str, kind: type) -> list[Any]:
    with suppress(ParseError, KeyError, TypeError):
        value = parse_json(reply)
        items = value[key] if isinstance(value, dict) else value
        return [item for item in items if isinstance(item, kind) and item]
    return []


def _shown(part: str, found: list[Passage]) -> list[Passage]:
    originals: dict[str, Passage] = {}
    for passage in found:
        originals.setdefault(_bare(passage.text), passage)
    wanted = keywords(part) - STOP_WORDS
    shared = {p: len(wanted & keywords(f"{p.source} {p.text}")) for p in originals.values()}
    return [passage for passage in shared if 2 * shared[passage] >= max(shared.values())][:4]


def _places(quote: str, passage: Passage) -> Iterator[Sentence]:
    if len(wanted := _bare(quote)) < 6:
        return
    pieces = [_bare(character) for character in passage.text]
    origin = [place for place, piece in enumerate(pieces) for _ in piece]
    for found in re.finditer(re.escape(wanted), "".join(pieces)):
        start, end = origin[found.start()], origin[found.end() - 1] + 1
        if not MID_WORD.match(passage.text, start) and not MID_WORD.match(passage.text, end):
            yield Sentence(passage, start, end)


def _bare(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", text).casefold().translate(SAME_MARKS).split())
