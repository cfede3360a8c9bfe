"""Where passages come from: a folder, or the web."""

import heapq
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Protocol

from helloagents_lite import HelloAgentsError
from helloagents_lite.config import search_settings
from helloagents_lite.course.catalogue import say
from helloagents_lite.memory import KnowledgeBase
from helloagents_lite.memory.text import chunks
from helloagents_lite.tools.search import Hit, WebSearch

from .fetch import FetchError, fetch_text
from .sentences import Passage, terms

LIBRARY = Path(__file__).parents[1] / "data" / "library"
FOUND, OF_A_PAGE = 8, 3  # passages, for one search


class Source(Protocol):
    name: str  # A checkpoint keeps this, so that a run is never resumed on other sources.

    def search(self, question: str) -> list[Passage]: ...


class Folder:
    """The documents in a folder and its subfolders, as they are when this is made."""

    def __init__(self, path: str | Path, name: str = "") -> None:
        self.root = Path(path).expanduser().resolve()
        if not self.root.is_dir():
            raise HelloAgentsError(say(f"There is no folder {self.root}."))
        self.name = name or self.root.as_posix()
        self._index = KnowledgeBase()
        synced = self._index.sync(self.root)
        self.documents = [self._short(source) for source in synced.added]
        self.failed = [self._short(reason) for reason in synced.failed.values()]
        self.unread = [self._short(source) for source in [*synced.failed, *synced.skipped]]
        if not len(self._index):
            problem = say(f"{self.root} has no document with text in it.")
            raise HelloAgentsError(" ".join([problem, *self.failed[:3]]))

    def search(self, question: str) -> list[Passage]:
        hits = self._index.search(question, FOUND)
        return [Passage(self._short(hit.source), hit.text) for hit in hits]

    def _short(self, text: str) -> str:
        """A model needs a file's name, and not the folders above it on your computer."""
        return text.replace(f"{self.root.as_posix()}/", "")


def library() -> Folder:
    """The chapter's invented documents about an invented town, in English and Chinese."""
    return Folder(LIBRARY, name="library")


class Web:
    """The search service named in `.env`, and the pages that it finds.

    Args:
        trusted: Servers that may be read although they are private, like `"wiki.home:8080"`.
    """

    name = "web"

    def __init__(self, trusted: Collection[str] = ()) -> None:
        self._service, self._trusted = WebSearch(*search_settings()), trusted

    def search(self, question: str) -> list[Passage]:
        with ThreadPoolExecutor() as pool:
            pages = pool.map(partial(self._read, question), self._service.search(question))
            return [passage for page in pages for passage in page]

    def _read(self, question: str, hit: Hit) -> list[Passage]:
        """The page's best passages; or the service's snippet, marked as one."""
        try:
            pieces = chunks(fetch_text(hit.source, trusted=self._trusted))
        except FetchError as error:
            return [Passage(hit.source, hit.text, caveat=str(error))]
        wanted = terms(question)
        best = heapq.nlargest(OF_A_PAGE, pieces, key=lambda piece: len(wanted & terms(piece)))
        return [Passage(hit.source, piece) for piece in best]
