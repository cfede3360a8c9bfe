"""The mock's replies for chapter 7.

scripted_desk/skills.py lists the questions that the script understands. These rules let it speak
in tool calls, or in ReAct's text. The mock sends a rule's answer only if the rule has `read` the
whole request. Only the milestone's rule accepts any system prompt.
"""

import json
import re
from contextlib import suppress
from itertools import pairwise

from scripted_desk import skills

from helloagents_lite import ParseError
from helloagents_lite.course import Call, Request
from helloagents_lite.parsing import Action, parse_react

Desk, Need, answer, written = skills.Desk, skills.Need, skills.answer, skills.written


def with_its_city(question: str, request: Request) -> str:
    """A follow-up such as "And tomorrow?" takes its city from the last question on the weather."""
    day = re.fullmatch(skills.FOLLOW_UP, question, re.I)
    earlier = day and re.findall(f"{skills.WEATHER}|{skills.CHINESE_WEATHER}", request.text, re.I)
    if not (day and earlier):
        return question
    city = earlier[-1][0] or earlier[-1][2]
    return f"What is the weather in {city} {day[1]}?" if day[1] else f"{city}{day[2]}天气怎么样？"


def read_the_rest(request: Request) -> None:
    """What any request may hold: the lesson's system prompt, and earlier questions and results."""
    request.read(r"You are a travel guide\.", "system")
    request.read("(?s:.+)", "tool")
    request.read(r"\AObservation: (?s:.*)", "user")
    for form in skills.SKILLS:
        request.read(f"(?:Task: |Step: )?(?:{form})", "user")


# Tool calls

TYPED = (
    r'Reply with one JSON object that fits this JSON Schema(?:, and no more)?:\n{"properties": '
    r'{"train": {"title": "Train", "type": "string"}, "total": {"title": "Total", "type": '
    r'"integer"}}, "required": \["train", "total"\], "title": "\w+", "type": "object"}'
)


def with_tools(request: Request, question: str, **wishes: bool) -> str | list[Call] | None:
    read_the_rest(request)
    results = {written(call.name, *call.arguments.values()): text for call, text in request.results}
    # It knows a tool's parameters only from the schema that it was sent, as a model does.
    offered = [tool["function"] for tool in request.body.get("tools", [])]
    schemas = {tool["name"]: tool["parameters"].get("properties", {}) for tool in offered}
    try:
        return answer(question, Desk(request.tools, results, **wishes))
    except Need as need:
        fits = all(len(schemas.get(name, ())) >= len(values) for name, *values in need.args)
        return [as_call(schemas[move[0]], *move) for move in need.args] if fits else None


def as_call(parameters: dict[str, dict], name: str, *values: str) -> Call:
    arguments = {
        parameter: int(value) if schema.get("type") == "integer" and value.isdecimal() else value
        for (parameter, schema), value in zip(parameters.items(), values, strict=False)
    }
    return Call(name, **arguments)


def tool_calling(request: Request) -> str | list[Call] | None:
    return with_tools(request, with_its_city(request.user, request))


def typed_fare(request: Request) -> str | list[Call] | None:
    """Answer as lesson 7.4's `Fare`. It puts a unit in the total on purpose, until corrected."""
    if not request.read(TYPED):
        return None
    if request.read(r"That reply was not accepted: (?s:.*valid integer.*)\nSend the corrected .*"):
        read_the_rest(request)
        return re.sub(r'"(\d+) yuan"', r"\1", request.messages[-2].content)
    reply = with_tools(request, request.user.partition("\n\n")[0], wants_train=True)
    if not isinstance(reply, str):
        return reply
    train, total = re.search(r"[GD]\d+", reply), re.search(r"(\d+) (?:yuan|元)", reply)
    return json.dumps({"train": train[0], "total": f"{total[1]} yuan"}) if train and total else None


# Text. A script cannot follow instructions, so it knows only the lessons' and the package's.

MENU = r"(?:\n(?:\w+\[.*\]: .*|Args:|[ +].*|))*"
REACT = (
    rf"Answer the question with these tools:{MENU}Write one Thought and one Action, such as "
    r"Action: tool\[input\]\. Then wait for the Observation\.\nWhen you know the answer, write "
    r"Action: Finish\[the answer\]\.\n\nQuestion:"
    r"|Answer the question, using these tools:(?s:.*)Finish\[Jane Austen\]"
)
PLAN = (
    rf"Write a short plan, in numbered steps\. Tools:{MENU}"
    r"|Make a short plan for the task\.(?s:.*?)\n(?=Task: )"
)
STEP = r"Do only the next step\.|Do only this step, and give its result\..* and the reason\."
NOTE = r"(?:Results so far:\n)?- (.*?[.?。？]): (.*)"
RETRY = r"(?:You answered|Your last answer was): .*|Lessons from your earlier tries:"
LESSON = r"(?:Lesson:|-) (?:Give the train's number\.|请?给出车次。)(?:\s+Give a better answer\.)?"


def react(request: Request) -> str | None:
    if not (prompts := request.read(REACT)):
        return None
    results, task = {}, ""
    for before, message in pairwise([None, *request.messages]):
        if message.content.startswith("Observation: ") and before:
            with suppress(ParseError):
                if isinstance(move := parse_react(before.content), Action):
                    result = message.content.removeprefix("Observation: ")
                    results[written(move.tool, move.input.replace('"', ""))] = result
        elif message.role == "user":
            results, task = {}, message.content.rpartition("Question: ")[2]
    if notes := request.read(NOTE):
        results["last step"] = notes[-1][2]
    tools = re.findall(r"(\w+)\[.*\]: ", prompts[-1][0])
    desk = Desk(tools, results, wants_train=bool(request.read(LESSON)))
    request.read(f"{STEP}|{RETRY}")
    read_the_rest(request)
    try:
        text = answer(with_its_city(task.rpartition("Step: ")[2].split("\n")[0], request), desk)
    except Need as need:
        thought, (name, *values) = desk.pick("I need a tool.", "我需要用一个工具。"), need.args[0]
        if f"write {name}[{{" in request.system:  # The package wants optional arguments in quotes.
            values = [f'"{value}"' for value in values]
        return f"Thought: {thought}\nAction: {written(name, *values)}" if name in tools else None
    thought = desk.pick("I can answer now.", "现在可以回答了。")
    return text and f"Thought: {thought}\nAction: Finish[{text}]"


def plan(request: Request) -> str | None:
    if not (request.read(PLAN) and (task := re.search("Task: (.*)", request.user))):
        return None
    read_the_rest(request)
    if m := re.fullmatch(skills.FARE, task[1], re.I):
        return m.expand(r"1. Look up the trains from \2 to \3.\n2. Multiply the lowest fare by \1.")
    if m := re.fullmatch(skills.CHINESE_FARE, task[1]):
        return m.expand(r"1. 查询从\2到\3的火车。\n2. 把最低票价乘以 \1。")
    return f"1. {task[1]}"


def sum_up(request: Request) -> str | None:
    notes = request.read(NOTE)
    if not (notes and request.read(r"Give the final answer(?: to the task, from these results)?")):
        return None
    read_the_rest(request)
    step, last = notes[-1].groups()
    if not (last.isdecimal() and re.match("Multiply|把", step)):
        return last
    return f"They pay {last} yuan." if step.isascii() else f"一共 {last} 元。"


# The milestone

TRACKS = "How many tracks are on the album (Low Tide|Drills)|专辑《(Low Tide|Drills)》有多少首曲目"
COUNT = "SELECT count(*) AS tracks FROM Track JOIN Album USING (AlbumId) WHERE Title = '{}'"


def help_desk(request: Request) -> str | Call | None:
    """The system prompt and the examples are the reader's own, so this rule passes over them."""
    if "help desk" not in request.system and "run_sql" not in request.tools:
        return None
    request.read(rf"\A(?!{re.escape(request.user)}\Z)(?s:.+)")  # all but the latest message
    albums = {(found[1] or found[2]).title() for found in request.read(TRACKS)}
    if len(albums) != 1:
        return None
    if "run_sql" not in request.tools:
        return "I cannot see the database.\nAnswer: unknown"
    if not request.results:
        return Call("run_sql", sql=COUNT.format(*albums))
    _, result = request.results[-1]
    numbers = re.findall(r"\b\d+\b(?! rows?\b)", result)
    return f"Answer: {numbers[0]}" if len(numbers) == 1 and not result.startswith("Error") else None


RULES = [help_desk, plan, sum_up, react, typed_fare, tool_calling]
