"""Stored plans, one JSON file each. A change makes a new version, and the old one stays."""

import json
import logging
import re
import secrets
from datetime import UTC, datetime
from pathlib import Path

from fastapi import HTTPException
from pydantic import AwareDatetime, BaseModel

from helloagents_lite.course.catalogue import say

from .models import Plan, TripError

FORMAT = 1
KEY = re.compile("[0-9a-f]{12}-[0-9a-f]{6}")  # the trip, and the version


class Stored(BaseModel):
    format: int = FORMAT
    id: str
    before: str | None  # the version that was changed to make this one
    saved: AwareDatetime
    plan: Plan

    @property
    def trip_id(self) -> str:
        return self.id.partition("-")[0]


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, plan: Plan, before: Stored | None = None) -> Stored:
        key = f"{before.trip_id if before else secrets.token_hex(6)}-{secrets.token_hex(3)}"
        earlier = before.id if before else None
        return self.save(Stored(id=key, before=earlier, saved=datetime.now(UTC), plan=plan))

    def save(self, stored: Stored) -> Stored:
        """Write a version, which makes it its trip's latest. A crash leaves no half of a file."""
        stored = stored.model_copy(update={"saved": datetime.now(UTC)})
        unfinished = self.folder / f"{secrets.token_hex(6)}.tmp"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished.write_text(stored.model_dump_json(), encoding="utf-8")
            unfinished.replace(self.folder / f"{stored.id}.json")
        except OSError:
            raise TripError(say(f"The plan could not be saved in {self.folder}.")) from None
        return stored

    def get(self, key: str) -> Stored:
        path = self.folder / f"{key}.json"
        if not (KEY.fullmatch(key) and path.is_file()):
            raise HTTPException(404, say("There is no such plan. It may have been deleted."))
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise TripError(say(f"{path.name} has a newer format. Update the course."))
            return Stored.model_validate(data | {"id": key})
        except (OSError, ValueError, KeyError, TypeError):
            raise TripError(say(f"{path.name} is damaged. Plan the trip again.")) from None

    def versions(self, trip_id: str = "*") -> list[Stored]:
        """The latest first. One damaged file does not hide the others."""
        found = []
        for path in self.folder.glob(f"{trip_id}-*.json"):
            try:
                found.append(self.get(path.stem))
            except (TripError, HTTPException) as error:
                logging.getLogger(__name__).warning("Skipped %s: %s", path, error)
        return sorted(found, key=lambda stored: stored.saved, reverse=True)

    def trips(self) -> list[Stored]:
        latest: dict[str, Stored] = {}
        for stored in self.versions():
            latest.setdefault(stored.trip_id, stored)
        return list(latest.values())

    def delete(self, stored: Stored) -> None:
        for path in self.folder.glob(f"{stored.trip_id}-*.json"):
            path.unlink(missing_ok=True)
