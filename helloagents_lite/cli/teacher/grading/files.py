"""List what was handed in, inside zips too. A name from a zip is never used as a path."""

import itertools
import os
import re
import shutil
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from ....errors import HelloAgentsError
from ....textfile import decode

MAX_NOTEBOOK_BYTES = 50 * 10**6
MAX_STUDENT_BYTES = 200 * 10**6  # one student's zip, and again all that is unpacked from it
MAX_CLASS_BYTES = 10 * 10**9
MAX_FILES = 20_000
MAX_NESTING = 3

LITTER = re.compile(r"\.(?!.*_assignsubmission_).+|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
NOTEBOOK_NAME = re.compile(r"\.ipynb([^.]*\.(ipynb|json|txt))?$", re.IGNORECASE)
NOTEBOOK_START = re.compile(rb'\s*\{\s*"(cells|nbformat|nbformat_minor)"\s*:')
CONTROL = re.compile(rb"[\0-\x1f\x7f]")

Parts = tuple[str, ...]
Opener = Callable[[], IO[bytes]]


@dataclass
class File:
    """A file or a folder. `notebook` is where to read it if it is one, and `problem` why not."""

    parts: Parts
    notebook: Path | None = None
    problem: str = ""
    is_folder: bool = False
    copy: Path | None = None  # where to read it, if files of every kind were asked for

    @property
    def name(self) -> str:
        return "/".join(self.parts)


@dataclass
class Entry:
    parts: Parts
    size: int = 0
    open: Opener | None = None  # None for a folder
    problem: str = ""


@dataclass
class Allowance:
    """What may still be unpacked. Zips inside a zip share one, so they cannot multiply it."""

    size: int = MAX_STUDENT_BYTES
    files: int = MAX_FILES

    def spend(self, *, size: int = 0, files: int = 0) -> None:
        self.size, self.files = self.size - size, self.files - files
        if self.size < 0:
            raise HelloAgentsError(f"it unpacks to over {MAX_STUDENT_BYTES // 10**6} MB")
        if self.files < 0:
            raise HelloAgentsError(f"it holds over {MAX_FILES:,} files")


def list_files(source: Path, store: Path, *, every_kind: bool = False) -> list[File]:
    """List a folder, a class's zip or one file. Notebooks, or all, are copied into `store`."""
    unpacker = Unpacker(store, every_kind)
    if not source.exists():
        raise HelloAgentsError(f"There is nothing at {source}.")
    if source.is_dir():
        return unpacker.whole_class(list(itertools.islice(_walk(source), MAX_FILES + 1)))
    if source.suffix.lower() != ".zip":
        return unpacker.whole_class([_on_disk(source.resolve(), (source.name,))])
    try:
        with zipfile.ZipFile(source) as archive:
            return unpacker.whole_class(_entries(archive, ()))
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise HelloAgentsError(f"{source} cannot be opened: {error}. Download it again.") from None


class Unpacker:
    """Copies files into one folder, under numbers."""

    def __init__(self, store: Path, every_kind: bool) -> None:
        self._every_kind = every_kind
        self._paths = (store / str(number) for number in itertools.count())
        self._size = 0

    def whole_class(self, entries: list[Entry]) -> list[File]:
        if len(entries) > MAX_FILES:
            raise HelloAgentsError(f"There are over {MAX_FILES:,} files. Grade them in parts.")
        files: list[File] = []
        for entry in entries:
            files += self._unpack(entry, Allowance(), depth=0)
            if self._size > MAX_CLASS_BYTES:
                limit = MAX_CLASS_BYTES // 10**9
                raise HelloAgentsError(f"It all unpacks to over {limit} GB. Grade it in parts.")
        return files

    def _unpack(self, entry: Entry, allowance: Allowance, depth: int) -> list[File]:
        if entry.problem or not entry.open:
            return [File(entry.parts, problem=entry.problem, is_folder=not entry.problem)]
        name = entry.parts[-1].lower()
        try:
            with entry.open() as stream:
                start = stream.read(200).removeprefix(b"\xef\xbb\xbf")
            named_notebook = NOTEBOOK_NAME.search(name)
            if name.endswith(".zip") or named_notebook and start.startswith(b"PK"):
                return self._unzip(entry, entry.open, allowance, depth + 1)
            if self._every_kind:
                allowance.spend(size=entry.size)
                return [File(entry.parts, copy=self._copy(entry.open, entry.size))]
            if not (named_notebook or NOTEBOOK_START.match(start)):
                return [File(entry.parts, problem="it is neither a notebook nor a zip")]
            if entry.size > MAX_NOTEBOOK_BYTES:
                limit = MAX_NOTEBOOK_BYTES // 10**6
                raise HelloAgentsError(f"it is over {limit} MB, so clear its outputs")
            allowance.spend(size=entry.size)
            return [File(entry.parts, notebook=self._copy(entry.open, entry.size))]
        except HelloAgentsError as error:
            return [File(entry.parts, problem=str(error))]
        except Exception as error:  # A damaged zip raises errors of many kinds.
            return [File(entry.parts, problem=f"it cannot be opened ({error!s:.200})")]

    def _unzip(self, entry: Entry, open: Opener, allowance: Allowance, depth: int) -> list[File]:
        if depth > MAX_NESTING:
            raise HelloAgentsError(f"its zips are nested over {MAX_NESTING} deep")
        if entry.size > MAX_STUDENT_BYTES:
            raise HelloAgentsError(f"it is over {MAX_STUDENT_BYTES // 10**6} MB")
        allowance.spend(size=entry.size if depth > 1 else 0)
        copy = self._copy(open, entry.size)
        # Each entry has this signature. Counting it is far quicker than reading a huge list.
        allowance.spend(files=copy.read_bytes().count(b"PK\1\2"))
        with zipfile.ZipFile(copy) as archive:
            entries = _entries(archive, entry.parts)
            files = [file for inner in entries for file in self._unpack(inner, allowance, depth)]
        copy.unlink()
        return files or [File(entry.parts, problem="it is empty")]

    def _copy(self, open: Opener, size: int) -> Path:
        self._size += size
        path = next(self._paths)
        with open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)  # zipfile stops at the size that an entry declares.
        return path


def _walk(folder: Path, above: Parts = ()) -> Iterator[Entry]:
    paths = sorted(folder.iterdir())
    names = _readable([os.fsencode(path.name) for path in paths])
    for path, name in zip(paths, names, strict=True):
        if LITTER.fullmatch(name):
            continue
        entry = _on_disk(path, (*above, name))
        yield entry
        if not entry.open and not entry.problem:
            yield from _walk(path, entry.parts)


def _on_disk(path: Path, parts: Parts) -> Entry:
    if path.is_symlink():  # An unpacked zip can hold a link to any of the teacher's files.
        return Entry(parts, problem="it is a link, and links are not followed")
    if not os.access(path, os.R_OK) or not (path.is_dir() or path.is_file()):
        return Entry(parts, problem="it cannot be read")
    if path.is_dir():
        return Entry(parts)
    return Entry(parts, path.stat().st_size, lambda: path.open("rb"))


def _entries(archive: zipfile.ZipFile, above: Parts) -> list[Entry]:
    members = archive.infolist()
    # Without flag 0x800, a name is in the packer's own encoding, which zipfile takes for cp437.
    encoded = [m.orig_filename.encode("utf-8" if m.flag_bits & 0x800 else "cp437") for m in members]
    entries = []
    for member, name in zip(members, _readable(encoded), strict=True):
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
        if not parts or any(map(LITTER.fullmatch, parts)):
            continue
        entry = Entry((*above, *parts), member.file_size)
        if member.flag_bits & 1:
            entry.problem = "it needs a password"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            entry.problem = "its compression is not the usual one, Deflate"  # Others have no bound.
        elif not name.endswith(("/", "\\")):
            entry.open = partial(archive.open, member)
        entries.append(entry)
    return entries


def _readable(names: list[bytes]) -> list[str]:
    """Decode the names that are not UTF-8 together, since one is too short to tell by."""
    names = [CONTROL.sub(b" ", name) for name in names]
    foreign = [name for name in names if name.decode(errors="ignore").encode() != name]
    lines = (decode(b"\n".join(foreign)) or "").split("\n")
    decoded = dict(zip(foreign, lines, strict=False))
    texts = [decoded.get(name) or name.decode(errors="backslashreplace") for name in names]
    return [unicodedata.normalize("NFC", text) for text in texts]
