"""Checkers and hints for the exercises of chapter 4 and its field study."""

from collections.abc import Callable

from helloagents_lite.course import Mock, Request, world
from helloagents_lite.course.checking import case, exercise, expect, expect_call, expect_that
from helloagents_lite.parsing import Action
from helloagents_lite.tools import calculator


@exercise(
    "Go through the characters, and keep a flag that says whether you are inside double quotes.",
    "`strip` takes the characters to remove from both ends, such as spaces and quote marks.",
    "Drop the empty pieces last, after you have stripped them.",
)
def split_arguments(answer):
    for text, pieces, tip in [
        ("Beijing, Shanghai", ["Beijing", "Shanghai"], "Split at commas, and strip the spaces."),
        ("Chengdu", ["Chengdu"], "With no comma, the list has one piece."),
        ("北京，西安", ["北京", "西安"], "The Chinese comma ， is a different character."),
        ("\"Chengdu\", 'today'", ["Chengdu", "today"], "Strip both kinds of quote mark."),
        (" 'Xi'an' , West Lake", ["Xi'an", "West Lake"], "Strip the ends only, not the inside."),
        ('"Xi\'an, China", 2', ["Xi'an, China", "2"], "A comma in double quotes splits nothing."),
        ("成都，today, ", ["成都", "today"], "Strip a piece first, then see if it is empty."),
        ("", [], 'In Python, "".split(",") gives one empty piece. Leave it out.'),
    ]:
        expect_call(answer, text, gives=pieces, tip=tip)


@exercise(
    "Only the latest pair matters. It is `history[-1]`, if there is one.",
    "Two pairs are equal when both of their parts are equal, and a list has a `count` method.",
)
def is_stuck(answer):
    a, b = (Action("weather", "Paris"), "Error"), (Action("weather", "Rome"), "Error")
    queue = [(Action("queue", "G31"), f"{n} people ahead") for n in (9, 5, 2)]
    for history, stuck, tip in [
        ([a, a, a], True, "The same action gave the same observation three times."),
        ([a, a], False, "One repeat is allowed: a failure may be temporary."),
        ([a, b, a, b, a], True, "The repeats need not be next to each other."),
        (queue, False, "The observation changed each time, so the agent is learning something."),
        ([a, a, b], False, "The observations are the same, but the last action is new."),
        ([a, a, a, b], False, "It was stuck, but its latest step is new."),
        ([a, a, a, a], True, "More than three times also counts."),
        ([], False, "An agent that has done nothing yet is not stuck."),
    ]:
        expect_call(answer, history, gives=stuck, tip=tip)


@exercise(
    "`world.TRAINS` has each pair of cities in one order only. Try both orders with `.get`.",
    'Remove the commas, then find whole numbers with `re.findall(r"\\d+", text)`.',
    "Check the train first. Without exactly one train, you cannot work out the right total.",
)
def check_fare(answer):
    for text, trip, fine, tip in [
        ("Take D41: 810 yuan.", (3, "Beijing", "Xi'an"), True, "3 * 270 is 810."),
        ("Take D41: 270 yuan.", (3, "Beijing", "Xi'an"), False, "That is the fare for one."),
        ("Take G31: 810 yuan.", (3, "Beijing", "Xi'an"), False, "That is the total for D41."),
        ("810 yuan.", (3, "Beijing", "Xi'an"), False, "It names no train."),
        ("Take G11: 1980 yuan.", (3, "Beijing", "Xi'an"), False, "G11 runs on another line."),
        ("D41 or G31, 810 or 1560", (3, "Beijing", "Xi'an"), False, "It names two trains."),
        ("Take D43: 1000 yuan.", (2, "Shanghai", "Hangzhou"), False, "1000 is not 100."),
        ("G31 costs 1,560 yuan.", (3, "Beijing", "Xi'an"), True, "Remove the comma first."),
        ("D81, 380 yuan", (2, "Chengdu", "Xi'an"), True, "Each line runs both ways."),
        ("坐G33，共300元。", (4, "Shanghai", "Hangzhou"), True, "Chinese has no spaces: use \\d+."),
    ]:
        with case(f"check_fare({text!r}, {', '.join(map(repr, trip))})"):
            problems = answer(text, *trip)
            if fine:
                expect(problems, [], f"This answer is right. {tip}")
            else:
                sentences = isinstance(problems, list) and all(isinstance(p, str) for p in problems)
                expect_that(sentences and problems, "a list with a sentence in it", problems, tip)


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
