"""`Memory`: short facts that outlive a conversation.

A forgotten fact must leave the file, so the file holds its text once, where SQLite never copies
it. A word index keeps what was deleted from it, so ours is in memory.
"""

import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from ..errors import HelloAgentsError
from ..keys import hide_keys
from ..messages import mend
from ..tools.base import Tool, tool
from ..words import WORD_INDEX, index_words, search_words
from .store import MAX_QUERY, Layout, Store, check_search, check_text

MAX_FACT = 10_000  # characters
HALF_LIFE = 30 * 24 * 3600  # seconds
CANDIDATES = 200  # the best matches by words, which recency and importance then reorder
TABLES = [
    # AUTOINCREMENT never reuses an id, so an old number cannot name a new fact.
    "CREATE TABLE facts (id INTEGER PRIMARY KEY AUTOINCREMENT, importance REAL NOT NULL,"
    " time REAL NOT NULL, checksum INTEGER NOT NULL, padding BLOB NOT NULL, text TEXT NOT NULL)",
    "CREATE INDEX facts_by_importance ON facts (importance, time)",
    "CREATE INDEX facts_by_checksum ON facts (checksum)",
]
# SQLite moves rows from page to page, and leaves copies behind. A page of padding pushes the text
# into an overflow page of its own, which never moves, and is zeroed when the row is deleted.
INSERT = "INSERT INTO facts SELECT ?, ?, ?, ?, zeroblob(page_size), ? FROM pragma_page_size"


class Fact(NamedTuple):
    """A stored fact. `time` is when it was last added, and a search sets `score`."""

    id: int
    text: str
    importance: float
    time: float
    score: float = 0.0


class Memory:
    """Facts in one SQLite file. `len` counts them, and a `for` loop gives them all.

    Args:
        path: The file, which is created if it is missing. With `None`, nothing is saved.
        clock: Gives the time in seconds. A simulation or a test passes its own.
    """

    def __init__(
        self, path: str | Path | None = None, *, clock: Callable[[], float] = time.time
    ) -> None:
        layout = Layout("Memory", int.from_bytes(b"HAme"), 512, TABLES, _upgrade)
        self._store, self._clock, self._seen_version = Store(path, layout), clock, None
        self._store.upgrade()
        self._store.execute("ATTACH ':memory:' AS unsaved")
        self._store.execute(f"CREATE VIRTUAL TABLE unsaved.{WORD_INDEX}")

    def add(
        self, text: str, *, importance: float | None = None, replaces: int | None = None
    ) -> int:
        """Save a fact and return its id. A repeated fact is kept once, and counts as recent.

        Args:
            text: One statement that makes sense by itself.
            importance: From 0 to 1. By default it is that of the fact which this one replaces or
                repeats, and otherwise 0.5. A repeat never lowers it.
            replaces: The id of a fact that this one makes untrue. Both changes happen together.
        """
        check_text(text, "A fact", MAX_FACT)
        if not plain(text):
            raise HelloAgentsError("The fact is empty. Give a sentence to remember.")
        if importance is not None and not 0 <= importance <= 1:
            raise ValueError("importance goes from 0 to 1.")
        with self._store.writing() as db:
            if replaces is not None:
                if not (old := _delete(db, replaces)):
                    raise HelloAgentsError(
                        f"There is no fact {replaces} to replace. Nothing was saved."
                    )
                importance = old.importance if importance is None else importance
            text, now = hide_keys(mend(text)), self._clock()
            if known := _id_of(db, text):
                update = "UPDATE facts SET importance = max(importance, ?), time = ? WHERE id = ?"
                db.execute(update, (importance or 0, now, known))
                return known
            values = (None, 0.5 if importance is None else importance, now, _checksum(text), text)
            return db.execute(INSERT, values).lastrowid or 0

    def search(self, query: str, k: int = 5) -> list[Fact]:
        """Return up to `k` facts that share words with the query, best first."""
        check_search(query, k)
        with self._store.reading() as db:
            self._update_index(db)
            matches = search_words(db, query, max(k, CANDIDATES))
            facts = [fact for row in matches for fact in _select(db, "WHERE id = ?", row)]
        now, best = self._clock(), max(matches.values(), default=1)
        scored = [
            fact._replace(score=score(matches[fact.id] / best, now - fact.time, fact.importance))
            for fact in facts
        ]
        return sorted(scored, key=lambda fact: -fact.score)[:k]

    def context(self, task: str, k: int = 5) -> str:
        """Text for `agent.run(task, context=...)`: `k` matches, and the `k` most important facts.

        An allergy matters to a question about dinner, though the two share no word.
        """
        facts = self.search(task[:MAX_QUERY], k)
        with self._store.reading() as db:
            facts += _select(db, "ORDER BY importance DESC, time DESC LIMIT ?", k)
        return "\n".join(dict.fromkeys(f"[{f.id}] {' '.join(f.text.split())}" for f in facts))

    def forget(self, fact: Fact | int | str) -> bool:
        """Erase one fact, given as a hit, an id or its whole text. Return whether it was there."""
        with self._store.writing() as db:
            row = _id_of(db, fact) if isinstance(fact, str) else getattr(fact, "id", fact)
            return _delete(db, row) is not None

    def tools(self) -> list[Tool]:
        """Return the tools `remember`, `recall` and `forget`, for `Agent(llm, tools=...)`."""

        def remember(
            fact: str, importance: float | None = None, replaces: int | None = None
        ) -> str:
            """Save a lasting fact about the user, for later conversations.

            Args:
                fact: One sentence that makes sense by itself.
                importance: From 0 (trivia) to 1 (health or safety). Leave it out to keep that
                    of the fact that you replace.
                replaces: The number of a recalled fact that is no longer true, if there is one.
            """
            # Models often write 0 for "none", and no fact has that number.
            number = self.add(fact, importance=importance, replaces=replaces or None)
            return f"Saved as fact {number}."

        def recall(query: str) -> str:
            """Look up what you know about the user from earlier conversations, by keywords."""
            return self.context(query) or "Nothing has been saved yet."

        def forget(number: int) -> str:
            """Delete a fact when the user asks you to. Use recall first, to get its number."""
            return "Forgotten." if self.forget(number) else f"There is no fact {number}."

        return [tool(remember), tool(recall), tool(forget)]

    def close(self) -> None:
        """Let go of the file, as leaving a `with` block does. Everything is saved already."""
        self._store.close()

    def __len__(self) -> int:
        with self._store.reading() as db:
            return int(db.execute("SELECT count(*) FROM facts").fetchone()[0])

    def __iter__(self) -> Iterator[Fact]:
        with self._store.reading() as db:
            return iter(_select(db, "ORDER BY id"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _update_index(self, db: sqlite3.Connection) -> None:
        [(version,)] = db.execute("PRAGMA data_version")  # It changes when someone else writes.
        if version != self._seen_version:
            db.execute("DELETE FROM words WHERE rowid NOT IN (SELECT id FROM facts)")
        last = db.execute("SELECT rowid FROM words ORDER BY rowid DESC LIMIT 1").fetchone()
        for fact in _select(db, "WHERE id > ?", last[0] if last else 0):
            index_words(db, fact.id, fact.text)
        self._seen_version = version


def _select(db: sqlite3.Connection, clause: str, *values: object) -> list[Fact]:
    rows = db.execute(f"SELECT id, text, importance, time FROM facts {clause}", values)
    return [Fact(*row) for row in rows]


def _id_of(db: sqlite3.Connection, text: str) -> int | None:
    alike = _select(db, "WHERE checksum = ?", _checksum(text))
    return next((fact.id for fact in alike if plain(fact.text) == plain(text)), None)


def _checksum(text: str) -> int:
    """Long enough to find a repeat quickly, and too short to give a forgotten fact away."""
    return zlib.crc32(plain(mend(text)).encode()) % 4096


def _delete(db: sqlite3.Connection, row: object) -> Fact | None:
    found = _select(db, "WHERE id = ?", row)
    db.execute("DELETE FROM facts WHERE id = ?", (row,))
    db.execute("DELETE FROM words WHERE rowid = ?", (row,))
    return found[0] if found else None


def _upgrade(db: sqlite3.Connection) -> None:
    facts, last_id = _select(db, ""), db.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    for statement in ["DROP TABLE facts", "DROP TABLE words", *TABLES]:
        db.execute(statement)
    db.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_id)
    db.executemany(INSERT, [(f.id, f.importance, f.time, _checksum(f.text), f.text) for f in facts])


def plain(text: str) -> str:
    """What two copies of a fact have in common. Signs stay, or -5 would be the same as 5."""
    return " ".join(text.casefold().split()).rstrip(".!。！ ")


def score(relevance: float, age: float, importance: float) -> float:
    """Relevance leads. Recency and importance decide between facts that match about as well."""
    recency: float = 0.5 ** (max(age, 0) / HALF_LIFE)
    return relevance + 0.25 * recency + 0.25 * importance
