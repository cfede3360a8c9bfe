"""Find out which cells run in the page. survey.mjs runs them, against what this file expects."""

import json
from pathlib import Path

from archives import CACHE, HERE, call, digest

from helloagents_lite.cli.notebooks import CHECKED, read_json_notebook
from helloagents_lite.course.chapter import read_solutions
from helloagents_lite.messages import Json

NOT_COMPARED = "nbval-ignore-output"


def survey(site: Path, runtime: Json, notebooks: dict[str, Path]) -> dict[str, Json]:
    """Each lesson's findings. It runs again only when it, or the page's Python, has changed."""
    scripts = [(HERE / name).read_text("utf-8") for name in ("kernel.mjs", "survey.mjs")]
    python = [scripts, list(runtime["first"]), runtime["later"]]
    (CACHE / "survey").mkdir(exist_ok=True)
    files, jobs = {}, []
    for lesson, notebook in notebooks.items():
        cells = [_task(cell, notebook.parent) for cell in code_cells(read_json_notebook(notebook))]
        inputs = json.dumps([python, runtime["lessons"][lesson]["archives"]["en"], cells])
        files[lesson] = CACHE / "survey" / f"{digest(inputs.encode())}.json"
        if not files[lesson].exists():
            jobs.append({"lesson": lesson, "cells": cells, "file": str(files[lesson])})
    if jobs:
        call("node", HERE / "survey.mjs", site.resolve(), stdin=json.dumps(jobs))
    return {lesson: json.loads(file.read_bytes()) for lesson, file in files.items()}


def code_cells(notebook: Json) -> list[Json]:
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def _task(cell: Json, folder: Path) -> Json:
    source = "".join(cell["source"])
    check = CHECKED.search(source)
    sections = [s for s in read_solutions(folder) if s.exercise == check[1]] if check else []
    if not (check and sections):
        return {"id": cell["id"], "text": _stored_text(cell)}
    line = source.rfind("\n", 0, check.start()) + 1
    answers = [{"source": source, "status": "not attempted"}]
    for section in sections:
        answer = f"{source[:line]}{section.source}\n\n{source[line:]}"
        answers.append({"source": answer, "status": "not yet" if section.mistake else "passed"})
    return {"id": cell["id"], "exercise": check[1], "answers": answers}


def _stored_text(cell: Json) -> str | None:
    if NOT_COMPARED in cell["metadata"].get("tags", []):
        return None
    shown = [output for output in cell["outputs"] if output.get("name") != "stderr"]
    texts = [out.get("text") or out.get("data", {}).get("text/plain", "") for out in shown]
    return "\n".join(map("".join, texts))
