"""Write what the book's pages need to run Python: `python docs/runtime/bundle.py FOLDER [LESSON…]`.

A lesson is named like ch01_agents/agents. FOLDER/cells.json says which of its cells run there.
"""

import json
import sys
from pathlib import Path

from archives import (
    HERE,
    LATER,
    ROOT,
    compiled_archives,
    digest,
    modules_in,
    pyodide,
    write,
    zipped,
)
from survey import code_cells, survey

from helloagents_lite.cli.notebooks import find_notebooks, read_json_notebook
from helloagents_lite.cli.translation.edition import ChineseEdition, english_files
from helloagents_lite.course.language import LANGUAGES, english_of
from helloagents_lite.errors import HelloAgentsError
from helloagents_lite.messages import Json

NOTEBOOKS = ROOT / "notebooks"
PYODIDE_SCRIPTS = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide-lock.json")
NOT_FOR_CELLS = ("tests", "figures")


def bundle(site: Path, names: list[str]) -> None:
    notebooks = {_name_of(path): path for path in reversed(find_notebooks(NOTEBOOKS))}
    if unknown := set(names) - notebooks.keys():
        raise HelloAgentsError(f"No lesson is called {min(unknown)}. One is {min(notebooks)}.")
    notebooks = {name: notebooks[name] for name in names or sorted(notebooks)}
    folders = {path.parent for path in notebooks.values()}
    archives = {f: {code: _write_folder(site, f, code) for code in LANGUAGES} for f in folders}
    lessons = {n: {"archives": archives[p.parent], "afterAll": []} for n, p in notebooks.items()}
    runtime = _write_python(site) | {"lessons": lessons}
    write(site / "runtime.json", json.dumps(runtime).encode())
    findings = survey(site, runtime, notebooks)
    for name, cells in findings.items():
        lessons[name]["afterAll"] = [cell for cell, found in cells.items() if "afterAll" in found]
    write(site / "runtime.json", json.dumps(runtime).encode())
    write(site / "cells.json", json.dumps(findings, indent=1, ensure_ascii=False).encode())


def _name_of(notebook: Path) -> str:
    return english_of(notebook).relative_to(NOTEBOOKS).with_suffix("").as_posix()


def _write_python(site: Path) -> Json:
    archives, home = compiled_archives(), pyodide().name
    first = {
        f"{home}/pyodide.asm.wasm": pyodide() / "pyodide.asm.wasm",
        f"{home}/python_stdlib.zip": archives.pop("stdlib"),
    }
    files = {f"{home}/{name}": pyodide() / name for name in PYODIDE_SCRIPTS}
    later: dict[str, str] = {}
    for name, archive in archives.items():
        place = f"packages/{archive.name}"
        (files if name in LATER else first)[place] = archive
        later |= dict.fromkeys(sorted(modules_in(archive)) if name in LATER else [], place)
    for place, file in (files | first | {"kernel.mjs": HERE / "kernel.mjs"}).items():
        write(site / place, file.read_bytes())
    sizes = {place: file.stat().st_size for place, file in first.items()}
    return {"pyodide": home, "first": sizes, "later": later}


def _write_folder(site: Path, folder: Path, language: str) -> str:
    """The folder, and any that its notebooks use, as a workbook in this language has them."""
    uses = [read_json_notebook(n)["metadata"].get("uses", []) for n in folder.glob("*.ipynb")]
    files = {}
    for part in {folder, *(NOTEBOOKS / name for names in uses for name in names)}:
        edition = ChineseEdition().files(part) if language == "zh" else english_files(part)
        for path, data in edition.items():
            if path.suffix == ".ipynb":
                code = {c["id"]: "".join(c["source"]) for c in code_cells(json.loads(data))}
                path, data = english_of(path).with_suffix(".cells.json"), json.dumps(code).encode()
            if path.relative_to(part).parts[0] not in NOT_FOR_CELLS:
                files[path.relative_to(NOTEBOOKS).as_posix()] = data
    archive = zipped(files)
    place = f"lessons/{folder.name}-{digest(archive)}.zip"
    write(site / place, archive)
    return place


if __name__ == "__main__":
    try:
        bundle(Path(sys.argv[1]), sys.argv[2:])
    except HelloAgentsError as error:
        sys.exit(str(error))
