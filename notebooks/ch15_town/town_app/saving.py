"""A town in one JSON file."""

import hashlib
import json
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json

from helloagents_lite import HelloAgentsError
from helloagents_lite.keys import hide_keys
from helloagents_lite.textfile import replace_file

from .places import clock
from .town import Town

FORMAT = 1
LARGEST_FILE = 50_000_000  # bytes
MOST_FILES = 200


def save(town: Town, folder: Path) -> Path:
    """Write a new file. Its name comes from its contents, so it replaces no other town."""
    saved = {"format": FORMAT, "town": town.model_dump(mode="json")}
    text = hide_keys(json.dumps(saved, ensure_ascii=False))
    when = clock(town.now).replace(" ", "-").replace(":", "")
    path = folder / f"{when}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.json"
    if len(saved_towns(folder)) >= MOST_FILES and not path.exists():
        raise HelloAgentsError(f"{folder} holds {MOST_FILES} saved towns. Delete some first.")
    try:
        replace_file(path, text)
    except OSError as error:
        raise HelloAgentsError(f"Cannot save in {folder}: {error.strerror}.") from None
    return path


def saved_towns(folder: Path) -> list[Path]:
    """The newest first."""
    return sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)


def load(path: Path) -> Town:
    """Return the whole town, or raise an error that says what is wrong with the file."""
    saved = _read_json(path)
    if not isinstance(saved, dict) or not isinstance(saved.get("format"), int):
        raise HelloAgentsError(f"{path.name} is not a saved town: it has no format number.")
    if saved["format"] > FORMAT:
        raise HelloAgentsError(
            f"{path.name} has format {saved['format']}, and this app reads format {FORMAT}. "
            "Update the course to open it."
        )
    try:
        return Town.model_validate(saved.get("town"))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, ["town", *problem["loc"]]))
        raise HelloAgentsError(f"{path.name} is damaged at {where}: {problem['msg']}.") from None


def _read_json(path: Path) -> object:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise HelloAgentsError(f"{path.name} is over {LARGEST_FILE:,} bytes.")
        return from_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise HelloAgentsError(f"Cannot read {path.name}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise HelloAgentsError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from None
    except ValueError as error:
        raise HelloAgentsError(f"{path.name} is damaged, or is not JSON: {error}.") from None
