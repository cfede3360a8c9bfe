"""`Memory`: short facts that outlive a conversation."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from ..errors import HelloAgentsError
from ..keys import hide_keys
from ..messages import mend
from ..tools.base import Tool, tool
from ..words import index_words, search_words
from .store import MAX_QUERY, Layout, Store, check_search, check_text

MAX_FACT = 10_000  # characters
HALF_LIFE = 30 * 24 * 3600  # seconds
CANDIDATES = 200  # the best matches by words, which recency and importance then reorder
COLUMNS = "id, text, importance, time"
LAYOUT = Layout(
    "Memory",
    int.from_bytes(b"HAme"),
    [
        # AUTOINCREMENT never reuses an id, so an old number cannot name a new fact.
        "CREATE TABLE facts (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL,"
        " plain TEXT NOT NULL UNIQUE, importance REAL NOT NULL, time REAL NOT NULL)",
        "CREATE INDEX facts_by_importance ON facts (importance, time)",
        "CREATE TRIGGER fact_deleted AFTER DELETE ON facts"
        " BEGIN DELETE FROM words WHERE rowid = old.id; END",
    ],
    "facts",
    lambda db: db.execute("SELECT id, text FROM facts"),
)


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
        self._store, self._clock = Store(path, LAYOUT), clock
        self._store.upgrade()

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
                select = "SELECT importance FROM facts WHERE id = ?"
                if not (old := db.execute(select, (replaces,)).fetchone()):
                    raise HelloAgentsError(
                        f"There is no fact {replaces} to replace. Nothing was saved."
                    )
                db.execute("DELETE FROM facts WHERE id = ?", (replaces,))
                importance = old[0] if importance is None else importance
            row = self._save(db, hide_keys(mend(text)), importance)
        self._store.erase_deleted()
        return row

    def search(self, query: str, k: int = 5) -> list[Fact]:
        """Return up to `k` facts that share words with the query, best first."""
        check_search(query, k)
        with self._store.reading() as db:
            matches = search_words(db, query, max(k, CANDIDATES))
            select = f"SELECT {COLUMNS} FROM facts WHERE id = ?"
            facts = [Fact(*db.execute(select, (row,)).fetchone()) for row in matches]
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
            select = f"SELECT {COLUMNS} FROM facts ORDER BY importance DESC, time DESC LIMIT ?"
            facts += [Fact(*row) for row in db.execute(select, (k,))]
        return "\n".join(dict.fromkeys(f"[{f.id}] {' '.join(f.text.split())}" for f in facts))

    def forget(self, fact: Fact | int | str) -> bool:
        """Erase one fact, given as a hit, an id or its whole text. Return whether it was there."""
        column, value = "id", fact.id if isinstance(fact, Fact) else fact
        if isinstance(value, str):
            column, value = "plain", plain(value)
        with self._store.writing() as db:
            deleted = db.execute(f"DELETE FROM facts WHERE {column} = ?", (value,)).rowcount
        self._store.erase_deleted()
        return deleted > 0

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
            rows = db.execute(f"SELECT {COLUMNS} FROM facts ORDER BY id").fetchall()
        return (Fact(*row) for row in rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _save(self, db: sqlite3.Connection, text: str, importance: float | None) -> int:
        if known := db.execute("SELECT id FROM facts WHERE plain = ?", (plain(text),)).fetchone():
            update = "UPDATE facts SET importance = max(importance, ?), time = ? WHERE id = ?"
            db.execute(update, (importance or 0, self._clock(), known[0]))
            return int(known[0])
        values = (text, plain(text), 0.5 if importance is None else importance, self._clock())
        row = db.execute("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?)", values).lastrowid or 0
        index_words(db, row, text)
        return row


def plain(text: str) -> str:
    """What two copies of a fact have in common. Signs stay, or -5 would be the same as 5."""
    return " ".join(text.casefold().split()).rstrip(".!。！ ")


def score(relevance: float, age: float, importance: float) -> float:
    """Relevance leads. Recency and importance decide between facts that match about as well."""
    recency: float = 0.5 ** (max(age, 0) / HALF_LIFE)
    return relevance + 0.25 * recency + 0.25 * importance
