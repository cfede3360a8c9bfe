"""Choose the messages of one request, and make them fit. The history is never changed."""

from bisect import bisect_right
from copy import deepcopy

from ..errors import ContextOverflowError
from ..messages import Json, says, text_of
from .history import HEADING, Exchange, History, images_in, joined, transcript, with_text
from .tokens import PER_MESSAGE, Ruler


def opening(summary: str) -> list[Json]:
    """Not a system message: a summary repeats what tools said, which must not become an order."""
    return [says("user", HEADING + summary), says("assistant", "Noted.")] if summary else []


def first_to_keep(history: History, room: int, ruler: Ruler) -> int:
    """Where a window of this size starts. The task and the newest exchange always stay."""
    room -= ruler.size(history.task)
    for number in reversed(range(len(history.exchanges))):
        if (exchange := history.exchanges[number]) is not history.task:
            room -= ruler.size(exchange)
            if room < 0 and number < len(history.exchanges) - 1:
                return number + 1
    return 0


def all_fits(history: History, room: int, ruler: Ruler) -> bool:
    return first_to_keep(history, room - ruler.size(opening(history.summary)), ruler) == 0


def window(history: History, room: int, ruler: Ruler) -> list[Json]:
    """The instructions; then the summary, the task and the newest exchanges, in `room` tokens."""
    is_whole = all_fits(history, room, ruler)
    first = opening(history.summary or ("" if is_whole else "(missing)"))
    start = 0 if is_whole else first_to_keep(history, room - ruler.size(first), ruler)
    shown = history.exchanges[start:]
    if history.task and not any(exchange is history.task for exchange in shown):
        shown.insert(0, history.task)
    if not shown or shown[0][0]["role"] != "user":
        first = first[:1]  # Some servers want the two sides to take turns.
    cap = _fair_share(list(map(ruler.size, [first, *shown])), room)
    messages = [*history.instructions, *_squeeze(first, cap, ruler)]
    for exchange in shown:
        fitted = _squeeze(exchange, cap, ruler)
        if exchange is history.task and len(fitted) > 1:  # an agent's `context=`, and its task
            fitted = [joined(fitted)]
        messages += fitted
    return _with_unique_ids(messages)


def _squeeze(exchange: Exchange, room: int, ruler: Ruler) -> Exchange:
    """Clip the longest texts of an exchange until it fits."""
    if ruler.size(exchange) <= room:
        return exchange
    frames = ruler.size(with_text(message, "") for message in exchange)
    if frames > max(room - 10 * len(exchange), PER_MESSAGE * len(exchange)):
        if any(map(images_in, exchange)):
            raise ContextOverflowError("The images do not fit the budget. Raise max_tokens.")
        # The calls themselves are too large. Clipped JSON is refused, so they become words.
        sides = [("assistant", exchange[:1]), ("user", exchange[1:])]
        exchange = [says(role, transcript(side)) for role, side in sides if side]
        frames = PER_MESSAGE * len(exchange)
    texts = [text_of(message.get("content")) for message in exchange]
    cap = _fair_share(list(map(ruler.count, texts)), room - frames)
    return [with_text(m, ruler.clip(t, cap)) for m, t in zip(exchange, texts, strict=True)]


def _fair_share(sizes: list[int], room: int) -> int:
    """The highest cap under which these fit together. So only the largest lose anything."""
    return bisect_right(range(room + 1), room, key=lambda cap: sum(min(n, cap) for n in sizes)) - 1


def _with_unique_ids(messages: list[Json]) -> list[Json]:
    """A model may use an id again once it is out of sight, and providers refuse a repeat."""
    messages, names, used = deepcopy(messages), {}, set()
    for number, message in enumerate(messages):
        for call in message.get("tool_calls") or []:
            names[call["id"]] = f"{call['id']}_{number}" if call["id"] in used else call["id"]
            used.add(call["id"])
            call["id"] = names[call["id"]]
        if message.get("tool_call_id") in names:
            message["tool_call_id"] = names[message["tool_call_id"]]
    return messages
