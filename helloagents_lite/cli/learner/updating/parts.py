"""Split a file into parts and hash them, to tell the learner's changes from the course's.

A notebook's parts are its cells, and a script's are its statements. Any other file is one part.
Workbooks store these hashes, so a change in how they are made needs a new format of the record.
"""

import ast
import codecs
import hashlib
import json
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ....messages import Json

Fingerprint = dict[str, str]  # the hash of each part, in order, by the part's name


class Statement(NamedTuple):
    text: str  # with the comments and blank lines above it
    node: ast.stmt


def is_notebook(name: str) -> bool:
    return name.endswith(".ipynb")


def is_script(name: str) -> bool:
    return PurePosixPath(name).name == "script.py"


def fingerprint(name: str, data: bytes) -> Fingerprint:
    """What opening, running or saving a file does to it leaves this the same."""
    if is_notebook(name) and (notebook := parse_notebook(data)):
        return {cell["id"]: hash_cell(cell) for cell in notebook["cells"] if source_of(cell)}
    if is_script(name) and (script := parse_script(data)):
        hashes = {key: hash_text(statement.text) for key, statement in script.items()}
        return hashes | {rule_key(rule): "" for rule in listed_rules(script) or []}
    return {"": _hash(data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))}


def alike(one: Fingerprint, other: Fingerprint | None) -> bool:
    """The parts' names do not count, since some editors give every cell a new id."""
    return other is not None and list(one.values()) == list(other.values())


def parse_notebook(data: bytes) -> Json | None:
    """The notebook, with a distinct id on each cell, or None if it is damaged."""
    try:
        notebook: Json = json.loads(data)
        seen: set[str] = set()
        for number, cell in enumerate(notebook["cells"]):
            content = hash_cell(cell)
            if not isinstance(cell.get("id"), str) or cell["id"] in seen:
                cell["id"] = f"{content}-{number}"
            seen.add(cell["id"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return notebook if isinstance(notebook["cells"], list) else None


def dump_notebook(notebook: Json) -> bytes:
    text = json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")  # Half an emoji becomes JSON's escape for it.


def source_of(cell: Json) -> str:
    return "".join(cell["source"]).replace("\r\n", "\n").strip()


def hash_cell(cell: Json) -> str:
    return hash_text(f"{cell['cell_type']}\n{source_of(cell)}")


def parse_script(data: bytes) -> dict[str, Statement] | None:
    """The statements, each under the name that it defines or else its hash. None if damaged."""
    try:
        source = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        nodes = ast.parse(source).body
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        return None
    lines, start = source.split("\n"), 0
    script: dict[str, Statement] = {}
    for node in [*nodes, ast.Pass(end_lineno=len(lines))]:  # That stands for any last comments.
        text, start = "\n".join(lines[start : node.end_lineno]), node.end_lineno or start
        key = _name_of(node) or hash_text(text)
        while key in script:
            key += "+"
        if text.strip():
            script[key] = Statement(text, node)
    return script


def listed_rules(script: dict[str, Statement]) -> list[str] | None:
    """The items of `RULES = [...]`, as code, or None if the script has no such plain list."""
    value: Any = getattr(script["RULES"].node, "value", None) if "RULES" in script else None
    if isinstance(value, ast.List):
        with suppress(RecursionError):
            return [ast.unparse(item) for item in value.elts]
    return None


def rule_key(rule: str) -> str:
    return f"RULES[{hash_text(rule)}]"


def hash_text(text: str) -> str:
    return _hash(text.strip().encode(errors="backslashreplace"))


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def _name_of(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
        case ast.Expr(value=ast.Constant(value=str())):
            return "__doc__"
    return None
