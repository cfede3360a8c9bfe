"""Get the text out of a file. Each library is imported when its first file comes."""

import datetime
import io
import logging
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from ..errors import HelloAgentsError
from ..textfile import decode

log = logging.getLogger(__name__)

MAX_FILE = 100_000_000  # bytes, also for an Office file when it is unpacked
MAX_TEXT = 20_000_000  # characters
MAX_CELLS = 2_000_000
OLD_FORMATS = {".doc": ".docx", ".rtf": ".docx", ".ppt": ".pptx", ".xls": ".xlsx"}
HTML_BLOCKS = re.compile(
    r"p|div|h[1-6]|title|section|article|aside|header|footer|nav|main|table|caption|[uod]l|pre"
    r"|blockquote|figure|figcaption|details|summary|address|form|hr"
)
HTML_MARKS = {"td": " | ", "th": " | ", "sup": "^", "button": " ", "option": " "}
HTML_MARKS |= dict.fromkeys(["br", "li", "tr", "dt", "dd"], "\n")
OFFICE_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, second copies, settings, and the pinyin above a character.
OFFICE_SKIPPED = ("del", "moveFrom", "Fallback", "pPr", "rPr", "rt")
# Without these, a half in an equation would read as 12.
EQUATION_PARTS = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "d": "({})"}
EQUATION_PARTS |= {"rad": "√({})", "deg": "{}, "}


class DocumentError(HelloAgentsError):
    """One file cannot be read."""


def read_bytes(path: Path) -> bytes:
    suffix = path.suffix.lower()
    try:
        if re.search("[\ud800-\udfff]", str(path)):
            raise DocumentError(f"The name {str(path)!a} is not UTF-8. Rename the file.")
        if not path.is_file():
            raise DocumentError(f"There is no file {path}. For a folder, use sync.")
        if suffix not in READERS:
            kinds = OLD_FORMATS.get(suffix) or f"one of {', '.join(READERS)}"
            raise DocumentError(
                f"Cannot read {path}: there is no reader for it. Save it as {kinds}."
            )
        if path.stat().st_size > MAX_FILE:
            raise DocumentError(f"Cannot read {path}: it is over {MAX_FILE:,} bytes. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise DocumentError(f"Cannot read {path}: {error.strerror}.") from None


def read_document(path: Path, data: bytes) -> str:
    """Return the text in a file's bytes, read by its suffix, or raise `DocumentError`."""
    file, parts, length = io.BytesIO(data), [], 0
    file.name = str(path)
    try:
        for part in READERS[path.suffix.lower()](file):
            parts.append(part)
            if (length := length + len(part)) > MAX_TEXT:
                raise DocumentError(f"it has over {MAX_TEXT:,} characters. Split it.")
    except DocumentError as error:
        raise DocumentError(f"Cannot read {path}: {error}") from None
    except Exception as error:  # On a damaged file, these libraries raise almost anything.
        raise DocumentError(
            f"Cannot read {path}: it is damaged, has a password, or is not really a {path.suffix} "
            f"file ({error!r:.100}). Open it, and save a new copy."
        ) from error
    if not any(part.strip() for part in parts):  # Not an error: emptying a note is an edit.
        log.warning("%s has no text, so no search will find it.", path)
    # A PDF can hold half of a character, which no database can store.
    return re.sub("[\ud800-\udfff]", "\ufffd", "".join(parts))


def read_text(file: io.BytesIO) -> Iterator[str]:
    if (text := decode(file.read())) is None:
        raise DocumentError(
            "it is not text, or has a rare encoding. Open it, choose Save As, and set the "
            "encoding to UTF-8."
        )
    yield text


def read_html(file: io.BytesIO) -> Iterator[str]:
    from bs4 import BeautifulSoup
    from bs4.element import NavigableString, Tag

    parts = []
    # A stack, since unclosed tags nest deeper than Python can recurse.
    stack: list[Any] = [BeautifulSoup("".join(read_text(file)), "html.parser")]
    while stack:
        node = stack.pop()
        if type(node) is str:
            parts.append(node)
        elif type(node) is NavigableString:  # Comments, scripts and styles are subclasses.
            parts.append(re.sub(r"\s+", " ", node))
        elif isinstance(node, Tag):
            gap = "\n\n" if HTML_BLOCKS.fullmatch(node.name) else ""
            inside = [str(node.get_text())] if node.name == "pre" else node.contents
            stack += [gap, *reversed(inside), HTML_MARKS.get(node.name, gap)]
    lines = (line.rstrip().removeprefix(" | ") for line in "".join(parts).split("\n"))
    yield re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def read_pdf(file: io.BytesIO) -> Iterator[str]:
    from pypdf import PdfReader

    pages, blank = PdfReader(file).pages, []
    for number, page in enumerate(pages, 1):
        if (text := page.extract_text()).strip():
            yield text + "\n\n"
        else:
            blank.append(number)
    if len(blank) == len(pages):
        raise DocumentError("it has no text, so it is probably scanned. Run OCR on it first.")
    if blank:
        log.warning("%s has no text on pages %s. If they are scanned, run OCR.", file.name, blank)


def read_word(file: io.BytesIO) -> Iterator[str]:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(_small_when_unzipped(file))
    parts = [_office_text(document.element)]
    for link in document.part.rels.values():
        if link.reltype.endswith(("/header", "/footer", "/footnotes", "/endnotes")):
            parts.append(_office_text(parse_xml(link.target_part.blob)))
    yield _not_blank("".join(parts))


def read_slides(file: io.BytesIO) -> Iterator[str]:
    import pptx

    parts = []
    for slide in pptx.Presentation(_small_when_unzipped(file)).slides:
        parts.append(_office_text(slide.element))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            parts.append(notes.text + "\n\n")
    yield _not_blank("".join(parts))


def read_sheets(file: io.BytesIO) -> Iterator[str]:
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    cells = 0
    with (
        closing(
            load_workbook(_small_when_unzipped(file), read_only=True, data_only=True)
        ) as results,
        closing(load_workbook(file, read_only=True)) as formulas,
    ):
        for sheet, twin in zip(results.worksheets, formulas.worksheets, strict=True):
            yield f"\n{sheet.title}\n"
            for each in (sheet, twin):
                each.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
            for row, typed in zip(sheet.rows, twin.values, strict=True):
                if (cells := cells + 1 + len(row)) > MAX_CELLS:
                    raise DocumentError(f"it has over {MAX_CELLS:,} cells. Split it.")
                if any(texts := list(map(_cell_text, row, typed))):
                    yield " | ".join(texts).rstrip(" |").replace("\n", " ") + "\n"


def _cell_text(cell: Any, typed: object) -> str:
    value, style = cell.value, cell.number_format or ""
    if value is None:  # A formula has no result until a spreadsheet program has saved the file.
        return typed if isinstance(typed, str) and cell.data_type != "str" else ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) not in (int, float):
        return str(value)
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        return f"{value * 100:.15g}%"
    # Excel keeps 15 digits, and the style 000 shows 7 as 007.
    digits = f"{value:.15g}" if isinstance(value, float) else str(value)
    return digits.zfill(len(style) if set(style) == {"0"} else 0)


def _office_text(element: Any) -> str:
    """Word and PowerPoint both keep text (t) in paragraphs (p), table cells (tc) and rows (tr).

    Walking the XML also finds text boxes and tracked insertions, which `paragraph.text` misses.
    """
    name = str(element.tag).rpartition("}")[2]
    if name in OFFICE_SKIPPED:
        return ""
    if name == "t":
        return str(element.text or "")
    text = "".join(_office_text(child) for child in element)
    if text and name == "r" and _is_raised(element):
        return f"^{text}"  # or ten squared would read as 102
    if text and name in EQUATION_PARTS:
        return EQUATION_PARTS[name].format(text)
    if name == "tc":
        return " ".join(text.split()) + " | "
    if name == "tr":
        return text.removesuffix(" | ") + "\n"
    return text + "\n\n" if name == "p" and text else OFFICE_MARKS.get(name, text)


def _is_raised(run: Any) -> bool:
    """Word marks a superscript with `vertAlign`, and PowerPoint with a `baseline` above zero."""
    in_word = any("superscript" in mark.values() for mark in run.iterfind("{*}rPr/{*}vertAlign"))
    heights = (style.get("baseline", "") for style in run.iterfind("{*}rPr"))
    return in_word or any(re.match("[1-9]", height) for height in heights)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise DocumentError("it has no text. If it holds only pictures, run OCR on them first.")
    return text


def _small_when_unzipped(file: io.BytesIO) -> io.BytesIO:
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE:
            raise DocumentError(f"it is over {MAX_FILE:,} bytes when unpacked. Split it.")
    return file


READERS: dict[str, Callable[[io.BytesIO], Iterator[str]]] = {
    **dict.fromkeys([".txt", ".md", ".markdown", ".rst", ".csv", ".tsv"], read_text),
    **dict.fromkeys([".html", ".htm"], read_html),
    ".pdf": read_pdf,
    ".docx": read_word,
    ".pptx": read_slides,
    ".xlsx": read_sheets,
}
