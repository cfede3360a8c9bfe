"""Checkers and hints for chapter 1."""

import json
from pathlib import Path

from helloagents_lite import Message
from helloagents_lite.course import Call, Mock, world
from helloagents_lite.course.checking import case, exercise, expect, expect_that

HOTEL, MUSEUM = (0, 3), (10, 3)
TOWNS = {
    "a town with no walls": "........... " * 7,
    "a town with one long dead end": """
        ........... ........... .#######... .......#... .#######... ........... ...........""",
    "a town where a dead end has branches": """
        ........... .########.. .#.#.#..#.. ~~~~~~~.#.. .#.#.#..#.. .########.. ...........""",
}


@exercise(
    "Go through the messages in order, and keep all the text that the model has been given so far.",
    'The role `assistant` is the model. Any other role gives it text. `message.get("content") or '
    '""` also reads a message that has only calls.',
)
def guessed_sights(answer):
    invented = "Dujiangyan Ancient City Museum"
    names = [*(sight.name for sight in world.SIGHTS["Chengdu"]), invented]
    english, short, workflow, chinese = _recorded_runs()
    # The server leaves out the text of a reply that has only calls, or sends None for it.
    silent = [*chinese[:2], chinese[2] | {"content": None}, *chinese[3:]]
    for run, messages, guesses, tip in [
        (
            "the recorded run with the short prompt",
            short,
            {invented},
            "Return a set. No tool ran here.",
        ),
        (
            "the recorded run in Chinese",
            silent,
            set(),
            "A tool gave this name before the model wrote it.",
        ),
        (
            "the recorded run of the workflow",
            workflow,
            set(),
            "Facts can also come in the user's message.",
        ),
        (
            "the recorded run in English",
            english,
            {"Sichuan Museum"},
            "Read every reply, in order. A guess stays a guess when a tool confirms it later.",
        ),
    ]:
        with case(run):
            expect(answer(messages, list(names)), guesses, tip)


def _recorded_runs():
    """Each conversation in the recording that ends with an answer."""
    recording = Path(__file__).parent / "data/travel.recording.jsonl"
    _, *lines = map(json.loads, recording.read_text(encoding="utf-8").splitlines())
    runs = [[*line["request"]["messages"], line["reply"]["message"]] for line in lines]
    return [run for run in runs if not run[-1].get("tool_calls")]


@exercise(
    "Check the two arguments first. `str(budget).isdigit()` works for text and for a number.",
    "`run_tool` sends the model the error's message, so write it with "
    '`raise ValueError("...")`. A bare `KeyError` tells it nothing.',
    "Keep the sights that fit. If none does, `min` finds the lowest price.",
)
def sights_within(answer):
    for city, budget, count, tip in [
        ("Chengdu", "30", 2, "The budget comes as text. A price equal to it fits."),
        ("Chengdu", "100", 4, 'Compare numbers. As text, "55" is more than "100".'),
        ("成都", 10, 1, "A model may write the city in Chinese, or the budget as a number."),
    ]:
        with case(f"a scripted model that calls sights_within({city!r}, {budget!r})"):
            told = _told(answer, city=city, budget=budget)
            sights = sorted(world.SIGHTS["Chengdu"], key=lambda sight: sight.price)
            fit = [sight.name for sight in sights[:count]]
            named = [sight.name for sight in sights if sight.name in told]
            expect_that(named == fit, f"a result that names only {fit}", told, tip)
            priced = all(str(sight.price) in told for sight in sights[:count])
            expect_that(priced, "each sight's price", told, "The model cannot look it up.")
    for city, budget, words, tip in [
        ("Beijing", "5", ["20"], "An empty result leaves the model to guess. Say the least price."),
        ("Chengdu", "cheap", ["Error", "budget"], "Raise an error that says what to change."),
        ("Paris", "50", ["Error", *world.CITIES], "Raise an error that lists the cities."),
    ]:
        with case(f"a scripted model that calls sights_within({city!r}, {budget!r})"):
            told = _told(answer, city=city, budget=budget)
            expect_that(all(word in told for word in words), f"a result with {words}", told, tip)


def _told(tool, **arguments):
    """What a model reads after it has called the tool with these arguments."""

    def model(request):
        return request.results[0][1] if request.results else Call("sights_within", **arguments)

    schema = {"type": "object", "properties": {name: {"type": "string"} for name in arguments}}
    tools = [{"type": "function", "function": {"name": "sights_within", "parameters": schema}}]
    with Mock([model], max_requests=2) as mock:
        messages = [Message("user", "What can I afford to see?")]
        messages.append(mock.llm.chat(messages, tools=tools))
        [call] = messages[-1].tool_calls
        try:
            result = tool(**call.arguments)
        except NotImplementedError:
            raise
        except Exception as error:  # as in the lesson's run_tool
            result = f"Error: {error!r}"
        messages.append(Message("tool", str(result), tool_call_id=call.id))
        return mock.llm.chat(messages, tools=tools).content


@exercise(
    "Remember one thing about each square: the square from which you first entered it.",
    "If `memory` maps a square to that earlier square, then `square in memory` also tells you "
    "whether you have been there. Do not forget to put the hotel in.",
    "Just before you step to a new square, set `memory[new] = here`. At a dead end, return "
    "`memory[here]`.",
)
def backtracker(answer):
    for name, text in TOWNS.items():
        town = {(x, y): kind for y, row in enumerate(text.split()) for x, kind in enumerate(row)}
        path, came_from, memory = [HOTEL], {HOTEL: None}, {}
        while (here := path[-1]) != MUSEUM:
            view = {square: kind for square, kind in town.items() if _distance(square, here) <= 3}
            new = [s for s in view if _distance(s, here) == 1 and view[s] != "#"]
            new = [square for square in new if square not in came_from]
            if new:
                least = min(_distance(square, MUSEUM) for square in new)
                allowed = [square for square in new if _distance(square, MUSEUM) == least]
                tip = "Take the new exit nearest to the museum. The hotel is not new."
            else:
                allowed = [came_from[here]]
                tip = "No exit is new. Go back to the square from which you FIRST came here."
            with case(f"{name}, after the path {'… ' * (len(path) > 8)}{path[-8:]}"):
                step = answer(here, view, memory)
                expect_that(step in allowed, " or ".join(map(str, allowed)), step, tip)
            came_from.setdefault(step, here)
            path.append(step)


def _distance(a, b):
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


@exercise(
    "Start from a copy of `travel_agent`. Which line decides that the run is over?",
    "Keep a set of the tools that have worked. `run_tool` starts its text with `Error` when "
    "one has not.",
    "When an answer comes too early, append a message with the role `user` that names the "
    "missing tools, and let the loop go round again.",
)
def guarded_agent(answer):
    weather, sights = Call("weather", city="Xi'an", day="today"), Call("sights", city="Xi'an")
    misspelt = Call("sights", city="Shian")
    question, guess, final = "What should I see in Xi'an today?", "A guess.", "The City Wall."
    # Each model's replies in order, with the tools that are missing when it answers too early.
    for description, replies, missing in [
        ("uses both tools, then answers", [weather, sights, final], None),
        ("asks for both tools in one reply", [[weather, sights], final], None),
        ("answers after the weather alone", [weather, guess, sights, final], {"sights"}),
        ("answers at once", [guess, sights, weather, final], {"weather", "sights"}),
        ("gets an error from sights", [weather, misspelt, guess, sights, final], {"sights"}),
        ("never uses a tool", [guess] * 6, {"weather", "sights"}),
        ("never stops calling tools", [weather] * 6, None),
    ]:

        def model(request, replies=replies):
            turn = sum(message.role == "assistant" for message in request.messages)
            return replies[min(turn, len(replies) - 1)]

        with Mock([model], max_requests=10) as mock, case(f"a model that {description}"):
            got = answer(question, mock.llm)
            _expect_whole_conversations(mock.requests, question)
            expect(
                got,
                final if final in replies else None,
                tip="Return the text of the first answer that comes after both tools have worked "
                "(an Error does not count), or None if there is none.",
            )
            calls = len(mock.requests)
            tip = "Stop at the first acceptable answer, or after 6 calls in all."
            expect_that(calls == len(replies), f"{len(replies)} calls to the model", calls, tip)
            if missing:
                last = mock.requests[replies.index(guess) + 1].messages[-1]
                expect_that(
                    last.role == "user" and all(name in last.content for name in missing),
                    f"a user message that names {' and '.join(sorted(missing))}",
                    last.to_dict(),
                    tip="The model cannot know why you ask again, unless you tell it.",
                )


def _expect_whole_conversations(requests, question):
    for turn, request in enumerate(requests):
        tip = "Begin with `opening(question)`, and pass `tools=SCHEMAS` on every call."
        expect_that(question in request.text, "the question in each request", request.text, tip)
        expect(sorted(request.tools), ["sights", "weather"], tip)
        kept = sum(message.role == "assistant" for message in request.messages)
        tip = "Append every reply to the messages, even an answer that you reject."
        expect_that(kept == turn, f"{turn} earlier replies in request {turn + 1}", kept, tip)
