"""A town for each browser tab. The server has no clock: a town moves only when its page asks."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException

from helloagents_lite import HelloAgentsError
from helloagents_lite.course.catalogue import say

from .places import DAY
from .town import Town

MOST_VISITS = 32


class Visit:
    def __init__(self, town: Town) -> None:
        self.town = town
        self._changing = threading.Lock()

    @contextmanager
    def draft(self) -> Iterator[Town]:
        """A copy to change, which takes the town's place only if the block ends well.

        So a failed call leaves no half-finished step, and a reader never waits for the model.
        """
        if not self._changing.acquire(blocking=False):
            raise HelloAgentsError(
                say("The town is still waiting for the model. Try again shortly.")
            )
        draft = self.town.model_copy(deep=True)
        try:
            yield draft
            self.town = draft
        finally:
            if draft.now // DAY == self.town.now // DAY:
                self.town.calls = draft.calls  # Calls that were made count, whatever came of them.
            self._changing.release()


class Visits:
    """Past `MOST_VISITS`, the one that has been left alone longest is dropped."""

    def __init__(self) -> None:
        self._visits: OrderedDict[str, Visit] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, town: Town) -> str:
        key = secrets.token_urlsafe(12)
        with self._lock:
            self._visits[key] = Visit(town)
            if len(self._visits) > MOST_VISITS:
                self._visits.popitem(last=False)
        return key

    def __getitem__(self, key: str) -> Visit:
        with self._lock:
            if key not in self._visits:
                raise HTTPException(
                    404, say("This town is no longer open. Load one, or start anew.")
                )
            self._visits.move_to_end(key)
            return self._visits[key]
