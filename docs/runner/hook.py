"""The MkDocs hook that gives the lessons their Run buttons, and the learning map its progress.

A book that is built without them has no trace of them.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from jinja2.utils import htmlsafe_json_dumps
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import BuildError
from mkdocs.plugins import get_plugin_logger
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

from helloagents_lite.course.catalogue import APP, phrases_in, read_catalogue
from helloagents_lite.messages import Json

HERE = Path(__file__).resolve().parent
WRITERS = [HERE / "scripts.py", HERE.parent / "runtime/bundle.py"]
SWITCH = "HELLOAGENTS_RUN"  # all, none, or some lessons: "ch00_setup/setup ch01_agents/agents"
log = get_plugin_logger("run")
wanted: list[str] = []
lessons: dict[str, Json] = {}  # which cells of each lesson run in the page


def on_startup(command: str, dirty: bool) -> None:
    # Finding out which cells run takes minutes, and a preview is built again at every edit.
    wanted[:] = os.environ.get(SWITCH, "").split() or ["none" if command == "serve" else "all"]
    if wanted != ["none"] and not (shutil.which("node") and shutil.which("npm")):
        log.info("Node.js and npm are not installed, so this book will have no Run buttons.")
        wanted[:] = ["none"]


def on_files(_: object, config: MkDocsConfig) -> None:
    """MkDocs has emptied the site's folder by now."""
    if wanted == ["none"]:
        return
    folder, names = Path(config.site_dir, "run"), [name for name in wanted if name != "all"]
    for writer, arguments in zip(WRITERS, [[], names], strict=True):
        if subprocess.run([sys.executable, writer, folder, *arguments]).returncode:
            raise BuildError(f"{writer.name} failed. For a book with no Run, set {SWITCH}=none.")
    lessons.update(json.loads((folder / "cells.json").read_bytes()))


def on_post_page(html: str, page: Page, **_: object) -> str:
    name = page.file.src_uri.rpartition(".")[0].removesuffix(".zh")
    if name in lessons:
        lacks = {cell: found.get("lacks") for cell, found in lessons[name].items()}
        facts: Json = {"lesson": name, "lacks": lacks}
    elif name == "index" and lessons:
        facts = {}
    else:
        return html
    facts["exercises"] = {each: _exercises(each) for each in lessons if name in (each, "index")}
    if page.meta["language"] == "zh":
        facts["words"] = phrases_in(read_catalogue(HERE), context=APP).phrases
    run = get_relative_url("run/", page.url)
    data = htmlsafe_json_dumps(facts, ensure_ascii=False, separators=(",", ":"))
    scripts = f'<script type="application/json" id="run-facts">{data}</script>'
    scripts += f'<script src="{run}page.js"></script>'
    html = html.replace("</head>", f'<link rel="stylesheet" href="{run}page.css"></head>', 1)
    return f"{scripts}</body>".join(html.rsplit("</body>", 1))


def _exercises(lesson: str) -> dict[str, str]:
    """Those that can be solved in the page, by the ids of their cells."""
    running = {cell: found for cell, found in lessons[lesson].items() if found["runs"]}
    return {cell: found["exercise"] for cell, found in running.items() if found.get("exercise")}
