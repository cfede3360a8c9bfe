"""The package stays small, and its imports point one way."""

import ast
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "helloagents_lite"
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
LAYERS = [
    {"cards", "config", "envfile", "errors", "keys", "messages", "textfile", "tracing", "words"},
    {"llm", "parsing"},
    {"tools", "memory", "context"},
    {"agents"},
    {"evaluation", "mock"},
    {"__init__"},
    {"course"},
    {"cli"},
]
LAYER_OF = {part: number for number, layer in enumerate(LAYERS) for part in layer}


def imported_parts(module):
    home = ".".join([PACKAGE.name, *module.parent.parts])
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            target = importlib.util.resolve_name("." * node.level + (node.module or ""), home)
            for alias in node.names:
                top, part, *_ = f"{target}.{alias.name}".split(".")
                if top == PACKAGE.name:
                    yield part if part in LAYER_OF else "__init__"


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_a_module_is_short_and_imports_nothing_above_it(module):
    own = LAYER_OF[module.parts[0].removesuffix(".py")]
    assert [part for part in imported_parts(module) if LAYER_OF[part] > own] == []
    assert len((PACKAGE / module).read_text(encoding="utf-8").splitlines()) < 300


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys; from helloagents_lite import memory, parsing, tools; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "helloagents_lite" in loaded
    assert not loaded & {"pandas", "numpy", "mcp", "IPython", "matplotlib", "openai"}


@pytest.mark.parametrize("page", ["architecture.md", "architecture.zh.md"])
def test_the_architecture_page_names_only_files_that_exist(page):
    text = (PACKAGE.parent / "docs" / page).read_text(encoding="utf-8")
    named = re.findall(r"`([a-z_/]+(?:\.py|/))`", text)
    assert len(named) > 20
    roots = (PACKAGE, PACKAGE.parent)
    assert [name for name in named if not any((root / name).exists() for root in roots)] == []
