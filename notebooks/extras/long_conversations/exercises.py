"""Checkers and hints for the exercises of the extra on long conversations."""

from types import SimpleNamespace

from helloagents_lite import Agent, tool
from helloagents_lite.course import Call, Mock
from helloagents_lite.course.checking import case, exercise, expect, expect_call, expect_that


@exercise(
    "`len(terms(query) & terms(text))` is a message's score.",
    "Read `strategy.topics` inside `recall`, so that each call sees the newest messages.",
)
def recall_tool(answer):
    def topic(*texts):
        reply = {"role": "assistant", "content": "Perhaps you are allergic to lamb."}
        return SimpleNamespace(messages=[*({"role": "user", "content": t} for t in texts), reply])

    allergy, best = "I am allergic to peanuts.", "A quiet room, please."
    topics = [topic("Find a room.", "Any room.", "A large room.", best), topic(allergy)]
    strategy = SimpleNamespace(topics=topics)
    recall = tool(answer(strategy), name="recall")
    with case("the tool's description"):
        expect_that(recall.description, "a docstring", "", "The model chooses a tool by it.")
    strategy.topics = [*topics, topic("父亲的座位要靠过道。")]  # `Topics` makes a new list too
    for query, first, count, tip in [
        ("allergic", allergy, 1, "Search every topic. What the assistant said is no evidence."),
        ("quiet room", best, 3, "Return the best three, with the best first."),
        ("museum", "Nothing was found.", 1, "No message shares a term with this query."),
        ("座位", "父亲的座位要靠过道。", 1, "This topic was opened after the tool was made."),
    ]:

        def searches(request, query=query):
            return "Thank you." if request.results else Call("recall", query=query)

        with Mock([searches]) as mock, case(f"a scripted model that calls recall({query!r})"):
            lines = Agent(mock.llm, [recall]).run("What did I say?").steps[1].content.splitlines()
            holds = (lines[0], len(lines)) == (first, count)
            expect_that(holds, f"{first!r} first, of {count} in all", lines, tip)


class ByFirstLetter:
    """A strategy that files each question, with its reply, under the question's first letter."""

    def __init__(self):
        self.topics, self.active = {}, None

    def add_message(self, message):
        if message["role"] == "user":
            self.active = self.topics.setdefault(message["content"][0], [])
        self.active.append(message)

    def get_context(self):
        return list(self.active)


@exercise(
    "Keep the previous turn's two messages in a list inside `topic_chat`.",
    "The context ends with the new message. Compare the two before it with the previous turn.",
)
def topic_chat(answer):
    strategy = ByFirstLetter()
    with Mock([lambda request: request.user.upper()], max_requests=8) as mock:
        chat = answer(strategy, mock.llm, "No peanuts.")
        for text, sent, tip in [
            ("a1", "a1", "There is no previous turn yet."),
            ("a2", "a1 A1 a2", "The context has the previous turn already."),
            ("b1", "a2 A2 b1", "After a switch, add the previous turn."),
            ("a3", "a1 A1 a2 A2 b1 B1 a3", "It goes just before the new message."),
            ("b2", "b1 B1 a3 A3 b2", "File each turn once, under its own topic."),
        ]:
            with case(f"the message {text}; its letter is its topic, and replies are in capitals"):
                expect(chat(text), text.upper())
                request = mock.requests[-1]
                expect(request.system, "No peanuts.", "Send the rules as a system message.")
                expect([message.content for message in request.messages[1:]], sent.split(), tip)
        with case("the message b3, with a context that shows the previous turn further up"):
            strategy.get_context = lambda: strategy.topics["a"][-2:] + strategy.active
            chat("a4")
            chat("b3")
            ending = [message.content for message in mock.requests[-1].messages[-3:]]
            expect(ending, ["a4", "A4", "b3"], "It goes just before the new message.")


@exercise(
    "Find the set of positions at which each list changes. The labels themselves do not matter.",
    "Go through the true switches in order. Give each the earliest unused guess within `slack`.",
)
def switch_errors(answer):
    for truth, guess, slack, errors, tip in [
        ("aabb", "1122", 0, (0, 0), "The labels differ, but the switches are the same."),
        ("aabb", "1112", 0, (1, 1), "With no slack, a late switch is both missed and false."),
        ("aabb", "1112", 1, (0, 0), "One turn late is within the slack."),
        ("aabb", "1222", 1, (0, 0), "So is one turn early."),
        ("abbb", "1112", 1, (1, 1), "Two turns late is past a slack of 1."),
        ("abbb", "1112", 2, (0, 0), "Two turns late is within a slack of 2."),
        ("aabb", "1234", 1, (0, 2), "A true switch excuses only one guess."),
        ("abcc", "1222", 1, (1, 0), "A guess finds only one true switch."),
        ("aabcc", "12333", 1, (0, 0), "Take the earliest guess, and not the nearest."),
        ("", "", 1, (0, 0), "An empty conversation."),
    ]:
        expect_call(answer, list(truth), list(guess), slack, gives=errors, tip=tip)


@exercise(
    "Start every topic at its smallest level, and work out what is left of the budget.",
    "An upgrade costs the difference between two sizes. Try `full` first, and then `note`.",
    "`sorted(topics, key=relevance.get, reverse=True)` keeps ties in their first order.",
)
def allocate(answer):
    sizes = {
        "a": {"title": 5, "note": 30, "full": 100},
        "b": {"title": 5, "note": 20, "full": 60},
        "c": {"title": 5, "note": 10, "full": 40},
    }
    for relevance, budget, levels, tip in [
        ((3, 2, 1), 200, "full full full", "Everything fits, exactly."),
        ((3, 2, 1), 110, "full title title", "The others keep their titles."),
        ((3, 2, 1), 109, "note full note", "The first does not fit whole, but the second does."),
        ((1, 2, 3), 70, "title note full", "Go by relevance, and not by position."),
        ((3, 2, 1), 20, "title title note", "Go on past a topic that cannot be upgraded."),
        ((1, 1, 1), 40, "note title title", "In a tie, the earlier topic goes first."),
        ((3, 2, 1), 15, "title title title", "The titles fit, exactly."),
        ((3, 2, 1), 14, None, "Not even the titles fit."),
    ]:
        scores = dict(zip(sizes, relevance, strict=True))
        expected = levels and dict(zip(sizes, levels.split(), strict=True))
        with case(f"sizes {sizes}, relevance {scores}, and a budget of {budget}"):
            expect(answer(sizes, scores, budget), expected, tip)
