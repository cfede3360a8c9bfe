"""Run the loop on each part of a question, within a budget, and turn its findings into a report."""

import hashlib
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from helloagents_lite import HelloAgentsError, HelloAgentsLLM, LLMError, Message, ParseError
from helloagents_lite.course.catalogue import say
from helloagents_lite.keys import hide_keys
from helloagents_lite.messages import Json

from . import loop
from .checks import check
from .journal import Budget, Journal, Reply, usage_of
from .loop import Finding, Search
from .report import Caught, Conflict, Gap, Report
from .sentences import Passage
from .sources import Source

MAX_QUESTION = 1_000  # characters
MAX_REPLY = 50_000
SIDE_BY_SIDE = 4  # parts
PRONOUN = re.compile(r"(?i)\b(?:its?|he|his|she|her|they|their)\b|(?<!其)[它他她]")
Event = dict[str, Any]
LookInto = Callable[[HelloAgentsLLM, str, Search, int], Finding]


def plan(question: str) -> list[str]:
    """Cut after each question mark. A part that says "it" stays with the one that says what."""
    parts: list[str] = []
    for piece in re.findall(r"[^?？]*[?？][?？!！]*|[^?？]+", question):
        if parts and (PRONOUN.search(piece) or not re.search(r"\w\W*[?？]", piece)):
            parts[-1] += piece
        else:
            parts.append(piece)
    return list(dict.fromkeys(part.strip() for part in parts))


@dataclass
class Researcher:
    """Researches a question in `source`. `on_event` hears of each step, from several threads."""

    llm: HelloAgentsLLM
    source: Source
    budget: Budget = field(default_factory=Budget)
    on_event: Callable[[Event], object] = lambda event: None
    look_into: LookInto = loop.look_into

    def run(self, question: str, checkpoint: str | Path | None = None) -> Report:
        """If the `checkpoint` file exists, go on from it, under the budget that it began with."""
        if not 0 < len(question.strip()) <= MAX_QUESTION:
            raise HelloAgentsError(say(f"Ask a question of 1 to {MAX_QUESTION:,} characters."))
        path = Path(checkpoint) if checkpoint else None
        journal = Journal(path, question, self.source.name, self.budget)
        return journal.saved.report or journal.finish(Run(self, journal).research())


class Run:
    """One question's work. Each run has its own, so runs can go on side by side."""

    def __init__(self, researcher: Researcher, journal: Journal) -> None:
        self.researcher, self.journal = researcher, journal
        self.replies: list[Reply] = []

    def research(self) -> Report:
        report = Report(self.journal.saved.question)
        report.unread = list(getattr(self.researcher.source, "unread", []))
        questions, calls = plan(report.question), self.journal.saved.budget.calls
        parts = [Part(self, question, len(questions[:calls])) for question in questions[:calls]]
        with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
            results = [pool.submit(copy_context().run, part.look_into) for part in parts]
        # Number the notes in the parts' order, never in the order in which threads finish.
        for part, result in zip(parts, results, strict=True):
            report.searches[part.question] = part.queries
            try:
                add_finding(report, part.question, result.result())
            except OverBudget:
                report.gaps.append(Gap(part.question, "budget"))
            except ParseError:
                report.caught.append(Caught("unreadable reply", part.replies[-1].text[:300]))
                report.gaps.append(Gap(part.question, "no usable note"))
        report.gaps += [Gap(question, "budget") for question in questions[calls:]]
        report.step_count, report.token_usage = len(self.replies), usage_of(self.replies)
        self.tell("writing")
        return report

    def tell(self, kind: str, **details: object) -> None:
        spent = {"calls": len(self.replies), "tokens": usage_of(self.replies)["total"]}
        self.researcher.on_event({"type": kind, **details, **spent})


def add_finding(report: Report, question: str, finding: Finding) -> None:
    if finding.lead:
        report.gaps.append(Gap(finding.lead, "budget"))
    if not finding.answer.strip():
        report.gaps += [] if finding.lead else [Gap(question, "not found")]
        return
    notes = list(dict.fromkeys(report.notes + finding.notes))
    cites = [notes.index(note) + 1 for note in finding.notes]
    result = check(finding.answer, cites, notes, heading=question)
    if isinstance(result, Caught):
        report.caught.append(result)
        report.gaps.append(Gap(question, "no usable note"))
        return
    report.notes = notes
    report.statements.append(result)
    if finding.conflict and len(cites) > 1:
        report.conflicts.append(Conflict(question, cites))


class OverBudget(Exception):
    """A part has spent its share of the calls or the tokens."""


class Part(HelloAgentsLLM):
    """The model and the search as one part's loop sees them: saved, counted and reported.

    Each part has an equal share of the budget, so a resumed run takes the same path as the first.
    """

    def __init__(self, run: Run, question: str, shares: int) -> None:
        self.run, self.question, self.llm = run, question, run.researcher.llm
        vars(self).update(vars(self.llm))  # the same settings, without a second connection pool
        budget = run.journal.saved.budget
        self.most_calls, self.most_tokens = budget.calls // shares, budget.tokens / shares
        self.rounds = min(budget.rounds, self.most_calls)
        self.queries: list[str] = []
        self.replies: list[Reply] = []

    def look_into(self) -> Finding:
        finding = self.run.researcher.look_into(self, self.question, self.search, self.rounds)
        self.run.tell("reviewed", part=self.question)
        return finding

    def search(self, query: str) -> list[Passage]:
        journal, tell = self.run.journal, partial(self.run.tell, part=self.question)
        self.queries.append(query)
        tell("round", number=len(self.queries), questions=[query])
        work = partial(self.run.researcher.source.search, query)
        found = journal.once(journal.saved.searches, hide_keys(query), work)
        tell("searched", question=query, found=len(found))
        return found

    def chat(self, messages: Any, tools: Sequence[Json] | None = None, **options: Any) -> Message:
        """Every model call passes through here, to be saved and counted."""
        tokens = usage_of(self.replies)["total"]
        if len(self.replies) == self.most_calls or tokens >= self.most_tokens:
            raise OverBudget
        options = self.options | options
        step = hashlib.sha256(hide_keys(repr((messages, options))).encode()).hexdigest()[:16]
        journal, work = self.run.journal, partial(self.call, messages, tools, options)
        reply = journal.once(journal.saved.replies, step, work)
        self.replies.append(reply)  # A saved one counts too, or a restart would renew the budget.
        self.run.replies.append(reply)
        self.run.tell("noted", part=self.question)
        return Message("assistant", reply.text)

    def call(self, messages: Any, tools: Sequence[Json] | None, options: Json) -> Reply:
        """A reply that is not whole is never saved, so resuming asks for it again."""
        message = self.llm.chat(messages, tools, **options)
        if message.finish_reason == "refusal":
            raise LLMError(say(f"The model declined the request: {message.content}"))
        if message.finish_reason in ("length", "incomplete"):
            raise LLMError(say("The model's reply was cut off, so this run is not finished."))
        return Reply(
            text=message.content[:MAX_REPLY].encode(errors="replace").decode(),
            prompt_tokens=message.usage["prompt"],
            completion_tokens=message.usage["completion"],
        )
