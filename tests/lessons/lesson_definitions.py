"""Take a lesson's own prompts, tools and functions from its notebook, with no kernel."""

import ast
import json
from pathlib import Path
from types import SimpleNamespace

from helloagents_lite import course

SLOW_IMPORTS = ("pandas", "matplotlib", "httpx2", "helloagents_lite.evaluation")


def is_definition(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        return not any(name in ast.unparse(node) for name in SLOW_IMPORTS)
    if isinstance(node, ast.Assign):
        return isinstance(name := node.targets[0], ast.Name) and name.id.isupper()
    return isinstance(node, ast.FunctionDef | ast.ClassDef)


def definitions(notebook: Path, until: str, **given):
    """Run imports, constants, functions and classes, up to the function called `until`.

    Names in `given` stand for the lesson's other variables, and replace its constants and classes.
    """
    names = {"course": course, "world": course.world, "__name__": __name__, **given}
    for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
        code = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
        for node in filter(is_definition, ast.parse(code).body):
            if isinstance(node, ast.Assign) and node.targets[0].id in given:
                continue
            if isinstance(node, ast.ClassDef) and node.name in given:
                continue
            exec(compile(ast.Module([node], []), notebook.name, "exec"), names)
            if until in names:
                return SimpleNamespace(**names)
    raise LookupError(f"{notebook.name} does not define {until}.")
