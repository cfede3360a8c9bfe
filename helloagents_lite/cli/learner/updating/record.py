"""A workbook's record of its language, and of what each of its files was copied from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from ....course import language
from .disk import write_whole
from .parts import Fingerprint

# Release 0.1.0 kept no such record. This stands in for it: every file, in both languages.
RELEASE = Path(__file__).parents[3] / "course" / "assets" / "release-0.1.0.json"


@dataclass
class Record:
    language: str
    unfinished: list[str]  # chapters whose update has begun and not ended
    files: dict[str, Fingerprint]

    @classmethod
    def read(cls, workbook: Path) -> "Record":
        stored = language.read_settings(workbook)
        if stored["format"] == 1:
            released = json.loads(RELEASE.read_bytes())
            files = {name: released[name] for name in released if (workbook / name).exists()}
            return cls(stored["language"], [], files)
        record = cls(stored["language"], stored.get("unfinished", []), stored.get("files", {}))
        if not record.is_sound():
            raise language.damaged(workbook)
        return record

    def save(self, workbook: Path) -> None:
        stored = {"format": language.FORMAT, **asdict(self)}
        write_whole(workbook / language.SETTINGS, json.dumps(stored).encode(), flush=True)

    def is_sound(self) -> bool:
        return (
            isinstance(self.unfinished, list)
            and isinstance(self.files, dict)
            and all(name and not Path(name).anchor for name in self.files)
            and all(".." not in Path(name).parts for name in self.files)
            and all(isinstance(parts, dict) for parts in self.files.values())
            and all(isinstance(h, str) for parts in self.files.values() for h in parts.values())
        )
