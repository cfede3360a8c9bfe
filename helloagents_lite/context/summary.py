"""Ask a model for a summary, and read its reply."""

from itertools import islice

from ..messages import Message
from .history import History, transcript
from .tokens import Ruler

# The instruction comes last: a small model that read it first only copied the messages out.
SUMMARY_PROMPT = """Earlier summary:
{summary}

New messages:
{messages}

Summarise all of the above in one paragraph of at most {words} words.
Keep every fact, name, number and rule, from the earlier summary and from the new messages."""
LEAST_REQUEST = 300  # tokens; the prompt's own words would fill a tiny budget


def summary_request(
    history: History, staying: int, words: int, budget: int, ruler: Ruler
) -> tuple[str, int]:
    """Ask about as many of the oldest exchanges as one request holds, and say how many."""
    budget = max(budget, LEAST_REQUEST)
    known = {"summary": ruler.clip(history.summary, budget // 3) or "(none)", "words": words}
    left = budget - ruler.size([{"content": SUMMARY_PROMPT.format(messages="", **known)}])
    parts: list[str] = []
    has_news = False
    for exchange in islice(history.exchanges, len(history.exchanges) - staying):
        if exchange is history.task:
            # It shows what the work is for. An agent's `context=`, before it, must not be kept.
            text = ruler.clip(transcript(exchange[-1:]), left // 4)
        else:
            text = transcript(exchange)
            if has_news and ruler.count(text) >= left:
                break
            text, has_news = ruler.clip(text, left - 1), True  # The first goes in, however large.
        parts.append(text)
        left -= ruler.count(text) + 1
    return SUMMARY_PROMPT.format(messages="\n".join(parts), **known), len(parts)


def read_summary(reply: Message, limit: int, ruler: Ruler) -> str:
    """The summary within `limit` tokens, or nothing if the reply is empty or was cut short."""
    text = reply.content.strip()
    is_cut = reply.finish_reason == "length" and ruler.count(text) < limit
    return "" if is_cut else ruler.clip(text, limit)
