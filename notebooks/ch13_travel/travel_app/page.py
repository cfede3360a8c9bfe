"""What the page is sent of a plan. Every sum is done here, so the page only draws."""

from typing import Any

from .clock import to_time
from .costs import day_costs, hotel_of, ride, rooms, total_cost, visits
from .drawing import DAY_COLORS
from .models import Day, Plan
from .shelf import Stored

Json = dict[str, Any]


def summary(stored: Stored) -> Json:
    """Enough for the list of trips."""
    trip, city_zh = stored.plan.trip, stored.plan.facts.city_zh
    city = {"name": trip.city, "zh": city_zh}
    return {"id": stored.id, "city": city, "trip": trip.model_dump(mode="json")}


def for_page(stored: Stored) -> Json:
    plan = stored.plan
    hotel = hotel_of(plan.itinerary, plan.trip, plan.facts)
    return summary(stored) | {
        "before": stored.before,
        "budget": plan.trip.budget,
        "cost": total_cost(plan.itinerary, plan.trip, plan.facts),
        "hotel": hotel and hotel.model_dump() | {"rooms": rooms(plan.trip)},
        "days": [day_card(day, plan) for day in plan.itinerary.days],
        "problems": [problem.model_dump() for problem in plan.problems],
        "caught": [problem.model_dump() for problem in plan.caught],
    }


def day_card(day: Day, plan: Plan) -> Json:
    stops, here = [], hotel_of(plan.itinerary, plan.trip, plan.facts)
    for place, start, end in visits(day, plan.facts):
        minutes = ride(here, place, day.transport, plan.facts).minutes if here else 0
        stops.append(
            place.model_dump() | {"from": to_time(start), "to": to_time(end), "ride": minutes}
        )
        here = place
    return {
        "day": day.day,
        "color": DAY_COLORS[day.day - 1],
        "weather": plan.facts.weather[day.day - 1].model_dump(mode="json"),
        "transport": day.transport,
        "stops": stops,
        "costs": day_costs(day, plan.itinerary, plan.trip, plan.facts),
    }
