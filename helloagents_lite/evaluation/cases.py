"""A case, and the files that hold them."""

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
# What a field's column may be called, in any letter case. Its own name wins over the others.
NAMES = {
    "input": ("input", "question", "prompt", "问题", "输入"),
    "reference": ("reference", "answer", "expected", "答案", "参考答案"),
    "id": ("id", "编号"),
}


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
    """Read a JSONL or CSV file that has an `input` column, and usually a `reference`."""
    path = Path(path)
    try:
        cases: dict[str, Case] = {}
        for line, row in _rows(path):
            case = _to_case(row, line, default_id=str(len(cases) + 1))
            if case.id in cases:
                raise HelloAgentsError(f"line {line} repeats the id {case.id!r}. Give it its own.")
            cases[case.id] = case
        if not cases:
            raise HelloAgentsError("it has no cases.")
    except HelloAgentsError as error:
        raise HelloAgentsError(f"Cannot load {path}: {error}") from None
    return list(cases.values())


def _rows(path: Path) -> Iterator[tuple[int, Json]]:
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _json_rows(_read(path))
    if suffix in (".csv", ".tsv", ".txt"):
        return read_rows(_read(path), _known_names)
    raise HelloAgentsError('give a .jsonl or .csv file. In Excel, use Save As, then "CSV UTF-8".')


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise HelloAgentsError(f"it is over {MAX_BYTES // 10**6} MB. Split it.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise HelloAgentsError(f"{error.strerror}.") from None
    if text is None:
        raise HelloAgentsError('it is not readable text. In Excel, use Save As, then "CSV UTF-8".')
    return text


def _json_rows(text: str) -> Iterator[tuple[int, Json]]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = from_json(line)
        except ValueError as error:
            problem = str(error).replace(" at line 1 ", " at ")
            raise HelloAgentsError(
                f"line {number} is not JSON ({problem}). Write one whole object on each line."
            ) from None
        if not isinstance(row, dict):
            raise HelloAgentsError(f'line {number} must be one object, such as {{"input": "..."}}.')
        yield number, row


def _columns_for(part: str, columns: Iterable[str]) -> list[str]:
    found = [column for column in columns if column.strip().casefold() in NAMES[part]]
    return [column for column in found if column.strip().casefold() == part] or found


def _known_names(cells: list[str]) -> int:
    has_input = bool(_columns_for("input", cells))
    return sum(bool(_columns_for(part, cells)) for part in NAMES) if has_input else 0


def _to_case(row: Json, line: int, default_id: str) -> Case:
    values = {}
    for part in NAMES:
        columns = _columns_for(part, row)
        if len(columns) > 1:
            raise HelloAgentsError(f"{' and '.join(columns)} could each be the {part}. Rename one.")
        value = row.pop(columns[0]) if columns else None
        values[part] = None if value == "" else value
    if not isinstance(values["input"], str) or not values["input"].strip():
        raise HelloAgentsError(f"line {line} has no text as its input. Fill it in, or remove it.")
    name = default_id if values["id"] is None else str(values["id"])
    return Case(values["input"], values["reference"], name, row)
