"""Menus: the short lists from which the model chooses. Code writes them from the facts."""

from collections.abc import Iterable, Iterator

from . import edits
from .clues import plain_wishes
from .costs import least_cost
from .edits import Days, badness, cost, every_day, places_on, replaced, spares
from .models import Facts, Place, Plan, Problem, Trip, word

Menu = dict[str, str]  # each option's name, and a few words about it
Fixes = dict[str, Plan]  # each fix's name, and the plan that it would give
MOST_FIXES = 4


def menu_of(places: Iterable[Place], trip: Trip) -> Menu:
    """Names are in the traveller's language, as they would be in the wishes."""
    return {
        place.called(trip.language): f"{word(place.tag, trip.language)} ¥{place.price}".strip()
        for place in places
        if trip.allows(place)
    }


def asked_for(menu: Menu, trip: Trip, facts: Facts) -> list[str]:
    """The menu's places that the wishes name. One that they may be refusing is the model's call."""
    wishes = plain_wishes(trip.wishes)
    return [name for name in menu if (place := facts.find(name)) and place.is_named_in(wishes)]


def fixes_for(problem: Problem, plan: Plan) -> Fixes:
    """The gentlest kind of fix that helps. Each was tried, and the checker likes it better."""
    # An impossible budget will take every saving, so there is nothing to choose.
    hopeless = problem.rule == "budget" and least_cost(plan.trip, plan.facts) > plan.trip.budget
    for fixes in (savings if problem.rule == "budget" else exchanges)(problem, plan):
        if better := [name for name in fixes if badness(fixes[name]) < badness(plan)]:
            return {name: fixes[name] for name in better[: 1 if hopeless else MOST_FIXES]}
    return {}


def savings(problem: Problem, plan: Plan) -> Iterator[Fixes]:
    """Comfort goes first. A place goes only when there is no comfort left to give up."""
    language, days = plan.trip.language, every_day(plan)
    yield {
        **{h.called(language): edits.with_hotel(plan, h) for h in spares(plan, "hotel")},
        word("simpler meals", language): edits.simpler_meals(plan, days, once_each=True),
        word("metro", language): edits.with_transport(plan, days, "metro"),
    }
    # A small model picks what the wishes mention, even after "skip". So those are offered last.
    others: Fixes = {}
    favourites: Fixes = {}
    for old in sorted(places_on(plan, days), key=lambda place: -place.price):
        wanted = old.called(language) in plan.favourites or old.is_named_in(plan.trip.wishes)
        ways = [replaced(plan, days, old, new) for new in [*spares(plan, old.kind), None]]
        name = f"不去{old.zh}" if language == "zh" else f"skip {old.name}"
        (favourites if wanted else others)[name] = min(ways, key=badness)
    yield from (others, favourites)


def exchanges(problem: Problem, plan: Plan) -> Iterator[Fixes]:
    """Swap two days' sights; or else put in another place, or none, or one from another day."""
    language, old = plan.trip.language, plan.facts.find(problem.place)
    days: Days = every_day(plan) if problem.rule == "diet" else [problem.day]
    kind = old.kind if old else "sight"
    others = [day for day in every_day(plan) if day not in days]
    elsewhere = [(day, new) for day in others for new in places_on(plan, [day], kind)]
    swaps = [replaced(replaced(plan, [day], new, old), days, old, new) for day, new in elsewhere]
    yield {word("another day", language): min(swaps, key=badness, default=plan)}
    yield {new.called(language): replaced(plan, days, old, new) for new in spares(plan, kind)}
    yield {word("nothing", language): replaced(plan, days, old, None)}
    yield {
        new.called(language): replaced(edits.without(plan, [day], new), days, old, new)
        for day, new in elsewhere
    }


def menu_of_fixes(fixes: Fixes, plan: Plan) -> Menu:
    """The model cannot add up, so each line says what its fix does to the total."""
    menu = {}
    for name, fixed in fixes.items():
        place, more = plan.facts.find(name), cost(fixed) - cost(plan)
        tag = word(place.tag, plan.trip.language) if place else ""
        menu[name] = f"{tag} {'adds' if more > 0 else 'saves'} ¥{abs(more)}".strip()
    return menu
