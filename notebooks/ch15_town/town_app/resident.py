"""A resident: a persona, and everything about them that changes."""

from typing import Annotated

from pydantic import BaseModel, Field, field_validator

from helloagents_lite.course.catalogue import say

from .memory import Entry, worth
from .people import Outing, Persona, Stop
from .places import DAY, HOUR, PATHS, Language, Tile

CAPACITY, SIGHTINGS = 200, 4  # memories in all, and of whom they saw where
PLAN_AT = 8  # the importance at which news may change a plan
MOST_AFFINITY = 5
Affinity = Annotated[int, Field(ge=-MOST_AFFINITY, le=MOST_AFFINITY)]


class Resident(BaseModel):
    persona: Persona
    tile: Tile
    stream: list[Entry] = Field(default=[], max_length=CAPACITY)
    plan: list[Stop] = []
    outings: list[Outing] = []  # on later days
    unplanned: list[Entry] = []  # memories that may yet lead to an outing
    affinity: dict[str, Affinity] = {}  # how much they like each person, from 0 at the start
    last_talk: dict[str, int] = {}  # the minute of their last conversation with each
    unreflected: int = 0  # the importance of all that has happened since they last reflected

    @field_validator("tile")
    @classmethod
    def _is_on_a_path(cls, tile: Tile) -> Tile:
        if tile not in PATHS:
            raise ValueError(say("A resident must stand on a path."))
        return tile

    @property
    def id(self) -> str:
        return self.persona.id

    def plan_day(self, now: int, language: Language) -> None:
        """The usual day, with today's outings in it."""
        habits = self.persona.habits
        self.plan = [Stop(hour=h.hour, place=h.place, doing=h.doing[language]) for h in habits]
        outings, self.outings = self.outings, []
        for outing in outings:
            self.go(outing, now)

    def go(self, outing: Outing, now: int) -> None:
        """Set off an hour early, stay for an hour, and then go on with the day."""
        start, end = max(outing.hour - 1, now % DAY // HOUR), min(outing.hour + 1, 23)
        if outing.day > now // DAY:
            self.outings.append(outing)
        elif outing.day == now // DAY and start < end:
            there = Stop(hour=start, place=outing.place, doing=outing.why)
            back = self.stop_at(end * HOUR).model_copy(update={"hour": end})
            others = [stop for stop in self.plan if not start <= stop.hour <= end]
            self.plan = sorted([*others, there, back], key=lambda stop: stop.hour)

    def stop_at(self, now: int) -> Stop:
        """The line of the plan that applies now. Before its first line, they are at home."""
        begun = [stop for stop in self.plan if stop.hour * HOUR <= now % DAY]
        return begun[-1] if begun else Stop(hour=0, place="home")

    def remember(self, new: Entry) -> bool:
        """Add a memory, unless it is a story or a thought that they have. Say if it was new."""
        for old in self.stream:
            if (old.story or old.text) == (new.story or new.text):
                for person in new.shared_with:
                    old = self.mark_shared(old, person)
                return False
        self._keep(new)
        self.unreflected += new.importance
        if new.kind == "thought" or new.importance >= PLAN_AT:
            self.unplanned.append(new)
        return True

    def notice(self, sighting: Entry) -> None:
        """Keep only the latest few. In a crowd, everyone would else remember everyone."""
        seen = [entry for entry in self.stream if entry.kind == "seen"]
        if all(entry.text != sighting.text for entry in seen):
            for entry in seen[: 1 - SIGHTINGS]:
                self.stream.remove(entry)
            self._keep(sighting)

    def _keep(self, new: Entry) -> None:
        self.stream.append(new)
        if len(self.stream) > CAPACITY:
            self.stream.remove(min(self.stream, key=lambda entry: worth(entry, new.minute)))

    def mark_shared(self, entry: Entry, person: str) -> Entry:
        """Note that `person` knows this, so that they are not told it again."""
        marked = entry.model_copy(
            update={"shared_with": tuple(sorted({*entry.shared_with, person}))}
        )
        self.stream[self.stream.index(entry)] = marked
        return marked

    def warm_to(self, person: str, change: int) -> None:
        total = self.affinity.get(person, 0) + change
        self.affinity[person] = max(-MOST_AFFINITY, min(MOST_AFFINITY, total))
