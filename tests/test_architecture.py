"""The package stays small, its imports point one way, and the chapters use its public names."""

import ast
import graphlib
import importlib
import importlib.util
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "helloagents_lite"
FILES = sorted(path for path in PACKAGE.rglob("*.py") if "assets" not in path.parts[-3:])
LAYERS = [
    {path.stem for path in PACKAGE.glob("[!_]*.py")},  # config, messages, errors and their like
    {"llm", "parsing"},
    {"tools", "memory", "context"},
    {"agents"},
    {"evaluation", "mock"},
    {"__init__"},
    {"course"},
    {"cli"},
]
LAYER_OF = {part: number for number, layer in enumerate(LAYERS) for part in layer}
TEACHING = {"course", "mock", "cli"}
# Python documents these, in spite of their underscores.
NOT_PRIVATE = {"_asdict", "_replace", "_fields", "_make", "_exit", "_getframe"}


def part_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def lines_in(files):
    return sum(len(file.read_text(encoding="utf-8").splitlines()) for file in files)


def sources_in(*folders):
    files = (f for folder in folders for f in folder.rglob("*") if f.suffix in (".py", ".ipynb"))
    return [file for file in sorted(files) if not {".ipynb_checkpoints", "tests"} & set(file.parts)]


def nodes_in(file):
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".ipynb":
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        text = re.sub(r"(?m)^[%!].*", "", "\n".join("".join(cell["source"]) for cell in cells))
    return list(ast.walk(ast.parse(text)))


def imported_names(file):
    """Each name that a file imports from the package, in full. Those for types count too."""
    home = ".".join(file.relative_to(ROOT).parent.parts)
    for node in nodes_in(file):
        if isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), home)
            names = [f"{module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name for name in names if name.split(".")[0] == PACKAGE.name)


def file_of(name):
    path = ROOT.joinpath(*name.split("."))
    options = (path.with_suffix(".py"), path / "__init__.py")
    # By its text, since Windows would take the class `Judge` for the file judge.py.
    found = [option for option in options if str(option) in map(str, FILES)]
    return found[0] if found else file_of(name.rpartition(".")[0])


IMPORTS = {file: {file_of(name) for name in imported_names(file)} for file in FILES}


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.relative_to(PACKAGE).as_posix())
def test_a_module_is_short_and_imports_nothing_above_it(file):
    own = LAYER_OF[part_of(file)]
    assert [other for other in IMPORTS[file] if LAYER_OF[part_of(other)] > own] == []
    assert lines_in([file]) < 300


@pytest.mark.parametrize("unit", [Path, part_of], ids=["modules", "packages"])
def test_no_imports_run_in_a_circle(unit):
    needs = {unit(file): set() for file in FILES}
    for file, others in IMPORTS.items():
        needs[unit(file)] |= {*map(unit, others)} - {unit(file)}
    assert set(graphlib.TopologicalSorter(needs).static_order()) == set(needs)  # or CycleError


def private_uses(file):
    for node in nodes_in(file):
        if isinstance(node, ast.Attribute) and is_private(node.attr):
            if ast.unparse(node.value) not in ("self", "cls", "super()"):
                yield ast.unparse(node)
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names if is_private(alias.name))


def is_private(name):
    return name.startswith("_") and not name.endswith("_") and name not in NOT_PRIVATE


@pytest.mark.parametrize("folder", ["helloagents_lite", "notebooks", "benchmarks", "docs"])
def test_nothing_uses_another_objects_private_name(folder):
    files = sources_in(ROOT / folder)
    assert files and [(f.name, use) for f in files for use in private_uses(f)] == []


def listed_names():
    """Each name in the API reference, in full, with what it stands for."""
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    listed = {}
    for path, names in re.findall(r"<!-- api: (\S+)(.*) -->", page):
        module = listed[path] = importlib.import_module(path)
        for name in names.split() or module.__all__:
            member = listed[f"{path}.{name}"] = getattr(module, name)
            if inspect.ismodule(member):
                listed |= {f"{path}.{name}.{n}": getattr(member, n) for n in member.__all__}
    return listed


def test_the_chapters_import_only_what_the_api_reference_lists():
    listed, files = listed_names(), sources_in(ROOT / "notebooks", PACKAGE / "course/assets")
    used = [(file.name, name) for file in files for name in imported_names(file)]
    assert used and [(file, name) for file, name in used if name not in listed] == []


def test_every_listed_function_and_class_has_a_docstring():
    members = listed_names().items()
    code = {name: m for name, m in members if inspect.isfunction(m) or inspect.isclass(m)}
    assert code and [name for name, member in code.items() if not member.__doc__] == []


def test_the_agents_can_be_read_in_one_sitting():
    assert lines_in(file for file in FILES if part_of(file) == "agents") <= 800


def test_the_library_does_not_grow():
    """The aim is 6,000 lines. Lower this limit as it shrinks."""
    assert lines_in(file for file in FILES if part_of(file) not in TEACHING) <= 8805


def test_importing_the_package_loads_nothing_heavy():
    parts = "memory, mock, parsing, tools"
    code = f"import sys; from helloagents_lite import {parts}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "helloagents_lite.mock" in loaded
    assert not loaded & {"pandas", "numpy", "mcp", "IPython", "matplotlib", "openai"}


def test_the_architecture_page_names_only_files_that_exist():
    text = (PACKAGE.parent / "docs" / "architecture.md").read_text(encoding="utf-8")
    named = re.findall(r"`([a-z_/]+(?:\.py|/))`", text)
    assert len(named) > 20
    roots = (PACKAGE, PACKAGE.parent)
    assert [name for name in named if not any((root / name).exists() for root in roots)] == []
