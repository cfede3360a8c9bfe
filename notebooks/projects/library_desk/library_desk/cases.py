"""Turn feedback into test cases, and run cases on the team that the app serves."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from helloagents_lite import HelloAgentsError, HelloAgentsLLM, Result
from helloagents_lite.evaluation import Case, evaluate
from helloagents_lite.memory import Memory
from helloagents_lite.tools.base import Tool

from .conversations import Turn
from .shelves import Shelf, Shelves
from .team import TURNS_SENT, Team

DENIAL = re.compile(r"(?i)\b(no|not|nothing|cannot|unable)\b|n['’]t\b|没有|未|无法|不")


class Setting(BaseModel):
    """A case's columns, beside its input and reference."""

    model_config = ConfigDict(extra="forbid")  # or a misspelt `sources` would check nothing

    user: str
    sources: list[str] | None = None  # what must be cited; with [], nothing may be
    earlier: list[Turn] = []


def cases_from_feedback(shelf: Shelf) -> Iterator[dict[str, Any]]:
    """A correction must be in the next answer. A praised answer must keep its sources."""
    for id in sorted(heading.id for heading in shelf.conversations.headings()):
        try:
            turns = shelf.conversations.get(id).turns
        except HelloAgentsError as error:
            logging.getLogger(__name__).warning("%s", error)
            continue
        for number, turn in enumerate(turns):
            case = {"id": f"{shelf.user}-{id}-{number}", "user": shelf.user, "input": turn.question}
            before = turns[:number][-TURNS_SENT:]
            earlier = {"earlier": [t.model_dump(include={"question", "answer"}) for t in before]}
            if turn.feedback and turn.feedback.expected.strip():
                yield case | {"reference": turn.feedback.expected.strip()} | earlier
            elif turn.feedback and turn.feedback.helpful and turn.sources:
                yield case | {"sources": sorted({p.source for p in turn.sources})} | earlier


def mentions(answer: str, words: str) -> bool:
    """Whether the words are there whole: 420 is not in 4200 or 420.5, and 4200 is in 4,200."""
    answer, words = (
        re.sub(r"(?<=\d),(?=\d{3})", "", " ".join(text.casefold().split()))
        for text in (answer, words)
    )
    start = r"(?<![a-z0-9])(?<!\d\.)" if words[:1].isascii() else ""
    end = r"(?![a-z0-9]|\.\d)" if words[-1:].isascii() else ""
    return re.search(start + re.escape(words) + end, answer) is not None


def fault_in(turn: Turn, reference: object, sources: list[str] | None) -> str:
    """Why the turn fails its case, or an empty string if it passes."""
    cited = {passage.source for passage in turn.sources}
    if turn.unread:
        return f"cites {turn.unread[0]} without reading it"
    if reference is not None and not mentions(turn.answer, str(reference)):
        return f"does not say {reference}"
    if missing := set(sources or []) - cited:
        return f"does not cite {min(missing)}"
    if sources == [] and cited:
        return f"cites {min(cited)}, but nothing answers this"
    if sources == [] and reference is None and not DENIAL.search(turn.answer):
        return "does not admit that nothing answers this"
    return ""


def run_cases(
    llm: HelloAgentsLLM, shelves: Shelves, clerk_tools: Sequence[Tool], cases: Sequence[Case]
) -> pd.DataFrame:
    """A row for each case. No conversation is saved, and no user's memory changes."""
    settings = [_setting_of(case, shelves.users()) for case in cases]  # before any money is spent
    rows = [
        _run_case(llm, shelves.of(setting.user), clerk_tools, case, setting)
        for case, setting in zip(cases, settings, strict=True)
    ]
    table = pd.concat(rows, ignore_index=True)
    return table.assign(fault=table["fault"].fillna(table["error"]))


def _setting_of(case: Case, users: list[str]) -> Setting:
    try:
        setting = Setting.model_validate(case.extra)
    except ValidationError as error:
        problem = error.errors()[0]
        raise HelloAgentsError(f"Case {case.id}, {problem['loc'][0]}: {problem['msg']}.") from None
    if setting.user not in users:
        raise HelloAgentsError(f"Case {case.id} is for {setting.user!r}, who is not a user.")
    if case.reference is None and setting.sources is None:
        raise HelloAgentsError(f"Case {case.id} checks nothing. Give it a reference or sources.")
    return setting


def _run_case(
    llm: HelloAgentsLLM, shelf: Shelf, clerk_tools: Sequence[Tool], case: Case, setting: Setting
) -> pd.DataFrame:
    shelf.documents.refresh()
    with Memory() as scratch:
        for fact in shelf.memory:
            scratch.add(fact.text, importance=fact.importance)
        team = Team(llm, shelf, clerk_tools, setting.earlier, memory=scratch)

        def score(result: Result, case: Case) -> dict[str, bool | str]:
            fault = fault_in(team.to_turn(case.input, result), case.reference, setting.sources)
            if result.stop_reason != "answer":
                fault = f"stopped: {result.stop_reason}"
            return {"score": not fault, "fault": fault}

        row = evaluate(lambda: team, [case], score=score, progress=False)
    return row if "fault" in row else row.assign(fault=None)
