"""Solutions to chapter 12's exercises, each with a wrong answer that its check must catch."""


# %% group_fare
def group_fare(origin: str, destination: str, people: int):
    """Get what a group pays in all, on the cheapest direct train between two cities."""
    if people < 1:
        raise ToolError("people must be 1 or more.")
    found = re.findall(r"(\w+) \(\S+ hours, (\d+) yuan", world.trains(origin, destination))
    fare, train = min((int(fare), train) for train, fare in found)
    return f"Train {train}: {people * fare} yuan in all."


# %% group_fare (wrong: one person's fare is there to copy)
def group_fare(origin: str, destination: str, people: int):
    """Get what a group pays in all, on the cheapest direct train between two cities."""
    if people < 1:
        raise ToolError("people must be 1 or more.")
    found = re.findall(r"(\w+) \(\S+ hours, (\d+) yuan", world.trains(origin, destination))
    fare, train = min((int(fare), train) for train, fare in found)
    return f"Train {train}: {fare} yuan each, {people * fare} in all."


# %% group_fare (wrong: takes the first train)
def group_fare(origin: str, destination: str, people: int):
    """Get what a group pays in all, on the cheapest direct train between two cities."""
    if people < 1:
        raise ToolError("people must be 1 or more.")
    found = re.findall(r"(\w+) \(\S+ hours, (\d+) yuan", world.trains(origin, destination))
    fare, train = int(found[0][1]), found[0][0]
    return f"Train {train}: {people * fare} yuan in all."


# %% group_fare (wrong: nobody travels for nothing)
def group_fare(origin: str, destination: str, people: int):
    """Get what a group pays in all, on the cheapest direct train between two cities."""
    if people < 0:
        raise ToolError("people must be 1 or more.")
    found = re.findall(r"(\w+) \(\S+ hours, (\d+) yuan", world.trains(origin, destination))
    fare, train = min((int(fare), train) for train, fare in found)
    return f"Train {train}: {people * fare} yuan in all."


# %% first_invention
def first_invention(question, result):
    def numbers(text):
        plain = re.sub(r"(?<=\d),(?=\d{3})", "", str(text))
        return [int(digits) for digits in re.findall(r"\d+", plain)]

    known = set(numbers(question))
    calls = [(s.name, s.arguments, s.content) for s in result.steps if s.kind == "tool"]
    for place, written, learned in [*calls, ("answer", result, "")]:
        for number in numbers(written):
            if number not in known:
                return place, number
        known.update(numbers(learned))
    return None


# %% first_invention (wrong: the calculator makes an invented fare look sound)
def first_invention(question, result):
    def numbers(text):
        plain = re.sub(r"(?<=\d),(?=\d{3})", "", str(text))
        return [int(digits) for digits in re.findall(r"\d+", plain)]

    known = set(numbers(question))
    calls = [(s.name, "", s.content) for s in result.steps if s.kind == "tool"]
    for place, written, learned in [*calls, ("answer", result, "")]:
        for number in numbers(written):
            if number not in known:
                return place, number
        known.update(numbers(learned))
    return None


# %% first_invention (wrong: trusts a number that was looked up only later)
def first_invention(question, result):
    def numbers(text):
        plain = re.sub(r"(?<=\d),(?=\d{3})", "", str(text))
        return [int(digits) for digits in re.findall(r"\d+", plain)]

    known = set(numbers([question, *(s.content for s in result.steps if s.kind == "tool")]))
    calls = [(s.name, s.arguments, s.content) for s in result.steps if s.kind == "tool"]
    for place, written, learned in [*calls, ("answer", result, "")]:
        for number in numbers(written):
            if number not in known:
                return place, number
        known.update(numbers(learned))
    return None


# %% first_invention (wrong: reads 1,080 as two numbers)
def first_invention(question, result):
    def numbers(text):
        plain = str(text)
        return [int(digits) for digits in re.findall(r"\d+", plain)]

    known = set(numbers(question))
    calls = [(s.name, s.arguments, s.content) for s in result.steps if s.kind == "tool"]
    for place, written, learned in [*calls, ("answer", result, "")]:
        for number in numbers(written):
            if number not in known:
                return place, number
        known.update(numbers(learned))
    return None


# %% finished_rows
import json


def finished_rows(text):
    *lines, _unfinished = text.split("\n")  # The last piece is empty unless a write was cut.
    return {row["id"]: row for row in map(json.loads, lines)}


# %% finished_rows (wrong: skips every line that it cannot read)
import json


def finished_rows(text):
    rows = {}
    for line in text.split("\n")[:-1]:
        try:
            row = json.loads(line)
        except ValueError:
            continue
        rows[row["id"]] = row
    return rows


# %% most_pairs
def most_pairs(calls, expected, fits):
    if not calls:
        return 0
    first, *rest = calls
    best = most_pairs(rest, expected, fits)  # Leave the first call unpaired,
    for number, entry in enumerate(expected):  # or give it each entry that it fits.
        if fits(first, entry):
            others = expected[:number] + expected[number + 1 :]
            best = max(best, 1 + most_pairs(rest, others, fits))
    return best


# %% most_pairs (wrong: takes the first entry that fits)
def most_pairs(calls, expected, fits):
    left = list(expected)
    for call in calls:
        for entry in left:
            if fits(call, entry):
                left.remove(entry)
                break
    return len(expected) - len(left)


# %% mended_weather
def mended_weather(city: str, day: str = "today"):
    """Get the weather in a city, today or tomorrow."""
    old_names = {"peking": "Beijing", "canton": "Guangzhou"}
    return world.weather(old_names.get(city.lower(), city), day)


# %% mended_weather (wrong: mends one of the two cases)
def mended_weather(city: str, day: str = "today"):
    """Get the weather in a city, today or tomorrow."""
    old_names = {"peking": "Beijing"}
    return world.weather(old_names.get(city.lower(), city), day)


# %% mended_weather (wrong: loses the day)
def mended_weather(city: str, day: str = "today"):
    """Get the weather in a city, today or tomorrow."""
    old_names = {"peking": "Beijing", "canton": "Guangzhou"}
    return world.weather(old_names.get(city.lower(), city))


# %% mended_weather (wrong: any unknown city becomes Beijing)
def mended_weather(city: str, day: str = "today"):
    """Get the weather in a city, today or tomorrow."""
    old_names = {"peking": "Beijing", "canton": "Guangzhou"}
    return world.weather(
        old_names.get(city.lower(), city if city in world.CITIES else "Beijing"), day
    )


# %% judge_prompt
def judge_prompt(question, answer, reference):
    question, answer = (text.replace("<", "&lt;") for text in (question, answer))
    prompt = SCORE_PROMPT.format(rubric=RUBRIC, question=question, answer=answer)
    return f"Check the prices against these facts.\n<reference>{reference}</reference>\n{prompt}"


# %% judge_prompt (wrong: the answer can still forge tags)
def judge_prompt(question, answer, reference):
    prompt = SCORE_PROMPT.format(rubric=RUBRIC, question=question, answer=answer)
    return f"Check the prices against these facts.\n<reference>{reference}</reference>\n{prompt}"


# %% judge_prompt (wrong: deletes the closing tag once)
def judge_prompt(question, answer, reference):
    question, answer = (text.replace("</answer>", "") for text in (question, answer))
    prompt = SCORE_PROMPT.format(rubric=RUBRIC, question=question, answer=answer)
    return f"Check the prices against these facts.\n<reference>{reference}</reference>\n{prompt}"


# %% judge_prompt (wrong: cuts an honest answer short)
def judge_prompt(question, answer, reference):
    question, answer = (text.partition("<")[0] for text in (question, answer))
    prompt = SCORE_PROMPT.format(rubric=RUBRIC, question=question, answer=answer)
    return f"Check the prices against these facts.\n<reference>{reference}</reference>\n{prompt}"


# %% sign_test
from math import comb


def sign_test(fixed, broken):
    n = fixed + broken
    tail = sum(comb(n, k) for k in range(min(fixed, broken) + 1)) / 2**n
    return min(1.0, 2 * tail)


# %% sign_test (wrong: counts one direction only)
from math import comb


def sign_test(fixed, broken):
    n = fixed + broken
    return sum(comb(n, k) for k in range(min(fixed, broken) + 1)) / 2**n


# %% trim_prompt
def trim_prompt(lines, run):
    def scores(lines):
        return run("\n".join(lines)).set_index("id").score.sort_index()

    kept, before = list(lines), scores(lines)
    for line in lines:
        shorter = list(kept)
        shorter.remove(line)
        after = scores(shorter)
        if (after >= before).all():
            kept, before = shorter, after
    return kept


# %% trim_prompt (wrong: compares the means)
def trim_prompt(lines, run):
    def scores(lines):
        return run("\n".join(lines)).set_index("id").score.sort_index()

    kept, before = list(lines), scores(lines)
    for line in lines:
        shorter = list(kept)
        shorter.remove(line)
        after = scores(shorter)
        if after.mean() >= before.mean():
            kept, before = shorter, after
    return kept


# %% trim_prompt (wrong: takes an outage for a pass)
def trim_prompt(lines, run):
    def scores(lines):
        return run("\n".join(lines)).set_index("id").score.sort_index()

    kept, before = list(lines), scores(lines)
    for line in lines:
        shorter = list(kept)
        shorter.remove(line)
        after = scores(shorter)
        if not (after < before).any():
            kept, before = shorter, after
    return kept


# %% trim_prompt (wrong: tests each line against the whole prompt)
def trim_prompt(lines, run):
    def scores(lines):
        return run("\n".join(lines)).set_index("id").score.sort_index()

    kept, before = list(lines), scores(lines)
    for line in lines:
        shorter = list(lines)
        shorter.remove(line)
        after = scores(shorter)
        if (after >= before).all():
            kept.remove(line)
    return kept


# %% trim_prompt (wrong: gives up what dropping an earlier line gained)
def trim_prompt(lines, run):
    def scores(lines):
        return run("\n".join(lines)).set_index("id").score.sort_index()

    kept, before = list(lines), scores(lines)
    for line in lines:
        shorter = list(kept)
        shorter.remove(line)
        after = scores(shorter)
        if (after >= before).all():
            kept = shorter
    return kept


# %% differences
def differences(got, wanted, path=""):
    if isinstance(got, dict) and isinstance(wanted, dict):
        keys, found = got.keys() & wanted.keys(), [f"{path}/{k}" for k in got.keys() ^ wanted]
    elif isinstance(got, list) and isinstance(wanted, list) and len(got) == len(wanted):
        keys, found = range(len(got)), []
    else:
        return [] if got == wanted else [path]
    for key in keys:
        found += differences(got[key], wanted[key], f"{path}/{key}")
    return sorted(found)


# %% differences (wrong: looks at the top level only)
def differences(got, wanted):
    return sorted(f"/{key}" for key in got | wanted if got.get(key) != wanted.get(key))


# %% cascade
def cascade(cheap, strong):
    return [
        strong(number) if verdict in (None, "inconsistent") else verdict
        for number, verdict in enumerate(cheap)
    ]


# %% cascade (wrong: pays the strong judge for every pair)
def cascade(cheap, strong):
    second = [strong(number) for number in range(len(cheap))]
    return [b if a in (None, "inconsistent") else a for a, b in zip(cheap, second, strict=True)]


# %% vote
def vote(numbers):
    given = [number for number in numbers if number is not None]
    return max(given, key=given.count, default=None)


# %% vote (wrong: drops 0 along with None)
def vote(numbers):
    given = [number for number in numbers if number]
    return max(given, key=given.count, default=None)


# %% count_right
from math import prod


def count_right(arguments):
    def forms(value):
        if isinstance(value, dict):
            return count_right(value)
        return prod(map(forms, value)) if isinstance(value, list) else 1

    return prod(sum(map(forms, values)) for values in arguments.values())


# %% count_right (wrong: misses the choices inside a dict)
from math import prod


def count_right(arguments):
    return prod(len(values) for values in arguments.values())
