"""One SQLite file with a word index, which threads and processes can share."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import HelloAgentsError

FORMAT = 2
WAIT = 60  # seconds, for another process to finish writing
MAX_QUERY = 5_000  # characters


class Layout(NamedTuple):
    """A kind of file. SQLite keeps `application_id` in the file's header."""

    name: str
    application_id: int
    page_size: int
    statements: list[str]
    upgrade: Callable[[sqlite3.Connection], None]  # from format 1


class Store:
    """Opens the file, or creates it if it is missing or empty. With no path, nothing is saved."""

    def __init__(self, path: str | Path | None, layout: Layout) -> None:
        self.path = None if path is None else Path(path).expanduser().absolute()
        self.layout, self._lock = layout, threading.Lock()
        self._refusal = ""  # why nothing may be written
        with self._explained():
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            self._db = self._connect(self.path or ":memory:")
        try:
            self._create_if_empty()
            with self.reading() as db:  # Refuse a wrong file now, and not at the first search.
                self._is_old = _version(db) < FORMAT
        except BaseException:
            self.close()
            raise

    def upgrade(self) -> None:
        """Bring an older file up to date. A read-only one stays, and we search a copy in memory."""
        try:
            if self._is_old:
                self._upgrade()
        except HelloAgentsError as error:
            if not getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_READONLY"):
                raise
            with closing(self._db) as file:
                self._db = self._connect(":memory:")
                file.backup(self._db)
            self._upgrade()
            self._refusal = str(error)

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
        if self._refusal:
            raise HelloAgentsError(self._refusal)
        with self._transaction("BEGIN IMMEDIATE") as db:
            self._check_header()
            yield db
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # If WAL is on, its log has old pages.

    def _connect(self, path: str | Path) -> sqlite3.Connection:
        db = sqlite3.connect(path, timeout=WAIT, isolation_level=None, check_same_thread=False)
        db.execute("PRAGMA secure_delete = ON")  # Overwrite what is deleted with zeros.
        db.execute(f"PRAGMA page_size = {self.layout.page_size}")  # Only a new file takes it.
        return db

    def execute(self, statement: str) -> None:
        """Run a statement outside any transaction."""
        with self._lock, self._explained():
            self._db.execute(statement)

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
                db.execute(f"PRAGMA user_version = {FORMAT}")

    def _upgrade(self) -> None:
        self.execute("VACUUM")  # Format 1 left deleted text in unused pages.
        with self.writing() as db:
            if _version(db) < FORMAT:  # Another process may have been quicker.
                self.layout.upgrade(db)
                db.execute(f"PRAGMA user_version = {FORMAT}")

    def _check_header(self) -> None:
        [(application_id,)] = self._db.execute("PRAGMA application_id")
        if application_id != self.layout.application_id:
            raise self._not_ours()
        if (version := _version(self._db)) > FORMAT:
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


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def check_text(text: str, what: str, limit: int) -> None:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}.")
    if len(text) > limit:
        raise HelloAgentsError(f"{what} is over {limit:,} characters. Give a shorter one.")


def check_search(query: str, k: int) -> None:
    check_text(query, "A query", MAX_QUERY)
    if k < 0:
        raise ValueError("k is the number of results, so it cannot be below zero.")
