"""Whether a report answers a case. The lesson and the benchmark share this."""

import re

from helloagents_lite.evaluation import Case

from .report import Report

LONGEST_ANSWER = 150  # characters
MOST_QUOTES = 4  # for one answer


def passes(report: Report, case: Case) -> bool:
    """Each fact must be in the answer itself and in a quote that it cites, and no wrong one.

    Facts are regular expressions. The limits keep a pile of sentences from passing by luck.
    """
    if not case.reference:
        return report.sources_dont_say
    answers = report.statements
    said = " ".join(answer.text for answer in answers)
    quoted = " ".join(report.notes[n - 1].quote for answer in answers for n in answer.cites)
    return (
        all(len(a.text) <= LONGEST_ANSWER and len(a.cites) <= MOST_QUOTES for a in answers)
        and all(has(said, fact) and has(quoted, fact) for fact in case.reference)
        and not any(has(said, fact) for fact in case.extra["wrong"])
    )


def has(text: str, fact: str) -> bool:
    """The number 18 is not in 1887."""
    return bool(re.search(rf"(?<!\d)(?:{fact})(?!\d)", text, re.IGNORECASE))
