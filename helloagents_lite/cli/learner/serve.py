"""`mock`: serve a script or a recording to programs outside a notebook."""

import time
from contextlib import suppress
from pathlib import Path

from ...course.chapter import load
from ...errors import HelloAgentsError
from ...mock import Mock, Rule
from ...mock.recording import Recording


def serve(script: Path, port: int, thinking: bool, faults: list[str]) -> None:
    if not 0 <= port <= 65535:
        raise HelloAgentsError("A port is a number from 0 to 65535.")
    with Mock(_rules(script), port=port, thinking=thinking) as mock, suppress(KeyboardInterrupt):
        for fault in faults:
            mock.inject(fault)
        print(f"LLM_BASE_URL={mock.url}\nLLM_MODEL_ID={mock.model}\nPress Ctrl-C to stop.")
        while True:
            time.sleep(1)


def _rules(path: Path) -> list[Rule]:
    if path.suffix == ".jsonl":
        return [Recording(path)]
    script = load(path / "script.py" if path.is_dir() else path)
    if not hasattr(script, "RULES"):
        raise HelloAgentsError(f"{path} has no list called RULES.")
    return list(script.RULES)
