"""Put the course's own words in a stored output into Chinese. All else in it is left alone."""

import re
from pathlib import Path

from bs4 import Tag
from markup import parse_html

from helloagents_lite.course import phrasebook
from helloagents_lite.course.exercises import hint_html
from helloagents_lite.course.lesson import NOT_RECORDED
from helloagents_lite.mock.provider import NO_RULE

FIRST_LINES = re.compile(r"^(?:Using the mock: |Replaying a recording of a real model, ).*", re.M)
VERDICT_ROW = re.compile(r"^(Tried|Expected|Got|Tip|Raised|At|Printed): +(.*)", re.M)
LEARNERS_ROWS = ("Got", "Raised", "Printed")
HAS_OWN_WORDS = re.compile(r"ha-verdict|ha-widget|ha-progress|\[mock\]|more characters<")
LABELS = """
    .ha-verdict > details > summary, .ha-widget > p:first-child > em, .ha-progress > *,
    summary:-soup-contains(" more characters"),
    .ha-widget > .ha-turn:last-child:has(> strong:-soup-contains("(you)")) > *
"""


class OwnWords:
    def __init__(self, folder: Path) -> None:
        self.say = phrasebook.chinese(folder)

    def in_text(self, text: str) -> str:
        for notice in (NO_RULE, NOT_RECORDED):
            text = text.replace(notice, self.say(notice))
        return FIRST_LINES.sub(lambda line: self.say(line[0]), text)

    def in_html(self, view: str) -> str:
        if not HAS_OWN_WORDS.search(view):
            return view
        html = parse_html(view)
        for label in html.select(LABELS):
            label.string = self.say(label.text)
        for verdict in html.find_all(class_="ha-verdict"):
            self.in_verdict(verdict)
        for text in html.find_all(string=re.compile(r"\[mock\]")):
            text.replace_with(self.in_text(text))
        return str(html)

    def in_verdict(self, verdict: Tag) -> None:
        for title in verdict.find_all("strong", recursive=False):
            name, colon, status = title.text.rpartition(": ")
            title.string = name + colon + self.say(status)
        for rows in verdict.find_all(class_="ha-text", recursive=False):
            rows.string = VERDICT_ROW.sub(self.row, rows.text)
        for hint in verdict.find_all("p"):
            for code in hint.find_all("code"):
                code.replace_with(f"`{code.text}`")
            hint.replace_with(parse_html(f"<p>{hint_html(self.say(hint.text))}</p>"))

    def row(self, row: re.Match[str]) -> str:
        label, text = row.groups()
        return self.say(f"{label}:") + (text if label in LEARNERS_ROWS else self.say(text))
