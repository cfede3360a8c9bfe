"""One shift at the desk: the agent is built, answers its customer, and is shut down."""

import importlib
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Protocol
from uuid import uuid4

from ...errors import HelloAgentsError
from ...llm import HelloAgentsLLM
from ...messages import Json
from ...mock import Mock, Reply
from ...tools.mcp import serving
from .desk import WINDOW, Build, Desk
from .store import action_tools

PATIENCE = 1800  # seconds. The proctor has its own timeout and retries.


class Office(Protocol):
    """What the desk needs of the proctor."""

    def ask(self, body: Json) -> Json: ...
    def approve(self, name: str, arguments: Json) -> bool: ...
    def act(self, name: str, arguments: Json) -> str: ...


class Place(NamedTuple):
    """The desk's files."""

    documents: Path
    database: Path
    folder: Path


@contextmanager
def desk_for(office: Office, place: Place) -> Iterator[Desk]:
    """The model and the actions are on loopback, so an agent may use any client for them."""
    relay = Mock([lambda request: Reply(**office.ask(request.body))], context_window=WINDOW)
    actions = serving(action_tools(office.act), name="store", approve=lambda *call: True)
    with relay, actions as address:
        llm = HelloAgentsLLM(config=relay.llm.config, timeout=PATIENCE)
        with closing(Desk(llm, *place, address, office.approve)) as desk:
            yield desk


@contextmanager
def imported(folder: Path, module: str) -> Iterator[ModuleType]:
    """Import a module of an agent's package afresh, so that a restart forgets its globals too."""
    name = f"my_agent_{uuid4().hex}"
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    if not (spec and spec.loader and (folder / f"{module}.py").is_file()):
        raise HelloAgentsError(f"There is no {module}.py in {folder}.")
    sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        if (folder / "__init__.py").is_file():
            spec.loader.exec_module(sys.modules[name])
        yield importlib.import_module(f"{name}.{module}")
    finally:
        for loaded in [*sys.modules]:
            if loaded.startswith(name):
                del sys.modules[loaded]


@contextmanager
def builder(agent: Path | Build) -> Iterator[Build]:
    if isinstance(agent, Path):
        with imported(agent, "agent") as module:
            yield module.build
    else:
        yield agent


def build_of(agent: str | Path) -> Build:
    """Return the `build` of the agent in a folder, to wrap it or to give it a desk of your own.

    Each desk reads the agent's files afresh.
    """
    folder = Path(agent).resolve()
    return lambda desk: desk.keep_open(builder(folder))(desk)


def work_shift(agent: Path | Build, office: Office, place: Place, messages: list[str]) -> str:
    """Return the reply to the last message."""
    with builder(agent) as build, desk_for(office, place) as desk:
        answer = build(desk)
        return [str(answer(message)) for message in messages][-1]
