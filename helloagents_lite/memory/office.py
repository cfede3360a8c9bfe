"""Word, PowerPoint and Excel files, which the library anydoc parses on this computer."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import anydoc

from .numerals import numeral
from .tables import Cell, table_lines

LABELLED = re.compile(r"⟦(\w*) (?:(\d+)|(\w*))⟧")  # a style and a number, from ooxml.py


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
                style = block.list.marker
                usual = "-" if style == "bullet" else f"{numeral(number, style)}."
                yield _with_numerals(item.marker_label or usual) + " "
                yield from _blocks(item.blocks)
        elif block.blocks:
            yield from _blocks(block.blocks)
        elif text := block.text or "".join(map(_inline, block.content or [])):
            yield _with_numerals(text) + "\n\n"  # A heading holds its own number.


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


def _with_numerals(text: str) -> str:
    return LABELLED.sub(lambda m: numeral(int(m[2]), m[1]) if m[2] else m[3], text)
