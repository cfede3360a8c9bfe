"""What `check` can see in a lesson without running it."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from ...course.exercises import find_exercises
from ...course.language import belongs_in, chinese_of, english_of, is_chinese
from ..notebooks import KEY, checked_names, course_files, name_cell, read_notebook

LONGEST_CELL = 40
LINK = re.compile(r"(!?)\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\(([^)\s]+)|<img\s[^>]*?src=\"([^\"]+)")
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
HEADING = re.compile(r"^#{1,6} +(.+)", re.MULTILINE)
TITLE = re.compile(r"\s*(?:---\n.*?\n---\s*)?# +\S", re.DOTALL)
KEY_FIX = "has something that looks like a key. Move it to .env, and revoke it if it was shared."


def reading_problems(path: Path) -> Iterator[str]:
    """For a notebook or a Markdown lesson, each problem with its place and its fix."""
    if path.suffix == ".md":
        prose = path.read_text(encoding="utf-8-sig", errors="replace")
        for problem in _link_problems(prose, path):
            yield f"{path.name} {problem}"
    else:
        cells = read_notebook(path).cells
        prose = next((cell.source for cell in cells if cell.cell_type == "markdown"), "")
        for number, cell in enumerate(cells, 1):
            if KEY.search(f"{cell.source}\n{cell.get('outputs')}"):
                yield f"Cell {number} {KEY_FIX}"  # Its text is not quoted.
                continue
            for problem in _cell_problems(cell, path):
                yield f"{name_cell(number, cell)} {problem}"
    if not TITLE.match(prose):
        yield "The book needs a title. Start the first Markdown text with: # Title"
    yield from _folder_problems(path.parent)


def _cell_problems(cell: NotebookNode, path: Path) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield from _link_problems(cell.source, path)
    elif cell.cell_type == "code" and cell.source.strip():
        if cell.execution_count is None:  # nbval would compare nothing
            yield "has no stored output. Run `refresh`."
        if any(out.output_type == "error" or out.get("name") == "stderr" for out in cell.outputs):
            yield "stores an error or a warning. Fix its cause, or catch it and print it."
        if len(cell.source.splitlines()) > LONGEST_CELL:
            yield f"has over {LONGEST_CELL} lines. Split it, and explain each part."


def _link_problems(prose: str, path: Path) -> Iterator[str]:
    for bang, linked, image in LINK.findall(CODE.sub("", prose)):
        address = linked or image
        if re.match(r"\w+:", address):
            if (bang or image) and not address.startswith(("data:", "attachment:")):
                yield f"loads {address}. Keep a copy of the image in the lesson's folder."
            continue
        name, _, anchor = map(unquote, address.partition("#"))
        target = path.parent / name if name else path
        if not target.is_file():
            yield f"links to {name}, which is not a file. Correct the path, or add the file."
        elif is_chinese(path) and target != english_of(path) and not belongs_in("zh", target):
            yield f"links to the English {name}. Link to {chinese_of(target).name} instead."
        elif anchor and target.suffix == ".ipynb" and _bare(anchor) not in _headings(target):
            yield f"links to {address}, but there is no such heading. Copy it, with - for spaces."


def _headings(notebook: Path) -> set[str]:
    prose = [cell.source for cell in read_notebook(notebook).cells if cell.cell_type == "markdown"]
    return set(map(_bare, HEADING.findall("\n".join(prose))))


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
