"""CSV files, as spreadsheets save and open them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from ..errors import HelloAgentsError
from ..keys import hide_keys
from ..textfile import replace_file

# The first is in no real file. It reads a single column, in which a comma is only a comma.
SEPARATORS = "\x1f,;\t|，；"
LINES_ABOVE_HEADER = 20
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"[\s']*+(?!-\d+(?:\.\d+)?\Z)[=+\-@＝＋－＠]")


def save_csv(table: pd.DataFrame, path: str | Path) -> None:
    """Write a table that a spreadsheet opens with its Chinese intact, and runs no cell of."""
    if isinstance(table.columns, pd.MultiIndex):
        table = table.set_axis([" ".join(map(str, names)) for names in table.columns], axis=1)
    if any(table.index.names):  # A summary from `groupby` has its labels in the index.
        table = table.reset_index()
    cells = [[_as_cell(value) for value in row] for row in table.itertuples(index=False)]
    safe = pd.DataFrame(cells, columns=table.columns.map(_as_cell), dtype=object)
    # Without the byte order mark, Excel reads the file in a local encoding.
    text = "\ufeff" + hide_keys(safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC))
    replace_file(Path(path), text.encode(errors="backslashreplace").decode())


def _as_cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if value is None or pd.api.types.is_number(value):
        return value
    return f"'{value}" if FORMULA.match(str(value)) else value


def read_rows(
    text: str, known_names: Callable[[list[str]], int]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's place and texts. `known_names` counts a header's familiar cells."""
    lines = io.StringIO(text).readlines()
    start, separator = _find_header(lines, known_names)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        header = [name.strip() for name in next(reader)]
        names = [name.casefold() for name in header if name]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise HelloAgentsError(f"two columns are called {repeated[0]!r}. Rename one.")
        line = start + reader.line_num + 1
        for row in reader:
            cells = [_from_cell(cell.strip()) for cell in row]
            # Files that were joined repeat the header, and a Markdown table has a rule under it.
            if cells != header and not all(re.fullmatch("(:?---+:?)?", cell) for cell in cells):
                yield f"line {line}", _name_cells(header, cells, line, separator)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise HelloAgentsError(
            f"line {line} cannot be read ({error}). Look for a quotation mark that is not closed "
            "or not doubled. For very long texts, use JSONL."
        ) from None


def _find_header(lines: list[str], known_names: Callable[[list[str]], int]) -> tuple[int, str]:
    """The line and the separator that give the most known names. Titles above it are skipped."""
    filled = (number for number, line in enumerate(lines) if line.strip(f"{SEPARATORS} \n"))
    choices = [(n, mark) for n in islice(filled, LINES_ABOVE_HEADER + 1) for mark in SEPARATORS]

    def likeness(choice: tuple[int, str]) -> int:
        number, separator = choice
        return known_names([cell.strip().strip('"') for cell in lines[number].split(separator)])

    if not choices or not likeness(best := max(choices, key=likeness)):
        raise HelloAgentsError("it has no header. Start it with a row such as: input,reference")
    return best


def _from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell


def _name_cells(header: list[str], cells: list[str], line: int, separator: str) -> dict[str, str]:
    width = max(number for number, name in enumerate(header, 1) if name)
    if any(cells[width:]):
        raise HelloAgentsError(
            f"line {line} has more cells than the header. "
            f'Put "quotation marks" around a text that has {separator!r} in it.'
        )
    if len(cells) < width and (stray := re.search(f"[{SEPARATORS}、]", "".join(cells))):
        raise HelloAgentsError(
            f"line {line} has too few cells, and a {stray[0]!r} in one. "
            f"Put {separator!r} between all its {width} cells, even the empty ones."
        )
    padded = cells + [""] * len(header)
    return {name: cell for name, cell in zip(header, padded, strict=False) if name}
