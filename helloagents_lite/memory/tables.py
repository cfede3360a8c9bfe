"""Tables as text: a row to a line, and the header in every passage."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from .text import CHUNK, chunks

Cell = tuple[str, int, int]  # its text, and how many rows and columns it spans
LABEL = 100  # characters, the most that is repeated of a merged cell or a caption
WIDEST = 16_384  # columns that a merged cell can reach, as in Excel
NUMBER = re.compile(r"(?!(?:19|20)\d\d\b)(?<!\d)-?\d[\d.,]*")  # but no year, which may be a header
# Two or more rows, ours or Markdown's, after the short line that may be their caption.
TABLE = re.compile(rf"^([^|\n]{{1,{LABEL}}}\n\n?)?((?:(?=\||.* \| |[-: ]+\|).*$\n?){{2,}})", re.M)


def table_lines(rows: Iterable[Iterable[Cell]]) -> Iterator[str]:
    """A line for each row, and an empty line where another table starts lower on the sheet.

    After a gap, a row is a new header if no cell of it looks like one above it in its column.
    """
    seen: set[tuple[int, str]] = set()
    titles, has_header, is_after_gap = "", False, False
    for row in _grid(rows):
        line = " | ".join(row) + "\n" if any(row) else ""
        if len(set(row) - {""}) < 2:  # It is empty, or a title, which goes with the rows below.
            is_after_gap |= not line or any((column, "0") in seen for column in range(len(row)))
            titles += line
            continue
        shapes = {(column, NUMBER.sub("0", cell)) for column, cell in enumerate(row) if cell}
        if is_after_gap and seen and not shapes & seen:
            yield "\n"
            seen = set()
        elif has_header:
            seen |= shapes
        yield titles + line
        titles, has_header, is_after_gap = "", True, False
    yield titles + "\n"


def _grid(rows: Iterable[Iterable[Cell]]) -> Iterator[list[str]]:
    """Repeat a merged cell in each place that it covers, so that a row can be read alone."""
    covered: dict[int, tuple[str, int]] = {}  # by column: a label, and the last row that it reaches
    for number, cells in enumerate(rows):
        row = {column: label for column, (label, last) in covered.items() if last >= number}
        column = 0
        for text, height, width in cells:
            while column in row:
                column += 1
            line = " ".join(text.split()).replace("|", "¦")
            for place in range(column, min(column + width, WIDEST)):
                row[place] = line if len(line) <= LABEL else line[:LABEL] + "…"
                covered[place] = (row[place], number + height - 1)
            row[column] = line
        yield [row.get(column, "") for column in range(max(len(covered), len(row)))]


def passages(text: str) -> Iterator[str]:
    """Chunks, except that a table is cut between rows, and each piece starts with its header."""
    parts = TABLE.split(text) if len(text) > CHUNK else [text]
    yield from chunks(parts[0])
    for caption, table, prose in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        yield from _table_passages(caption or "", table.splitlines(keepends=True))
        yield from chunks(prose)


def _table_passages(caption: str, rows: list[str]) -> Iterator[str]:
    height = _header_height(rows[:10])
    header, body = caption + "".join(rows[:height]), ""
    if len(header) > 2 * CHUNK:  # prose that happens to hold a bar
        header, height = "", 0
        body = caption
    room = max(CHUNK - len(header), CHUNK // 2)
    for row in rows[height:]:
        if body and len(body) + len(row) > room:
            yield (header + body).rstrip()
            body = ""
        if len(row) <= room:
            body += row
        else:
            yield from (header + piece for piece in chunks(row, room))
    if body:
        yield (header + body).rstrip()


def _header_height(rows: list[str]) -> int:
    """A header ends at the first fairly full row, after any titles and merged headings."""
    # The first column is left out, since a header's corner is often empty.
    table = [[cell.strip() for cell in row.removeprefix("|").split("|")[1:]] for row in rows]
    filled = [sum(map(bool, cells)) for cells in table]
    for height, cells in enumerate(table[:-1], 1):
        is_merged = any(left and left == right for left, right in pairwise(cells))
        if 3 * filled[height - 1] >= 2 * max(filled) and not is_merged:
            return height
    return 1
