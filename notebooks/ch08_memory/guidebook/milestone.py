"""The mock's replies at the music store's help desk, for the milestone."""

import re
from itertools import pairwise

from helloagents_lite.course import Call, Request

# Each question, and how a passage would give its answer. No document names a singer.
FACTS = {
    "Who is the drummer of The Herons": r"Their drummer is (\w+ \w+)",
    "Who is the singer of The Herons": r"Their singer is (\w+ \w+)",
    "纸鸢三重奏的大提琴手是谁": r"大提琴手是(\w+)。",
}
NUMBER = r"My membership number is (\d+)|Sorry, that was wrong\. It's (\d+)"
ASKS_FOR_NUMBER = "What is my membership number"
DOCUMENT = re.compile(r"doc-\d+")
NOTED, UNKNOWN = "Noted.", "Answer: unknown"


def help_desk(request: Request) -> str | Call | None:
    """The system prompt and the examples are the reader's own, so this rule passes over them."""
    if "help desk" not in request.system and "run_sql" not in request.tools:
        return None
    context = request.user.rpartition("\n\n")[0] if request.user.startswith("Context:\n") else ""
    question = request.user.removeprefix(f"{context}\n\n")
    request.read(r"\AContext:\n(?s:.*)\n\n", "user")
    request.read(rf"\A(?!{re.escape(question)}\Z)(?s:.+)")  # all but the latest message
    for asked, fact in FACTS.items():
        if request.read(asked):
            return look_up(request, question, fact)
    if request.read(ASKS_FOR_NUMBER):
        turns = pairwise(message.content for message in request.messages)
        heard = [said for said, reply in turns if reply == NOTED]
        return latest_number("\n".join([*heard, context]))
    return NOTED if request.read(NUMBER) else None


def look_up(request: Request, question: str, fact: str) -> str | Call:
    if "search" not in request.tools:
        return f"I cannot see the documents.\n{UNKNOWN}"
    if not request.results:
        return Call("search", question=question)
    _, result = request.results[-1]
    if not (found := re.search(fact, result)):
        return UNKNOWN
    names = DOCUMENT.findall(result[: found.start()]) or DOCUMENT.findall(result)[:1]
    return f"Answer: {found[1]}" + (f"\nSource: {names[-1]}" if names else "")


def latest_number(told: str) -> str:
    """A correction counts only after the number that it corrects."""
    number = ""
    for given, corrected in re.findall(NUMBER, told, re.IGNORECASE):
        number = given or (number and corrected)
    return f"Answer: {number}" if number else UNKNOWN
