"""Read a plan: a JSON list of steps, or a numbered or bulleted list."""

import re
from collections import defaultdict
from itertools import pairwise, takewhile
from typing import Any

from ..errors import ParseError
from .json_value import Candidate, Place, candidates, choose, fields
from .react import INPUT, as_text
from .reply import CutShortError, unwrap, visible_text

MAX_LINES = 5_000
HOW = 'Write the plan as a JSON list of strings, such as ["first step", "second step"].'
LIST_KEYS = "steps|plan|tasks|subtasks|步骤|计划|任务"
STEP_KEYS = (
    "description|task|step|instruction|content|text|action|title|name|描述|任务|步骤|内容|操作"
)

COUNT = r"(\d{1,3}|[一二三四五六七八九十]{1,3})"
# From the outermost style to the innermost, for a list that mixes them without indenting.
MARKERS = [
    rf"(?:(?:step|步骤) ?{COUNT}(?!\d)|第 ?{COUNT} ?步)(?:\*\*)? ?[:：.、,，)）—–-]?",
    r"([一二三四五六七八九十]{1,3})[、.．]",
    r"(\d{1,3})(?:[.．](?!\d)|[:：](?!\d)|[、)）])",
    rf"[(（\[【]{COUNT}[)）\]】]|([①-⑳])",
    r"([a-z])[.)](?= )",
    r"(?:[-*+–](?=\s|$)|[•·●▪])(?: \[[ x]\])?",
]
# A marker may follow a bullet or a heading's #, and may be bold.
LINE_START = r"(?im)^(?P<indent>[^\S\n]*+)(?:[-*] |#++ *+)?(?:\*\*)?"
MARKED_LINES = [re.compile(f"{LINE_START}(?:{marker})") for marker in MARKERS]
MARKER_IN_LINE = re.compile(rf"(?i)(?<=[ :：;；。，])(?={'|'.join(MARKERS[:4])})")
MERE_MENTION = re.compile(r"第.步\w|(?i:step) \d [a-z]")  # "Step 1 is hard."
HALF_MARKER = re.compile(r"\n(?i:step|步骤|第)? ?\d{0,3}\Z")


def parse_plan(text: str) -> list[str]:
    """Return the steps of the plan in a model's reply, or raise `ParseError`.

    Examples:
        >>> parse_plan("Plan:\\n1. Find the distance\\n2. Divide by the speed")
        ['Find the distance', 'Divide by the speed']
    """
    text = visible_text(text).rstrip()
    if text.count("\n") >= MAX_LINES:
        raise ParseError(f"The plan is over {MAX_LINES:,} lines. Write a shorter one.")
    values, markers = list(candidates(text)), outer_markers(text)
    if len(markers) < 2:  # the steps may all be on one line
        pieces = MARKER_IN_LINE.sub("\n", text, count=MAX_LINES).split("\n")
        unfolded = outer_markers("\n".join(piece.rstrip(" ;；，") for piece in pieces))
        markers = unfolded if numbers(unfolded)[:2] in map(list, ("12", "一二", "①②")) else markers
    # JSON within a written list, such as a tool's arguments, is part of a step.
    if markers and not any(outranks(found, markers[-1]) for found in values):
        return steps_from_list(markers)
    if not values:
        raise ParseError(f"The reply has no list of steps. {HOW}")
    return steps_from_json(choose(values))


def outranks(found: Candidate, last: re.Match[str]) -> bool:
    """Tell whether this JSON is the plan, and the written list only remarks on it."""
    place, start, value = found
    concludes = place == Place.AFTER_A_COLON and "\n" in last.string[last.end() : start]
    if place < Place.ON_ITS_OWN_LINES and not concludes:
        return False
    if isinstance(value, list):
        return any(isinstance(step, str | dict) for step in value)
    return isinstance(value, CutShortError) or bool(fields(value, LIST_KEYS))


def steps_from_json(value: Any) -> list[str]:
    lists = [inner for inner in fields(value, LIST_KEYS) if isinstance(inner, list | dict)]
    if len(lists) == 1:
        return steps_from_json(lists[0])
    if isinstance(value, dict) and all(re.fullmatch(r"(?i:step|步骤)?[ _]?\d+", k) for k in value):
        value = list(value.values())
    if not isinstance(value, list) or not value:
        raise ParseError(f"The JSON holds no list of steps. {HOW}")
    return [step_text(step) for step in value]


def step_text(step: Any) -> str:
    if fields(step, INPUT) and not fields(step, "description|描述"):
        return as_text(step)  # a call, whose name would be no step without its input
    if isinstance(step, dict):
        texts = [text for text in step.values() if isinstance(text, str)]
        named = [text for text in fields(step, STEP_KEYS) if text in texts and not text.isdigit()]
        step = named[0] if named else texts[0] if len(texts) == 1 else None
    if not isinstance(step, str) or not step.strip(" \n\t.…"):
        raise ParseError(f"A step is empty, or is not text. {HOW}")
    return step.strip()


def outer_markers(text: str) -> list[re.Match[str]]:
    """Return the markers of the outermost list: the least indented, in the outermost style."""
    lists = defaultdict(list)
    for style, pattern in enumerate(MARKED_LINES):
        for marker in pattern.finditer(text):
            lists[len(marker["indent"].expandtabs(4)) // 2, style].append(marker)
    return lists[min(lists)] if lists else []


def numbers(markers: list[re.Match[str]]) -> list[str]:
    return ["".join(marker.groups("")).strip() for marker in markers]  # a bullet's is empty


def steps_from_list(markers: list[re.Match[str]]) -> list[str]:
    """Return a step for each marker, with the lines below it, such as its sub-bullets."""
    text = markers[0].string
    if len(markers) == 1 and MERE_MENTION.match(text, markers[0].end("indent")):
        raise ParseError(f"The reply talks about a step, but has no list of steps. {HOW}")
    if 1 < len(set(numbers(markers))) < len(markers):  # Markdown lets every item be "1."
        raise ParseError(f"The reply numbers two steps alike, so it has several lists. {HOW}")
    items = [text[marker.end() : after.start()] for marker, after in pairwise(markers)]
    items.append(last_item(markers[-1], earlier=items))
    steps = []
    for marker, item in zip(markers, items, strict=True):
        is_bold = marker[0].count("**") == 1  # and the bold ends somewhere in the title
        title, *below = item.replace("**", "", is_bold).split("\n")
        lines = [line.strip() for line in [unwrap(title), *below] if line.strip(" \t-")]
        steps.append("\n".join(lines))
    # A cut shows only where no sentence can stop: not between two words.
    opened, closed = (sum(map(steps[-1].count, marks)) for marks in ("([（【“", ")]）】”"))
    is_open = opened > closed or text.count("```") % 2
    if is_open or steps[-1][-1:] in ",，、:：" or HALF_MARKER.search(text):
        raise CutShortError("the last step")
    return [step_text(step) for step in steps]


def last_item(marker: re.Match[str], earlier: list[str]) -> str:
    """Return the text that belongs to the last step, without the closing remarks."""
    title, _, below = marker.string[marker.end() :].partition("\n")
    has_paragraph = [re.search(r"\n[^\W\d_]", item) for item in earlier]
    if not title.strip(" *") or (earlier and all(has_paragraph)):  # each is a title and a paragraph
        return title + "\n" + below.strip("\n").partition("\n\n")[0]

    def belongs(line: str) -> bool:  # a sub-item does; a source such as "[1] Atlas" does not
        deeper = line.startswith((marker["indent"] + " ", marker["indent"] + "\t"))
        return not line or deeper or bool(outer_markers(line) and not line.startswith("["))

    return "\n".join([title, *takewhile(belongs, below.split("\n"))])
