"""Checks for chapter 13."""

import json
from copy import deepcopy

from travel_app.models import Facts, Place, Weather

from helloagents_lite import Agent
from helloagents_lite.course import Call, Mock
from helloagents_lite.course.checking import case, exercise, expect, expect_that


def in_turn(*replies):
    """A model that gives these replies in order, and then repeats the last."""
    left = iter(replies)
    return Mock([lambda request: next(left, replies[-1])], max_requests=12)


@exercise(
    "Build a new list, with a new dict for each day.",
    "A day keeps its number. Everything else in it comes from the other day.",
)
def swap_days(answer):
    days = [
        {"day": 1, "transport": "metro", "stops": ["West Lake"]},
        {"day": 2, "transport": "metro", "stops": ["Silk Museum"]},
        {"day": 3, "transport": "taxi", "stops": ["Tea Museum"]},
    ]
    for a, b, order in [(1, 3, [2, 1, 0]), (3, 2, [0, 2, 1]), (2, 2, [0, 1, 2])]:
        given = deepcopy(days)
        with case(f"swapping days {a} and {b} of {days}"):
            wanted = [days[source] | {"day": number} for number, source in enumerate(order, 1)]
            expect(answer(given, a, b), wanted, "The days must still be numbered 1, 2, 3.")
            expect(given, days, "The old plan must stay as it was, or Undo cannot work.")


@exercise(
    "Define the tool inside `sights_tool`. `facts.weather` has a `date` and a `sky` for each day.",
    "Filter `facts.places` by `kind`, `indoor` and `closed_on`.",
    "Models sometimes count from 0, and `facts.weather[-1]` raises no error.",
)
def sights_tool(answer):
    places = [
        {"kind": "sight", "name": "Panda Base", "price": 55, "indoor": False},
        {"kind": "sight", "name": "Silk Museum", "price": 15, "closed_on": "Monday"},
        {
            "kind": "sight",
            "name": "Rose Park",
            "price": 20,
            "indoor": False,
            "closed_on": "Tuesday",
        },
        {"kind": "meal", "name": "Tofu Kitchen", "price": 30},
    ]
    skies = {
        "2027-04-10": "rain",
        "2027-04-11": "cloudy",
        "2027-04-12": "rain",
        "2027-04-13": "sunny",
    }
    facts = Facts(
        city_zh="成都",
        weather=[Weather(date=day, sky=sky, celsius=20, source="") for day, sky in skies.items()],
        places=[Place(zh="", rating=4, x=0, y=0, **place) for place in places],
        fares=[],
    )

    def call_with(day):
        def ask_once(request):
            return "Done." if request.results else Call(request.tools[0], day=day)

        with Mock([ask_once], max_requests=3) as model:
            result = Agent(model.llm, [answer(facts)]).run("What can I see?")
        offered = model.requests[0].body["tools"][0]["function"]
        expect_that(offered["description"], "a description", offered, "Give the tool a docstring.")
        return result.steps[1]

    for day, names, tip in [
        (2, ["Panda Base", "Silk Museum", "Rose Park"], "On a dry day, every open sight suits."),
        (1, ["Silk Museum"], "It rains on day 1."),
        (4, ["Panda Base", "Silk Museum"], "Day 4 is a Tuesday."),
        (3, [], "Day 3 is a wet Monday."),
    ]:
        with case(f"a model that asks about day {day} of {skies}, among {places}"):
            step = call_with(day)
            shown = [place for place in places if place["name"] in step.content]
            expect_that([place["name"] for place in shown] == names, str(names), step.content, tip)
            priced = all(str(place["price"]) in step.content for place in shown)
            expect_that(priced, "each sight's price", step.content)
            says_something = not step.failed and step.content not in ("(no output)", "[]", "None")
            tip = "An empty result looks like a fault, and invites the same call again."
            expect_that(names or says_something, "a sentence that says so", step.content, tip)
    for day in [0, 7]:
        with case(f"a model that asks about day {day} of a trip of 4 days"):
            step = call_with(day)
            helps = step.failed and "4" in step.content
            expect_that(helps, "a ToolError that names day 4", step.content, "Say what would work.")


@exercise(
    "Keep a list of messages, and loop twice. `helloagents_lite.parsing` has `parse_json`.",
    "Compare whole numbers: 800 is in the text '1800'. `re.findall` can list them.",
    "After a failure, add the reply and a user message that says what was wrong with it.",
)
def read_carefully(answer):
    def wish(budget, city="Shanghai", days=3):
        return {"city": city, "days": days, "budget": budget}

    chinese = "我想去上海玩三天，预算1800元。"
    xian = "I live in Shanghai and want to see Xi'an for 2 days, with 900 yuan."
    week = "We want a week in Hangzhou. Our budget is 3000 yuan."
    # These three are SmolLM3-3B's own replies, from chapter 3's recording. The rest are scripted.
    right = '{"city": "Shanghai", "days": 3, "budget": 1800}'
    doubled = (
        '{"city": "Xi\'an", "days": 2, "budget": 1800} \n\nWait, that\'s not right! Let me correct '
        "it.\n\nThe budget should be calculated as the number of days multiplied by the "
        "daily rate: "
    )
    invented = (
        '{"city": "Hangzhou", "days": 7, "budget": 2100} \n\n(Note: The calculated days and budget '
        "are based on the given daily rate of approximately 300 yuan per day for a week in "
        "Hangzhou.)"
    )
    mended, short = wish(900, "Xi'an", 2), json.dumps(wish(800))
    for text, replies, refused, gives, tip in [
        (chinese, [right], "", wish(1800), "This is right. No space stands beside the number."),
        (xian, [doubled, json.dumps(mended)], "1800", mended, "The traveller never said 1800."),
        (week, [invented, invented], "2100", None, "Check the second reply too."),
        (chinese, [short, right], "800", wish(1800), "800 is only a part of 1800."),
        (chinese, ["Have a good trip!", right], "", wish(1800), "No JSON: ask again."),
        (chinese, ["[1800]", '{"days": 3}'], "", None, "Neither reply is an object with a budget."),
    ]:
        with in_turn(*replies) as model, case(f"{text!r}, and a model that replies {replies}"):
            expect(answer(text, model.llm), gives, tip)
            expect(len(model.requests), len(replies), "This counts the model calls.")
            for request in model.requests:
                for needed in [text, "city", "days", "budget"]:
                    expect_that(needed in request.text, f"a prompt with {needed!r}", request.text)
            told = model.requests[-1].user.replace(text, "")
            tip = "The same question would get the same reply. Say which budget you refused."
            expect_that(refused in told, f"a last message with {refused!r}", told, tip)


@exercise(
    "Let `submit` note each draft and its problems in a list. Choose from that list at the end.",
    "`Agent` always asks the model again after a tool. Write your own `solve`, to stop sooner.",
    "`max_steps=4` limits `self.ask`, and `self.act` turns wrong arguments into an error.",
)
def coordinate(answer):
    def check(stops):
        return [f"It rains, and {stop} is outdoors." for stop in stops if "Park" in stop]

    good, poor, bad = ["Museum"], ["Museum", "Rose Park"], ["Lake Park", "Hill Park"]
    boast, wet = "My plan keeps every rule!", [[f"Park {n}", "Hill Park"] for n in range(5)]
    for turns, calls, gives, tip in [
        ([bad, good, boast], 2, good, "Return the draft that passed."),
        ([poor, bad, boast], 3, poor, "A repair can make things worse. Keep the best draft."),
        ([poor, ["Lake Park"], boast], 3, poor, "In a tie, keep the earlier draft."),
        ([boast], 1, None, "Nothing was submitted, so nothing was checked."),
        ([bad, poor, *wet], 4, poor, "At the limit, still return the best draft."),
        ([None, good, boast], 2, good, "A call with no `stops` is no draft. Let the model go on."),
    ]:
        replies = [
            turn if turn == boast else Call("submit", stops=turn) if turn else Call("submit")
            for turn in turns
        ]
        with in_turn(*replies) as model, case(f"a wet day, and a model whose turns are {turns}"):
            expect(answer("Plan a day in Chengdu.", check, model.llm), gives, tip)
            tip = "This counts the model calls. Stop at a draft that passes, at words, or at four."
            expect(len(model.requests), calls, tip)
            expect(model.requests[0].tools, ["submit"], "These are the tools that you offered.")
            task = model.requests[0].text
            expect_that("Plan a day in Chengdu." in task, "a prompt with the task", task)
            for turn, request in zip(turns, model.requests[1:], strict=False):
                result = request.messages[-1].content
                for problem in check(turn or []):
                    tip = "The model can mend only the problems that it is shown."
                    expect_that(problem in result, f"a result with {problem!r}", result, tip)
