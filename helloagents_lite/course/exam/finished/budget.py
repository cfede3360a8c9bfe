"""Milestone 9: keep every request within the desk's window."""

from helloagents_lite import ContextManager
from helloagents_lite.course.exam import Desk
from helloagents_lite.memory import KnowledgeBase
from helloagents_lite.messages import Json

# Shares of the window. The instructions, the examples and the tools' results need the rest.
FOR_THE_MESSAGE, FOR_EARLIER_TURNS = 0.1, 0.2
NOTE = "(These are the lines that matter from the customer's own list. Answer from them.)"
LINES = 4  # kept from the middle of a long message, for each of its ends


def shorten(message: str, desk: Desk) -> str:
    """People ask at the start or the end. Keep both, and the lines that best match them."""
    room = int(desk.window * FOR_THE_MESSAGE)
    if ContextManager(desk.llm).count_tokens(message) <= room:
        return message
    lines = [line[: room // 4] for line in message.splitlines() if line.strip()]
    first, middle, last = lines[0], lines[1:-1], message.strip()[-room // 4 :].splitlines()[-1]
    with KnowledgeBase() as library:
        for line in middle:
            library.add_text(line)
        hits = [*library.search(first, LINES), *library.search(last, LINES)]
    best = dict.fromkeys(hit.text for hit in hits)
    return "\n".join([first, *best, last, NOTE])


def recent(turns: list[Json], desk: Desk) -> list[Json]:
    """Drop the oldest turns whole, so that no tool result loses its call."""
    count, room = ContextManager(desk.llm).count_tokens, desk.window * FOR_EARLIER_TURNS
    starts = [n for n, message in enumerate(turns) if message["role"] == "user"]
    return next((turns[n:] for n in starts if count(turns[n:]) <= room), [])
