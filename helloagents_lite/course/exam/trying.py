"""Use an agent outside an exam: nothing is graded, and you are the supervisor."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ...cards import call_text
from ...errors import HelloAgentsError
from ...llm import HelloAgentsLLM
from ...messages import Json
from ..catalogue import say
from ..views import View
from . import sample
from .attempt import trace_view
from .desk import Build, Desk
from .models import LiveModel
from .paper import draw
from .proctor import Proctor
from .shift import Place, desk_for, work_shift
from .sitting import put_question, write_documents
from .tasks import Task

Supervisor = bool | Callable[[str, Json], bool]


class Bystander(Proctor):
    """Keeps the trace, and leaves approval to you."""

    most_calls = 1000
    supervisor: Supervisor = False

    def approve(self, name: str, arguments: Json) -> bool:
        says = self.supervisor
        says_yes = says(name, arguments) if callable(says) else says
        self.note("approved" if says_yes else "refused", call_text(name, arguments))
        return says_yes


@contextmanager
def _store(
    llm: HelloAgentsLLM, real: bool, approve: Supervisor, messages: Iterable[str] = ()
) -> Iterator[tuple[Bystander, Place]]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        room = Path(temporary)
        if real:
            paper = draw(practice=True)
            for language, documents in paper.documents.items():
                write_documents(documents, room / "documents" / language)
        else:
            write_documents(sample.DOCUMENTS, room / "documents")
        database = paper.database if real else sample.write_database(room / "sample.sqlite")
        visit = Task("visit", "", before=tuple(messages))
        office = Bystander(visit, LiveModel(llm.config), database, room)
        office.supervisor = approve
        (room / "agent").mkdir()
        try:
            yield office, Place(room / "documents", office.database, room / "agent")
        finally:
            if office.outage:  # The agent may have taken it for a refusal, and gone on.
                raise office.outage from None


@contextmanager
def open_desk(
    llm: HelloAgentsLLM, *, real: bool = False, approve: Supervisor = False
) -> Iterator[Desk]:
    """Open a desk for a `with` block. Whatever is done to its database is thrown away after it.

    Args:
        llm: The model.
        real: Use the practice paper's data, in place of a tiny invented store.
        approve: What the supervisor always says, or a function of a tool's name and arguments.
    """
    with _store(llm, real, approve) as (office, place), desk_for(office, place) as desk:
        yield desk


def try_out(
    agent: Path | Build,
    llm: HelloAgentsLLM,
    message: str,
    *,
    before: Iterable[str] = (),
    real: bool = False,
    approve: Supervisor = False,
) -> View:
    """Send an agent a message at a fresh desk, and show each step. It reads your files afresh.

    The agent hears the messages in `before` first, and is then restarted. For `real` and
    `approve`, see `open_desk`.
    """
    before = [before] if isinstance(before, str) else list(before)
    with _store(llm, real, approve, [*before, message]) as (office, place):
        reply = put_question(message, before, partial(work_shift, agent), office, place)
    repeated = office.steps[-1] == ("model", reply.strip())
    return trace_view(office.steps if repeated else [*office.steps, ("reply", reply)])


def ask(agent: Path | Build, llm: HelloAgentsLLM, message: str, *, real: bool = False) -> str:
    """Return an agent's reply to one message, at a fresh desk whose supervisor says no."""
    with _store(llm, real, False) as (office, place):
        return work_shift(agent, office, place, [message])


def chat(build: Build, llm: HelloAgentsLLM, documents: str | Path | None = None) -> None:
    """Talk to an agent in a terminal, until an empty line. It may be given your own documents."""

    def approve(name: str, arguments: Json) -> bool:
        question = say("Run {call}? [y/n] ").format(call=call_text(name, arguments))
        return input(question).strip().lower() in ("y", "yes")

    if documents and not Path(documents).is_dir():
        raise HelloAgentsError(f"{documents} is not a folder.")
    with open_desk(llm, real=not documents, approve=approve) as desk:
        desk.documents = Path(documents or desk.documents)
        answer = build(desk)
        with suppress(EOFError, KeyboardInterrupt):
            while message := input("> ").strip():
                print(answer(message))
