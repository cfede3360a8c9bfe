"""The exam's files: a header with the format's version, and then one JSON object a line."""

import json
from contextlib import suppress
from pathlib import Path

from ...errors import HelloAgentsError
from ...keys import hide_keys
from ...messages import Json, mend


def add_line(path: Path, /, **fields: object) -> None:
    line = hide_keys(json.dumps(mend(fields), ensure_ascii=False))
    # The break goes first, to end a line that a kill left half written.
    start = "\n" if path.exists() else ""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.write(start + line)


def read_lines(path: Path, kind: str, newest: int) -> tuple[Json, list[Json]]:
    """The header, and every line that is whole."""
    if not path.is_file():
        raise HelloAgentsError(f"There is no file at {path}.")
    lines = []
    for line in path.read_bytes().splitlines():
        with suppress(ValueError, TypeError, RecursionError):
            lines.append(dict(json.loads(line)))
    if not lines or not isinstance(lines[0].get(kind), int):
        raise HelloAgentsError(f"{path} is damaged, or is not one of the exam's files.")
    if lines[0][kind] > newest:
        raise HelloAgentsError(f"{path} has a newer format. Update the course to read it.")
    return lines[0], lines[1:]
