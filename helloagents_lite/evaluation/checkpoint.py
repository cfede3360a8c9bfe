"""The file of finished cases, from which a killed evaluation goes on."""

import json
from pathlib import Path

from ..errors import HelloAgentsError
from ..messages import Json
from ..textfile import replace_file

FORMAT = 2
OUTAGES_IN_FORMAT_1 = ("LLMError:", "RejectedError:", "ConfigError:", "NoModelError:")


class Checkpoint:
    """A header, then a line for each run. A row's key begins with the version that made it."""

    def __init__(self, path: str | Path, version: str) -> None:
        self.path, self.prefix = Path(path), f"{version}/"
        self._rows = self._read(self.path.read_bytes() if self.path.exists() else b"")
        lines = [_line(key=key, row=row) for key, row in self._rows.items()]
        replace_file(self.path, _line(evaluation_checkpoint=FORMAT) + "".join(lines))

    def finished(self, retry_errors: bool) -> dict[str, Json]:
        """This version's rows, without those that an outage or a failing scorer left unscored."""
        return {
            key.removeprefix(self.prefix): row
            for key, row in self._rows.items()
            if key.startswith(self.prefix)
            and not (row.get("error") and (retry_errors or row.get("score") is None))
        }

    def add(self, key: str, row: Json) -> None:
        with self.path.open("ab") as file:
            file.write(_line(key=self.prefix + key, row=row).encode())

    def _read(self, stored: bytes) -> dict[str, Json]:
        if any(_line(evaluation_checkpoint=n).encode().startswith(stored) for n in (1, FORMAT)):
            return {}
        # A kill in mid-write leaves a last line with no end. That run is simply made again.
        header, *lines = stored.split(b"\n")
        rows, problem = {}, f"{self.path} is not a checkpoint. Name a new file."
        try:
            if (stored_format := json.loads(header)["evaluation_checkpoint"]) > FORMAT:
                raise HelloAgentsError(f"{self.path} has a newer format. Update the package.")
            for number, line in enumerate(lines[:-1], 2):
                problem = f"Line {number} of {self.path} is damaged. Delete it to keep the rest."
                if line.strip():
                    entry = json.loads(line)
                    rows[str(entry["key"])] = dict(entry["row"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise HelloAgentsError(problem) from None
        return rows if stored_format == FORMAT else self._adopt(rows)

    def _adopt(self, rows: dict[str, Json]) -> dict[str, Json]:
        """Format 1 had a file for each version, so its rows belong to the first that opens it."""
        for row in rows.values():
            if str(row.get("error")).startswith(OUTAGES_IN_FORMAT_1):
                row["score"] = None
        return {self.prefix + key: row for key, row in rows.items()}


def _line(**fields: object) -> str:
    return json.dumps(fields) + "\n"
