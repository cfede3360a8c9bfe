"""Draw a paper from a seed: its tasks, and the documents that go with them."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Self

from ...errors import HelloAgentsError
from ..data import dataset
from .document_tasks import document_tasks
from .long_tasks import long_tasks
from .record_tasks import KINDS, record_tasks
from .tasks import FAMILIES, LANGUAGES, Dice, Task

SEED = "1"


@dataclass(frozen=True)
class Paper:
    """The tasks of one sitting, and the data that the desk holds.

    Attributes:
        seed: What it was drawn from.
        practice: Whether these are practice tasks, which are the ones to tune on.
        tasks: The families take turns, so any first few are a fair sample.
        documents: For each language, each document's text by its name.
        database: The SQLite file, of which each task gets a copy.
        digest: A hash of all that was drawn, since a later course may draw otherwise.
    """

    seed: str
    practice: bool
    tasks: list[Task]
    documents: dict[str, dict[str, str]]
    database: Path
    digest: str = ""

    def __repr__(self) -> str:
        return f"Paper(seed={self.seed!r}, practice={self.practice}, {len(self.tasks)} tasks)"

    def only(self, families: Iterable[str] = FAMILIES, first: int | None = None) -> Self:
        """Return a paper with only these families, and only the first few of their tasks."""
        families = [families] if isinstance(families, str) else list(families)
        if not families or set(families) - set(FAMILIES):
            raise HelloAgentsError(f"Choose among the families {', '.join(FAMILIES)}.")
        if first is not None and first < 1:
            raise HelloAgentsError("A paper needs at least one task.")
        return replace(self, tasks=[t for t in self.tasks if t.family in families][:first])


def draw(seed: str | int = SEED, *, practice: bool = False) -> Paper:
    """Return a paper of 90 tasks: five of each family in each language. It downloads 2 MB, once.

    Practice and exam papers never ask about the same record or article, whatever their seeds.
    """
    seed, database = str(seed), dataset("chinook/Chinook_Sqlite.sqlite")
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as db:
        tasks = long_tasks(db, Dice(seed, practice, "long"))
        for family in KINDS:
            tasks += record_tasks(family, db, Dice(seed, practice, family))
    documents = {}
    for language in LANGUAGES:
        drawn, documents[language] = document_tasks(language, Dice(seed, practice, language))
        tasks += drawn
    # Shuffled within each round, so that a task's place does not tell its family.
    tasks = sorted(Dice(seed, practice, "order").shuffled(tasks), key=_round)
    digest = hashlib.sha256(json.dumps([[*map(astuple, tasks)], documents]).encode()).hexdigest()
    return Paper(seed, practice, tasks, documents, database, digest[:12])


def _round(task: Task) -> tuple[int, int]:
    """A round has one task from each family, and the languages alternate."""
    family = list(FAMILIES).index(task.family)
    return int(task.id[-1]), (family + LANGUAGES.index(task.language)) % 2
