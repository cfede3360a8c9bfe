"""Fetch a package when it is first imported, and stand in for those that a browser cannot have.

This file runs before the rest of the package is imported, so it uses the standard library only.
"""

import builtins
import importlib
import io
import sys
import sysconfig
import zipfile
from collections.abc import Callable
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

# Importing these succeeds, and using them fails. So a cell that ends in a plot still defines its
# functions, and `evaluation` gives all that needs no table.
ABSENT = {
    *("IPython", "ipywidgets", "matplotlib", "matplotlib_inline", "pandas", "tqdm"),
    *("a2a", "cryptography", "fastapi", "mcp", "pooch", "pydantic_monty", "starlette", "uvicorn"),
    "concurrent.interpreters",
}
BETTER_NAMES = {"pooch": "network", "tqdm": "pandas"}  # `evaluate` needs the one, then the other
PRESENT_PARTS: dict[str, dict[str, Callable[..., object]]] = {
    "IPython.core.getipython": {"get_ipython": lambda: None},
    "IPython.display": {"display": lambda *values: vars(builtins)["display"](*values)},
}


class Lacking(BaseException):
    """Not an `Exception`, or an agent would tell its model and a checker blame the reader."""

    def __init__(self, what: str) -> None:
        self.what = what


class Absent(type):
    """Any name in an absent package. As a class, it can be subclassed or be in an annotation."""

    def __getattr__(cls, name: str) -> "Absent":
        return _absent(cls.__module__, name)

    def __call__(cls, *args: Any, **options: Any) -> NoReturn:
        raise Lacking(cls.__mro__[-2].__module__)


def _absent(package: str, name: str) -> Absent:
    if name.startswith("_"):
        raise AttributeError(name)
    return Absent(name, (), {"__module__": BETTER_NAMES.get(package, package)})


class Importer(MetaPathFinder, Loader):
    def __init__(self, archives: dict[str, str], fetch: Callable[[str], Any]) -> None:
        self.archives, self.fetch = archives, fetch

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name in self.archives:
            with zipfile.ZipFile(io.BytesIO(self.fetch(name).to_bytes())) as archive:
                archive.extractall(sysconfig.get_path("purelib"))
            unpacked = self.archives[name]
            self.archives = {n: file for n, file in self.archives.items() if file != unpacked}
            importlib.invalidate_caches()
        is_absent = name in ABSENT or name.split(".")[0] in ABSENT
        return ModuleSpec(name, self, is_package=True) if is_absent else None

    def exec_module(self, module: ModuleType) -> None:
        package = module.__name__.split(".")[0]
        vars(module).update(PRESENT_PARTS.get(module.__name__, {}))
        vars(module)["__getattr__"] = lambda name: _absent(package, name)


def install(archives: dict[str, str], fetch: Callable[[str], Any]) -> None:
    """`archives` has the file of each module, and `fetch` gives that file's bytes."""
    sys.meta_path.insert(0, Importer(archives, fetch))
