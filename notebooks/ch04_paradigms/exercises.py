"""Checkers and hints for the exercises of chapter 4 and its field study."""

import json
from collections.abc import Callable
from pathlib import Path

from helloagents_lite import Message, ToolError
from helloagents_lite.course import Mock, Request, world
from helloagents_lite.course.checking import case, exercise, expect, expect_call, expect_that
from helloagents_lite.parsing import Action, parse_react
from helloagents_lite.tools import calculator


def recorded(ending: str) -> list[Message]:
    """The first conversation in the recording whose last reply ends with these words."""
    recording = Path(__file__).parent / "data/paradigms.recording.jsonl"
    _, *lines = map(json.loads, recording.read_text(encoding="utf-8").splitlines())
    runs = ([*line["request"]["messages"], line["reply"]["message"]] for line in lines)
    run = next(run for run in runs if run[-1]["content"].strip().endswith(ending))
    return [Message.from_dict(message) for message in run]


def observe(tool: Callable, reply: str) -> str:
    """The observation that `react` sends back for this reply."""
    try:
        return str(tool(parse_react(reply).input))
    except ToolError as error:
        return f"Error: {error}"


@exercise(
    "Try the direct train first. If that raises `ToolError`, try each of `world.CITIES` as the "
    "place to change.",
    "Ask for both legs inside one `try`, so that a route with only one leg is left out.",
    "If you find no route, a bare `raise` passes the first error on.",
)
def through_trains(answer):
    direct = recorded("Action: trains[Beijing, Xi'an]")[-1].content
    change = recorded("Action: trains[Chengdu, Shanghai]")[-1].content
    via_xian = [("Chengdu", "Xi'an"), ("Xi'an", "Shanghai")]
    two_ways = [("Beijing", "Shanghai"), ("Shanghai", "Hangzhou")]
    two_ways += [("Beijing", "Guangzhou"), ("Guangzhou", "Hangzhou")]
    for reply, legs, tip in [
        (direct, [("Beijing", "Xi'an")], "When there is a direct train, give only that."),
        (change, via_xian, "Give both legs. No train goes on from Guangzhou, so leave it out."),
        ("Action: trains[Beijing, Hangzhou]", two_ways, "Give every route with one change."),
        ("Action: trains[成都，上海]", via_xian, "The Chinese comma ， is a different character."),
    ]:
        with case(f"the reply {reply!r}"):
            seen = observe(answer, reply)
            wanted = [world.trains(*leg) for leg in legs]
            holds = all(leg in seen for leg in wanted) and seen.count("yuan); ") == len(legs)
            expect_that(holds, f"an observation with these timetables only: {wanted}", seen, tip)
    reply = "Action: trains[Paris, Shanghai]"
    with case(f"the reply {reply!r}"):
        seen = observe(answer, reply)
        tip = "The model needs this error to correct its action. Do not swallow it."
        expect_that(seen.startswith("Error: Unknown city"), "the Unknown city error", seen, tip)


@exercise(
    "You have the step's tool and input, so you can rebuild the action as the model wrote it.",
    "`text.partition(action)[2]` is what follows it, or an empty string if it is not there. "
    "Include `Action: `, since a thought may name the action too.",
)
def candid_react(answer):
    with_filter = recorded("with filter[indoor]")
    plain, filtered = (message.content for message in with_filter if message.role == "assistant")
    undecided = recorded("depending on which route you prefer (slow)")[-1].content
    planned = "Thought: sights[Chengdu] will tell.\nAction: sights[Chengdu]"
    # Each reply, a word of its observation, and the words that the parser drops.
    for reply, result, dropped, tip in [
        (plain, "Panda Base", "", "Nothing follows this action."),
        (filtered, "Panda Base", "with filter[indoor]", "The dropped words can hold brackets."),
        (undecided, "D83", undecided[undecided.index("#") :].strip(), "Pass on all of them."),
        (planned, "Panda Base", "", "Only what follows the action itself is dropped."),
        ('Action: sights("Chengdu")', "Panda Base", "", "Nothing follows this action."),
        ("Action: sights[Paris] or Rome", "Unknown city", "or Rome", "Add them to an error too."),
        ("Let me see.", "no action", "", "An unreadable reply gets its error, as in `react`."),
    ]:

        def model(request, reply=reply):
            return reply if len(request.messages) == 2 else "Action: Finish[Done.]"

        with Mock([model], max_requests=10) as mock, case(f"the reply {reply!r}"):
            got = answer("What can I see?", mock.llm)
            seen = mock.requests[-1].user
            as_before = "Send back the tool's result or the error, as `react` does."
            expect_that(result in seen, f"an observation with {result!r}", seen, as_before)
            if dropped:
                note = f"Ignored: {dropped}"
                expect_that(seen.endswith(note), f"an observation ending in {note!r}", seen, tip)
            else:
                expect_that("Ignored" not in seen, "an observation with no note", seen, tip)
            expect(got, "Done.", "Return only the answer's text.")
    stuck = Mock([lambda request: filtered], max_requests=10)
    with stuck, case("a model that never finishes; max_steps 3"):
        got, calls = answer("What can I see?", stuck.llm, 3), len(stuck.requests)
        expect(calls, 3, "This counts the model calls. Make exactly max_steps of them.")
        expect(got, None, "Return None when the steps run out.")


@exercise(
    "Evidence is only in the `user` messages after the question. The prompt's example and the "
    "model's own words are none, and an error names cities too.",
    r'`re.findall(r"(\S+) to (\S+): ", text)` finds the two cities of each timetable.',
    "Keep a set of the cities that you can reach. Add both cities of any timetable that touches "
    "it, and repeat as many times as there are timetables.",
)
def check_journey(answer):
    direct, halfway = recorded("Finish[810 yuan]"), recorded("Finish[1180 yuan]")
    imagined = recorded("D30 with a fare of")

    def scripted(origin, destination, *legs):
        question = f"What do 2 people pay for the slow train from {origin} to {destination}?"
        messages = [direct[0], Message("user", f"Question: {question}")]
        for leg in legs:
            messages.append(Message("assistant", f"Action: trains[{', '.join(leg)}]"))
            messages.append(Message("user", f"Observation: {world.trains(*leg)}"))
        return [*messages, Message("assistant", "Action: Finish[500 yuan]")]

    ends = ("Chengdu", "Shanghai")
    backwards = scripted(*ends, ("Shanghai", "Xi'an"), ("Chengdu", "Xi'an"))
    gap = scripted(*ends, ("Chengdu", "Guangzhou"), ("Xi'an", "Shanghai"))
    copied = scripted("Shanghai", "Hangzhou")
    for run, messages, unreached, tip in [
        ("the recorded run that answers 810 yuan", direct, None, "One timetable joins the two."),
        ("the recorded run that answers 1180 yuan", halfway, "Shanghai", "An error is no leg."),
        ("the recorded reply with train D30", imagined, "Xi'an", "The model wrote this itself."),
        ("a scripted run with no look-up", copied, "Hangzhou", "The example is no evidence."),
        ("a scripted run with the last leg first", backwards, None, "Any order and direction do."),
        ("a scripted run with a gap between its legs", gap, "Shanghai", "The legs must meet."),
    ]:
        with case(run):
            problems = answer(messages[-1].content.rpartition("[")[2].rstrip("]"), list(messages))
            if unreached:
                named = isinstance(problems, list) and any(unreached in str(p) for p in problems)
                expect_that(named, f"a list with a sentence about {unreached}", problems, tip)
            else:
                expect(problems, [], tip)


def play(answer: Callable, replies: list[str], budget: int, max_steps: int = 8) -> tuple:
    """Run the loop on a model that gives these replies in turn, and then repeats the last one.

    Returns the loop's result, the inputs that the tool ran on, and the requests that were sent.
    """
    ran = []

    def sights(city: str) -> str:
        ran.append(city)
        return world.sights(city)

    def model(request: Request) -> str:
        turn = sum(message.role == "assistant" for message in request.messages)
        return replies[min(turn, len(replies) - 1)]

    with Mock([model], max_requests=max_steps + 5) as mock:
        result = answer("What can I see?", mock.llm, {"sights": sights}, budget, max_steps)
    return result, ran, mock.requests


@exercise(
    "Begin with the plain loop: think, append the reply, parse, finish or run the tool, append "
    "the observation. Run the check, then add one rule at a time.",
    "An `Action` can be a dictionary key. Keep a dictionary from each action to its observation.",
    "For an action there are three cases, in this order: seen before, no budget left, run it. "
    "Give the run a `try` of its own, so that its error is remembered too.",
)
def thrifty_react(answer):
    beijing, chengdu, paris = (f"Action: sights[{c}]" for c in ["Beijing", "Chengdu", "Paris"])
    done = "Action: Finish[See the pandas.]"

    def told(requests: list[Request], words: str, tip: str) -> None:
        last = requests[-1].messages[-1].content
        expect_that(words in last, f"a last message that holds {words!r}", last, tip)

    with case("a model that asks for sights[Chengdu], then finishes; budget 2"):
        result, ran, requests = play(answer, [chengdu, done], budget=2)
        expect(result, "See the pandas.", "Append each reply, and return only the answer's text.")
        expect(ran, ["Chengdu"], "Run the tool once. Take it from `tools`, not from TOOLS.")
        told(requests, "Panda Base", "Send the tool's result back as an observation.")
        first = requests[0].text
        expect_that("What can I see?" in first, "the question", first, "Use opening(question).")
    with case("a model that asks for Chengdu, Beijing and Chengdu again; budget 5"):
        _, ran, requests = play(answer, [chengdu, beijing, chengdu, done], budget=5)
        expect(ran, ["Chengdu", "Beijing"], "These are the tool's runs. A repeat must not run.")
        told(requests, "Panda Base", "A repeated action gets the observation that it got before.")
    with case("a model that asks for Chengdu, then Beijing; budget 1"):
        result, ran, requests = play(answer, [chengdu, beijing, done], budget=1)
        expect(ran, ["Chengdu"], "These are the tool's runs. The budget allows only one.")
        expect(result, "See the pandas.", "With no budget left, the model may still answer.")
        told(requests, "No tool runs left", "Tell the model why nothing ran.")
    with case("a model that asks for Chengdu twice; budget 1"):
        _, _, requests = play(answer, [chengdu, chengdu, done], budget=1)
        told(requests, "Panda Base", "A repeat is free, so look for it before you test the budget.")
    with case("a model that asks twice for Paris, where the tool raises ToolError; budget 5"):
        _, ran, requests = play(answer, [paris, paris, done], budget=5)
        told(requests, "Unknown city", "Send the error's message back as the observation.")
        expect(ran, ["Paris"], "These are the tool's runs. Remember an error like any result.")
    with case("a model that asks for Paris, which fails, then Chengdu; budget 1"):
        _, ran, _ = play(answer, [paris, chengdu, done], budget=1)
        expect(ran, ["Paris"], "These are the tool's runs. A run that fails is paid for too.")
    with case("a model whose first reply has no action; budget 1"):
        result, ran, requests = play(answer, ["Let me see.", chengdu, done], budget=1)
        expect(ran, ["Chengdu"], "An unreadable reply uses none of the budget.")
        told(requests[:2], "no action", "Send the ParseError's message back as the observation.")
    with case("a model that never finishes; max_steps 3"):
        result, _, requests = play(answer, [chengdu], budget=5, max_steps=3)
        expect(len(requests), 3, "This counts the model calls. Make exactly max_steps of them.")
        expect(result, None, "Return None when the steps run out.")


@exercise(
    '`re.findall(r"#(\\d+)", text)` gives the steps that an input needs. Step 1 is at index 0.',
    "Decide first whether the step can run: every step that it needs is earlier, and is not None.",
    "`re.sub` accepts a function as its replacement. It makes one pass, so #1 never damages #10.",
)
def run_plan(answer):
    def calc(text: str) -> Action:
        return Action("calculator", text)

    tools = {"calculator": calculator, "echo": lambda text: text}
    ten = [calc(f"{n} * {n}") for n in range(1, 11)]
    for steps, results, tip in [
        ([calc("190 + 330"), calc("2 * #1")], ["520", "1040"], "Each result is a string."),
        ([calc("2"), calc("3"), calc("#1 * #2 + #1")], ["2", "3", "8"], "Replace every mark."),
        ([calc("1 / 0"), calc("2 + 2")], [None, "4"], "After a failure, go on to the next step."),
        ([Action("fly", "Rome")], [None], "An unknown tool is a failure too."),
        (
            [calc("1 / 0"), Action("echo", "#1"), Action("echo", "#2"), calc("7")],
            [None, None, None, "7"],
            "A step that needs a failed or skipped step must not run.",
        ),
        ([Action("echo", "#2"), calc("5")], [None, "5"], "A later step has no result yet."),
        ([calc("5"), Action("echo", "#0")], ["5", None], "There is no step 0. Beware of index -1."),
        ([calc("5"), Action("echo", "#12")], ["5", None], "#12 is step twelve, not #1 and a 2."),
        ([Action("echo", "Gate #B")], ["Gate #B"], "A # with no number after it is not a mark."),
        ([calc("3 - 3"), calc("#1 + 1")], ["0", "1"], "Zero is a result, not a failure."),
        (
            [*ten, calc("#10 + #1")],
            [*(str(n * n) for n in range(1, 11)), "101"],
            "#10 is step ten. It is not #1 followed by a zero.",
        ),
    ]:
        with case(f"the plan {', '.join(f'{step.tool}[{step.input}]' for step in steps)}"):
            expect(answer(steps, tools), results, tip)


# The field study


@exercise(
    "`Counter(a) & Counter(b)` keeps each shared word as often as it is in both lists.",
    "With no shared word, return 0.0 before you divide.",
)
def word_f1(answer):
    for given, key, score, tip in [
        ("Stone Brewing Co.", "Stone Brewing", 0.8, "Precision is 2/3 and recall is 1."),
        ("The Twist!", "twist", 1.0, "Use words(), which drops case, punctuation and articles."),
        ("polka", "the Twist", 0.0, "With no shared word the score is 0."),
        ("", "six", 0.0, "An empty answer shares no word."),
        ("York York York", "New York", 0.4, "York is in the key once, so it is shared once."),
        ("Bora Bora", "Bora Bora island", 0.8, "A word that is twice in both is shared twice."),
    ]:
        expect_call(answer, given, key, gives=score, tip=tip)


@exercise(
    "Take one question. What is the chance that every one of its tries fails?",
    "The expected count is the sum, over the questions, of the chance that a try succeeds.",
)
def solved_by_retrying(answer):
    for chances, tries, solved, tip in [
        ([0.5, 0.25], 1, 0.75, "With one try, add up the chances."),
        ([0.5], 2, 0.75, "Both tries fail with chance 0.5 * 0.5."),
        ([1.0, 0.0], 5, 1.0, "Work question by question. Do not average the chances first."),
        ([0.1, 0.9, 0.5], 3, 2.145, "Add 1 - (the chance that all tries fail) for each question."),
    ]:
        expect_call(answer, chances, tries, gives=solved, tip=tip)
