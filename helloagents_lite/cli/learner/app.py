"""`app`: start a chapter's web app."""

import inspect
import os
import re
import sys
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...course.catalogue import say
from ...course.chapter import load
from ...course.lesson import recorded, setup
from ...errors import HelloAgentsError
from ...mock.provider import MODEL as SCRIPTED_MODEL
from . import workbook

RECORDING = Path("data", "app.recording.jsonl")


def start(
    name: str,
    paths: list[Path],
    *,
    home: Path,
    port: int,
    max_requests: int,
    browser: bool,
    replay: bool = False,
) -> None:
    from ...course.webapp import serve  # FastAPI is slow to import, and no other command needs it.

    folder = find_app(name, home)
    if replay and not (folder / RECORDING).is_file():
        raise HelloAgentsError(
            f"The app {name!r} has no recording at {folder / RECORDING}. Start it without "
            "--replay, or get the course's latest files with `python start.py update`."
        )
    arguments = [str(path.expanduser().resolve()) for path in paths]
    os.chdir(folder)  # As in its lesson: script.py, the app's package and .env are found from here.
    sys.path.insert(0, str(folder))
    create_app = load("app.py").create_app
    _check_count(create_app, arguments, name)
    llm = recorded("app") if replay else setup(max_requests=max_requests)
    app = create_app(llm, *arguments)
    with serve(app, port) as running, suppress(KeyboardInterrupt):
        print(running)
        if llm.config.model == SCRIPTED_MODEL and RECORDING.is_file():
            print(say("To watch a real model's recorded run instead, start it with --replay."))
        print(say(f"Its code is in {folder}. Press Ctrl-C to stop."), flush=True)
        if browser:
            webbrowser.open(running.url)
        while True:
            time.sleep(1)


def find_app(name: str, home: Path) -> Path:
    """A folder with an `app.py`, or else the workbook's copy of the chapter with this name."""
    if Path(name, "app.py").is_file():
        return Path(name).resolve()
    course = workbook.chapters()
    folders = [path.parent.relative_to(course) for path in sorted(course.rglob("app.py"))]
    apps = {
        re.sub(r"^ch\d+_", "", folder.name): folder
        for folder in folders
        if any((course / folder).glob("*.ipynb"))
    }
    if name.lower() not in apps:
        raise HelloAgentsError(
            f"There is no app called {name!r}. Try {', '.join(apps)}, or a folder with an app.py."
        )
    workbook.init(home)
    return (home / apps[name.lower()]).resolve()


def _check_count(create_app: Callable[..., object], arguments: list[str], name: str) -> None:
    try:
        inspect.signature(create_app).bind(None, *arguments)
    except TypeError as error:
        raise HelloAgentsError(
            f"The app {name!r} cannot start with these paths: {error}."
        ) from None
