"""What a submission is given: a copy of its lesson, public data, and a bare environment."""

import os
import shutil
import site
import sys
from fnmatch import fnmatch
from pathlib import Path

import pooch

from ....course import switches
from ....course.chapter import SHELVES
from ....course.data import FILES
from ....memory.embeddings import MULTILINGUAL
from ...notebooks import NOT_COURSE_FILES, read_notebook
from .sandbox import PACKAGE

# What may hold answers, other students' work, or marks
LEFT_OUT = (*NOT_COURSE_FILES, "solutions*", "tests", "*.ipynb*", "*.zip", "grades*.csv")
NEEDED_ON_WINDOWS = ("PATH", "PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC")


def copy_lesson(lesson: Path, workbook: Path, private: list[Path]) -> Path:
    """Copy a lesson's folder, and those that it uses. Return its place in the new workbook."""

    def left_out(folder: str, names: list[str]) -> list[str]:
        return [
            name
            for name in names
            if any(fnmatch(name, pattern) for pattern in LEFT_OUT)
            or name != "exercises.py"
            and Path(folder, name).resolve() in private
        ]

    folder = lesson.parent
    root = folder.parents[1] if folder.parent.name in SHELVES else folder.parent
    uses = [Path(Path(name).name) for name in read_notebook(lesson).metadata.get("uses", [])]
    for part in {folder.relative_to(root), *uses}:
        shutil.copytree(root / part, workbook / part, ignore=left_out)
    (workbook / ".env").touch()  # The search for a .env ends here.
    return folder.relative_to(root)


def downloads(lesson: Path) -> list[Path]:
    """The course's data files and the models that this lesson names, which a run cannot fetch."""
    text = b"".join(path.read_bytes() for path in (lesson, *lesson.parent.rglob("*.py")))
    return [*models(text), *data_files()]


def models(text: bytes = b"") -> list[Path]:
    """Of the downloaded models, the course's one for embeddings, and any that a text names."""
    text += MULTILINGUAL.encode()
    return [
        folder
        for folder in _models().glob("models--*")
        if folder.name.removeprefix("models--").replace("--", "/").encode() in text
    ]


def data_files() -> list[Path]:
    return [_data() / name for name in FILES]


def environment(scratch: Path) -> dict[str, str]:
    """Made afresh, since any of the teacher's variables might hold a key."""
    system = {"PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"}
    if sys.platform == "win32":
        system = {name: os.environ.get(name, "") for name in NEEDED_ON_WINDOWS}
    if str(PACKAGE.parent) not in site.getsitepackages():
        system["PYTHONPATH"] = str(PACKAGE.parent)
    homes = ("HOME", "TMPDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP")
    return {
        **system,
        **dict.fromkeys(homes if sys.platform == "win32" else homes[:2], str(scratch)),
        **dict.fromkeys(("USER", "USERNAME"), "student"),
        "PYTHONUTF8": "1",
        "PYTHONUSERBASE": site.getuserbase(),
        "HF_HUB_CACHE": str(_models()),
        "HF_HUB_OFFLINE": "1",
        switches.DATA: str(_data()),
        switches.MOCK: "1",
    }


def _data() -> Path:
    folder = os.environ.get(switches.DATA) or pooch.os_cache("helloagents-lite")
    return Path(folder).expanduser().resolve()


def _models() -> Path:
    home = Path(os.environ.get("HF_HOME") or "~/.cache/huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or home / "hub").expanduser().resolve()
