"""A case, and the files that hold them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ..errors import HelloAgentsError
from ..messages import Json
from ..textfile import decode
from .spreadsheet import read_rows

MAX_BYTES = 200_000_000
# What a field's column may be called, in any letter case. An earlier pattern wins.
NAMES = {
    "input": ["input", "question|prompt|问题|問題|输入|輸入", "题目|題目"],
    "reference": ["reference", "answer|expected|答案|[参參]考答案"],
    "id": ["id", "编号|編號"],
}
# Failing those, a column like this is the reference. It stays in `extra` too.
LIKE_A_REFERENCE = (
    "(expected|reference|correct|gold|final).?(answer|output|result)|ground.?truth|answers|target"
    "|(标准|標準|正确|正確|期望|预期)(答案|输出|结果)"
)


@dataclass(frozen=True)
class Case:
    """One task for an agent.

    Attributes:
        input: What the agent is asked.
        reference: The right answer, or whatever the scorer needs. None if there is none.
        id: A name for it in the results. By default, its place in the list.
        extra: The file's other columns.
    """

    input: str
    reference: Any = None
    id: str = ""
    extra: Json = field(default_factory=dict)


def load_cases(path: str | Path) -> list[Case]:
    """Read a CSV, JSONL or JSON file that has an `input` column, and usually a `reference`."""
    cases: dict[str, Case] = {}
    try:
        for place, row in _rows(Path(path)):
            case = _to_case(row, place, default_id=str(len(cases) + 1))
            if cases.setdefault(case.id, case) is not case:
                raise HelloAgentsError(f"{place} repeats the id {case.id!r}. Give it its own.")
        if not cases:
            raise HelloAgentsError("it has no cases.")
    except (HelloAgentsError, OSError) as error:
        raise HelloAgentsError(f"Cannot load {path}: {getattr(error, 'strerror', error)}") from None
    return list(cases.values())


def _rows(path: Path) -> Iterator[tuple[str, Json]]:
    if path.stat().st_size > MAX_BYTES:
        raise HelloAgentsError(f"it is over {MAX_BYTES // 10**6} MB. Split it.")
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    is_table = path.suffix.lower() in (".csv", ".tsv", ".txt")
    if not (is_json or is_table) or (text := decode(path.read_bytes())) is None:
        raise HelloAgentsError('it is not CSV or JSONL text. Use Save As, then "CSV UTF-8".')
    text = re.sub(r"\A\s*+```\w*+$|^```\s*+\Z", "", text, flags=re.MULTILINE)  # pasted from a chat
    return _json_rows(text) if is_json else read_rows(text, _known_names)


def _json_rows(text: str) -> Iterator[tuple[str, Json]]:
    is_array = text.lstrip().startswith("[")
    for number, line in enumerate([text] if is_array else text.split("\n"), 1):
        try:
            if is_array:
                yield from ((f"item {n}", row) for n, row in enumerate(from_json(line), 1))
            elif line.strip():
                yield f"line {number}", from_json(line)
        except ValueError as error:
            place = "it" if is_array else f"line {number}"
            problem = str(error).replace(" at line 1 ", " at ")
            raise HelloAgentsError(f"{place} is not JSON ({problem}).") from None


def _named(patterns: list[str], columns: Iterable[str]) -> list[str]:
    found = ([c for c in columns if re.fullmatch(p, c.strip().casefold())] for p in patterns)
    return next(filter(None, found), [])


def _known_names(cells: list[str]) -> int:
    known = [bool(_named(patterns, cells)) for patterns in NAMES.values()]
    return sum(known) if known[0] else 0


def _to_case(row: Json, place: str, default_id: str) -> Case:
    if not isinstance(row, dict):
        raise HelloAgentsError(f'{place} must be one object, such as {{"input": "..."}}.')
    alike = [row[column] for column in _named([LIKE_A_REFERENCE], row)]
    values = {"reference": alike[0]} if len(alike) == 1 else {}
    for part, patterns in NAMES.items():
        if len(columns := _named(patterns, row)) > 1:
            raise HelloAgentsError(f"{' and '.join(columns)} could each be the {part}. Rename one.")
        if columns:
            values[part] = row.pop(columns[0])
    text, reference, name = (None if values.get(p) == "" else values.get(p) for p in NAMES)
    if not isinstance(text, str) or not text.strip():
        raise HelloAgentsError(f"{place} has no text as its input. Fill it in, or remove it.")
    return Case(text, reference, default_id if name is None else str(name), row)
