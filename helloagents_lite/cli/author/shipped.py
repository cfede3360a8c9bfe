"""Keep a lesson's cell the same as the module that ships its definitions.

A code cell whose metadata has `"shipped_in": "PACKAGE/MODULE.py"` takes each function, class and
assignment from that file, by name. Its imports, its calls and the comments between are its own.
"""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from ...course.language import is_chinese
from ...errors import HelloAgentsError
from ..notebooks import name_cell, read_notebook
from ..translation.texts import read_text

KEY = "shipped_in"


class Definition(NamedTuple):
    name: str
    place: slice  # of the lines of its source
    lines: list[str]
    code: str  # the same whatever its comments say


def shipped_problems(lesson: Path) -> Iterator[str]:
    for place, cell in _marked_cells(read_notebook(lesson)):
        try:
            for own, _ in _differences(cell, lesson):
                yield (
                    f"{place} has another {own.name} than {cell.metadata[KEY]}. "
                    "Make the change in that file, and run `refresh`."
                )
        except HelloAgentsError as error:
            yield f"{place} {error}"


def copy_shipped(notebook: NotebookNode, lesson: Path) -> list[str]:
    """Rewrite the definitions that differ from their module's, and return their names."""
    names = []
    for place, cell in _marked_cells(notebook):
        try:
            differences = _differences(cell, lesson)
        except HelloAgentsError as error:
            raise HelloAgentsError(f"{lesson.name}: {place} {error}") from None
        lines = cell.source.split("\n")
        for own, shipped in reversed(differences):  # so that the places above stay true
            lines[own.place] = shipped.lines
        cell.source = "\n".join(lines)
        names += [own.name for own, _ in differences]
    return names


def _marked_cells(notebook: NotebookNode) -> Iterator[tuple[str, NotebookNode]]:
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code" and KEY in cell.metadata:
            yield name_cell(number, cell), cell


def _differences(cell: NotebookNode, lesson: Path) -> list[tuple[Definition, Definition]]:
    """Each definition of the cell that is not its module's, with the module's."""
    name = str(cell.metadata[KEY])
    module = (lesson.parent / name).resolve()
    if not (module.is_file() and module.is_relative_to(lesson.parent.resolve())):
        raise HelloAgentsError(f"is shipped in {name}, which is not a file in the lesson's folder.")
    try:
        shipped = {each.name: each for each in _definitions(read_text(module), name)}
        own = list(_definitions(cell.source, "the cell"))
    except SyntaxError as error:
        raise HelloAgentsError(f"cannot be compared with {name}. Mend this: {error}") from None
    if not own:
        raise HelloAgentsError(f"defines nothing of {name}. Take {KEY} out of its metadata.")
    if lacking := [each.name for each in own if each.name not in shipped]:
        raise HelloAgentsError(
            f"defines {' and '.join(lacking)}, which {name} lacks. "
            "Add it there, or move it to a cell of its own."
        )
    pairs = [(each, shipped[each.name]) for each in own]
    if is_chinese(lesson):  # Its comments are translated, and the module's are not.
        return [(mine, theirs) for mine, theirs in pairs if mine.code != theirs.code]
    return [(mine, theirs) for mine, theirs in pairs if mine.lines != theirs.lines]


def _definitions(source: str, filename: str) -> Iterator[Definition]:
    lines = source.split("\n")
    for node in ast.parse(source, filename).body:
        if name := _name_of(node):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            place = slice(first - 1, node.end_lineno)
            yield Definition(name, place, lines[place], ast.dump(node))


def _name_of(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
            return ast.unparse(target)
    return None
