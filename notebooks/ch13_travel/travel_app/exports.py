"""A plan as Markdown, and as a calendar. Names and prices come from the facts, not the model."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta
from itertools import count
from uuid import NAMESPACE_URL, uuid5

from icalendar import Calendar, Event

from .clock import CHINA, to_time
from .costs import day_costs, hotel_of, total_cost, visits
from .models import Language, Plan, word

WORDS = {
    "en": {
        "day": "Day {}",
        "total": "¥{} of a budget of ¥{}, for {}",
        "hotel": "Hotel: {}, ¥{} a room a night",
        "columns": "| Time | Place | Yuan each |",
        "sum": "By {}. With rides and any bed, the day costs ¥{}.",
        "broken": "Rules not met",
        "invented": "Restaurants, hotels, prices and opening hours are invented.",
        "weather": "Weather: {}.",
    },
    "zh": {
        "day": "第{}天",
        "total": "共 ¥{}，预算 ¥{}，{} 人",
        "hotel": "酒店：{}，每间每晚 ¥{}",
        "columns": "| 时间 | 地点 | 元/人 |",
        "sum": "交通：{}。连同车费和住宿，当天共 ¥{}。",
        "broken": "未能满足的规则",
        "invented": "餐馆、酒店、价格和开放时间均为虚构。",
        "weather": "天气来源：{}。",
    },
}
SEQUENCE_ZERO = datetime(2025, 1, 1, tzinfo=UTC)


def as_text(text: str) -> str:
    """Escape whatever Markdown would take for a link, a tag, a heading or a table's edge."""
    return re.sub(r"([\\`*_\[\]<>|#&!~$])", r"\\\1", " ".join(text.split()))


def to_markdown(plan: Plan, language: Language = "en") -> str:
    trip, facts, itinerary, words = plan.trip, plan.facts, plan.itinerary, WORDS[language]

    parts = [
        f"# {as_text(facts.city_zh if language == 'zh' else trip.city)}, {trip.start}",
        words["total"].format(total_cost(itinerary, trip, facts), trip.budget, trip.people),
    ]
    if hotel := hotel_of(itinerary, trip, facts):
        parts.append(words["hotel"].format(as_text(hotel.called(language)), hotel.price))
    if plan.problems:
        listed = [f"- {as_text(problem.said(language))}" for problem in plan.problems]
        parts += [f"## {words['broken']}", "\n".join(listed)]
    for day, weather in zip(itinerary.days, facts.weather, strict=True):
        rows = [
            f"| {to_time(start)}–{to_time(end)} | {as_text(place.called(language))} "
            f"| {place.price} |"
            for place, start, end in visits(day, facts)
        ]
        sky = f"{word(weather.sky, language)} {weather.celsius} °C"
        cost = sum(day_costs(day, itinerary, trip, facts).values())
        parts += [
            f"## {words['day'].format(day.day)} · {weather.date} · {sky}",
            "\n".join([words["columns"], "|---|---|--:|", *rows]),
            words["sum"].format(word(day.transport, language), cost),
        ]
    source = words["weather"].format(word(facts.weather[0].source, language))
    return "\n\n".join([*parts, f"{words['invented']} {source}"]) + "\n"


def to_calendar(
    plan: Plan, language: Language = "en", trip_id: str = "", versions: Iterable[Plan] = ()
) -> bytes:
    """An iCalendar file with an event for each stop. Times are in UTC, which every reader knows.

    Another of the trip's `versions` may have been imported. Its stops that are gone are cancelled.
    """
    calendar, now = Calendar(), datetime.now(UTC)
    calendar.add("prodid", "-//helloagents-lite//travel assistant//EN")
    calendar.add("version", "2.0")
    current = events_of(plan, language)
    others = {name: e for other in versions for name, e in events_of(other, language).items()}
    for name, event in (current | others | current).items():
        event.add("uid", str(uuid5(NAMESPACE_URL, f"{trip_id}/{plan.trip.city}/{name}")))
        event.add("status", "CONFIRMED" if name in current else "CANCELLED")
        event.add("dtstamp", now)
        # A calendar keeps the higher number, so the file that was downloaded last wins.
        event.add("sequence", int((now - SEQUENCE_ZERO).total_seconds()))
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def events_of(plan: Plan, language: Language) -> dict[str, Event]:
    """Each stop, under a name that lasts when the stops around it change."""
    city, events = plan.facts.city_zh if language == "zh" else plan.trip.city, {}
    for day, weather in zip(plan.itinerary.days, plan.facts.weather, strict=True):
        midnight = datetime.combine(weather.date, time(), CHINA).astimezone(UTC)
        warnings = [p.said(language) for p in plan.problems if p.day in (0, day.day)]
        meals = count(1)
        for place, start, end in visits(day, plan.facts):
            event = Event()
            event.add("dtstart", midnight + timedelta(minutes=start))
            event.add("dtend", midnight + timedelta(minutes=end))
            event.add("summary", place.called(language))
            event.add("location", f"{place.called(language)}, {city}")
            notes = [f"¥{place.price}", *warnings, WORDS[language]["invented"]]
            event.add("description", "\n".join(notes))
            name = f"meal {next(meals)}" if place.kind == "meal" else place.name
            events[f"{weather.date}/{name}"] = event
    return events
