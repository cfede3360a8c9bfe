"""The stretch of the town that was recorded on a real model, once in each language."""

from typing import NamedTuple

from helloagents_lite import HelloAgentsError, HelloAgentsLLM
from helloagents_lite.course.catalogue import say

from .people import VISITOR
from .places import DAWN, HOUR, Language, Text
from .town import Town


class Cue(NamedTuple):
    """What the player says, to whom, and when."""

    minute: int
    to: str
    words: Text


SEED, END = 0, 9 * HOUR + 30
TOUR = [
    Cue(
        DAWN,
        "mei",
        {"en": "There is a concert in the square at 18:00.", "zh": "今晚六点广场有音乐会。"},
    ),
    Cue(END, "theo", {"en": "Where is the concert?", "zh": "音乐会在哪里？"}),
]


def next_cue(town: Town) -> Cue | None:
    done = sum(line.speaker == VISITOR for line in town.log)
    return TOUR[done] if done < len(TOUR) else None


def check(town: Town, to: str | None = None, words: str | None = None) -> None:
    """Refuse a remark, or with no remark a step, that the recording does not hold."""
    if not (cue := next_cue(town)):
        raise HelloAgentsError(say("The recording ends here. Connect a model to go on."))
    recorded = (cue.to, cue.words[town.language]) if town.now == cue.minute else (None, None)
    if (to, words) != recorded:
        raise HelloAgentsError(
            say("The recording does not hold that. Follow the button under the map.")
        )


def take_tour(llm: HelloAgentsLLM, *languages: Language) -> list[Town]:
    """The towns move in step, so that a server's cache helps."""
    towns = [Town.new(SEED, language) for language in languages]
    for cue in TOUR:
        while towns[0].now < cue.minute:
            for town in towns:
                list(town.step(llm))
        for town in towns:
            town.talk(cue.to, cue.words[town.language], llm)
    return towns
