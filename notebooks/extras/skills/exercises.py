"""Checkers and hints for the exercises of the extra on skills."""

import copy
import tempfile
from pathlib import Path

from skill_kit import skill_reader as reader

from helloagents_lite import Agent, course
from helloagents_lite.course import Call, Mock
from helloagents_lite.course.checking import case, exercise, expect, expect_that

script = course.load(Path(__file__).with_name("script.py"))
SKILLS = {
    name: reader.Skill(name, f"Use for {name}.", f"The steps of {name}.", Path(name))
    for name in ["train-refund", "packing-list"]
}


@exercise(
    "Begin with a line of `---`, then `name:` and `description:`, then `---` again.",
    "Only the description decides when the skill loads. Use the words of the four questions.",
    "The mock matches any shared word of four letters or more, so leave out `train`.",
)
def LOST_PROPERTY(answer):
    with case("reading it as lost-property/SKILL.md"):
        expect_that(isinstance(answer, str), "the text of a SKILL.md", answer)
        skill = reader.parse_skill(answer, Path("lost-property"))
        expect_that("window 6" in skill.body.lower(), "a body that names window 6", skill.body)
        tip = "The description is sent with every request. Keep the rule in the body."
        level_one = skill.description
        expect_that("window 6" not in level_one.lower(), "no rule in level 1", level_one, tip)
    for question, wanted in [
        ("I lost my umbrella on the train.", True),
        ("I left a bag behind in the taxi.", True),
        ("我的护照丢了。", True),
        ("Which train goes to Xi'an?", False),
    ]:
        with case(f"the question {question!r}"):
            shared = sorted(script.terms(skill.description) & script.terms(question))
            expected = "a word in common" if wanted else "no word in common"
            expect_that(bool(shared) == wanted, f"{expected} with the description", shared)


@exercise(
    "Keep a set of the loaded names inside `refund_tools`, where both tools can see it.",
    "Raise a `ToolError` that names `load_skill` and `train-refund`.",
)
def refund_tools(answer):
    def pay(yuan):
        paid.append(yuan)
        return "Paid."

    for first in ["train-refund", None, "packing-list", "refunds"]:

        def hasty(request, first=first):
            """Pays the whole fare, unless it has read the procedure."""
            if first and not request.results:
                return Call("load_skill", name=first)
            call, last = request.results[-1] if request.results else (None, "")
            if call and call.name == "pay_refund":
                wanted = last.startswith("Error") and "train-refund" in last
                return Call("load_skill", name="train-refund") if wanted else last
            return Call("pay_refund", yuan=208 if SKILLS["train-refund"].body in last else 260)

        paid = []
        story = f"a new conversation, whose scripted model loads {first} and then tries to pay"
        story = story if first else "a new conversation, whose scripted model tries to pay at once"
        with Mock([hasty]) as mock, case(story):
            result = Agent(mock.llm, answer(SKILLS, pay)).run("Refund my ticket.")
            trace = [str(step) for step in result.steps if step.kind == "tool"]
            tip = "This model pays 208 yuan if it has read the skill, and 260 if it has not."
            expect_that(paid == [208] and result == "Paid.", "one payment, of 208", trace, tip)


@exercise(
    '`sorted(folder.rglob("*"))` lists everything in a fixed order. Keep the files.',
    "Feed `hashlib.sha256` each file's path relative to the folder, and its bytes.",
    "Hash each file by itself first, so that the end of one cannot pass for the start of the next.",
)
def fingerprint(answer):
    def of(files):
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
            return answer(Path(folder))

    reviewed = {"SKILL.md": b"Run it.", "scripts/a.py": b"print(1)", "assets/map.png": b"\xff\xd8"}
    with case("the same files in two places, written in another order"):
        pinned = of(reviewed)
        expect_that(isinstance(pinned, str), "a string", pinned)
        expect(of(dict(reversed(reviewed.items()))), pinned, "Use relative paths, in sorted order.")
    moved = {name.replace("scripts", "tools"): content for name, content in reviewed.items()}
    for change, files in {
        "SKILL.md is edited": reviewed | {"SKILL.md": b"Run it twice."},
        "a script is edited": reviewed | {"scripts/a.py": b"print(2)"},
        "a picture is edited": reviewed | {"assets/map.png": b"\xff\xd9"},
        "a file is added three folders down": reviewed | {"scripts/lib/net/c.py": b"print(3)"},
        "an empty file is added": reviewed | {"scripts/b.py": b""},
        "a script moves to another folder": moved,
    }.items():
        with case(change):
            expect_that((got := of(files)) != pinned, "another fingerprint", got)


def conversation(*turns):
    """A turn is a list of calls, each written as "tool argument". They come in one reply."""
    messages = []
    for number, calls in enumerate(turns):
        messages.append({"role": "user", "content": f"question {number}"})
        wire, results = [], []
        for tool, name in map(str.split, calls):
            call_id = f"call_{number}_{len(wire)}"
            function = {"name": tool, "arguments": f'{{"name": "{name}"}}'}
            wire.append({"id": call_id, "type": "function", "function": function})
            text = SKILLS[name].body if tool == "load_skill" and name in SKILLS else "Error: no."
            results.append({"role": "tool", "tool_call_id": call_id, "content": text})
        if wire:
            messages += [{"role": "assistant", "content": None, "tool_calls": wire}, *results]
        messages.append({"role": "assistant", "content": f"answer {number}"})
    return messages


@exercise(
    "A call's `arguments` are JSON text. Its tool is in `call['function']['name']`.",
    "Write a helper that gives the set of names loaded in some messages, and use it on both parts.",
)
def windowed_agent(answer):
    refund, packing = "load_skill train-refund", "load_skill packing-list"
    for turns, cut, copies, tip in [
        ([[refund], []], 1, [1, 0], "The turn that loaded it is gone."),
        ([[refund], []], 0, [1, 0], "Nothing was cut."),
        ([[refund, packing], [refund]], 1, [1, 1], "A skill that was loaded again is still there."),
        ([[packing], [packing], []], 2, [0, 1], "Add a body once, however often it was loaded."),
        ([["load_skill visas"], []], 1, [0, 0], "That skill does not exist."),
        ([["read_skill_file train-refund"], []], 1, [0, 0], "Other tools have a `name` too."),
    ]:
        messages, start = conversation(*turns), len(conversation(*turns[:cut]))
        story = f"turns with the calls {turns}, of which the first {cut} are cut"
        with Mock([lambda request: "Hello."]) as mock, case(story):
            answer(mock.llm, SKILLS, copy.deepcopy(messages), start).run("Go on.")
            request = mock.requests[-1]
            got = {name: request.text.count(skill.body) for name, skill in SKILLS.items()}
            expect(got, dict(zip(SKILLS, copies, strict=True)), tip)
            kept = [message["content"] or "" for message in messages[start:]]
            sent = [message.content for message in request.messages[1:-1]]
            expect(sent, kept, "Go on from the kept messages, and no others.")
            can_load = "load_skill" in request.tools and "Use for packing-list" in request.system
            expect_that(can_load, "the catalogue, and the tool `load_skill`", request.system)
