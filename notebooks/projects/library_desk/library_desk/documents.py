"""One user's folder, and the search index that follows it."""

import os
import secrets
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel
from starlette.exceptions import HTTPException

from helloagents_lite.course.catalogue import say
from helloagents_lite.memory import KnowledgeBase
from helloagents_lite.memory.folders import Listing

from .names import check_file_name
from .settings import Settings

LONGEST_QUERY = 5_000  # characters; the index refuses more


class Passage(BaseModel):
    source: str
    text: str


class Status(BaseModel):
    name: str
    size: int
    state: Literal["indexing", "ready", "failed"]
    problem: str = ""


class Stamp(NamedTuple):
    """What can be learned about a file without reading it."""

    size: int
    modified: int
    changed: int  # On Linux and macOS, this moves even if a program puts `modified` back.


class Documents:
    def __init__(self, home: Path, settings: Settings) -> None:
        self.folder, self.settings = (home / "documents").resolve(), settings
        self.folder.mkdir(parents=True, exist_ok=True)
        self.index = KnowledgeBase(home / "index.sqlite")
        self._indexed: dict[str, Stamp] | None = None
        self._problems: dict[str, str] = {}
        self._writing, self._indexing = threading.Lock(), threading.Lock()

    def search(self, query: str, k: int = 3) -> list[Passage]:
        self.refresh()  # A file may have changed since the indexer last looked.
        hits = self.index.search(query[:LONGEST_QUERY], k)
        return [Passage(source=self._short(hit.source), text=hit.text) for hit in hits]

    def holds(self, passage: Passage) -> bool:
        """Whether the passage is still in its document."""
        self.refresh()
        hits = self.index.search(passage.text, where=self.folder / passage.source)
        return any(hit.text == passage.text for hit in hits)

    def refresh(self) -> None:
        """Bring the index up to date. If another thread is doing so, wait for it."""
        with self._indexing:
            self._sync()

    def statuses(self) -> list[Status]:
        indexed, problems, found = self._indexed or {}, self._problems, []
        for name, stamp in sorted(self._stamps().items()):
            status = Status(name=name, size=stamp.size, state="ready")
            if indexed.get(name) != stamp:
                status.state = "indexing"
            elif name in problems:
                skipped = say("Links, and files of this kind, are not read.")
                status.state, status.problem = "failed", say(problems[name]) or skipped
            found.append(status)
        return found

    def put(self, name: str, data: bytes) -> None:
        """Add a file, or replace the one with this name."""
        check_file_name(name)
        with self._writing:  # or two uploads could each see room for one
            others = [stamp.size for other, stamp in self._stamps().items() if other != name]
            most, room = self.settings.documents, self.settings.folder_bytes
            if len(others) >= most or sum(others) + len(data) > room:
                raise HTTPException(
                    413, say(f"The limit is {most:,} documents and {room:,} bytes. Delete some.")
                )
            # A hidden draft, so that the indexer never reads half a file.
            draft = self.folder / f".{secrets.token_hex(8)}.partial"
            try:
                draft.write_bytes(data)
                draft.replace(self.folder / name)
            except OSError as error:
                raise HTTPException(409, say(f"Cannot save {name}: {error.strerror}.")) from None
            finally:
                draft.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        with self._writing:
            if name not in self._stamps():  # Only a name that we listed becomes a path.
                raise HTTPException(404, say("You have no document with that name."))
            self.index.remove((self.folder / name).as_posix())
            (self.folder / name).unlink(missing_ok=True)

    def _sync(self) -> None:
        stamps = self._stamps()  # first, so that an edit during the sync is seen next time
        if stamps == self._indexed:
            return
        report = self.index.sync(self.folder)
        # `sync` keeps the last version of a file that it cannot read. We would quote it as current.
        for source in self.index.sources():
            if source in report.failed or not Path(source).is_relative_to(self.folder):
                self.index.remove(source)
        problems = (dict.fromkeys(report.skipped, "") | report.failed).items()
        self._problems = {self._short(source): self._short(why) for source, why in problems}
        self._indexed = stamps

    def _stamps(self) -> dict[str, Stamp]:
        listing, stamps = Listing(self.folder), {}
        for source in listing.documents + listing.skipped:
            with suppress(FileNotFoundError):  # deleted a moment ago
                found = os.lstat(source)
                stamp = Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns)
                stamps[self._short(source)] = stamp
        return stamps

    def _short(self, text: str) -> str:
        """Neither the user nor the model needs the server's folders."""
        return text.replace(f"{self.folder.as_posix()}/", "").replace(f"{self.folder}{os.sep}", "")
