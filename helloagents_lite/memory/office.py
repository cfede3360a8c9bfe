"""Word, PowerPoint and Excel files, which the library anydoc parses on this computer."""

from collections.abc import Iterable, Iterator
from typing import Any

import anydoc

from .tables import Cell, table_lines

ROMAN = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]


def office_text(data: bytes, kind: anydoc.Format) -> Iterator[str]:
    document = anydoc.to_document(data, kind)
    yield from _blocks(document.blocks)
    for note in document.notes:
        yield from _blocks(note.blocks)


def _blocks(blocks: Iterable[Any]) -> Iterator[str]:
    for block in blocks:
        if block.table and all(len(row) == 1 for row in block.table.grid):  # a mere frame
            yield from (text for row in block.table.grid for text, _, _ in _cells(row))
        elif block.table:
            yield from table_lines(map(_cells, block.table.grid))
        elif block.list:
            for number, item in enumerate(block.list.items, block.list.start):
                yield f"{item.marker_label or _marker(block.list.marker, number)} "
                yield from _blocks(item.blocks)
        elif block.blocks:
            yield from _blocks(block.blocks)
        elif text := block.text or "".join(map(_inline, block.content or [])):
            yield text + "\n\n"


def _cells(row: Iterable[Any]) -> Iterator[Cell]:
    for cell in filter(None, (slot.cell for slot in row)):
        yield "".join(_blocks(cell.blocks)), cell.row_span, cell.col_span


def _inline(inline: Any) -> str:
    if inline.kind == "checkbox":
        return "☑" if inline.checked else "☐"
    text: str = inline.text or "".join(map(_inline, inline.content or []))
    if inline.style and inline.style.strike:
        return f"~~{text}~~"
    return {"line_break": "\n", "math": f"${text}$"}.get(inline.kind, text)


def _marker(kind: str, number: int) -> str:
    marker = str(number)
    if kind.endswith("alpha"):
        marker = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif kind.endswith("roman") and number < 40:
        marker = "x" * (number // 10) + ROMAN[number % 10]
    return "-" if kind == "bullet" else f"{marker.upper() if 'upper' in kind else marker}."
