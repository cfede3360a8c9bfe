"""The town: a clock, its residents, and what happens in ten minutes."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self, TypeVar

from pydantic import BaseModel, Field, model_validator

from helloagents_lite import HelloAgentsError, HelloAgentsLLM, ParseError
from helloagents_lite.course.catalogue import say

from .cap import Metered, OutOfCalls
from .memory import Entry, Line, is_chinese, one_line, overlap, story_id
from .mind import MIND, Mind
from .people import VISITOR, VISITOR_NAME, cast
from .places import (
    DAWN,
    DAY,
    DUSK,
    HOUR,
    IN_CHINESE,
    OPEN_GROUND,
    Language,
    Place,
    Tile,
    route,
    spot,
)
from .resident import PLAN_AT, Resident

STEP = 10  # minutes
PACE = 5  # tiles in a step
REST, PAIR_REST = HOUR, 2 * HOUR  # between two conversations: with anyone, with the same person
NOTICED = 2  # people that one resident notices in a step
REFLECT_AT, REFLECTED_ON = 20, 8  # the importance of all since the last reflection; memories
IMPORTANCE = {"news": 7, "event": PLAN_AT}  # by the kind of the player's words; no other is kept
LIKING = {"news": 1, "event": 1, "thanks": 1, "insult": -1}
ALIKE = 1 / 3  # the share of its key words at which earlier news may be the same news
CALLS_EACH = 20  # a day, for each resident, unless a cap is given
VISITOR_SHARE = 1 / 6  # of the cap, which the residents leave for talking to the player
LINES_KEPT = 200
Result = TypeVar("Result")


class Thinking(NamedTuple):
    """This resident is about to wait for the model."""

    who: str


class Town(BaseModel):
    """All of a town's state. It holds no client, thread or random generator, so it can be saved."""

    seed: int
    language: Language
    cap: int = Field(ge=0)  # model calls a day
    now: int = Field(default=DAWN, ge=0, le=10**9)
    residents: list[Resident] = Field(min_length=1, max_length=1000)
    visitor: Tile = (12, 6)
    log: list[Line] = Field(default=[], max_length=LINES_KEPT)
    calls: Counter[str] = Counter()  # today's, by purpose
    unreadable: Counter[str] = Counter()  # today's replies that were not the JSON we asked for

    @classmethod
    def new(
        cls,
        seed: int = 0,
        language: Language = "en",
        *,
        size: int | None = None,
        cap: int | None = None,
    ) -> Self:
        residents = []
        for number, persona in enumerate(cast(size)):
            text = persona.news[language]
            news = Entry(minute=DAWN, kind="known", text=text, importance=5, story=story_id(text))
            residents.append(Resident(persona=persona, tile=spot("home", number), stream=[news]))
        cap = CALLS_EACH * len(residents) if cap is None else cap
        return cls(seed=seed, language=language, cap=cap, residents=residents)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        entries = [entry for me in self.residents for entry in me.stream]
        lines = self.log + [line for entry in entries for line in entry.chain]
        people = {VISITOR, *(me.id for me in self.residents)}
        if len(people) <= len(self.residents):
            raise ValueError(say("Two people have the same id."))
        if not all({line.speaker, line.listener} <= people for line in lines):
            raise ValueError(say("A line names someone who does not live here."))
        if any(entry.minute > self.now for entry in entries):
            raise ValueError(say("A memory is from the future."))
        if self.visitor not in OPEN_GROUND:
            raise ValueError(say("The visitor stands where nobody can."))
        if min(self.calls.values(), default=0) < 0:
            raise ValueError(say("A count of calls is below zero."))
        return self

    def __getitem__(self, who: str) -> Resident:
        for me in self.residents:
            if me.id == who:
                return me
        raise HelloAgentsError(say(f"Nobody called {who!r:.40} lives here."))

    def can_spend(self, calls: int) -> bool:
        """Whether the residents may make this many more calls today."""
        return self.calls.total() + calls <= self.cap - int(self.cap * VISITOR_SHARE)

    def run(self, llm: HelloAgentsLLM, hours: float, mind: Mind = MIND) -> Self:
        """Live through some waking hours. A day has 14."""
        for _ in range(round(hours * HOUR / STEP)):
            list(self.step(llm, mind))
        return self

    def step(self, llm: HelloAgentsLLM, mind: Mind = MIND) -> Iterator[Thinking]:
        """Ten minutes: plan, look around, talk, reflect, walk. Yields before each model call."""
        if self.now % DAY >= DUSK:
            self._sleep()
        dice = random.Random(f"{self.seed} {self.now}")  # made afresh, so there is nothing to save
        for me in self.residents:
            yield from self._plan(me, llm, mind)
        for place, crowd in self._crowds().items():
            self._look_around(place, crowd, dice)
            dice.shuffle(crowd)
            for one, other in zip(crowd[::2], crowd[1::2], strict=False):
                if dice.random() < self._chance_of_talk(one, other) and self.can_spend(2):
                    for speaker, listener in [(one, other), (other, one)]:
                        yield Thinking(speaker.id)
                        self.tell(speaker, listener, llm, mind)
        for me in self.residents:
            yield from self._reflect(me, llm, mind)
        self.now += STEP
        self._walk()

    def tell(self, me: Resident, other: Resident, llm: HelloAgentsLLM, mind: Mind = MIND) -> None:
        """One line to a neighbour. With no news for them, it is a stock phrase, with no call."""
        me.last_talk[other.id] = self.now
        untold = [entry for entry in me.stream if entry.story and other.id not in entry.shared_with]
        recalled = mind.recall(untold, other.persona.interests[self.language], self.now)
        if not recalled:
            self._record(me.id, other.id, me.persona.saying[self.language])
            return
        who, word_for_word = me.persona.you_are(self.language), (recalled[0], recalled[0].text)
        source, words = self._ask("speak", mind.retell, llm, who, recalled) or word_for_word
        me.mark_shared(source, other.id)
        line = self._record(me.id, other.id, words)
        if other.remember(mind.passed_on(source, line, me.persona.name[self.language])):
            other.warm_to(me.id, 1)

    def talk(self, who: str, words: str, llm: HelloAgentsLLM, mind: Mind = MIND) -> str:
        """The player says something to a resident, who listens and answers."""
        me, words = self[who], one_line(words)
        if self.calls.total() + 2 > self.cap:
            raise OutOfCalls(say(f"Today's {self.cap} model calls are spent. Talk again tomorrow."))
        self.hear(me, words, llm, mind)
        you_are = me.persona.you_are("zh" if is_chinese(words) else self.language)
        recalled = mind.recall(me.stream, words, self.now)
        reply = self._ask("speak", mind.answer, llm, you_are, recalled, words)
        return self._record(who, VISITOR, reply or "…").words

    def hear(self, me: Resident, words: str, llm: HelloAgentsLLM, mind: Mind = MIND) -> None:
        """Where the player's news gets its id, and the first link of its chain."""
        line = self._record(VISITOR, me.id, words)
        kind = self._ask("listen", mind.listen, llm, words) or "news"  # Better kept than lost.
        me.warm_to(VISITOR, LIKING.get(kind, 0))
        if kind in IMPORTANCE:
            story = self._story_of(words, llm, mind)
            news = Entry(
                minute=self.now, kind="known", text=words, importance=IMPORTANCE[kind], story=story
            )
            me.remember(mind.passed_on(news, line, VISITOR_NAME[self.language]))

    def stories(self) -> dict[str, list[Entry]]:
        """Everybody's memories of what the player told, by the id of the news."""
        stories = defaultdict(list)
        for entry in (entry for me in self.residents for entry in me.stream):
            if entry.chain and entry.chain[0].speaker == VISITOR:
                stories[entry.story].append(entry)
        return stories

    def _story_of(self, words: str, llm: HelloAgentsLLM, mind: Mind) -> str:
        """News that is told again keeps its id. But yesterday's concert is not today's."""
        today = self.now // DAY
        told = {
            entry.chain[0].words: story
            for story, entries in self.stories().items()
            for entry in entries
            if entry.importance < PLAN_AT or entry.chain[0].minute // DAY == today
        }
        earlier = max(told, key=lambda text: overlap(text, words), default="")
        if overlap(earlier, words) >= ALIKE and (
            story_id(earlier) == story_id(words)
            or self._ask("listen", mind.same_news, llm, earlier, words)
        ):
            return told[earlier]
        return story_id(f"{today} {words}")

    def _plan(self, me: Resident, llm: HelloAgentsLLM, mind: Mind) -> Iterator[Thinking]:
        if not me.plan:
            me.plan_day(self.now, self.language)
        while me.unplanned and self.can_spend(1):
            yield Thinking(me.id)
            if outing := self._ask("plan", mind.plan, llm, me.unplanned.pop(0)):
                me.go(outing, self.now)

    def _reflect(self, me: Resident, llm: HelloAgentsLLM, mind: Mind) -> Iterator[Thinking]:
        if me.unreflected >= REFLECT_AT and me.stream and self.can_spend(1):
            yield Thinking(me.id)
            who, recent = me.persona.you_are(self.language), me.stream[-REFLECTED_ON:]
            if thought := self._ask("reflect", mind.reflect, llm, who, recent, self.now):
                me.remember(thought)
            me.unreflected = 0

    def _ask(
        self, purpose: str, think: Callable[..., Result], llm: HelloAgentsLLM, *arguments: object
    ) -> Result | None:
        """Call one of the mind's functions, within the cap. `None` if no reply could be used."""
        try:
            return think(Metered(llm, self.calls, purpose, self.cap), *arguments)
        except (ParseError, OutOfCalls):
            self.unreadable[purpose] += 1
            return None

    def _record(self, speaker: str, listener: str, words: str) -> Line:
        line = Line(minute=self.now, speaker=speaker, listener=listener, words=words)
        self.log = [*self.log, line][-LINES_KEPT:]
        return line

    def _crowds(self) -> dict[Place, list[Resident]]:
        """Who has arrived where. Those at home are behind their own doors."""
        crowds: dict[Place, list[Resident]] = defaultdict(list)
        for number, me in enumerate(self.residents):
            place = me.stop_at(self.now).place
            if place != "home" and me.tile == spot(place, number):
                crowds[place].append(me)
        return crowds

    def _look_around(self, place: Place, crowd: list[Resident], dice: random.Random) -> None:
        """They see who is here, but not why: a plan may hold news."""
        for me in crowd:
            for other in dice.sample(crowd, min(len(crowd), NOTICED)):
                if other is not me:
                    name = other.persona.name[self.language]
                    en, zh = f"I saw {name} at the {place}.", f"我在{IN_CHINESE[place]}见到{name}。"
                    text = zh if self.language == "zh" else en
                    me.notice(Entry(minute=self.now, kind="seen", text=text, importance=1))

    def _chance_of_talk(self, one: Resident, other: Resident) -> float:
        latest = max([-DAY, *one.last_talk.values(), *other.last_talk.values()])
        together = one.last_talk.get(other.id, -DAY)
        if self.now - latest < REST or self.now - together < PAIR_REST:
            return 0
        return 0.3 + 0.02 * (one.affinity.get(other.id, 0) + other.affinity.get(one.id, 0))

    def _walk(self) -> None:
        for number, me in enumerate(self.residents):
            goal = spot(me.stop_at(self.now).place, number)
            me.tile = [me.tile, *route(me.tile, goal)[:PACE]][-1]

    def _sleep(self) -> None:
        self.now += DAY - self.now % DAY + DAWN
        self.calls, self.unreadable = Counter(), Counter()
        for number, me in enumerate(self.residents):
            me.tile, me.plan = spot("home", number), []
