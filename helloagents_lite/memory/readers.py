"""Get the text out of a file. Each library is imported when its first file comes."""

import csv
import io
import logging
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast

from ..errors import HelloAgentsError
from ..textfile import decode
from .tables import table_lines

log = logging.getLogger(__name__)

MAX_FILE = 100_000_000  # bytes, also for an Office file when it is unpacked
MAX_TEXT = 20_000_000  # characters
MAX_CELLS = 2_000_000
MAX_PAGES = 10_000
VERSION = b"2"  # Raise it when a reader improves, and stored files are read again.
BODY = re.compile(r"/(sheet\d+|sharedStrings|document|slide\d+)\.xml$")
CELL = re.compile(rb"</(?:\w+:)?(?:c|row)>")
OLD_FORMATS = {".doc": ".docx", ".rtf": ".docx", ".ppt": ".pptx", ".xls": ".xlsx"}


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
            _check(length := length + len(part), MAX_TEXT, "characters")
    except DocumentError as error:
        raise DocumentError(f"Cannot read {path}: {error}") from None
    except Exception as error:  # On a damaged file, these libraries raise almost anything.
        if hasattr(error, "limit"):  # one of anydoc's own, such as the area that a sheet covers
            raise DocumentError(f"Cannot read {path}: {error}. Split it.") from None
        raise DocumentError(
            f"Cannot read {path}: it is damaged, has a password, or is not really a {path.suffix} "
            f"file ({error!r:.100}). Open it, and save a new copy."
        ) from error
    if not any(part.strip() for part in parts):  # Not an error: emptying a note is an edit.
        if path.suffix.lower() in (".docx", ".pptx"):
            raise DocumentError(f"{path} has no text. If it holds only pictures, run OCR on them.")
        log.warning("%s has no text, so no search will find it.", path)
    text = re.sub("[\ud800-\udfff]", "\ufffd", "".join(parts))  # SQLite stores no half character.
    return re.sub(r" ?\n( *\n)+", "\n\n", text)


def read_text(file: io.BytesIO) -> Iterator[str]:
    if (text := decode(file.read())) is None:
        raise DocumentError("it is not text, or its encoding is unclear. Save it again as UTF-8.")
    _check(len(text), MAX_TEXT, "characters")
    yield text


def read_html(file: io.BytesIO) -> Iterator[str]:
    from .webpage import page_text

    return page_text("".join(read_text(file)))


def read_csv(file: io.BytesIO) -> Iterator[str]:
    text = re.sub(r"\Asep=.\n", "", "".join(read_text(file)))  # a hint for Excel
    lines = text[:10_000].splitlines()
    separator = max("\t;,|", key=lambda mark: sum(mark in line for line in lines))
    _check(len(text) + 2 * text.count(separator), MAX_TEXT, "characters")  # Each becomes " | ".
    *rows, end = csv.reader(io.StringIO(f"{text}\nEND"), delimiter=separator, skipinitialspace=True)
    if end != ["END"]:  # An open quote takes the rest of the file for one cell.
        raise DocumentError(f"row {len(rows) + 1} opens a quote that is never closed. Close it.")
    return table_lines([(cell, 1, 1) for cell in row] for row in rows)


def read_office(file: io.BytesIO) -> Iterator[str]:
    from .office import office_text
    from .ooxml import spelled_out

    with zipfile.ZipFile(file) as archive:
        _check(sum(part.file_size for part in archive.infolist()), MAX_FILE, "bytes when unpacked")
        xml = b"".join(map(archive.read, filter(BODY.search, archive.namelist())))
        _check(len(CELL.findall(xml)), MAX_CELLS, "cells")
        _check(len(re.sub(rb"<[^<>]*>", b"", xml).decode(errors="ignore")), MAX_TEXT, "characters")
        title, data, remarks = spelled_out(archive)
    yield f"{title}\n\n"
    yield from office_text(data, cast(Any, Path(file.name).suffix[1:].lower()))
    yield "\n\n".join(remarks)


def read_pdf(file: io.BytesIO) -> Iterator[str]:
    from pypdf import PdfReader

    from . import pdf

    pages, blank = PdfReader(file).pages, []
    _check(len(pages), MAX_PAGES, "pages")
    for number, page in enumerate(pages, 1):
        notes = dict.fromkeys(pdf.filled_in(note.get_object()) for note in page.annotations or [])
        if not (text := pdf.page_text(page)).strip():
            blank.append(number)
        if text.strip() or any(notes):
            yield text + "".join(notes) + "\n\n"
    if len(blank) == len(pages):
        raise DocumentError("it has no text, so it is probably scanned. Run OCR on it first.")
    if blank:
        log.warning("%s has no text on pages %s. If they are scanned, run OCR.", file.name, blank)


def _check(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise DocumentError(f"it has over {limit:,} {unit}. Split it.")


READERS: dict[str, Callable[[io.BytesIO], Iterator[str]]] = {
    **dict.fromkeys([".txt", ".md", ".markdown", ".rst"], read_text),
    **dict.fromkeys([".csv", ".tsv"], read_csv),
    **dict.fromkeys([".html", ".htm"], read_html),
    ".pdf": read_pdf,
    **dict.fromkeys([".docx", ".pptx", ".xlsx"], read_office),
}
