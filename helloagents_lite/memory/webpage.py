"""The text that a browser would show of an HTML page."""

import re
from collections.abc import Generator, Iterator
from typing import Any

from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag

from .numerals import numeral
from .tables import Cell, table_lines
from .text import LOWERED

BLOCKS = re.compile(
    r"p|div|h[1-6]|title|section|article|aside|header|footer|nav|main|caption|[uod]l|pre"
    r"|blockquote|figure|figcaption|details|summary|address|form|hr"
)
# What stands before and after an element. Without it, ten squared would read as 102.
MARKS = {"sup": ("^", ""), "msqrt": ("√(", ")")}
MARKS |= dict.fromkeys(["del", "s", "strike"], ("~~", "~~"))
MARKS |= dict.fromkeys(["br", "li", "tr", "dt", "dd"], ("\n", ""))
MARKS |= dict.fromkeys(["td", "th", "button", "option", "textarea", "annotation"], (" ", ""))
LIST_STYLES = {"a": "lower_alpha", "A": "upper_alpha", "i": "lower_roman", "I": "upper_roman"}
FORMULAS = {"mfrac": ")/(", "msup": ")^(", "msub": ")_("}


def page_text(markup: str) -> Iterator[str]:
    return _text(BeautifulSoup(markup, "lxml"))


def _text(element: Tag) -> Iterator[str]:
    stack: list[Any] = element.contents[::-1]  # Unclosed tags nest deeper than Python can recurse.
    while stack:
        node = stack.pop()
        if type(node) is str:
            yield node
        elif type(node) is NavigableString:  # Comments, scripts and styles are subclasses.
            yield re.sub(r"\s+", " ", node)
        elif isinstance(node, Generator):
            yield from node
        elif isinstance(node, Tag):
            gap = "\n\n" if BLOCKS.fullmatch(node.name) else ""
            kind = "del" if "line-through" in str(node.get("style")) else node.name
            before, after = MARKS.get(kind, ("", ""))
            stack += [after + gap, *reversed(_inside(node)), gap + before]


def _inside(node: Any) -> list[Any]:
    if node.name == "pre":
        return [str(node.get_text())]
    if node.name == "sub":
        return [node.get_text().translate(LOWERED)]
    if node.name == "table" and not node.table:  # Nested ones lay out the page.
        rows = [_take_cells(row) for row in reversed(node("tr"))]
        return [*node.contents, "\n\n", table_lines(reversed(rows))]
    if node.name in FORMULAS and len(parts := node(True, recursive=False)) == 2:
        return ["(", parts[0], FORMULAS[node.name], parts[1], ")"]
    if node.name == "input" and node.get("type") in ("checkbox", "radio"):
        return ["☑" if node.has_attr("checked") else "☐"]
    if node.name == "input" and node.get("type") not in ("hidden", "password"):
        return [f" {node.get('value', '')} "]
    if node.name == "select":
        return list(node("option", selected=True) or node.contents)
    if node.name == "ol":
        _number_items(node)
    return list(node.contents)


def _number_items(parent: Any) -> None:
    items, step = parent("li", recursive=False), -1 if parent.has_attr("reversed") else 1
    number = _number(parent, "start", 1 if step > 0 else len(items))
    for item in items:
        number = _number(item, "value", number)
        item.insert(0, f"{numeral(number, LIST_STYLES.get(parent.get('type'), ''))}. ")
        number += step


def _take_cells(row: Tag) -> list[Cell]:
    """Empty a row from its end, since an unclosed cell holds those that follow it."""
    cells = []
    for cell in reversed(row.find_all(["td", "th"])):
        cells.append(("".join(_text(cell)), _number(cell, "rowspan"), _number(cell, "colspan")))
        cell.decompose()
    return cells[::-1]


def _number(element: Tag, name: str, default: int = 1) -> int:
    found = re.search("[1-9][0-9]{0,8}", str(element.get(name)))
    return int(found[0]) if found else default
