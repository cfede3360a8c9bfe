"""`KnowledgeBase`: documents, cut into chunks and searched by words and by meaning."""

import hashlib
import json
import logging
import math
import os
import re
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import NamedTuple, Self

from ..errors import HelloAgentsError
from ..keys import hide_keys
from ..messages import mend
from ..tools.base import Tool, tool
from ..words import WORD_INDEX, index_words, search_words
from .embeddings import Embed
from .folders import Listing, label_of, source_of
from .readers import MAX_TEXT, VERSION, DocumentError, read_bytes, read_document
from .store import Layout, Store, check_search, check_text
from .tables import passages

log = logging.getLogger(__name__)
Where = str | PurePath | Iterable[str | PurePath] | None

CANDIDATES = 50  # from each half of a hybrid search
SMALL = 5_000  # chunks
TABLES = [
    f"CREATE VIRTUAL TABLE {WORD_INDEX}",
    # `digest` is the SHA-256 of the readers' version and a file, or NULL for added text.
    "CREATE TABLE documents (source TEXT PRIMARY KEY, digest TEXT)",
    "CREATE TABLE chunks"
    " (id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, text TEXT NOT NULL)",
    "CREATE INDEX chunks_by_source ON chunks (source)",
    "CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
    "CREATE TABLE probes (text TEXT PRIMARY KEY, vector BLOB NOT NULL)",
    # Vectors are loaded in blocks of 2,048 ids. A block's version goes up when it changes.
    "CREATE TABLE blocks (number INTEGER PRIMARY KEY, version INTEGER NOT NULL)",
    "CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN INSERT INTO blocks"
    " VALUES (new.id / 2048, 1) ON CONFLICT (number) DO UPDATE SET version = version + 1; END",
    "CREATE TRIGGER chunk_deleted AFTER DELETE ON chunks BEGIN"
    " DELETE FROM words WHERE rowid = old.id; DELETE FROM vectors WHERE id = old.id;"
    " UPDATE blocks SET version = version + 1 WHERE number = old.id / 2048; END",
]


class Hit(NamedTuple):
    """A chunk that a search found. Scores can be compared only within one search."""

    text: str
    source: str
    score: float


@dataclass
class SyncReport:
    """The sources that `sync` changed, skipped as no document, or failed to read (with why)."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)


class KnowledgeBase:
    """Searchable documents in English or Chinese, in one SQLite file. `len` counts the chunks.

    Args:
        path: The file, which is created if it is missing. With `None`, nothing is saved.
        embed: A function from a list of texts to a vector for each. With it, a search goes by
            meaning as well as by words. Stored chunks that have no vector are embedded now.
    """

    def __init__(self, path: str | Path | None = None, embed: Embed | None = None) -> None:
        layout = Layout("KnowledgeBase", int.from_bytes(b"HAkb"), 4096, TABLES, _index_again)
        self._store, self._vectors = Store(path, layout), None
        try:
            if embed is not None:
                from .vectors import Vectors  # A search by words needs no numpy.

                self._vectors = Vectors(self._store, embed)
            self._store.upgrade()  # last, so that a file which we refuse stays as it is
        except BaseException:
            self._store.close()
            raise

    def add_text(self, text: str, source: str | None = None) -> str:
        """Add a document, in place of any with the same `source`, and return the source."""
        check_text(text, "A document", MAX_TEXT)
        if not text.strip():
            raise HelloAgentsError("The text is empty. To delete a document, use remove(source).")
        title = str(source or "")
        source = title or f"text-{hashlib.sha256(mend(text).encode()).hexdigest()[:16]}"
        self._replace(source, title, text, digest=None)
        return source

    def add_file(self, path: str | Path) -> str:
        """Add a file, in place of its earlier version, and return its source: its full path."""
        source = source_of(path)
        self._add_if_changed(source)
        return source

    def sync(self, folder: str | Path) -> SyncReport:
        """Follow a folder and its subfolders: add new files, read edited ones, drop deleted ones.

        A file that cannot be read is named in the report and the log, and keeps its last version.
        """
        with self._store.reading() as db:
            rows = db.execute("SELECT source FROM documents WHERE digest IS NOT NULL")
            known = {source for (source,) in rows}
        listing = Listing(folder)
        report = SyncReport(skipped=listing.skipped, failed=dict(listing.failed))
        for source in listing.documents:
            try:
                if self._add_if_changed(source):
                    (report.updated if source in known else report.added).append(source)
            except DocumentError as error:
                report.failed[source] = str(error)
        if gone := list(listing.gone(known)):
            with self._store.writing() as db:
                report.removed = [source for source in gone if _delete(db, source)]
        for problem in report.failed.values():
            log.warning("%s", problem)
        if names := ", ".join(os.path.relpath(path, listing.root) for path in report.skipped):
            log.warning("Skipped, as a link or a kind of file that has no reader: %.2000s", names)
        return report

    def remove(self, source: str | Path) -> bool:
        """Delete one document, by its source or its file's path. Return whether it was there."""
        with self._store.writing() as db:
            return _delete(db, str(source)) or _delete(db, source_of(source))

    def sources(self) -> list[str]:
        """Return the source of every document, in order."""
        with self._store.reading() as db:
            return [source for (source,) in db.execute("SELECT source FROM documents ORDER BY 1")]

    def search(self, query: str, k: int = 5, where: Where = None) -> list[Hit]:
        """Return the best `k` chunks, best first.

        Args:
            query: Any text. Nothing in it is an operator.
            k: The most hits to return.
            where: Search only this source, or under this folder, or in any of a list of them.
                So `"ann"` covers `ann` and `ann/notes`, but not `anna/notes`.
        """
        check_search(query, k)
        places = _places(where)
        if not query.strip():
            return []
        vectors, depth = self._vectors, max(k, CANDIDATES)
        meaning = vectors.embed([query])[0] if vectors else None  # slow, so before the lock
        with self._store.reading() as db:
            among = None if places is None else _chunks_in(db, places)
            scores = _by_words(db, query, depth if vectors else k, among)
            if vectors and meaning is not None:
                scores = fuse(scores, vectors.nearest(db, meaning, depth, among), _count(db))
            best = sorted(scores, key=lambda row: -scores[row])[:k]
            select = "SELECT text, source, ? FROM chunks WHERE id = ?"
            return [Hit(*db.execute(select, (scores[row], row)).fetchone()) for row in best]

    def as_tool(
        self,
        name: str = "search_documents",
        description: str = "",
        *,
        k: int = 3,
        where: Where = None,
    ) -> Tool:
        """Return the search as a tool. The model chooses the query, and never `k` or `where`."""
        places = _places(where)

        def search_documents(query: str) -> str:
            """Search the documents, and get the best passages, each after its [source]."""
            inside = ("",) if places is None else tuple(f"{place}/" for place in places)
            sources = [source for source in self.sources() if f"{source}/".startswith(inside)]
            hits = self.search(query, k, places)
            found = "\n\n".join(f"[{label_of(hit.source, sources)}] {hit.text}" for hit in hits)
            return found or "Nothing was found. Try other keywords."

        return tool(search_documents, name=name, description=description)

    def close(self) -> None:
        """Let go of the file, as leaving a `with` block does. Everything is saved already."""
        self._store.close()

    def __len__(self) -> int:
        with self._store.reading() as db:
            return _count(db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _add_if_changed(self, source: str) -> bool:
        data = read_bytes(Path(source))
        digest = hashlib.sha256(VERSION + data).hexdigest()  # An edit can keep the size and date.
        with self._store.reading() as db:
            same = "SELECT 1 FROM documents WHERE source = ? AND digest = ?"
            if db.execute(same, (source, digest)).fetchone():
                return False
        self._replace(source, Path(source).stem, read_document(Path(source), data), digest)
        return True

    def _replace(self, source: str, title: str, text: str, digest: str | None) -> None:
        """Do what may fail first, and then swap the old version for the new in one step."""
        pieces = list(passages(hide_keys(mend(text))))
        vectors = self._vectors.embed(pieces) if self._vectors else None
        with self._store.writing() as db:
            _delete(db, source)
            db.execute("INSERT INTO documents VALUES (?, ?)", (source, digest))
            for number, piece in enumerate(pieces):
                added = db.execute("INSERT INTO chunks VALUES (NULL, ?, ?)", (source, piece))
                row = added.lastrowid or 0
                # A chunk may never name its subject, which the document's title often does.
                index_words(db, row, f"{title}\n{piece}")
                if vectors is not None:
                    db.execute(
                        "INSERT INTO vectors VALUES (?, ?)", (row, vectors[number].tobytes())
                    )


def fuse(by_words: dict[int, float], by_meaning: dict[int, float], total: int) -> dict[int, float]:
    """Score meaning from 0 to 1, and add about a third for each rare word that matches.

    Fusing ranks would trust the best match by words even when it shares one word by chance.
    """
    # Each model has its own range of cosines, so only their spread can be compared.
    low, high = min(by_meaning.values(), default=0), max(by_meaning.values(), default=0)
    fused = {row: (c - low) / (high - low) if high > low else 1 for row, c in by_meaning.items()}
    rare_word = math.log(1 + total)  # about what BM25 gives a word that only one chunk holds
    for row, score in by_words.items():
        fused[row] = fused.get(row, 0) + score / rare_word / 3
    return fused


def _index_again(db: sqlite3.Connection) -> None:
    """Format 1 did not fold Chinese. A source that we made up is no title."""
    db.execute("DROP TABLE words")
    db.execute(f"CREATE VIRTUAL TABLE {WORD_INDEX}")
    select = "SELECT id, text, source, digest FROM chunks JOIN documents USING (source)"
    for row, text, source, digest in db.execute(f"{select} ORDER BY id"):
        title = Path(source).stem if digest else re.sub(r"^text-[0-9a-f]{16}$", "", source)
        index_words(db, row, f"{title}\n{text}")


def _count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM chunks").fetchone()[0])


def _by_words(db: sqlite3.Connection, query: str, k: int, among: str | None) -> dict[int, float]:
    """Single Chinese characters match very many chunks, so a large index tries pairs first."""
    is_large = db.execute("SELECT 1 FROM chunks LIMIT 1 OFFSET ?", (SMALL,)).fetchone()
    by_pairs = search_words(db, query, k, singles=False, among=among) if is_large else {}
    return by_pairs or search_words(db, query, k, among=among)


def _delete(db: sqlite3.Connection, source: str) -> bool:
    db.execute("DELETE FROM chunks WHERE source = ?", (source,))
    return db.execute("DELETE FROM documents WHERE source = ?", (source,)).rowcount > 0


def _places(where: Where) -> list[str] | None:
    """Each name as it is, and as a path. A filter that we cannot read must not mean "all"."""
    if where is None:
        return None
    names = [where] if isinstance(where, str | PurePath) else where
    if isinstance(names, Mapping) or not isinstance(names, Iterable):
        raise TypeError('where is a source, a folder or a list of them, as in where="notes".')
    given = [os.fspath(name) for name in names]
    if not all(name.strip("/") for name in given):
        raise ValueError("where has an empty name in it. To search everything, leave it out.")
    return [place.rstrip("/") for name in given for place in (name, source_of(name))]


def _chunks_in(db: sqlite3.Connection, places: list[str]) -> str:
    # "0" follows "/", so this range holds exactly the sources that start with "place/".
    select = (
        "SELECT id FROM chunks WHERE source = :p OR (source >= :p || '/' AND source < :p || '0')"
    )
    return json.dumps([row for place in places for (row,) in db.execute(select, {"p": place})])
