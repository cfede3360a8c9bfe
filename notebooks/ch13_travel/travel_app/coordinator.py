"""The coordinator's prompts, and the gate that its replies must pass."""

from collections.abc import Collection

from .clock import weekday
from .models import Day, Facts, Itinerary, Plan, Trip

RULES = """You coordinate a travel team. Write the itinerary, and its note in the trip's language.
- Each day has one or two sights, lunch and dinner. Use exact names, and no sight twice.
- A visit begins and ends within opening hours. A meal takes an hour. Allow 30 minutes a ride.
- On a day of rain, every sight is indoors. A vegetarian eats only where there is such food.
- The hotel (not on the last night), meals, tickets and rides together keep to the budget.
Reply with a JSON object whose keys are "hotel", "days" and "note"."""


def opening(trip: Trip, facts: Facts) -> str:
    days = ", ".join(f"day {n} is {weekday(w.date)}" for n, w in enumerate(facts.weather, 1))
    return f"{RULES}\n\nTrip: {trip.model_dump_json()}\nCalendar: {days}"


def fact_sheet(facts: Facts) -> str:
    return f"Facts: {facts.model_dump_json(exclude_unset=True)}"


def draft_prompt(trip: Trip, facts: Facts, reports: dict[str, str | None]) -> str:
    """The first draft is written from the short reports. Only if one is missing do we send more."""
    sections = [f"## {name}\n{report or '(no report)'}" for name, report in reports.items()]
    more = [] if all(reports.values()) else [fact_sheet(facts)]
    return "\n\n".join([opening(trip, facts), *more, *sections])


def revise_prompt(plan: Plan, days: Collection[int], wish: str = "") -> str:
    """A revision gets every fact, since the fix may be a place that no specialist chose."""
    lines = [
        opening(plan.trip, plan.facts),
        fact_sheet(plan.facts),
        f"Itinerary: {plan.itinerary.model_dump_json()}",
        f"Days you may change: {sorted(days)}",
    ]
    if wish:
        lines.append(f"The traveller asks: {' '.join(wish.split())}")
    if plan.problems:
        lines += ["Fix these problems:", *map(str, plan.problems)]
    return "\n".join(lines)


def blank(trip: Trip) -> Itinerary:
    return Itinerary(days=[Day(day=number, stops=[]) for number in range(1, trip.days + 1)])


def splice(old: Itinerary, new: Itinerary, days: Collection[int]) -> Itinerary:
    """Take only `days` from the new itinerary. With no days named, take it all, hotel included."""
    offered = {day.day: day for day in new.days if not days or day.day in days}
    return Itinerary(
        hotel=old.hotel if days else new.hotel or old.hotel,
        days=[offered.get(day.day, day) for day in old.days],
        note=new.note,
    )
