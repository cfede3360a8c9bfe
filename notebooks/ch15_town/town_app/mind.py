"""A resident's mind: what they ask a model, and what code does with the reply.

The lesson builds this file. No function is given more than one resident's memories, so no prompt
can hold another's.
"""

import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field, create_model

from helloagents_lite import HelloAgentsLLM
from helloagents_lite.course import ask_json

from .memory import Entry, Line, one_line, recall
from .people import Outing
from .places import DAY, Place


def few_shot(task: str, examples: dict[str, dict[str, Any]]) -> list[dict[str, str]]:
    """The task, and then each example as a turn that the model has already got right."""
    messages = [{"role": "system", "content": task}]
    for question, reply in examples.items():
        messages.append({"role": "user", "content": question})
        messages.append({"role": "assistant", "content": json.dumps(reply, ensure_ascii=False)})
    return messages


def ask(
    llm: HelloAgentsLLM, prompt: list[dict[str, str]], text: str, shape: type[BaseModel]
) -> Any:
    return ask_json(llm, [*prompt, {"role": "user", "content": text}], shape, temperature=0)


LISTEN = few_shot(
    "Sort what a visitor says. An event has a time at which people can come. "
    "Any other new fact is news, even with a greeting or a question beside it.",
    {
        "Morning, Bo! Lovely day.": {"kind": "greeting"},
        "小王早，你听说了吗，磨坊着火了": {"kind": "news"},
        "Has the post come?": {"kind": "question"},
        "明早九点有庙会，去不去？": {"kind": "event"},
        "多亏你了": {"kind": "thanks"},
        "Go away, fool.": {"kind": "insult"},
    },
)


class Heard(BaseModel):
    kind: Literal["greeting", "question", "thanks", "insult", "news", "event"]


def listen(llm: HelloAgentsLLM, words: str) -> str:
    """What kind of thing the visitor has said."""
    heard: Heard = ask(llm, LISTEN, words, Heard)
    return heard.kind


def numbered(memories: Sequence[Entry]) -> str:
    lines = [f"{m.teller}: {m.text}" if m.teller else m.text for m in memories]
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


ANSWER = few_shot(
    "Reply to the visitor in one short sentence, from your numbered memories. Invent nothing.",
    {
        "1. The well is dry.\nYou are Bo. Speak English.\nVisitor: Who won the race?": {
            "say": "I have heard nothing about that."
        },
        "1. 小李: 磨坊着火了。\n你是老王。请说中文。\nVisitor: 磨坊怎么了？": {
            "say": "听小李说，那儿着火了。"
        },
        "1. Visitor: I saw a fox.\nYou are Bo. Speak English.\nVisitor: I saw a fox.": {
            "say": "A fox? I must tell the others!"
        },
        "1. 访客: 下雪了\n你是老王。请说中文。\nVisitor: 下雪了": {"say": "真的？多谢你告诉我！"},
    },
)


Words = Annotated[str, Field(min_length=1, max_length=300)]


class Answer(BaseModel):
    say: Words


def answer(llm: HelloAgentsLLM, who: str, memories: Sequence[Entry], words: str) -> str:
    """What a resident says back to the visitor."""
    reply = ask(llm, ANSWER, f"{numbered(memories)}\n{who}\nVisitor: {words}", Answer)
    return one_line(reply.say)


RETELL = few_shot(
    "Choose the memory that is the biggest news. Tell it to a neighbour in one short sentence, "
    "in new words of your own. Keep its names, places and numbers.",
    {
        "1. Visitor: Hi Bo! I lost 2 hens at the mill.\n2. The well is deep.\n"
        "You are Bo. The postman. Speak English.": {
            "memory": 1,
            "say": "Two of the visitor's hens have gone missing by the mill!",
        },
        "1. 井水很甜。\n2. 小李: 明早九点山上有庙会，你去吗？\n你是老王。铁匠。请说中文。": {
            "memory": 2,
            "say": "听说山上要办庙会，就在明早九点！",
        },
    },
)


def retell(llm: HelloAgentsLLM, who: str, memories: Sequence[Entry]) -> tuple[Entry, str]:
    """The memory that a resident chooses to pass on, and their words for it."""
    number = (int, Field(ge=1, le=len(memories)))
    shape = create_model("Retelling", memory=number, say=(Words, ...))
    reply = ask(llm, RETELL, f"{numbered(memories)}\n{who}", shape)
    return memories[reply.memory - 1], one_line(reply.say)


def passed_on(source: Entry, line: Line, teller: str) -> Entry:
    """The listener's memory: the new words, under the old id, with one more link."""
    return Entry(
        minute=line.minute,
        kind="heard",
        text=line.words,
        teller=teller,
        importance=source.importance,
        story=source.story,
        chain=(*source.chain, line),
        shared_with=(line.speaker,),
    )


PLAN = few_shot(
    "Say where and when to go, by the 24-hour clock. The places are bakery (面包房), "
    "library (图书馆), teahouse (茶馆), garden (花园), square (广场), pier (码头) and elsewhere.",
    {
        "Boat race off the pier at 3 pm!": {"place": "pier", "day": "today", "hour": 15},
        "明晚七点山上有庙会。": {"place": "elsewhere", "day": "tomorrow", "hour": 19},
    },
)


class Going(BaseModel):
    place: Literal[Place, "elsewhere"]
    day: Literal["today", "tomorrow", "later"]
    hour: int = Field(ge=0, le=23)


def plan(llm: HelloAgentsLLM, memory: Entry) -> Outing | None:
    """Where and when a memory gives a resident a reason to be, if that is on the map."""
    going = ask(llm, PLAN, memory.text, Going)
    if going.place in ("elsewhere", "home") or going.day == "later":
        return None
    first_told = memory.chain[0].minute if memory.chain else memory.minute
    day = first_told // DAY + (going.day == "tomorrow")
    return Outing(day=day, hour=going.hour, place=going.place, why=memory.text)


REFLECT = few_shot(
    "Give the numbers of the memories that belong together, and one short insight from them.",
    {
        "1. I saw Al at the pier.\n2. The well is dry.\n3. Al: I have a new boat.\n"
        "You are Bo. Speak English.": {"evidence": [1, 3], "insight": "Al loves the river."},
        "1. 磨坊着火了。\n2. 小李: 粮仓也着火了。\n你是老王。请说中文。": {
            "evidence": [1, 2],
            "insight": "最近得小心火烛。",
        },
    },
)


class Insight(BaseModel):
    evidence: list[int]
    insight: str = Field(max_length=300)


def reflect(llm: HelloAgentsLLM, who: str, memories: Sequence[Entry], now: int) -> Entry | None:
    """A thought that several memories add up to."""
    reply = ask(llm, REFLECT, f"{numbered(memories)}\n{who}", Insight)
    cited = tuple(m.text for number, m in enumerate(memories, 1) if number in reply.evidence)
    if not cited or not (text := one_line(reply.insight)):
        return None  # An insight that rests on nothing would come back later as a fact.
    return Entry(minute=now, kind="thought", text=text, importance=6, evidence=cited)


COMPARE = few_shot(
    "Do A and B give the same news? If a detail is changed or denied, they do not.",
    {
        "A: The mill burned down.\nB: Hi Bo, a fire has destroyed the mill!": {"same": True},
        "A: 庙会九点开始。\nB: 庙会十点开始。": {"same": False},
        "A: The well is dry.\nB: The well is not dry after all.": {"same": False},
    },
)


class Comparison(BaseModel):
    same: bool


def same_news(llm: HelloAgentsLLM, earlier: str, words: str) -> bool:
    """Whether the visitor is telling something again, in other words."""
    comparison: Comparison = ask(llm, COMPARE, f"A: {earlier}\nB: {words}", Comparison)
    return comparison.same


class Mind(NamedTuple):
    """The functions that a town calls. Replace any of them: `Mind(retell=my_retell)`."""

    recall: Callable[..., list[Entry]] = recall
    listen: Callable[..., str] = listen
    answer: Callable[..., str] = answer
    retell: Callable[..., tuple[Entry, str]] = retell
    passed_on: Callable[..., Entry] = passed_on
    plan: Callable[..., Outing | None] = plan
    reflect: Callable[..., Entry | None] = reflect
    same_news: Callable[..., bool] = same_news


MIND = Mind()
