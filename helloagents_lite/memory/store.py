"""One SQLite file with a word index, which threads and processes can share."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import HelloAgentsError
from ..words import WORD_INDEX, index_words

FORMAT = 2
WAIT = 60  # seconds, for another process to finish writing
MAX_QUERY = 5_000  # characters


class Layout(NamedTuple):
    """A kind of file. SQLite keeps `application_id` in the file's header."""

    name: str
    application_id: int
    statements: list[str]
    table: str  # the one whose deleted rows must be erased
    indexed: Callable[[sqlite3.Connection], Iterable[tuple[int, str]]]  # ids, and texts to index


class Store:
    """Opens the file, or creates it if it is missing or empty. With no path, nothing is saved."""

    def __init__(self, path: str | Path | None, layout: Layout) -> None:
        self.path = None if path is None else Path(path).expanduser().absolute()
        self.layout, self._lock = layout, threading.Lock()
        with self._explained():
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            self._db = _connect(self.path or ":memory:")
        try:
            self._create_if_empty()
            with self.reading():
                pass  # Refuse a wrong file now, and not at the first search.
        except BaseException:
            self.close()
            raise

    def upgrade(self) -> None:
        """Bring an older file up to date, and finish an erasure that a killed process left."""
        try:
            with self.reading():
                is_old = self._version() < FORMAT
            if is_old:
                with self.writing():
                    self._add_format_2()
            self.erase_deleted()
        except HelloAgentsError as error:
            if not getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_READONLY"):
                raise
            # A read-only file stays as it is, and we search an upgraded copy in memory.
            file, self._db = self._db, _connect(":memory:")
            with closing(file):
                file.backup(self._db)
            with self.writing() as db:
                self._add_format_2()
                db.execute("DELETE FROM deletions")
            self._db.execute("PRAGMA query_only = ON")

    def erase_deleted(self) -> None:
        """Leave no trace of deleted rows. This rewrites the file, if there are any."""
        with self.reading() as db:
            [(last,)] = db.execute("SELECT max(number) FROM deletions")
        if last is None:
            return
        if self.path:
            # FTS5 only marks words as deleted. Its quicker 'optimize' would drop them too, but
            # SQLite 3.40 damages the index once that has run some 2,000 times.
            with self.writing() as db:
                db.execute("INSERT INTO words (words) VALUES ('rebuild')")
            with self._lock, self._explained():
                self._db.execute("VACUUM")  # secure_delete misses the copies that a page split left
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # if someone turned WAL on
        with self.writing() as db:
            db.execute("DELETE FROM deletions WHERE number <= ?", (last,))

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A view of the file that no other writer changes until the block ends."""
        with self._transaction("BEGIN") as db:
            self._check_header()
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes are on disk when it ends, or none of them."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            self._check_header()
            yield db

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        # Leaving `with self._db` commits, or rolls back after an error.
        with self._lock, self._explained(), self._db:
            self._db.execute(begin)
            yield self._db

    def _create_if_empty(self) -> None:
        def is_empty() -> bool:
            return not self.path or self.path.stat().st_size == 0

        with self._transaction("BEGIN") as db:
            # Any read undoes what a killed process left half done.
            db.execute("PRAGMA user_version")
            if not is_empty():
                return
        with self._transaction("BEGIN IMMEDIATE") as db:
            if is_empty():  # Another process may have been quicker.
                db.execute(f"PRAGMA application_id = {self.layout.application_id}")
                for statement in self.layout.statements:
                    db.execute(statement)
                self._add_format_2()

    def _add_format_2(self) -> None:
        """Format 2 folds Chinese in its index, and lists the deletions that are not yet erased."""
        db, version = self._db, self._version()
        if version == FORMAT:
            return  # Another process was quicker.
        db.execute("DROP TABLE IF EXISTS words")
        db.execute(WORD_INDEX)
        for row, text in self.layout.indexed(db):
            index_words(db, row, text)
        db.execute("CREATE TABLE deletions (number INTEGER PRIMARY KEY AUTOINCREMENT)")
        note = "INSERT INTO deletions VALUES (NULL)"
        db.execute(f"CREATE TRIGGER noted AFTER DELETE ON {self.layout.table} BEGIN {note}; END")
        if version == 1:
            db.execute(note)  # Format 1 erased nothing.
        db.execute(f"PRAGMA user_version = {FORMAT}")

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _check_header(self) -> None:
        [(application_id,)] = self._db.execute("PRAGMA application_id")
        if application_id != self.layout.application_id:
            raise self._not_ours()
        if (version := self._version()) > FORMAT:
            raise HelloAgentsError(
                f"{self.path} has format {version}, which is newer than this package's {FORMAT}. "
                "It was left as it is. Update helloagents-lite to open it."
            )

    def _not_ours(self) -> HelloAgentsError:
        return HelloAgentsError(
            f"{self.path} is not a {self.layout.name} file. It was left as it is. "
            "Choose another path."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code == "SQLITE_NOTADB":
                raise self._not_ours() from None
            advice = "Check that it is open, and is a file that you may write, on a disk with room."
            if code.startswith("SQLITE_BUSY"):
                advice = "Another program is holding it. Close that program, or try again."
            elif code.startswith("SQLITE_CORRUPT"):
                advice = "It is damaged. Restore it from a copy, or choose another path."
            name = self.path or f"this {self.layout.name}"
            raise HelloAgentsError(f"Cannot use {name}: {error}. {advice}") from error


def _connect(path: str | Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=WAIT, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA secure_delete = ON")
    return db


def check_text(text: str, what: str, limit: int) -> None:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}.")
    if len(text) > limit:
        raise HelloAgentsError(f"{what} is over {limit:,} characters. Give a shorter one.")


def check_search(query: str, k: int) -> None:
    check_text(query, "A query", MAX_QUERY)
    if k < 0:
        raise ValueError("k is the number of results, so it cannot be below zero.")
