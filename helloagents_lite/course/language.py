"""Which language the learner reads, and which files are in it."""

import json
import os
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from IPython.core.getipython import get_ipython

from ..errors import HelloAgentsError
from ..messages import Json
from . import switches
from .chapter import workbook_of

LANGUAGES = ("en", "zh")
SETTINGS = ".workbook.json"
FORMAT = 2
TRANSLATED = (".ipynb", ".md", ".svg")
SCREENSHOT = ".png"  # Its Chinese is a file of its own, and is not made from the catalogue.
CATALOGUE = "zh.po"


class Page(NamedTuple):
    """The app's page whose request is being answered."""

    language: str | None  # None if the request did not say
    folder: Path  # holds the app's catalogue


PAGE: ContextVar[Page | None] = ContextVar("page", default=None)


def current() -> str:
    """Return `"en"` or `"zh"`. While an app answers a request, that is the page's language.

    Otherwise it is what the environment asks for, or the open notebook's, or the workbook's.
    """
    if (page := PAGE.get()) and page.language:
        return page.language
    if (asked := os.environ.get(switches.LANGUAGE, "").strip().lower()[:2]) in LANGUAGES:
        return asked
    in_vs_code = getattr(get_ipython(), "user_ns", {}).get("__vsc_ipynb_file__")
    notebook = in_vs_code or os.environ.get("JPY_SESSION_NAME", "")
    if notebook.endswith(".ipynb") and ".zh" in Path(notebook).name:  # or NAME.zh-Copy1.ipynb
        return "zh"
    return remembered(workbook_of(Path.cwd()))


def remembered(workbook: Path) -> str:
    return str(read_settings(workbook)["language"])


def read_settings(workbook: Path) -> Json:
    """The workbook's record. An English workbook of format 1 may have none."""
    try:
        settings: Json = json.loads((workbook / SETTINGS).read_bytes())
        if settings["format"] > FORMAT:
            raise HelloAgentsError(f"{workbook / SETTINGS} has a newer format. Update the course.")
        if settings["language"] not in LANGUAGES:
            raise damaged(workbook)
    except FileNotFoundError:
        return {"format": 1, "language": "en"}
    except (ValueError, KeyError, TypeError):
        raise damaged(workbook) from None
    return settings


def damaged(workbook: Path) -> HelloAgentsError:
    return HelloAgentsError(
        f"{workbook / SETTINGS} is damaged. Delete it, and choose again with --lang."
    )


def is_chinese(path: Path) -> bool:
    return path.suffix in (*TRANSLATED, SCREENSHOT) and path.stem.endswith(".zh")


def english_of(path: Path) -> Path:
    return path.with_stem(path.stem.removesuffix(".zh")) if is_chinese(path) else path


def chinese_of(path: Path) -> Path:
    return path if is_chinese(path) else path.with_stem(f"{path.stem}.zh")
