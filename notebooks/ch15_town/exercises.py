"""Checkers and hints for the exercises of chapter 15."""

import json
from copy import deepcopy

from town_app.memory import Entry
from town_app.places import HOUR, clock

from helloagents_lite import Agent
from helloagents_lite.course import Call, Mock
from helloagents_lite.course.checking import case, exercise, expect, expect_call, expect_that


@exercise(
    "Subtract the lowest value, and divide by the distance from the lowest to the highest.",
    "That distance may be zero. And `min` of an empty list raises an error.",
)
def rescale(answer):
    for values, scaled, tip in [
        ([2, 4, 10], [0.0, 0.25, 1.0], "The lowest becomes 0, and the highest 1."),
        ([0.99, 0.97, 0.98], [1.0, 0.0, 0.5], "Keep the order. Small gaps become large ones."),
        ([5, 5], [0.5, 0.5], "When all are equal, each gets 0.5."),
        ([], [], "A new resident may have no memories."),
    ]:
        expect_call(answer, values, gives=scaled, tip=tip)


@exercise(
    "Keep a set of those who know. At the start it holds only the origin.",
    "A line that holds the word informs its listener, whether or not its speaker should know.",
)
def unexplained(answer):
    for lines, names, tip in [
        ([("you", "mei", "A whale!"), ("mei", "ada", "A whale!")], [], "Mei had been told."),
        ([("lin", "ada", "A whale!"), ("you", "lin", "A whale!")], ["lin"], "Lin spoke too soon."),
        ([("you", "mei", "Hello."), ("mei", "ada", "A whale!")], ["mei"], "Mei only met you."),
        ([("lin", "ada", "A whale!"), ("ada", "mei", "A whale!")], ["lin"], "Ada heard it."),
        ([("lin", "ada", "A WHALE!"), ("lin", "mei", "A whale!")], ["lin"], "Name each once."),
        ([("lin", "ada", "Whales!"), ("ada", "mei", "A whale!")], ["lin"], "Ignore capitals."),
    ]:
        expect_call(answer, lines, "whale", "you", gives=names, tip=tip)
    lines = [("mei", "you", "A ring!"), ("lin", "bo", "A ring!"), ("ada", "bo", "A ring!")]
    tip = "Here Mei is the origin, and `word` has a capital. Keep the order in which they spoke."
    expect_call(answer, lines, "Ring", "mei", gives=["lin", "ada"], tip=tip)


@exercise(
    "Join three parts: the old stops before `hour`, one stop at `hour`, and the new ones after.",
    "The stop at `hour` has the place of the last new stop that has begun by then, if any has.",
    "Last, go through the result and drop each stop whose place is that of the stop before it.",
)
def revise(answer):
    old = [(7, "bakery"), (11, "square"), (20, "home")]
    for new, hour, plan, tip in [
        ([(7, "bakery"), (18, "pier")], 9, [old[0], (18, "pier")], "The old future goes."),
        ([(7, "pier"), (18, "home")], 12, [*old[:2], (12, "pier"), (18, "home")], "Go there now."),
        ([(7, "home"), (9, "pier")], 12, [*old[:2], (12, "pier")], "Take the latest begun stop."),
        ([(15, "pier")], 12, [*old[:2], (15, "pier")], "Stay until the new plan begins."),
        ([(11, "pier")], 11, [old[0], (11, "pier")], "A stop at this very hour is not yet past."),
        ([(13, "square"), (14, "pier")], 12, [*old[:2], (14, "pier")], "Staying is not a stop."),
    ]:
        given = list(old)
        with case(f"revise({old}, {new}, {hour})"):
            expect(answer(given, new, hour), plan, tip)
            expect(given, old, "Do not change the list that you were given.")


@exercise(
    "Define the tool inside `recall_tool`, and read `streams[who]` each time that it is called.",
    "`key_words(cue) & key_words(text)` is empty if the two share no word.",
    "Fresh, important memories can outrank a relevant one. Filter first, and then take three.",
)
def recall_tool(answer):
    def memory(hour, text, importance):
        return Entry(minute=hour * HOUR, kind="heard", text=text, importance=importance)

    ring, whale = memory(7, "The ring is in the well.", 1), memory(17, "A whale came by.", 5)
    fairs = [memory(16, f"The fair has {n} stalls.", n) for n in (7, 10, 8, 9)]
    secret = memory(12, "My novel is about a ring.", 9)
    streams = {"ada": [secret], "mei": [ring, *fairs]}
    tool = answer("mei", streams, 17 * HOUR)

    for cue, heard, wanted, tip in [
        ("fair", [], [fairs[1], fairs[3], fairs[2]], "Give the best three, best first."),
        ("Where is the ring?", [], [ring], "Give only her own memories that share a word."),
        ("whale", [], [], "She has heard nothing of a whale yet."),
        ("whale", [whale], [whale], "She heard this after the tool was made."),
    ]:
        streams["mei"] += heard
        with case(f"Mei's cue {cue!r}, when she remembers {[m.text for m in streams['mei']]}"):
            step = call_by_agent(tool, cue)
            text = step.content
            shown = [m for m in [ring, whale, secret, *fairs] if m.text in text]
            shown.sort(key=lambda m, text=text: text.index(m.text))
            expect_that(shown == wanted, str([m.text for m in wanted]), text, tip)
            expect_that(all(clock(m.minute) in text for m in shown), "each memory's time", text)
            says_something = not step.failed and text not in ("(no output)", "[]", "None")
            tip = "An empty result looks like a fault, and invites the same call again."
            expect_that(
                says_something, "a memory, or a sentence that says there is none", text, tip
            )


def call_by_agent(tool, cue):
    def ask_once(request):
        return "Done." if request.results else Call(request.tools[0], cue=cue)

    with Mock([ask_once], max_requests=3) as model:
        result = Agent(model.llm, [tool]).run("What do you remember?")
    offered = model.requests[0].body["tools"][0]["function"]
    tip = "The model chooses every parameter, so it must not be able to name a resident."
    expect(list(offered["parameters"]["properties"]), ["cue"], tip)
    expect_that(offered["description"], "a description", offered, "Give the tool a docstring.")
    return result.steps[1]


@exercise(
    "Loop over `range(calls)`. `turn % 2` tells you who speaks.",
    "Build each prompt afresh. A shared list of messages would carry memories and thoughts across.",
    "Remember whether the last reply was done. One goodbye may be followed by more news.",
)
def converse(answer):
    def says(words, done=False):
        return json.dumps({"thought": f"Secretly, {words}", "say": words, "done": done})

    memories = {"Mei": ["The buns are burnt.", "I owe 9 yuan."], "Ada": ["I hid the ring."]}
    names = list(memories)
    hello, news, more = says("Morning!"), says("Any news?"), says("Wait, a whale!")
    bye, later, off = says("Bye.", True), says("See you.", True), says("I must go.", True)
    for replies, calls, lines, tip in [
        ([hello, news, bye, later], 9, 4, "Both have said goodbye."),
        ([bye, more, off, later], 9, 4, "It ends at two goodbyes in a row, and no sooner."),
        ([hello, news, more], 3, 3, "The calls have run out."),
        ([hello, hello, news, hello], 9, 3, "Ada may echo Mei, but may not repeat herself."),
        ([hello, "I must hide my novel."], 9, 1, "An unreadable reply may hold a thought."),
        ([hello, '{"thought": "Hm.", "done": false}'], 9, 1, "This reply says nothing."),
        ([], 0, 0, "There is no call to spend."),
    ]:
        left = iter(replies)
        model = Mock([lambda request, left=left: next(left, "...")], max_requests=12)
        with model, case(f"calls = {calls}, and a model that replies {replies}"):
            said = [(names[n % 2], json.loads(replies[n])["say"]) for n in range(lines)]
            expect(answer(deepcopy(memories), model.llm, calls), said, tip)
            expect(len(model.requests), len(replies), "This counts the model calls.")
            read_prompts(model.requests, memories, said)


def read_prompts(requests, memories, said):
    names = list(memories)
    for turn, request in enumerate(requests):
        speaker, listener, sent = names[turn % 2], names[1 - turn % 2], request.text
        heard = [words for _, words in said[:turn]]
        for needed in [speaker, *memories[speaker], *heard, "say", "done"]:
            expect_that(needed in sent, f"a prompt for {speaker} with {needed!r}", sent)
        own = {f"Secretly, {words}" for name, words in said[:turn] if name == speaker}
        thoughts = {f"Secretly, {words}" for words in heard} - own
        for secret in [*memories[listener], *sorted(thoughts)]:
            tip = "Only what was said aloud may pass between two residents."
            expect_that(secret not in sent, f"a prompt for {speaker} without {secret!r}", sent, tip)
