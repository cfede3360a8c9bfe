"""Record a real model's replies, and play them back to the same requests."""

import json
import threading
from datetime import date
from pathlib import Path

from ..config import Config
from ..errors import HelloAgentsError, LLMError
from ..llm.transport import Transport
from ..messages import Json
from .rules import Reply, Request
from .strict import Refusal

FORMAT = 1
RECORDING_TIMEOUT = 600  # A small model on a CPU is slow.


class Recording:
    """A rule that answers from a file: a header line, then one exchange a line.

    Given a `live` model, it asks that model for whatever the file lacks, and adds the reply.
    """

    def __init__(self, path: Path, live: Config | None = None) -> None:
        self.path, self.live = path, live
        self._lock = threading.Lock()
        if live and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._append({"format": FORMAT, "model": live.model, "date": str(date.today())})
        self.model, self.replies = _read(path)
        if live and live.model != self.model:
            raise HelloAgentsError(
                f"{path.name} is a recording of {self.model}, not {live.model}. "
                "Delete it to record it again, or choose another name."
            )

    def __call__(self, request: Request) -> Reply | None:
        asked = {k: v for k, v in request.body.items() if k not in ("model", "stream_options")}
        asked.pop("stream", None)
        with self._lock:
            if self.live and _key(asked) not in self.replies:
                reply = self.replies[_key(asked)] = _ask(self.live, asked)
                self._append({"request": asked, "reply": vars(reply)})
            return self.replies.get(_key(asked))

    def _append(self, line: Json) -> None:
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps(line, ensure_ascii=False) + "\n")


def _key(request: Json) -> str:
    return json.dumps(request, sort_keys=True)


def _ask(live: Config, request: Json) -> Reply:
    """Take the reply as it came, before the client repairs anything."""
    body = {"model": live.model, **live.extra_body, **request}
    try:
        [completion] = Transport(live, RECORDING_TIMEOUT).send(body)
    except LLMError as error:
        raise Refusal(f"The model being recorded failed. {error}") from None
    choice = completion["choices"][0]
    return Reply(choice["message"], choice["finish_reason"], completion.get("usage"))


def _read(path: Path) -> tuple[str, dict[str, Reply]]:
    if not path.is_file():
        raise HelloAgentsError(f"There is no recording at {path}. Make it with `refresh --record`.")
    try:
        with path.open(encoding="utf-8-sig") as file:
            header, *exchanges = (json.loads(line) for line in file if line.strip())
        if header["format"] > FORMAT:
            raise HelloAgentsError(f"{path} has a newer format. Update the course to play it.")
        return header["model"], {_key(e["request"]): Reply(**e["reply"]) for e in exchanges}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise HelloAgentsError(
            f"{path} is damaged or is not a recording ({error!r:.100}). Get a fresh copy of it."
        ) from None
