"""The Python side of docs/runtime/kernel.mjs. Data passes between the two as JSON."""

import builtins
import importlib
import io
import json
import os
import shutil
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...keys import remember_key
from .. import switches
from ..catalogue import chinese, say
from ..lesson import NOT_AN_ANSWER, Mock
from . import inline, network
from .notebook import Notebook
from .outputs import Screen, Stream

WORKBOOK = Path("/workbook")
MODEL_SETTINGS = {"url": "LLM_BASE_URL", "model": "LLM_MODEL_ID", "key": "LLM_API_KEY"}


class Kernel:
    def __init__(self) -> None:
        inline.install()
        network.install()
        self.screen, self.notebook, self.opened = _blind_screen(), Notebook({}), ""
        inline.replace(sys, stdout=self._stream("stdout"), stderr=self._stream("stderr"))
        inline.replace(builtins, display=lambda *values: self.screen.display(*values))

    def open(self, lesson: str, language: str, archive: Any) -> None:
        """Unpack the lesson's folder afresh, and begin with no names."""
        os.environ[switches.LANGUAGE] = language
        folder = (WORKBOOK / lesson).parent
        os.chdir("/")
        shutil.rmtree(WORKBOOK, ignore_errors=True)
        with zipfile.ZipFile(io.BytesIO(archive.to_bytes())) as files:
            files.extractall(WORKBOOK)
        os.chdir(folder)
        if self.opened != (opened := f"{folder} {language}"):
            self.opened = opened
            _import_from(folder)
        self._begin(json.loads((WORKBOOK / f"{lesson}.cells.json").read_bytes()))

    def use_model(self, settings: str) -> None:
        given = json.loads(settings) or {}
        for name, variable in MODEL_SETTINGS.items():
            os.environ[variable] = given.get(name, "").strip()
        remember_key(os.environ["LLM_API_KEY"])
        self._begin(self.notebook.cells)  # The lesson's clients are those of the last model.

    async def run(
        self, request: str, send: Callable[[str], None], on_begin: Callable[[], None]
    ) -> None:
        """`send` gets each output, and `on_begin` is called when the cell itself begins."""
        cell, edits, everything = json.loads(request)
        screen = Screen(lambda output: send(json.dumps(output)))
        try:
            await self.notebook.prepare(cell, edits, everything)
            on_begin()
            self.screen = screen
            Mock.declined.clear()
            value, failure = await self.notebook.run(cell, edits)
            if failure:
                screen.show_error(*failure)
            elif value is not None:
                screen.display(value)
            if Mock.declined and "[mock]" not in "".join(screen.texts):
                print(say(NOT_AN_ANSWER), Mock.declined[0], sep="\n", file=sys.stderr)
        except BaseException as error:  # in the cell's syntax, or in showing its value
            screen.show_error(error, cell)
        finally:
            self.screen = _blind_screen()

    def has(self, cell: str) -> bool:
        return cell in self.notebook.cells

    def _begin(self, cells: dict[str, str]) -> None:
        self.notebook = Notebook(cells)
        sys.modules["__main__"] = self.notebook.module  # Dataclasses and pydantic look there.

    def _stream(self, name: str) -> Stream:
        return Stream(name, lambda: self.screen)


def _blind_screen() -> Screen:
    return Screen(lambda output: None)


def _import_from(folder: Path) -> None:
    """Forget the last lesson's own modules, since this one's may have the same names."""
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(WORKBOOK)):
            del sys.modules[name]
    sys.path[:] = [*(path for path in sys.path if path.startswith("/lib/")), str(folder)]
    importlib.invalidate_caches()
    chinese.cache_clear()
