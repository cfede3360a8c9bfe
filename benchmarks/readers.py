"""Whether a file ten times as large takes about ten times as long to add to a knowledge base.

python benchmarks/readers.py
"""

import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import docx
import openpyxl
import pptx
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from pptx.util import Inches

from helloagents_lite import HelloAgentsError
from helloagents_lite.memory import KnowledgeBase

Rows = list[list[str]]
USUAL = 1_000  # rows or paragraphs
PAGE = 25  # rows on a slide or a page


def rows(count: int) -> Rows:
    return [[f"Train G{n}", "leaves Chengdu at noon", f"{n % 500} yuan"] for n in range(count)]


def text(path: Path, table: Rows) -> None:
    path.write_text("\n".join(",".join(row) for row in table) + "\n成都", encoding="gbk")


def page(path: Path, table: Rows) -> None:
    lines = "".join(f"<b>{row[0]}</b> {row[1]}<br>" for row in table)
    cells = "".join("<tr><td>" + "<td>".join(row) for row in table)
    path.write_text(f"<div>{lines}</div><table>{cells}</table>", encoding="utf-8")


def word(path: Path, table: Rows) -> None:
    document = docx.Document()
    for row in table:
        document.add_paragraph(" ".join(row)).add_run("2").font.superscript = True
    document.save(str(path))


def slides(path: Path, table: Rows) -> None:
    deck, inch = pptx.Presentation(), Inches(1)
    for start in range(0, len(table), PAGE):
        box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(*[inch] * 4)
        box.text = "\n".join(map(" ".join, table[start : start + PAGE]))
    deck.save(str(path))


def sheet(path: Path, table: Rows) -> None:
    book = openpyxl.Workbook(write_only=True)
    cells = book.create_sheet()
    for row in table:
        cells.append(row)
    book.save(path)


def pdf(path: Path, table: Rows) -> None:
    with PdfPages(path) as pages:
        for start in range(0, len(table), PAGE):
            figure = Figure()
            figure.text(0, 0, "\n".join(map(" ".join, table[start : start + PAGE])))
            pages.savefig(figure)


WRITERS: dict[str, Callable[[Path, Rows], None]] = {
    ".txt": text,
    ".csv": text,
    ".html": page,
    ".docx": word,
    ".pptx": slides,
    ".xlsx": sheet,
    ".pdf": pdf,
}


def seconds(path: Path) -> float:
    """The CPU time of one `add_file`."""
    with KnowledgeBase() as kb:
        start = time.process_time()
        kb.add_file(path)
        return time.process_time() - start


def main(folder: Path) -> None:
    for suffix, write in WRITERS.items():
        costs = []
        for count in (USUAL, 10 * USUAL):
            write(path := folder / f"{count}{suffix}", rows(count))
            costs.append(min(seconds(path) for _ in range(3)))
        print(
            f"{suffix:6} {costs[0]:.3f} s, then {costs[1]:.3f} s: {costs[1] / costs[0]:.1f} times"
        )
    sheet(path := folder / "too large.xlsx", [["1"] * 10] * 200_000)
    start = time.process_time()
    with suppress(HelloAgentsError):
        raise SystemExit(f"A workbook past the limit was read, in {seconds(path):.1f} s.")
    print(f"200,000 rows of 10 cells are refused in {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
