"""A FastAPI app that serves one page, and gives every failure as `{"error": reason}`."""

import mimetypes
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from ...errors import HelloAgentsError
from ...llm import HelloAgentsLLM
from ...mock.provider import MODEL as SCRIPTED_MODEL
from ..catalogue import APP, COURSE, phrases_in, read_catalogue
from ..language import CATALOGUE, LANGUAGES, PAGE, Page
from ..replay import RECORDED, is_replay
from .failures import refusal
from .guard import Guard

SHARED = Path(__file__).with_name("shared")


def new_app(
    static_folder: str | Path,
    llm: HelloAgentsLLM,
    *,
    max_body: int = 64_000,
    hosts: Sequence[str] = ("127.0.0.1", "localhost"),
    lifespan: Callable[[FastAPI], AbstractAsyncContextManager[Any]] | None = None,
) -> FastAPI:
    """Return an app with the page's routes in place. Add your own to it.

    Args:
        static_folder: Holds `index.html`, and the files that are served under `/static`. The
            page's Chinese is in the nearest `zh.po`, up to two folders above it.
        llm: The model that the page names in its header.
        max_body: The largest request that is accepted, in bytes.
        hosts: The names that it answers to. Behind a proxy, add the public one.
        lifespan: FastAPI's context manager, for what starts and stops with the server.
    """
    # The Windows registry often calls .js plain text, and browsers then refuse to run it.
    mimetypes.add_type("text/javascript", ".js")
    # FastAPI's own documentation pages load scripts from another host.
    app = _BilingualApp(lifespan=lifespan, docs_url=None, redoc_url=None)
    app.folder = _home_of(Path(static_folder).resolve())
    app.add_middleware(Guard, max_body=max_body, hosts=hosts)
    for kind in (HTTPException, RequestValidationError, HelloAgentsError, Exception):
        app.add_exception_handler(kind, refusal)
    app.mount("/static", StaticFiles(directory=static_folder))
    app.mount("/shared", StaticFiles(directory=SHARED))

    @app.get("/")
    async def page() -> FileResponse:
        return FileResponse(Path(static_folder, "index.html"))

    @app.get("/favicon.ico")
    async def icon() -> FileResponse:
        return FileResponse(SHARED / "icon.svg")

    @app.get("/api/about")
    async def about() -> dict[str, str | bool]:
        return {
            "model": llm.config.model.removeprefix(RECORDED),
            "scripted": llm.config.model == SCRIPTED_MODEL,
            "replay": is_replay(llm),
        }

    @app.get("/api/chinese")
    def chinese() -> dict[str, str]:
        # Read anew each time, so that an edited translation shows on the next reload.
        return phrases_in(read_catalogue(COURSE), read_catalogue(app.folder), context=APP).phrases

    return app


def _home_of(static: Path) -> Path:
    folders = (static, *static.parents[:2])
    return next((folder for folder in folders if (folder / CATALOGUE).exists()), static)


class _BilingualApp(FastAPI):
    """Answers each request in its `Accept-Language`. Middleware would miss the reply to a bug."""

    folder: Path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        asked = Headers(raw=list(scope.get("headers", []))).get("accept-language", "").lower()[:2]
        before = PAGE.set(Page(asked if asked in LANGUAGES else None, self.folder))
        try:
            await super().__call__(scope, receive, send)
        finally:
            PAGE.reset(before)
