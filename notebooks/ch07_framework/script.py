"""The mock's replies for chapter 7.

`SKILLS` and `CHINESE_SKILLS` list the questions that the script understands. A skill learns every
fact from a tool's result in the request. The rules at the end let it speak in tool calls, or in
ReAct's text.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from helloagents_lite import ParseError
from helloagents_lite.course import Call, Request, world
from helloagents_lite.parsing import Action, parse_react

Move = tuple[str, ...]  # a tool's name, then its arguments in order


class Need(Exception):
    """The skill needs results that the request does not hold yet. `args` are the moves."""


class Failed(Exception):
    """A tool gave an error, or a result that makes no sense."""


def written(move: Move) -> str:
    return f"{move[0]}[{', '.join(move[1:])}]"


@dataclass
class Desk:
    """What the scripted model has in front of it."""

    tools: list[str]
    results: dict[str, str]  # from a move, such as "weather[Chengdu, today]", to what came back
    notes: str  # the rest of the user's message
    chinese: bool = False  # whether the question in hand is in Chinese

    def pick(self, english: str, chinese: str) -> str:
        return chinese if self.chinese else english

    def look_all(self, moves: list[Move]) -> list[str]:
        if missing := [move for move in moves if written(move) not in self.results]:
            raise Need(*missing)
        found = [self.results[written(move)] for move in moves]
        if errors := [result for result in found if result.startswith("Error")]:
            raise Failed(errors[0])
        return found

    def look(self, *move: str) -> str:
        return self.look_all([move])[0]


# The skills


SKIES = {"sunny": "晴", "cloudy": "多云", "rain": "有雨"}


def forecast_in_chinese(forecast: str) -> str:
    if not (found := re.fullmatch(r"(.+) (today|tomorrow): (\w+), (.+)", forecast)):
        return forecast
    city, day, sky, temperature = found.groups()
    return f"{world.CITIES.get(city, city)}{world.DAYS[day]}{SKIES.get(sky, sky)}，{temperature}"


def weather(desk: Desk, cities: str, day: str | None) -> str:
    names = re.split(r",? and |, |和|、", cities)
    day = {"今天": "today", "明天": "tomorrow", None: "today"}.get(day, day)
    found = desk.look_all([("weather", city, str(day)) for city in names])
    return desk.pick("; ".join(found) + ".", "；".join(map(forecast_in_chinese, found)) + "。")


def cheapest(timetable: str) -> tuple[str, str]:
    if not (trains := re.findall(r"(\w+) \([\d.]+ hours, (\d+) yuan\)", timetable)):
        raise Failed(f"I see no fares in: {timetable}")
    return min(trains, key=lambda train: int(train[1]))


def fare(desk: Desk, people: str, origin: str, destination: str) -> str:
    if "rail_expert" in desk.tools:
        task = f"What do {people} people pay for the cheapest train from {origin} to {destination}?"
        chinese = f"{people} 个人从{origin}到{destination}，坐最便宜的火车要多少钱？"
        return desk.look("rail_expert", desk.pick(task, chinese))
    if "group_fare" in desk.tools:
        total = desk.look("group_fare", origin, destination, people)
        return desk.pick(f"They pay {total} yuan.", f"一共 {total} 元。")
    number, price = cheapest(desk.look("trains", origin, destination))
    total = desk.look("calculator", f"{people} * {price}")
    # It leaves the train's number out on purpose, until a critic asks for it.
    if "number" in desk.notes or "车次" in desk.notes:
        return desk.pick(
            f"They pay {total} yuan on train {number}.", f"坐 {number}，共 {total} 元。"
        )
    return desk.pick(f"They pay {total} yuan.", f"一共 {total} 元。")


def multiply(desk: Desk, people: str) -> str:
    return desk.look("calculator", f"{people} * {cheapest(desk.notes)[1]}")


def guidebook(desk: Desk, topic: str) -> str:
    return desk.pick("", "指南里写道：") + desk.look("search", topic).splitlines()[0]


def total_spent(desk: Desk, city: str) -> float:
    if "sql" in desk.tools:
        quoted = city.replace("'", "''")
        query = f"SELECT sum(yuan) FROM expenses WHERE city = '{quoted}'"
        [[total]] = json.loads(desk.look("sql", query))["rows"]
        return total or 0
    total, start = 0, 0
    while start is not None:
        page = json.loads(desk.look("read_csv", "expenses.csv", str(start)))
        rows = [dict(zip(page["columns"], row, strict=True)) for row in page["rows"]]
        total += sum(int(row["yuan"]) for row in rows if row["city"] == city)
        start = page["next_start"]
    return total


def spending(desk: Desk, city: str) -> str:
    in_the_table = {chinese: english for english, chinese in world.CITIES.items()}.get(city, city)
    total = total_spent(desk, in_the_table)
    return desk.pick(f"You spent {total} yuan in {city}.", f"你在{city}花了 {total} 元。")


def orders(desk: Desk, count: str) -> str:
    total = desk.look("python", f"import math; math.factorial({count})")
    return desk.pick(f"In {total} orders.", f"共有 {total} 种顺序。")


WEATHER = r"What is the weather in (.+?)(?: (today|tomorrow))?\?"
FARE = r"What do (\d+) people pay for the cheapest train from (.+) to (.+)\?"
SKILLS: dict[str, Callable[..., str]] = {
    WEATHER: weather,
    r"And (?:today|tomorrow)\?": lambda desk: "Which city do you mean?",
    FARE: fare,
    r"Look up the trains from (.+) to (.+)\.": lambda desk, *cities: desk.look("trains", *cities),
    r"Multiply the lowest fare by (\d+)\.": multiply,
    r"What does the guidebook say about (.+)\?": guidebook,
    r"What is in the file (.+)\?": lambda desk, path: desk.look("read_file", path),
    r"How much did I spend in (.+)\?": spending,
    r"In how many orders can I visit (\d+) cities\?": orders,
    r"Book train (\w+) for (\d+) people\.": lambda desk, *order: desk.look("book_train", *order),
    r"Email (\S+) to say: (.+)": lambda desk, *mail: desk.look("send_email", *mail),
}

CHINESE_WEATHER = r"([\w、]+?)(今天|明天)?的?天气怎么样[?？]"
CHINESE_FARE = r"(\d+) ?个?人从(\w+)到(\w+)，坐最便宜的火车要多少钱[?？]"
CHINESE_SKILLS: dict[str, Callable[..., str]] = {
    CHINESE_WEATHER: weather,
    r"那?[今明]天呢[?？]": lambda desk: "你问的是哪座城市？",
    CHINESE_FARE: fare,
    r"查询从(\w+)到(\w+)的火车。": lambda desk, *cities: desk.look("trains", *cities),
    r"把最低票价乘以 (\d+)。": multiply,
    r"旅行指南是怎么介绍(.+)的[?？]": guidebook,
    r"文件 ?(.+?) ?里写了什么[?？]": lambda desk, path: "写的是：" + desk.look("read_file", path),
    r"我在(\w+)花了多少钱[?？]": spending,
    r"游览 ?(\d+) ?座城市有多少种顺序[?？]": orders,
    r"预订 ?(\w+) ?次列车，(\d+) ?个人。": (
        lambda desk, *order: "订票结果：" + desk.look("book_train", *order)
    ),
    r"给 ?(\S+) ?发邮件说：(.+)": lambda desk, *mail: "发送结果：" + desk.look("send_email", *mail),
}


def answer(questions: str, desk: Desk) -> str | None:
    """Answer one or more questions, or raise `Need`. Each must match a skill as a whole."""
    skills, jobs, answers = SKILLS | CHINESE_SKILLS, [], []
    for question in re.split(r"(?<=\?) +|(?<=？) *(?=.)", questions.strip()):
        matches = [found for form in skills if (found := re.fullmatch(form, question, re.I))]
        if not matches:
            return None
        jobs.append(matches[0])
    try:
        for job in jobs:
            desk.chinese = job.re.pattern in CHINESE_SKILLS
            answers.append(skills[job.re.pattern](desk, *job.groups()))
    except Failed as problem:
        return desk.pick(f"I could not do that. {problem}", f"没能办到。{problem}")
    return desk.pick(" ", "").join(answers)


def question_in(request: Request) -> str:
    """The user's latest message. "And tomorrow?" takes its city from an earlier question."""
    if day := re.fullmatch(r"那?(今天|明天)呢[?？]", request.user):
        cities = [city for m in request.messages for city in world.cities_in(m.content)]
        return f"{world.CITIES[cities[-1]]}{day[1]}天气怎么样？" if cities else request.user
    day = re.fullmatch(r"And (today|tomorrow)\?", request.user, re.I)
    earlier = re.findall(WEATHER, request.text, re.I)
    return f"What is the weather in {earlier[-1][0]} {day[1]}?" if day and earlier else request.user


# The rules


def as_call(name: str, values: list[str], parameters: dict[str, dict]) -> Call:
    arguments = {
        parameter: int(value) if schema.get("type") == "integer" and value.isdecimal() else value
        for (parameter, schema), value in zip(parameters.items(), values, strict=False)
    }
    return Call(name, **arguments)


def with_tools(request: Request, question: str, notes: str = "") -> str | list[Call] | None:
    results = {
        written((call.name, *map(str, call.arguments.values()))): result
        for call, result in request.results
    }
    try:
        return answer(question, Desk(request.tools, results, notes))
    except Need as need:
        # It knows a tool's parameters only from the schema that it was sent, as a model does.
        offered = [tool["function"] for tool in request.body.get("tools", [])]
        names = {tool["name"]: tool["parameters"]["properties"] for tool in offered}
        if any(name not in names for name, *_ in need.args):
            return None
        return [as_call(name, values, names[name]) for name, *values in need.args]


def tool_calling(request: Request) -> str | list[Call] | None:
    return with_tools(request, question_in(request))


def typed_fare(request: Request) -> str | list[Call] | None:
    """Answer as lesson 7.4's `Fare`. It puts a unit in the total on purpose, until corrected."""
    question, _, form = request.user.partition("\n\n")
    if not re.search(r'JSON Schema.*"required": \["train", "total"\]', form, re.DOTALL):
        return None
    reply = with_tools(request, question, notes="number")
    if not isinstance(reply, str):
        return reply
    train, total = re.search(r"[GD]\d+", reply), re.search(r"(\d+) (?:yuan|元)", reply)
    return json.dumps({"train": train[0], "total": f"{total[1]} yuan"}) if train and total else None


def corrected_fare(request: Request) -> str | None:
    if "not accepted" not in request.user or "valid integer" not in request.user:
        return None
    return re.sub(r'"(\d+) yuan"', r"\1", request.messages[-2].content)


def react(request: Request) -> str | None:
    if "Action: Finish[" not in request.text:
        return None
    results, task = {}, ""
    for before, message in pairwise([None, *request.messages]):
        if message.content.startswith("Observation: ") and before:
            with suppress(ParseError):
                if isinstance(move := parse_react(before.content), Action):
                    result = message.content.removeprefix("Observation: ")
                    results[f"{move.tool}[{move.input}]"] = result
        elif message.role == "user":
            results, task = {}, message.content.rpartition("Question: ")[2]
    question = task.rpartition("Step: ")[2].partition("\n")[0]
    desk = Desk([], results, task)
    try:
        text = answer(question, desk)
    except Need as need:
        thought = desk.pick("I need a tool.", "我需要用一个工具。")
        return f"Thought: {thought}\nAction: {written(need.args[0])}"
    thought = desk.pick("I can answer now.", "现在可以回答了。")
    return text and f"Thought: {thought}\nAction: Finish[{text}]"


def plan(request: Request) -> str | None:
    if "short plan" not in request.user:
        return None
    if found := re.search(FARE, request.user, re.I):
        return found.expand(
            r"1. Look up the trains from \2 to \3.\n2. Multiply the lowest fare by \1."
        )
    if found := re.search(CHINESE_FARE, request.user):
        return found.expand(r"1. 查询从\2到\3的火车。\n2. 把最低票价乘以 \1。")
    found = re.search(WEATHER, request.user, re.I) or re.search(CHINESE_WEATHER, request.user)
    return found and f"1. {found[0]}"


def sum_up(request: Request) -> str | None:
    results = re.findall(r"^- .*?[.?。？]: (.*)", request.user, re.MULTILINE)
    if "Give the final answer" not in request.user or not results:
        return None
    if not (last := results[-1]).isdecimal():
        return last
    return (
        f"一共 {last} 元。" if re.search(CHINESE_FARE, request.user) else f"They pay {last} yuan."
    )


RULES = [plan, sum_up, react, typed_fare, corrected_fare, tool_calling]
