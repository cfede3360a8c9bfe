"""What `check` can see in a lesson without running it."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from ...course.exercises import find_exercises
from ...course.language import CATALOGUE, chinese_of, english_of, is_chinese
from ...errors import HelloAgentsError
from ..notebooks import KEY, checked_names, course_files, name_cell, read_notebook
from ..translation.edition import ChineseEdition
from .shipped import shipped_problems

LONGEST_CELL = 40
LINK = re.compile(r"(!?)\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\(([^)\s]+)|<img\s[^>]*?src=\"([^\"]+)")
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
HEADING = re.compile(r"^#{1,6} +(.+)", re.MULTILINE)
TITLE = re.compile(r"\s*(?:---\n.*?\n---\s*)?# +\S", re.DOTALL)
KEY_FIX = "has something that looks like a key. Move it to .env, and revoke it if it was shared."


def reading_problems(path: Path) -> Iterator[str]:
    """For a notebook or a Markdown lesson, each problem with its place and its fix."""
    edition = ChineseEdition()
    own = list(_text_problems(path, edition))
    yield from [*own, *_folder_problems(path.parent)]
    if path.suffix == ".ipynb":
        yield from shipped_problems(path)
    try:
        if not own and edition.translates(path):
            yield from (f"{CATALOGUE}: {p}" for p in _text_problems(chinese_of(path), edition))
    except HelloAgentsError as error:
        yield str(error)


def _text_problems(path: Path, edition: ChineseEdition) -> Iterator[str]:
    if path.suffix == ".md":
        prose = _made(path, edition) or path.read_text(encoding="utf-8-sig", errors="replace")
        for problem in _link_problems(prose, path, edition):
            yield f"{path.name} {problem}"
    else:
        cells = _cells(path, edition)
        prose = next((cell.source for cell in cells if cell.cell_type == "markdown"), "")
        for number, cell in enumerate(cells, 1):
            if KEY.search(f"{cell.source}\n{cell.get('outputs')}"):
                yield f"Cell {number} {KEY_FIX}"  # Its text is not quoted.
                continue
            for problem in _cell_problems(cell, path, edition):
                yield f"{name_cell(number, cell)} {problem}"
    if not TITLE.match(prose):
        yield "The book needs a title. Start the first Markdown text with: # Title"


def _made(path: Path, edition: ChineseEdition) -> str | None:
    """The text of a Chinese file that is made from a catalogue."""
    is_made = is_chinese(path) and edition.translates(english_of(path))
    return edition.of(english_of(path)).text if is_made else None


def _cells(path: Path, edition: ChineseEdition) -> list[NotebookNode]:
    made = _made(path, edition)
    return list((nbformat.v4.reads(made) if made else read_notebook(path)).cells)


def _cell_problems(cell: NotebookNode, path: Path, edition: ChineseEdition) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield from _link_problems(cell.source, path, edition)
    elif cell.cell_type == "code" and cell.source.strip():
        if cell.execution_count is None:  # nbval would compare nothing
            yield "has no stored output. Run `refresh`."
        if any(out.output_type == "error" or out.get("name") == "stderr" for out in cell.outputs):
            yield "stores an error or a warning. Fix its cause, or catch it and print it."
        if len(cell.source.splitlines()) > LONGEST_CELL:
            yield f"has over {LONGEST_CELL} lines. Split it, and explain each part."


def _link_problems(prose: str, path: Path, edition: ChineseEdition) -> Iterator[str]:
    for bang, linked, image in LINK.findall(CODE.sub("", prose)):
        address = linked or image
        if re.match(r"\w+:", address):
            if (bang or image) and not address.startswith(("data:", "attachment:")):
                yield f"loads {address}. Keep a copy of the image in the lesson's folder."
            continue
        name, _, anchor = map(unquote, address.partition("#"))
        target = path.parent / name if name else path
        if not target.is_file() and not _made(target, edition):
            yield f"links to {name}, which is not a file. {_link_fix(target)}"
        elif anchor and target.suffix == ".ipynb" and not _has_heading(target, anchor, edition):
            yield f"links to {address}, but there is no such heading. Copy it, with - for spaces."


def _link_fix(missing: Path) -> str:
    name = glob.escape(english_of(missing).name)
    for moved in (*missing.parent.glob(f"[0-9]_{name}"), *missing.parent.glob(f"figures/{name}")):
        return f"Did you mean {moved.relative_to(missing.parent).as_posix()}?"
    return "Correct the path, or add the file."


def _has_heading(notebook: Path, anchor: str, edition: ChineseEdition) -> bool:
    prose = [cell.source for cell in _cells(notebook, edition) if cell.cell_type == "markdown"]
    return _bare(anchor) in map(_bare, HEADING.findall("\n".join(prose)))


def _bare(heading: str) -> str:
    return re.sub(r'[`*"%\\]', "", heading.strip()).replace(" ", "-")


def _folder_problems(folder: Path) -> Iterator[str]:
    for file in course_files(folder):
        if file.suffix != ".ipynb":
            text = file.read_text(encoding="utf-8", errors="replace")
            if found := KEY.search(text):
                line = text.count("\n", 0, found.start()) + 1
                yield f"Line {line} of {file.relative_to(folder).as_posix()} {KEY_FIX}"
    if (folder / "exercises.py").exists():
        notebooks = map(read_notebook, folder.glob("*.ipynb"))
        checked = {name for notebook in notebooks for name in checked_names(notebook)}
        try:
            unchecked = sorted(find_exercises(folder).keys() - checked)
        except Exception as error:
            yield f"exercises.py cannot be loaded. Fix this: {type(error).__name__}: {error}"
            return
        for name in unchecked:
            yield f'No notebook calls course.check("{name}", ...), so nothing proves it solvable.'
