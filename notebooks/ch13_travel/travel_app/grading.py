"""Grade a plan against its case: what the traveller meant, and not what the app understood."""

from datetime import datetime

from helloagents_lite.evaluation import Case

from .clock import CHINA
from .edits import every_day, places_on
from .models import Plan, Trip
from .rules import check

ASKED_AT = datetime(2027, 4, 10, 20, tzinfo=CHINA)  # every case, on a Saturday evening
FIELDS = ["city", "start", "days", "people", "budget", "vegetarian"]


def faults(plan: Plan, case: Case) -> dict[str, list[str]]:
    """The fields misread, the rules broken and the wishes missed. A plan passes with none."""
    meant = Trip(**case.extra["trip"])
    misread = [name for name in FIELDS if getattr(plan.trip, name) != getattr(meant, name)]
    problems = check(plan.itinerary, meant, plan.facts)
    if case.reference == "impossible":  # Then the plan must say so, and keep the other rules.
        admits = any("cannot be met" in problem.text for problem in plan.problems)
        problems = [problem for problem in problems if problem.rule != "budget" or not admits]
    broken = sorted({str(problem.rule) for problem in problems})
    return {"misread": misread, "broken": broken, "missed": missed_wishes(plan, case)}


def missed_wishes(plan: Plan, case: Case) -> list[str]:
    wishes, places = case.extra["wishes"], places_on(plan, every_day(plan))
    names = {place.name for place in places}
    missed = [name for name in wishes.get("visit", []) if name not in names]
    missed += [f"not {name}" for name in wishes.get("skip", []) if name in names]
    kept = {
        "tag": wishes.get("tag") in {place.tag for place in places},
        "hotel": wishes.get("hotel") == plan.itinerary.hotel,
        "transport": all(day.transport == wishes.get("transport") for day in plan.itinerary.days),
    }
    return missed + [wishes[name] for name in kept if name in wishes and not kept[name]]
