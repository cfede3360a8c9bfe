"""The vocabulary: what was asked for, what is true, what was chosen, and what is wrong with it."""

import datetime
from typing import Literal

from pydantic import BaseModel, Field

from helloagents_lite import HelloAgentsError
from helloagents_lite.words import fold

MAX_DAYS = 5
Language = Literal["en", "zh"]
Mode = Literal["metro", "taxi"]
Rule = Literal["complete", "hours", "travel", "rain", "diet", "budget"]


class TripError(HelloAgentsError):
    """A request that cannot be carried out. The message is for the traveller."""


class Trip(BaseModel):
    """What one traveller asked for. The budget is in yuan, for the whole stay."""

    city: str
    start: datetime.date
    days: int = Field(ge=1, le=MAX_DAYS)
    budget: int = Field(ge=0)
    interests: list[str] = []
    vegetarian: bool = False
    wishes: str = ""  # the traveller's own words, and what we remember of them
    language: Language = "en"


class Place(BaseModel):
    kind: Literal["sight", "meal", "hotel"]
    name: str
    zh: str
    price: int
    rating: float
    hours: int = 0  # the length of a visit
    opens: int = 0
    closes: int = 24
    closed_on: str = ""
    indoor: bool = True
    tag: str = ""
    vegetarian: bool = False
    x: float  # kilometres east of the centre
    y: float  # and north

    def called(self, language: Language) -> str:
        return self.zh if language == "zh" else self.name


class Weather(BaseModel):
    date: datetime.date
    sky: Literal["sunny", "cloudy", "rain"]
    celsius: int
    source: str


class Fare(BaseModel):
    mode: Mode
    start: float
    per_km: float
    wait: int
    km_an_hour: int


class Facts(BaseModel):
    """What the servers say. No model has touched it."""

    city_zh: str
    weather: list[Weather]
    places: list[Place]
    fares: list[Fare]

    def find(self, name: str) -> Place | None:
        wanted = fold(name.strip())
        return next((p for p in self.places if wanted in (fold(p.name), fold(p.zh))), None)


class Stop(BaseModel):
    time: str = Field(pattern=r"^([01]?[0-9]|2[0-3]):[0-5][0-9]$", description="Arrival, HH:MM")
    place: str = Field(max_length=80, description="The exact name of a sight or restaurant")


class Day(BaseModel):
    day: int = Field(description="1 for the first day")
    transport: Mode = "metro"
    stops: list[Stop] = Field(max_length=10)


class Itinerary(BaseModel):
    """The choices for a trip. It has no prices, because those are looked up."""

    hotel: str = Field(default="", max_length=80, description="Empty for a trip of one day")
    days: list[Day] = Field(max_length=10)
    note: str = Field(default="", max_length=600, description="One sentence for the traveller")


class Problem(BaseModel):
    rule: Rule
    day: int = 0  # 0 is the whole trip
    text: str
    zh: str

    def __str__(self) -> str:
        return f"[{self.rule}] {self.text}"

    def said(self, language: Language) -> str:
        return self.zh if language == "zh" else self.text


class Plan(BaseModel):
    """An itinerary, with all that is needed to check it, draw it and change it."""

    trip: Trip
    facts: Facts
    itinerary: Itinerary
    problems: list[Problem]  # the rules that it still breaks
    rounds: list[list[Problem]] = []  # what the checker found in each draft

    def __str__(self) -> str:
        days = [
            f"Day {day.day} ({day.transport}): "
            + ", ".join(f"{stop.time} {stop.place}" for stop in day.stops)
            for day in self.itinerary.days
        ]
        verdict = [str(problem) for problem in self.problems] or ["Every rule is kept."]
        return "\n".join([f"Hotel: {self.itinerary.hotel or 'none'}", *days, *verdict])
