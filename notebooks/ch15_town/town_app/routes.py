"""The HTTP routes between the page and its town."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, StringConstraints, field_validator

from helloagents_lite import HelloAgentsError, HelloAgentsLLM
from helloagents_lite.course.catalogue import say
from helloagents_lite.course.webapp import event_stream, is_replay, new_app

from . import saving, tour
from .cap import OutOfCalls
from .mind import Mind
from .places import MAP, OPEN_GROUND, YARDS, Language, Tile
from .town import Town
from .views import Json, overview, summary
from .visits import Visits

LONGEST_MESSAGE = 300  # characters


class Opening(BaseModel):
    """A saved town, or else a copy of an open one, or else a new one."""

    file: str | None = None
    copy_of: str | None = None
    seed: int = Field(default=0, ge=0, le=999_999, title="Seed")
    language: Language = "en"


class Player(BaseModel):
    """The page moves the player by itself, and says where they are with each request."""

    at: Tile
    language: Language = "en"

    @field_validator("at")
    @classmethod
    def _is_open_ground(cls, tile: Tile) -> Tile:
        if tile not in OPEN_GROUND:
            raise ValueError(say("Nobody can stand there."))
        return tile


class Remark(Player):
    to: str
    words: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_MESSAGE)
    ] = Field(title="What you say")


def build_app(llm: HelloAgentsLLM, folder: Path, cap: int, mind: Mind) -> FastAPI:
    app = new_app(Path(__file__).with_name("static"), llm, max_body=8_000)
    visits, replay = Visits(), is_replay(llm)

    def enter(town: Town, player: Player) -> None:
        town.visitor = player.at
        if not replay:  # A recording goes on in the language in which it began.
            town.language = player.language

    def shown(town: Town, before: Town | None = None) -> Json:
        cue = tour.next_cue(town) if replay else None
        return overview(town, before) | {"cue": cue and cue._asdict()}

    @app.get("/api/map")
    def town_map() -> Json:
        return {"rows": MAP, "yards": YARDS}

    @app.get("/api/saves")
    def saves() -> list[str]:
        return [] if replay else [path.name for path in saving.saved_towns(folder)]

    @app.get("/api/saves/contents")
    def contents() -> list[Json]:
        return [{"file": file, **_contents_of(folder / file)} for file in saves()]

    @app.post("/api/towns")
    def open_town(opening: Opening) -> Json:
        if opening.file is not None:
            if opening.file not in saves():  # so that a name is never used as a path
                raise HTTPException(404, say("There is no saved town with that name."))
            town = saving.load(folder / opening.file)
        elif opening.copy_of is not None:
            town = visits[opening.copy_of].town.model_copy(deep=True)
        else:
            town = Town.new(tour.SEED if replay else opening.seed, opening.language)
        town.cap = cap  # The server's setting holds, whatever a file says.
        return {"key": visits.add(town), "town": shown(town)}

    @app.post("/api/towns/{key}/step")
    def step(key: str, player: Player) -> StreamingResponse:
        visit = visits[key]

        def events() -> Iterator[Json]:
            with visit.draft() as town:
                if replay:
                    tour.check(town)
                before = visit.town
                enter(town, player)
                for thinking in town.step(llm, mind):
                    yield {"type": "thinking", "who": thinking.who}
            old = set(before.log)
            said = [line.model_dump() for line in town.log if line not in old]
            yield {"type": "done", "said": said, "town": shown(town, before)}

        return event_stream(events())

    @app.post("/api/towns/{key}/talk")
    def talk(key: str, remark: Remark) -> Json:
        try:
            with visits[key].draft() as town:
                if replay:
                    tour.check(town, remark.to, remark.words)
                enter(town, remark)
                reply = town.talk(remark.to, remark.words, llm, mind)
        except OutOfCalls as error:
            raise HTTPException(429, str(error)) from None
        return {"reply": reply, "town": shown(town)}

    @app.get("/api/towns/{key}/memories/{who}")
    def memories(key: str, who: str) -> list[Json]:
        return [entry.model_dump() for entry in reversed(visits[key].town[who].stream)]

    @app.post("/api/towns/{key}/save")
    def save(key: str, player: Player) -> Json:
        if replay:
            raise HelloAgentsError(say("A recording cannot be saved as a town."))
        town = visits[key].town.model_copy()
        enter(town, player)
        return {"file": saving.save(town, folder).name}

    return app


def _contents_of(path: Path) -> Json:
    """One damaged file must not hide the others."""
    try:
        return summary(saving.load(path)) | {"saved": path.stat().st_mtime}
    except HelloAgentsError as error:
        return {"error": str(error)}
