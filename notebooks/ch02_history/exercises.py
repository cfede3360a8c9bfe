"""Checkers and hints for chapter 2."""

from collections import namedtuple
from numbers import Real

from helloagents_lite.course import Mock
from helloagents_lite.course.checking import case, exercise, expect, expect_that

Action = namedtuple("Action", "name needs adds removes")
ATM = Action("use the ATM", ["bank card"], ["cash"], [])
TICKET = Action("buy a ticket", ["cash"], ["ticket"], ["cash"])
TEA = Action("buy tea", ["cash"], ["tea"], ["cash"])
CHARGE = Action("charge the phone", [], ["battery"], [])
PANDAS = Action("visit the pandas", ["ticket", "battery"], ["photo"], ["ticket", "battery"])

RULES = [
    (["stay indoors", "small budget"], "museum"),
    (["wet"], "stay indoors"),
    (["hot"], "stay indoors"),
    (["rain"], "wet"),
    (["sunny", "mild"], "park"),
]
RECALL = "Earlier you said that your "


@exercise(
    "Write the check as a function of its own, which returns the first problem or `None`.",
    "Keep the state up to date as you go: `set(action.needs) - state` is what is missing, and "
    "`after([action], state)` is the next state.",
    "The model remembers nothing. Add its plan and the problem to the prompt, and send it all.",
)
def checked_plan(answer):
    actions, start = [ATM, TICKET, TEA, CHARGE, PANDAS], frozenset(["bank card"])
    good = [ATM, TICKET, CHARGE, PANDAS]
    taxi = Action("take a taxi", [], [], [])
    unknown = ([taxi, PANDAS], "Unknown action: take a taxi")
    flat = ([ATM, TICKET, PANDAS], "Cannot visit the pandas: no battery")
    spent = ([ATM, TEA, TICKET, PANDAS], "Cannot buy a ticket: no cash")
    short = ([ATM, TICKET], "Goal not reached")
    # The model leaves a bad plan only when the prompt holds the problem with it.
    for description, mistakes, tip in [
        ("a model that plans well", [], "Return the Actions of the first plan that works."),
        (
            "a model that forgets the battery",
            [flat],
            "Test all of an action's needs before it runs.",
        ),
        (
            "a model that spends the cash on tea",
            [spent],
            "Actions remove facts too. Report the first problem.",
        ),
        ("a model that invents an action", [unknown], "A model can write any name."),
        (
            "a model that stops too soon",
            [short],
            "Every step can run, but is the goal true at the end?",
        ),
        (
            "a model that needs three tries",
            [unknown, flat],
            "Check each new plan from the starting state.",
        ),
        (
            "a model that needs four tries",
            [unknown, flat, short],
            "Give up after 3 calls, and return None.",
        ),
    ]:
        plans = [*(plan for plan, _ in mistakes), good]

        def model(request, mistakes=mistakes, plans=plans):
            heard = [n for n, (_, problem) in enumerate(mistakes, 1) if problem in request.text]
            return "\n".join(action.name for action in plans[max(heard, default=0)])

        with Mock([model], max_requests=6) as mock, case(description):
            got = answer("photo", list(actions), start, mock.llm)
            prompts = [request.text for request in mock.requests]
            for prompt in prompts:
                told = ["photo", "bank card", "cash", "battery", *(a.name for a in actions)]
                whole = "The model knows only this prompt. Describe the whole task every time."
                expect_that(all(t in prompt for t in told), f"a prompt with {told}", prompt, whole)
            for number, (_, problem) in enumerate(mistakes[:2], 2):
                prompt = prompts[number - 1] if number <= len(prompts) else None
                heard = problem in (prompt or "")
                expect_that(heard, f"{problem!r} in prompt {number}", prompt, tip)
            expect(got, good if len(plans) <= 3 else None, tip)
            calls = min(len(plans), 3)
            expect_that(len(prompts) == calls, f"{calls} calls to the model", len(prompts), tip)


@exercise(
    "There are two jobs: list the facts that a visitor could tell us, and then test each one.",
    "The candidates are all the conditions, minus all the conclusions. Two sets will do it.",
    "Let `infer` follow the chains: is `goal in infer([*facts, candidate], rules)`?",
)
def worth_asking(answer):
    for goal, facts, wanted, tip in [
        ("park", ["sunny"], {"mild"}, "Return a set, and use the rules that you are given."),
        (
            "museum",
            ["small budget"],
            {"rain", "hot"},
            "Follow chains of any length, and leave out facts that a rule concludes.",
        ),
        ("museum", ["rain"], {"small budget"}, "Some conditions follow from the known facts."),
        ("park", [], set(), "No single fact is enough. Test each candidate on its own."),
        ("museum", ["hot", "small budget"], set(), "The goal follows already: ask nothing."),
        ("beach", ["sunny"], set(), "No rule concludes this goal."),
    ]:
        with case(f"goal {goal!r}, facts {facts}, rules {RULES}"):
            given = list(facts)
            expect(answer(goal, given, list(RULES)), wanted, tip)
            expect(given, facts, "Do not change the caller's list of facts. Make a new one.")


@exercise(
    "`find('my', message)` gives the words after 'my', or `None`. `best_entry(message)` "
    "gives `(None, None)` when there is no keyword at all.",
    "Taking a note and choosing a reply are separate steps. Take the note first.",
    "`memory.append(note)` adds the newest note, and `memory.pop(0)` takes out the oldest.",
)
def remembering(answer):
    # The notebook's own `eliza`, since the learner may have changed its script.
    eliza = getattr(answer, "__globals__", {}).get("eliza")
    for turns, tip in [
        ([("Hm.", None)], "With no notes, reply as `eliza` does."),
        (
            [("My sister lost my map.", None), ("Hm.", "sister lost your map"), ("Yes.", None)],
            "Reflect the note, end the reply with a full stop, and use each note only once.",
        ),
        (
            [("My train is late.", None), ("Well.", "train is late")],
            "Take the note even when another keyword, here 'train', outranks 'my'.",
        ),
        (
            [
                ("My bag is heavy.", None),
                ("I think my feet hurt.", None),
                ("Will it rain?", None),
                ("Oh.", "bag is heavy"),
                ("Yes.", "feet hurt"),
            ],
            "Use the oldest note first, and only when the message has no keyword.",
        ),
        ([("The army is here.", None), ("Oh.", None)], "'army' is not 'my'. Use `find`."),
    ]:
        memory, said = [], []
        for message, note in turns:
            said.append(message)
            with case(f"a new conversation: {said}"):
                reply = answer(message, memory)
                if note:
                    expect(reply, f"{RECALL}{note}.", tip)
                else:
                    usual = isinstance(reply, str) and reply and not reply.startswith("Earlier")
                    expect_that(usual, "the usual reply of `eliza`", reply, tip)
                    if eliza:
                        expect(reply, eliza(message), "Here, return `eliza(message)`.")


def _corridor(rewards):
    """Every step in a row of squares, given the reward for entering each."""
    return [
        ((x, 0), move, rewards[x + dx], (x + dx, 0))
        for x in range(len(rewards))
        for move, dx in [("east", 1), ("west", -1)]
        if 0 <= x + dx < len(rewards)
    ]


def _settled(diary, goal):
    values = {(here, move): 0.0 for here, move, _, _ in diary if here != goal}
    for _ in range(300):
        best = {goal: 0.0}
        for (here, _), value in values.items():
            best[here] = max(value, best.get(here, value))
        values = {(h, m): r + 0.95 * best[there] for h, m, r, there in diary if h != goal}
    return values


@exercise(
    "A step from the diary teaches as much as a real step. Start with a table that has a 0 for "
    "each step in the diary, and for nothing else.",
    "One pass may carry the news of the goal back by only one square. Read the diary many times.",
    "`learn` works on such a table. With `alpha=1`, a few hundred passes are enough. Or repeat "
    "until no number changes by more than 0.00001.",
)
def replay(answer):
    a, b = (0, 0), (1, 0)
    for name, diary, goal, tip in [
        (
            "one step",
            [(a, "east", -5, b)],
            b,
            "Nothing follows the goal, so the value of this step is its reward.",
        ),
        (
            "a street of 3 squares, walked both ways",
            _corridor([-1, -1, -1]),
            (2, 0),
            "The future at the goal is 0, though the diary goes on from there. Elsewhere it is "
            "the best move that she tried, times 0.95. Repeat until the numbers settle.",
        ),
        (
            "a street of 5 squares, two of them wet, walked twice",
            _corridor([-1, -5, -1, -5, -1]) * 2,
            (2, 0),
            "Use each step's own reward. A step that is in the diary twice is worth no more.",
        ),
        (
            "a street of 30 squares",
            _corridor([-1] * 30),
            (29, 0),
            "A long way needs many passes. Repeat until the numbers stop changing.",
        ),
    ]:
        with case(f"the diary of {name}, with the goal at {goal}"):
            table, wanted = answer(list(diary), goal), _settled(diary, goal)
            nested = isinstance(table, dict) and all(isinstance(v, dict) for v in table.values())
            expect_that(nested, "a dictionary of dictionaries", table, "Fill in Q[here][move].")
            got = {(h, m): v for h, row in table.items() for m, v in row.items() if h != goal}
            for (here, move), number in got.items():
                expect_that(
                    (here, move) in wanted,
                    f"no entry Q[{here}][{move!r}], since that step is not in the diary",
                    number,
                    "Start from an empty dictionary, not `blank_table()`. "
                    "An untried move left at 0 would look the best.",
                )
            for (here, move), value in wanted.items():
                expect_that(
                    (here, move) in got,
                    f"an entry Q[{here}][{move!r}]",
                    table.get(here, table),
                    "Every step in the diary needs an entry. A square can have several moves.",
                )
                number = got[here, move]
                close = isinstance(number, Real) and abs(number - value) <= 0.01
                expect_that(close, f"Q[{here}][{move!r}] near {value:.3f}", number, tip)
