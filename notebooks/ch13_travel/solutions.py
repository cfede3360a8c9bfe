"""Solutions for chapter 13. Each section runs among its notebook's names."""


# %% swap_days
def swap_days(days, a, b):
    source = {a: b, b: a}
    return [days[source.get(n, n) - 1] | {"day": n} for n in range(1, len(days) + 1)]


# %% swap_days (wrong: the numbers move with the days)
def swap_days(days, a, b):
    days = list(days)
    days[a - 1], days[b - 1] = days[b - 1], days[a - 1]
    return days


# %% swap_days (wrong: renumbers the old plan's own dicts)
def swap_days(days, a, b):
    days = list(days)
    days[a - 1], days[b - 1] = days[b - 1], days[a - 1]
    days[a - 1]["day"], days[b - 1]["day"] = a, b
    return days


# %% sights_tool
from travel_app.clock import weekday

from helloagents_lite import ToolError


def sights_tool(facts):
    def sights_on(day: int) -> str:
        """List the sights that suit one day of the trip, with prices. The first day is 1."""
        if not 1 <= day <= len(facts.weather):
            raise ToolError(f"Give a day from 1 to {len(facts.weather)}.")
        weather = facts.weather[day - 1]
        lines = [
            f"{place.name}: {place.price} yuan"
            for place in facts.places
            if place.kind == "sight" and place.closed_on != weekday(weather.date)
            if place.indoor or weather.sky != "rain"
        ]
        return "\n".join(lines) or f"No sight suits day {day}. Try another day."

    return sights_on


# %% sights_tool (wrong: takes day 0 for the last day)
from travel_app.clock import weekday

from helloagents_lite import ToolError


def sights_tool(facts):
    def sights_on(day: int) -> str:
        """List the sights that suit one day of the trip, with prices. The first day is 1."""
        if day > len(facts.weather):
            raise ToolError(f"Give a day from 1 to {len(facts.weather)}.")
        weather = facts.weather[day - 1]
        lines = [
            f"{place.name}: {place.price} yuan"
            for place in facts.places
            if place.kind == "sight" and place.closed_on != weekday(weather.date)
            if place.indoor or weather.sky != "rain"
        ]
        return "\n".join(lines) or f"No sight suits day {day}. Try another day."

    return sights_on


# %% sights_tool (wrong: says nothing when no sight suits)
from travel_app.clock import weekday

from helloagents_lite import ToolError


def sights_tool(facts):
    def sights_on(day: int) -> str:
        """List the sights that suit one day of the trip, with prices. The first day is 1."""
        if not 1 <= day <= len(facts.weather):
            raise ToolError(f"Give a day from 1 to {len(facts.weather)}.")
        weather = facts.weather[day - 1]
        lines = [
            f"{place.name}: {place.price} yuan"
            for place in facts.places
            if place.kind == "sight" and place.closed_on != weekday(weather.date)
            if place.indoor or weather.sky != "rain"
        ]
        return "\n".join(lines)

    return sights_on


# %% read_carefully
import re

from helloagents_lite import Message, ParseError
from helloagents_lite.parsing import parse_json


def read_carefully(text, llm):
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    job = "Read the trip. Copy its budget. Reply with a JSON object: city, days and budget."
    messages = [Message("system", job), Message("user", text)]
    for _ in range(2):
        reply = llm.chat(messages)
        try:
            wish = parse_json(reply.content)
            if wish["budget"] in numbers:
                return wish
            problem = f"The traveller never said {wish['budget']}. Their numbers are {numbers}."
        except (ParseError, KeyError, TypeError):
            problem = "That is not a JSON object with a budget."
        messages += [reply, Message("user", f"{problem} Try again.")]
    return None


# %% read_carefully (wrong: accepts a part of a number)
import re

from helloagents_lite import Message, ParseError
from helloagents_lite.parsing import parse_json


def read_carefully(text, llm):
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    job = "Read the trip. Copy its budget. Reply with a JSON object: city, days and budget."
    messages = [Message("system", job), Message("user", text)]
    for _ in range(2):
        reply = llm.chat(messages)
        try:
            wish = parse_json(reply.content)
            if str(wish["budget"]) in text:
                return wish
            problem = f"The traveller never said {wish['budget']}. Their numbers are {numbers}."
        except (ParseError, KeyError, TypeError):
            problem = "That is not a JSON object with a budget."
        messages += [reply, Message("user", f"{problem} Try again.")]
    return None


# %% read_carefully (wrong: asks again without saying what was wrong)
import re

from helloagents_lite import Message, ParseError
from helloagents_lite.parsing import parse_json


def read_carefully(text, llm):
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    job = "Read the trip. Copy its budget. Reply with a JSON object: city, days and budget."
    messages = [Message("system", job), Message("user", text)]
    for _ in range(2):
        reply = llm.chat(messages)
        try:
            wish = parse_json(reply.content)
            if wish["budget"] in numbers:
                return wish
        except (ParseError, KeyError, TypeError):
            pass
        messages += [reply, Message("user", "Try again.")]
    return None


# %% coordinate
from helloagents_lite import BaseAgent, Message


def coordinate(task, check, llm):
    drafts = []

    def submit(stops: list[str]) -> str:
        """Check a draft: the day's places, in order. Mend any problems, and submit it again."""
        problems = check(stops)
        drafts.append((len(problems), stops))
        return "\n".join(problems) or "Accepted."

    class Coordinator(BaseAgent):
        def solve(self, task):
            work = [Message("user", task)]
            while all(problems for problems, _ in drafts):
                reply = self.ask(work, self.tools.schemas())
                if not reply.tool_calls:
                    break
                work.append(reply)
                for call in reply.tool_calls:
                    result = self.act(call.name, call.arguments)
                    work.append(Message("tool", result, tool_call_id=call.id))
            return "Done."

    Coordinator(llm, [submit], max_steps=4).run(task)
    return min(drafts, key=lambda draft: draft[0])[1] if drafts else None


# %% coordinate (wrong: pays for one more call after the draft has passed)
from helloagents_lite import Agent


def coordinate(task, check, llm):
    drafts = []

    def submit(stops: list[str]) -> str:
        """Check a draft."""
        drafts.append(stops)
        return "\n".join(check(stops)) or "Accepted."

    Agent(llm, [submit], max_steps=4).run(task)
    return min(drafts, key=lambda stops: len(check(stops)), default=None)


# %% coordinate (wrong: returns the last draft)
from helloagents_lite import BaseAgent, Message


def coordinate(task, check, llm):
    drafts = []

    def submit(stops: list[str]) -> str:
        """Check a draft: the day's places, in order. Mend any problems, and submit it again."""
        problems = check(stops)
        drafts.append((len(problems), stops))
        return "\n".join(problems) or "Accepted."

    class Coordinator(BaseAgent):
        def solve(self, task):
            work = [Message("user", task)]
            while all(problems for problems, _ in drafts):
                reply = self.ask(work, self.tools.schemas())
                if not reply.tool_calls:
                    break
                work.append(reply)
                for call in reply.tool_calls:
                    result = self.act(call.name, call.arguments)
                    work.append(Message("tool", result, tool_call_id=call.id))
            return "Done."

    Coordinator(llm, [submit], max_steps=4).run(task)
    return drafts[-1][1] if drafts else None
