"""Put the parts together, and start and stop them with the server."""

import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI

from helloagents_lite import HelloAgentsLLM
from helloagents_lite.course.catalogue import say
from helloagents_lite.course.webapp import is_replay, new_app

from . import team
from .clerk_tools import clerk_tools
from .demo import add_demo_users
from .routes import router
from .settings import PROJECT, SAVED, Settings, load_settings
from .shelves import Shelves
from .tokens import Tokens
from .visit import Answerer

STATIC = Path(__file__).with_name("static")
THREADS = 200  # Each answer under way holds one. FastAPI's own 40 would serve 13 busy users.


def create_app(
    llm: HelloAgentsLLM,
    saved: str | Path = SAVED,
    *,
    settings: Settings | None = None,
    answer: Answerer = team.answer,
) -> FastAPI:
    """Return the app, which answers with `answer`. All that it stores goes under `saved`."""
    chosen, cleanup = settings or load_settings(), ExitStack()
    if is_replay(llm):  # It needs the demo's users and tools, and leaves the real data alone.
        saved = cleanup.enter_context(TemporaryDirectory())
        chosen = Settings(hosts=chosen.hosts)
    tokens, shelves = Tokens(Path(saved)), Shelves(Path(saved), chosen)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = THREADS
        with cleanup, clerk_tools(chosen) as app.state.clerk_tools, closing(shelves):
            welcome(Path(saved), shelves, tokens)
            with shelves.indexing():
                yield

    app = new_app(STATIC, llm, max_body=chosen.file_bytes, hosts=chosen.hosts, lifespan=lifespan)
    app.state.llm, app.state.answer, app.state.is_replay = llm, answer, is_replay(llm)
    app.state.tokens, app.state.shelves = tokens, shelves
    app.include_router(router)
    return app


def welcome(saved: Path, shelves: Shelves, tokens: Tokens) -> None:
    if not shelves.settings.demo:
        return
    if not shelves.users():
        print(say("Demo users, with invented documents. Their tokens are shown only this once:"))
        for user in add_demo_users(shelves):
            print(f"  {user:6}{tokens.issue(user)}")
    print(say("Sign in with a token. For a new one, run:"), token_command(saved), sep="\n  ")


def token_command(saved: Path) -> str:
    elsewhere = "" if saved == SAVED else f' --saved "{saved}"'
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'{python} "{PROJECT / "manage.py"}"{elsewhere} token NAME'
