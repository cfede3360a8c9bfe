"""What a cell shows, as data for the page."""

import io
import traceback
from collections.abc import Callable
from typing import Any

from ...errors import ConfigError, HelloAgentsError, LLMError
from ...keys import hide_keys
from ...messages import Json
from ..catalogue import say
from ..error_text import say_error
from ..exercises import VerdictView
from .imports import Lacking
from .statements import CELL_FILE

MOST_TEXT = 100_000  # characters; an endless loop that prints must not freeze the page
MOST_OUTPUTS = 5_000
WIDTH = 79


class Screen:
    """Passes each output on as it comes."""

    def __init__(self, send: Callable[[Json], object]) -> None:
        self.send = send
        self.texts: list[str] = []
        self.room = MOST_TEXT

    def display(self, *values: object) -> None:
        for value in values:
            as_html = None if isinstance(value, type) else getattr(value, "_repr_html_", None)
            if isinstance(value, VerdictView):
                self._send({"type": "verdict", **vars(value)})
            elif as_html and isinstance(html := as_html(), str):
                self.show({"type": "html", "html": html, "text": repr(value)})
            else:
                self.show({"type": "text", "stream": "result", "text": _pretty(value) + "\n"})

    def show(self, output: Json) -> None:
        if self.room < 0:
            return
        self._send(output | {"text": hide_keys(output["text"])[: self.room]})
        self.room -= len(output["text"])
        if self.room < 0 or len(self.texts) >= MOST_OUTPUTS:
            self.room, notice = -1, say("The rest of the output is left out.")
            self._send({"type": "text", "stream": "stderr", "text": f"\n{notice}\n"})

    def show_error(self, error: BaseException, cell: str) -> None:
        name, message, lacks = type(error).__name__, str(error), _lack_behind(error)
        if lacks:
            message = say(f"Python in a browser lacks what this needs ({lacks}). Use JupyterLab.")
        elif isinstance(error, HelloAgentsError):
            message = say_error(error)
        is_no_bug = lacks or isinstance(error, ConfigError | LLMError)
        trace = "" if is_no_bug else _traceback(error)
        said = {"name": name, "message": message[:MOST_TEXT], "traceback": trace[-MOST_TEXT:]}
        self._send({"type": "error", **said, "lacks": lacks, "cell": cell})

    def _send(self, output: Json) -> None:
        self.texts.append(output.get("text") or output.get("message", ""))
        self.send({name: value and hide_keys(value) for name, value in output.items()})


class Stream(io.TextIOBase):
    """Takes the place of `sys.stdout` or `sys.stderr`."""

    def __init__(self, name: str, screen: Callable[[], Screen]) -> None:
        self.name, self.screen = name, screen

    def write(self, text: str) -> int:
        self.screen().show({"type": "text", "stream": self.name, "text": text + ""})
        return len(text)


def _pretty(value: Any, indent: int = 0) -> str:
    """As in a notebook: a long collection gets a line for each item, and a string stays whole."""
    text = repr(value)
    if indent + len(text) <= WIDTH or indent > WIDTH or type(value) not in (list, tuple, dict):
        return text
    if isinstance(value, dict):
        items = [f"{key!r}: {_pretty(item, indent + 1)}" for key, item in value.items()]
    else:
        items = [_pretty(item, indent + 1) for item in value]
    ending = text[-2:] if text.endswith(",)") else text[-1]
    return text[0] + f",\n{' ' * (indent + 1)}".join(items) + ending


def _lack_behind(error: BaseException) -> str | None:
    if isinstance(error, OSError) and "does not support processes" in str(error):
        return "processes"
    return error.what if isinstance(error, Lacking) else None


def _traceback(error: BaseException) -> str:
    """From the reader's own code on."""
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith(CELL_FILE):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))
