"""Decide when to summarise, and hand out requests that fit the budget."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Sequence

from ..errors import ContextOverflowError, LLMError
from ..llm import HelloAgentsLLM
from ..messages import INSTRUCTING, Json, Message, Prompt, to_wire
from .history import History, images_in, read_message, unanswered
from .summary import read_summary, summary_request
from .tokens import Count, Ruler, estimate_tokens
from .window import all_fits, first_to_keep, window

log = logging.getLogger("helloagents_lite.context")
Schemas = Sequence[Json] | None
OnSummary = Callable[[Message, str], None]
LEAST_ROOM = 60  # tokens
MARGIN, STEEPEST = 1.03, 3  # we count a little above the server, and at most 3 times our own count


class ContextManager:
    """Gives a model the newest messages and a rolling summary of the rest, within a budget.

    Use `add_message` and `get_context` in your own loop, or pass it to an agent as
    `context_manager=`. An agent keeps its own conversation, so many can share one manager.

    Args:
        llm: The model that writes the summaries.
        max_tokens: The budget for a whole request. Leave room for the reply.
        counter: Counts the tokens in a text. The default is an estimate, which is raised if
            the server reports more.
    """

    def __init__(
        self, llm: HelloAgentsLLM, max_tokens: int = 8000, *, counter: Count = estimate_tokens
    ) -> None:
        if not hasattr(llm, "chat"):
            raise TypeError("A ContextManager's first argument is a HelloAgentsLLM.")
        if not isinstance(max_tokens, int) or max_tokens < LEAST_ROOM:
            raise ValueError(f"max_tokens must be a whole number, of at least {LEAST_ROOM}.")
        self.llm, self.max_tokens, self._history = llm, max_tokens, History()
        self._ruler = Ruler(counter)
        self._waiting: list[Json] = []  # a reply that lacks some of its results, and those it has
        # What `get_context` gave, until it is answered; and the client's usage at that time.
        self._sent: tuple[list[Json], Schemas, Counter[str]] | None = None
        self._largest, self._share = 0, 1.0  # what we may fill of the budget, by our own count

    def add_message(self, role: Message | Json | str, content: str | None = None) -> None:
        """Add a role and its content, or a whole message: a `Message` or a dict.

        Raises:
            ValueError: No provider would accept it here. Nothing is changed.
            LLMError: It is a system message, and is too long for the budget.
        """
        message = read_message(role, content)
        instructions, due = self._history.instructions, unanswered(self._waiting)
        if message["role"] in INSTRUCTING and message not in instructions:
            self._room([*instructions, message], None)  # only to check that it fits
        if (due or message["role"] == "tool") and message.get("tool_call_id") not in due:
            raise ValueError(
                "Each tool call needs one 'tool' message with its tool_call_id, before anything "
                f"else is added. The calls that wait for one: {', '.join(due) or 'none'}."
            )
        if self._sent and message["role"] == "assistant":
            (context, tools, before), self._sent = self._sent, None
            since = self._usage() - before  # Plain text and dicts do not carry their usage.
            usage = getattr(role, "usage", None) or (since if since["calls"] == 1 else {})
            self.calibrate(context, tools, usage.get("prompt", 0))
        self._waiting.append(message)
        while self._waiting and not unanswered(self._waiting):
            self._history.add(self._waiting.pop(0))

    def get_context(self, tools: Schemas = None) -> list[Json]:
        """Return the messages to send, with room left for the schemas in `tools`.

        It calls the model if old messages must be summarised. If that fails, they are left out
        of this context, and are kept for the next try.
        """
        context = self.fit(self._history, tools, lambda reply, request: None)
        self._sent = (list(context), tools, self._usage())
        return context

    def count_tokens(self, messages: Prompt) -> int:
        """The size of a text or a list of messages, as this manager counts it."""
        return int(self._ruler.size(to_wire(messages)) / self._share)

    def calibrate(self, messages: Prompt, tools: Schemas, reported: int) -> None:
        """Count higher from now on, if the server `reported` more prompt tokens than we counted.

        An agent calls this with each reply, and so does `add_message`.
        """
        sent = to_wire(messages)
        counted, target = self._size(sent, tools), self.max_tokens / MARGIN
        if not (reported and counted) or any(map(images_in, sent)):
            return  # What an image costs says nothing about text.
        rate, share = reported / counted, 1.0
        if rate > 1:  # A very high rate is the server's fixed additions, which do not grow.
            fitting = max(target / rate, counted + (target - reported) / min(rate, STEEPEST))
            share = max(fitting / self.max_tokens, 1 / STEEPEST)
        if counted > self._largest:  # The largest request is the best guide.
            self._largest, self._share = counted, share
        elif reported > self.max_tokens / 2:
            self._share = min(self._share, share)

    def fit(self, history: History, tools: Schemas, on_summary: OnSummary) -> list[Json]:
        """Return what to send of an agent's history. `on_summary` gets each reply and request."""
        self.summarise(history, tools, on_summary)
        return window(history, self._room(history.instructions, tools), self._ruler)

    def summarise(self, history: History, tools: Schemas, on_summary: OnSummary) -> None:
        """The first half of `fit`: if the budget is full, move old exchanges into the summary."""
        room, ruler = self._room(history.instructions, tools), self._ruler
        if all_fits(history, room, ruler):
            return
        # Making more room than we need keeps summaries rare, and the prompt's start cacheable.
        staying = len(history.exchanges) - first_to_keep(history, room // 3, ruler)
        while history.waiting(staying):
            request, taken = summary_request(history, staying, room // 8, self._budget(), ruler)
            try:
                reply = self.llm.chat(request)
            except LLMError as error:
                log.warning("No summary, so old messages wait for the next try. %s", error)
                return
            if reply.usage.get("prompt", 0) > self._size(to_wire(request), None):
                self.calibrate(request, None, reply.usage["prompt"])
            if summary := read_summary(reply, room // 3, ruler):
                history.replace(taken, summary)
            on_summary(reply, request)
            if not summary:
                log.warning("The summary was empty or cut off, so old messages wait.")
                return

    def _usage(self) -> Counter[str]:
        return Counter(getattr(self.llm, "usage", {}))  # A wrapper of the client may have none.

    def _budget(self) -> int:
        """`max_tokens`, in our own count."""
        return int(self.max_tokens * self._share)

    def _size(self, messages: list[Json], tools: Schemas) -> int:
        return self._ruler.size(messages) + (self._ruler.count(json.dumps(tools)) if tools else 0)

    def _room(self, instructions: list[Json], tools: Schemas) -> int:
        """What is left for the conversation. Instructions and tools are never cut."""
        fixed = self._size(instructions, tools)
        if self.max_tokens - fixed < LEAST_ROOM:
            raise ContextOverflowError(
                f"The instructions and tools take {fixed} of max_tokens={self.max_tokens}, which "
                "leaves no room for a conversation. Shorten them, or raise max_tokens."
            )
        return max(self._budget() - fixed, LEAST_ROOM)
