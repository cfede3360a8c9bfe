"""Change a finished plan. The model reads the wish into a small edit, and code carries it out."""

from typing import Literal

from pydantic import BaseModel, Field

from helloagents_lite import HelloAgentsLLM, Message
from helloagents_lite.course import ask_json, language
from helloagents_lite.course.catalogue import say

from . import edits
from .clock import weekday
from .edits import Days, every_day, places_on
from .menus import menu_of
from .models import Place, Plan, TripError
from .reading import language_of, taught
from .rules import checked
from .team import choose


class Edit(BaseModel):
    action: Literal[
        "cheaper", "slower", "taxi", "metro", "add", "remove", "replace", "vegetarian", "note"
    ]
    days: list[Literal[1, 2, 3, 4, 5, "last"]] = Field(max_length=10)
    keep: list[Literal[1, 2, 3, 4, 5, "last"]] = Field(max_length=10)
    remember: str | None = Field(max_length=200)


PROMPT = """Copy the change to a trip into JSON.
action: cheaper (less money), slower (less tiring), taxi, metro, vegetarian; add, remove or \
replace a place; or else note. days: those to change. keep: those to leave. \
remember: a lasting habit, in the writer's words."""
EXAMPLES = {
    "1 Fri, 2 Sat\nDon't touch Friday. Put the zoo in.": ("add", [], [1], None),
    "1 Sun, 2 Mon, 3 Tue, 4 Wed\n第四天太贵了，第二天不变": ("cheaper", [4], [2], None),
    "1 Tue, 2 Wed, 3 Thu\n最后那天想悠闲些": ("slower", ["last"], [], None),
    "1 Thu, 2 Fri rain\nCabs when it rains. I hate crowds.": ("taxi", [2], [], "I hate crowds."),
}


def read_edit(llm: HelloAgentsLLM, plan: Plan, text: str) -> Edit:
    days = [
        f"{number} {weekday(weather.date):.3}{f' {weather.sky}' * weather.wet}"
        for number, weather in enumerate(plan.facts.weather, 1)
    ]
    asked = Message("user", f"{', '.join(days)}\n{text}")
    return ask_json(llm, [*taught(PROMPT, EXAMPLES, Edit), asked], Edit, temperature=0)


def change_plan(llm: HelloAgentsLLM, plan: Plan, edit: Edit, text: str) -> Plan:
    """Return the changed plan, or raise `TripError` if it would break a further rule."""
    last = plan.trip.days
    named, kept = ({last if d == "last" else d for d in days} for days in (edit.days, edit.keep))
    if (latest := max(named, default=1)) > last:
        raise TripError(say(f"This trip has no day {latest}. Its last is day {last}."))
    days = [day for day in every_day(plan) if (day in named or not named) and day not in kept]
    changed = carry_out(llm, plan, edit, days, text) if days else plan
    # A change need not mend what was broken before it, such as an impossible budget.
    known = {(problem.rule, problem.day) for problem in plan.problems}
    if broken := [p for p in changed.problems if (p.rule, p.day) not in known]:
        reasons = " ".join(problem.said(language.current()) for problem in broken)
        raise TripError(say(f"The plan was not changed. {reasons}"))
    return changed


def carry_out(llm: HelloAgentsLLM, plan: Plan, edit: Edit, days: Days, text: str) -> Plan:
    def which(question: str, places: list[Place]) -> Place:
        asked = plan.trip.model_copy(
            update={"wishes": text, "avoid": "", "language": language_of(text)}
        )
        [name] = choose(llm, asked, question, menu_of(places, asked))
        return next(place for place in places if place.called(asked.language) == name)

    match edit.action:
        case "cheaper":
            return cheaper(plan, days)
        case "slower":
            return edits.slower(plan, days)
        case "taxi" | "metro":
            return edits.with_transport(plan, days, edit.action)
        case "vegetarian":
            return vegetarian(plan, days)
        case "remove":
            return edits.without(plan, days, which("Which should go?", places_on(plan, days)))
        case "add" | "replace":
            new = which("Which do they want now?", plan.facts.places)
            if new.kind == "hotel":
                if len(days) < plan.trip.days:
                    raise TripError(
                        say("The hotel is for the whole trip. Ask without naming a day.")
                    )
                return edits.with_hotel(plan, new)
            rivals = [place for place in places_on(plan, days, new.kind) if place != new]
            if edit.action == "replace" and rivals:
                return edits.replaced(plan, days, which("Which should go?", rivals), new)
            return edits.with_place(plan, days, new)
    return plan


def cheaper(plan: Plan, days: Days) -> Plan:
    """Simpler meals and the metro. Where that saves nothing, the dearest ticket goes."""
    plain = edits.with_transport(edits.simpler_meals(plan, days), days, "metro")
    ways = [edits.without(plan, days, sight) for sight in places_on(plan, days, "sight")]
    return plain if edits.cost(plain) < edits.cost(plan) else min([plan, *ways], key=edits.cost)


def vegetarian(plan: Plan, days: Days) -> Plan:
    """Meat goes from these days. If they are all the days, the diet rule holds from now on."""
    meat_free = checked(
        plan.itinerary, plan.trip.model_copy(update={"vegetarian": True}), plan.facts
    )
    for place in places_on(plan, days, "meal"):
        if not place.vegetarian:
            meat_free = edits.without(meat_free, days, place)
    if len(days) == plan.trip.days:
        return meat_free
    return checked(meat_free.itinerary, plan.trip, plan.facts)
