"""The text of one page of a PDF, which stores only where each character is drawn."""

import math
import re
import unicodedata
from typing import Any, NamedTuple

from pypdf import PageObject, mult

from ..words import CJK, RADICAL_TABLE
from .text import LOWERED

# A PDF breaks a long line of Chinese inside a word, and draws some characters as radicals.
WRAPPED = re.compile(rf"(?<=\S{{20}}[{CJK}，、])\n(?=[{CJK}])")
RADICALS = RADICAL_TABLE | {n: unicodedata.normalize("NFKC", chr(n)) for n in range(0x2F00, 0x2FD6)}


class Piece(NamedTuple):
    text: str
    size: float
    height: float  # of its baseline


def page_text(page: PageObject) -> str:
    """Small text that is raised or lowered is marked, or ten squared would read as 102."""
    text, was_raised, line = "", False, Piece("", 0, 0)
    for piece in _pieces(page):
        is_small = piece.size < 0.9 * line.size and not text.endswith("\n")
        lift = (piece.height - line.height) / line.size if is_small else 0
        is_raised = 0.15 < lift < 0.7 and not piece.text[0].isspace()
        if is_raised:
            text += piece.text if was_raised else f"^{piece.text}"
        elif -0.5 < lift < -0.05 and not piece.text[0].isspace():
            text += piece.text.translate(LOWERED)
        else:
            text += piece.text
            line = piece if piece.text.strip() else line
        was_raised = is_raised
    return WRAPPED.sub("", text.translate(RADICALS))


def _pieces(page: PageObject) -> list[Piece]:
    pieces: list[Piece] = []
    rise = shown_rise = 0.0  # Some programs raise text with Ts, which pypdf's matrices leave out.

    def on_operator(operator: bytes, operands: Any, *matrices: Any) -> None:
        nonlocal rise, shown_rise
        rise = float(operands[0]) if operator == b"Ts" else rise
        shown_rise = rise if operator in (b"Tj", b"TJ") else shown_rise

    def on_text(text: str, page_matrix: Any, text_matrix: Any, font: Any, size: float) -> None:
        _, _, up_x, up_y, x, y = mult(text_matrix, page_matrix)
        if text:
            scale = math.hypot(up_x, up_y) or 1
            height = (x * up_x + y * up_y) / scale + shown_rise * scale
            pieces.append(Piece(text, size * scale, height))

    page.extract_text(visitor_operand_after=on_operator, visitor_text=on_text)
    return pieces


def filled_in(note: Any) -> str:
    """What was typed in a form's field or in a comment is no part of the page's own text."""
    if not hasattr(note, "get"):  # a reference to nothing
        return ""
    if note.get("/Subtype") != "/Widget":
        is_comment = note.get("/Contents") and note.get("/Subtype") not in ("/Link", "/Popup")
        return f"\nComment: {note['/Contents']}" if is_comment else ""
    value, name = (note.get_inherited(key, "") for key in ("/V", "/T"))
    value = ", ".join(value) if isinstance(value, list) else value
    is_filled = value and isinstance(value, str)
    return f"\n{note.get_inherited('/TU', name)}: {value.removeprefix('/')}" if is_filled else ""
