"""The mock's replies for chapter 16: four messages at the desk of an invented hostel."""

import re

from helloagents_lite.course import Call, Request

# Each question, and the words that answer it in a passage.
FACTS = {
    "When does breakfast start?": r"Breakfast starts at (\d+:\d+)",
    "行李可以寄存几天？": r"寄存 ?(\d+) ?天",
    "When does the pool open?": r"pool opens at (\d+:\d+)",
}
BOOKING = r"Please book bed (\d+)\.|请预订 ?(\d+) ?号床。"


def latest(request: Request) -> str:
    """The prompt, the examples and the recalled notes are the reader's own, so they go unread."""
    return request.user.rpartition("\n")[2]


def fact(request: Request) -> str | Call | None:
    question = latest(request)
    if question not in FACTS or "search" not in request.tools:
        return None
    if not request.results:
        return Call("search", question=question)
    _, passages = request.results[-1]
    found = re.search(rf"\[(.+?)\][^\[]*?{FACTS[question]}", passages)
    return f"Answer: {found[2]}\nSource: {found[1]}" if found else "Answer: unknown"


def booking(request: Request) -> str | Call | None:
    asked = re.fullmatch(BOOKING, latest(request))
    if not asked or "book_bed" not in request.tools:
        return None
    if not request.results:
        return Call("book_bed", bed=int(asked[1] or asked[2]))
    _, result = request.results[-1]
    if "not approved" in result:
        return "Answer: refused"
    return "Answer: done" if result == "Booked." else None


RULES = [fact, booking]
