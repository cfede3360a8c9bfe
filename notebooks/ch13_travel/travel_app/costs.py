"""The sums: when each visit ends, how long each ride takes, and what it all costs."""

import math
from itertools import pairwise
from typing import NamedTuple

from .clock import to_minutes
from .models import Day, Facts, Itinerary, Mode, Place, Trip

MEALS_A_DAY = 2
IN_A_ROOM, IN_A_TAXI = 2, 4  # people


class Visit(NamedTuple):
    place: Place
    start: int  # minutes after midnight
    end: int


class Ride(NamedTuple):
    minutes: int
    yuan: int


def visits(day: Day, facts: Facts) -> list[Visit]:
    """A day's stops in order of time, leaving out any name that is no sight or restaurant."""
    found = [(facts.find(stop.place), to_minutes(stop.time)) for stop in day.stops]
    known = [Visit(p, start, start + 60 * p.hours) for p, start in found if p and p.kind != "hotel"]
    return sorted(known, key=lambda visit: visit.start)


def ride(start: Place, end: Place, mode: Mode, facts: Facts) -> Ride:
    if not (km := math.hypot(start.x - end.x, start.y - end.y)):
        return Ride(0, 0)
    fare = next(fare for fare in facts.fares if fare.mode == mode)
    return Ride(round(fare.wait + 60 * km / fare.km_an_hour), round(fare.start + km * fare.per_km))


def hotel_of(itinerary: Itinerary, trip: Trip, facts: Facts) -> Place | None:
    place = facts.find(itinerary.hotel)
    return place if place and place.kind == "hotel" and trip.days > 1 else None


def route(day: Day, hotel: Place | None, facts: Facts) -> list[Place]:
    places = [visit.place for visit in visits(day, facts)]
    return [hotel, *places, hotel] if hotel else places


def rooms(trip: Trip) -> int:
    return math.ceil(trip.people / IN_A_ROOM)


def day_costs(day: Day, itinerary: Itinerary, trip: Trip, facts: Facts) -> dict[str, int]:
    hotel = hotel_of(itinerary, trip, facts)
    places = route(day, hotel, facts)
    beds = rooms(trip) if day.day < trip.days else 0  # none on the last night
    fares = math.ceil(trip.people / IN_A_TAXI) if day.transport == "taxi" else trip.people
    return {
        "hotel": beds * hotel.price if hotel else 0,
        "meals": trip.people * sum(place.price for place in places if place.kind == "meal"),
        "tickets": trip.people * sum(place.price for place in places if place.kind == "sight"),
        "rides": fares * sum(ride(a, b, day.transport, facts).yuan for a, b in pairwise(places)),
    }


def total_cost(itinerary: Itinerary, trip: Trip, facts: Facts) -> int:
    return sum(sum(day_costs(day, itinerary, trip, facts).values()) for day in itinerary.days)


def least_cost(trip: Trip, facts: Facts) -> int:
    """No complete plan costs less, even with free rides, dry days and every door open."""
    beds = [p.price for p in facts.places if p.kind == "hotel"]
    meals = [p.price for p in facts.places if p.kind == "meal" and p.vegetarian >= trip.vegetarian]
    tickets = sorted(p.price for p in facts.places if p.kind == "sight")
    each = trip.days * MEALS_A_DAY * min(meals) + sum(tickets[: trip.days])
    return (trip.days - 1) * rooms(trip) * min(beds) + trip.people * each
