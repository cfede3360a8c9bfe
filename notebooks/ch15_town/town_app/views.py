"""What the page is told about a town. Looking changes nothing, and calls no model."""

from typing import Any

from .places import route
from .resident import Resident
from .town import Town

Json = dict[str, Any]
NEWS_SHOWN, NEWS_LISTED, LINES_SHOWN = 20, 2, 60


def overview(town: Town, before: Town | None = None) -> Json:
    """The town now. With `before`, each resident's `walk` is the way that they came since then."""
    earlier = (before or town).residents
    return {
        **town.model_dump(include={"seed", "language", "now", "cap", "visitor", "calls"}),
        "unreadable": town.unreadable.total(),
        "quiet": not town.can_spend(2),
        "residents": [
            _resident(me, was, town.now) for me, was in zip(town.residents, earlier, strict=True)
        ],
        "log": [line.model_dump() for line in town.log[-LINES_SHOWN:]],
        "news": players_news(town)[-NEWS_SHOWN:],
    }


def summary(town: Town) -> Json:
    """What a list of saved towns says of one."""
    news = [
        {"words": story["lines"][0]["words"], "known_by": len(story["known_by"])}
        for story in players_news(town)[-NEWS_LISTED:]
    ]
    return {"now": town.now, "seed": town.seed, "residents": len(town.residents), "news": news}


def _resident(me: Resident, was: Resident, now: int) -> Json:
    return {
        **me.persona.model_dump(include={"id", "name", "about", "colour", "hat"}),
        **me.model_dump(include={"tile", "plan", "affinity"}),
        "stop": me.stop_at(now).model_dump(),
        "walk": route(was.tile, me.tile),
    }


def players_news(town: Town) -> list[Json]:
    """Each thing that the player told, with every line that carried it to someone who knows it."""
    news: list[Json] = []
    for story, entries in town.stories().items():
        lines = dict.fromkeys(line for entry in entries for line in entry.chain)  # each once
        in_order = [line.model_dump() for line in sorted(lines, key=lambda line: line.minute)]
        knowers = list(dict.fromkeys(entry.chain[-1].listener for entry in entries))
        news.append({"id": story, "known_by": knowers, "lines": in_order})
    return sorted(news, key=lambda story: story["lines"][0]["minute"])
