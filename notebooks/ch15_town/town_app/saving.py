"""A town in one JSON file."""

import hashlib
import json
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json

from helloagents_lite import HelloAgentsError
from helloagents_lite.course.catalogue import say
from helloagents_lite.keys import hide_keys
from helloagents_lite.textfile import replace_file

from .memory import Entry, story_id
from .people import VISITOR, VISITOR_NAME
from .places import DAY, clock
from .resident import PLAN_AT
from .town import Town

FORMAT = 2  # In format 1, news has no id.
LARGEST_FILE = 50_000_000  # bytes
MOST_FILES = 200


def save(town: Town, folder: Path) -> Path:
    """Write a new file. Its name comes from its contents, so it replaces no other town."""
    saved = {"format": FORMAT, "town": town.model_dump(mode="json")}
    text = hide_keys(json.dumps(saved, ensure_ascii=False))
    when = clock(town.now).replace(" ", "-").replace(":", "")
    path = folder / f"{when}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.json"
    if len(saved_towns(folder)) >= MOST_FILES and not path.exists():
        raise HelloAgentsError(say(f"{folder} holds {MOST_FILES} saved towns. Delete some first."))
    try:
        replace_file(path, text)
    except OSError:
        problem = say(f"Cannot save in {folder}. Check that it is a writable folder, with room.")
        raise HelloAgentsError(problem) from None
    return path


def saved_towns(folder: Path) -> list[Path]:
    """The newest first."""
    return sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)


def load(path: Path) -> Town:
    """Return the whole town, or raise an error that says what is wrong with the file."""
    saved = _read_json(path)
    if not isinstance(saved, dict) or not isinstance(saved.get("format"), int):
        raise HelloAgentsError(say(f"{path.name} is not a saved town: it has no format number."))
    if saved["format"] > FORMAT:
        raise HelloAgentsError(
            say(f"{path.name} has format {saved['format']}. Update the course to open it.")
        )
    try:
        town = Town.model_validate(saved.get("town"))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, ["town", *problem["loc"]]))
        why = problem["ctx"]["error"] if problem["type"] == "value_error" else ""  # our own words
        message = say(f"{path.name} is damaged at {where}.")
        raise HelloAgentsError(f"{message} {why}".strip()) from None
    if saved["format"] < FORMAT:
        _upgrade(town)
    return town


def _upgrade(town: Town) -> None:
    """Give news its id and its teller. Today's events are read again, as one may be tomorrow."""
    names = {me.id: me.persona.name for me in town.residents} | {VISITOR: VISITOR_NAME}

    def upgraded(entry: Entry) -> Entry:
        if entry.kind not in ("known", "heard"):
            return entry
        origin, teller = entry.text, ""
        if entry.chain:
            first, teller = entry.chain[0], names[entry.chain[-1].speaker][town.language]
            origin = f"{first.minute // DAY} {first.words}" if first.speaker == VISITOR else origin
        return entry.model_copy(update={"story": story_id(origin), "teller": teller})

    for me in town.residents:
        me.stream = [upgraded(entry) for entry in me.stream]
        today = [entry for entry in me.stream if entry.minute // DAY == town.now // DAY]
        me.unplanned = [entry for entry in today if entry.importance >= PLAN_AT]


def _read_json(path: Path) -> object:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise HelloAgentsError(say(f"{path.name} is over {LARGEST_FILE:,} bytes."))
        return from_json(path.read_text(encoding="utf-8-sig"))
    except OSError:
        problem = say(f"Cannot read {path.name}. Check that it is a file that you may read.")
    except UnicodeDecodeError:
        problem = say(f"{path.name} is not UTF-8 text. Save it again as UTF-8.")
    except ValueError:
        problem = say(f"{path.name} is damaged, or is not JSON.")
    raise HelloAgentsError(problem)
