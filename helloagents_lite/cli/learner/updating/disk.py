"""Write a file so that an interruption leaves the old one whole, and no litter for long."""

import os
from pathlib import Path

DRAFT = ".workbook-draft"


def write_whole(path: Path, data: bytes, *, flush: bool) -> None:
    """With `flush`, the file outlasts a power cut. That is too slow for a whole course."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for leftover in path.parent.glob(f"{DRAFT}-*"):
        leftover.unlink(missing_ok=True)
    draft = path.with_name(f"{DRAFT}-{os.getpid()}")
    with draft.open("wb") as file:
        file.write(data)
        if flush:
            file.flush()
            os.fsync(file.fileno())
    draft.replace(path)
