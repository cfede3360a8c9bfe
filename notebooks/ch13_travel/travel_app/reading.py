"""From the traveller's words to a `Trip`, and to the days that a change may touch."""

import re
from datetime import date

from pydantic import BaseModel, Field

from helloagents_lite import HelloAgentsLLM
from helloagents_lite.words import fold

from .clock import weekday
from .models import MAX_DAYS, Language, Trip, TripError

MAX_BUDGET = 1_000_000
PROMPT = """Read this travel request. Today is {weekday} {today}.
Use null for whatever it does not say. Where it disagrees with what is remembered, it wins.

Remembered:
{remembered}

Request:
{text}"""


class Wish(BaseModel):
    """What a request says."""

    # No bounds here: told that 9 days is invalid, a model would quietly send 5.
    city: str | None = None
    start: date | None = None
    days: int | None = None
    budget: int | None = Field(default=None, description="Yuan, for the whole trip")
    interests: list[str] | None = Field(
        default=None, description="Any of: history, art, nature, science, views, streets, food"
    )
    vegetarian: bool | None = None
    remember: list[str] | None = Field(
        default=None, description="New, lasting preferences in the request, a sentence each"
    )


def language_of(text: str) -> Language:
    return "zh" if re.search(r"[\u4e00-\u9fff]", text) else "en"


def refusal(text: str, english: str, chinese: str) -> TripError:
    return TripError(chinese if language_of(text) == "zh" else english)


def read_wish(text: str, remembered: list[str], today: date, llm: HelloAgentsLLM) -> Wish:
    known = "\n".join(remembered) or "(nothing)"
    prompt = PROMPT.format(weekday=weekday(today), today=today, remembered=known, text=text)
    return llm.extract(prompt, Wish)


def to_trip(wish: Wish, text: str, today: date, cities: dict[str, str]) -> Trip:
    """Raise `TripError` with what to say differently, if the wish is out of our range."""
    spellings = {_plain(name): city for city, zh in cities.items() for name in (city, zh)}
    if not (city := spellings.get(_plain(wish.city or ""))):
        english = f"I have no data for {wish.city:.60}." if wish.city else "Which city?"
        chinese = f"我没有“{wish.city:.60}”的资料。" if wish.city else "想去哪座城市？"
        english += f" I know {', '.join(cities)}."
        raise refusal(text, english, f"{chinese}可选：{'、'.join(cities.values())}。")
    if wish.days is None or not 1 <= wish.days <= MAX_DAYS:
        english = f"Say how many days, from 1 to {MAX_DAYS}."
        raise refusal(text, english, f"请说明玩几天（1 到 {MAX_DAYS} 天）。")
    if wish.budget is None or not 0 <= wish.budget <= MAX_BUDGET:
        english = f"Give a budget in yuan, up to {MAX_BUDGET:,}."
        raise refusal(text, english, f"请给出预算，如“1500 元”（最多 {MAX_BUDGET:,} 元）。")
    if not 0 <= ((start := wish.start or today) - today).days <= 365:
        english = f"The trip must start within a year from today, and not on {start}."
        raise refusal(text, english, f"出发日期须在今后一年内，不能是 {start}。")
    return Trip(
        city=city,
        start=start,
        days=wish.days,
        budget=wish.budget,
        interests=[interest[:40] for interest in wish.interests or []][:10],
        vegetarian=bool(wish.vegetarian),
        wishes=text,
        language=language_of(text),
    )


def _plain(name: str) -> str:
    return re.sub(r"\W", "", fold(name)).removesuffix("市")


NUMBERS = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "一 二 三 四 五 六 七 八 九 十",
    )
    for number, word in enumerate(words.split(), 1)
}
WORDS = "|".join(sorted(NUMBERS, key=len, reverse=True))
NUMBER = rf"(?:\d{{1,2}}(?!\d)(?:st|nd|rd|th)?|{WORDS})"
THROUGH = r"-|–|~|to|through|到|至"
SERIES = rf"{NUMBER}(?: ?(?:{THROUGH}|, and|,|and|&|、|和) ?第?{NUMBER}){{0,9}}"
ORDINAL = r"(?:first|second|third|fourth|fifth|sixth|\d(?:st|nd|rd|th)|last|final)"
MENTIONS = [
    rf"(?<![a-z])days {SERIES}(?![a-z])",
    # After "day", a comma starts no list: "day 2, one sight only".
    rf"(?<![a-z])day ?{NUMBER}(?: ?(?:{THROUGH}|and) ?(?:day )?\d(?!\d))?(?![a-z])",
    rf"\b{ORDINAL}(?:(?:,| and) {ORDINAL}){{0,9}} days?\b",
    rf"第 ?{SERIES} ?[天日]",
    "最后(?=一[天日])",
]
PART = re.compile(rf"({THROUGH})?[ day第]*({NUMBER}|last|final|最后)")


def days_named(text: str, length: int) -> set[int]:
    """The days in "day 2", "days 1 to 3", "the last day" or "第二天". No model is asked."""
    # "第一天到第三天" is one range, like "第一到第三天".
    plain = re.sub(r"天(?=[到至]第)", "", " ".join(text.casefold().split()))
    days: set[int] = set()
    for mention in re.findall("|".join(MENTIONS), plain):
        previous = 0
        for through, word in PART.findall(mention):
            digits = re.match(r"\d+", word)
            number = int(digits[0]) if digits else NUMBERS.get(word, length)
            days |= {number, *(range(previous, number) if through else ())}
            previous = number
    if outside := sorted(day for day in days if not 1 <= day <= length):
        english = f"This trip has no day {outside[0]}. Its last is day {length}."
        raise refusal(text, english, f"行程只有 {length} 天，没有第 {outside[0]} 天。")
    return days
