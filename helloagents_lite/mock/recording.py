"""A file of a real model's replies: a header line, then one exchange a line."""

import hashlib
import json
import re
import threading
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ..config import Config
from ..errors import HelloAgentsError, LLMError
from ..keys import hide_keys
from ..llm.failures import TemporaryError
from ..llm.transport import Transport
from ..messages import Json
from .rules import Reply, Request
from .strict import Refusal

FORMAT = 2  # Format 1 has no refusals, and holds each request once.
RECORDING_TIMEOUT = 600  # A small model on a CPU is slow.
IMAGE_DATA = re.compile(r'("url": "data:image/\w+;)base64,([^"]*)"')


@dataclass
class Refused:
    """The server's complaint about a request, which the client then changed and sent again."""

    complaint: str


Exchange = tuple[str, Reply | Refused]  # a request's key, and what came of it


class Recording:
    """A rule that answers from a file.

    Given a `live` model, it asks that model for whatever the file lacks, and adds the reply.
    """

    def __init__(self, path: Path, live: Config | None = None) -> None:
        self.path, self.live = path, live
        self._lock = threading.Lock()
        if live and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._append(header_line(live.model))
        if not path.is_file():
            raise HelloAgentsError(
                f"There is no recording at {path}. Make it with `refresh --record`."
            )
        self.model, exchanges = read_recording(path)
        self.replies = {key: reply for key, reply in exchanges if isinstance(reply, Reply)}
        if live and live.model != self.model:
            raise HelloAgentsError(
                f"{path.name} is a recording of {self.model}, not {live.model}. "
                "Delete it to record it again, or choose another name."
            )

    def __call__(self, request: Request) -> Reply | None:
        asked = without(request.body, "model", "stream", "stream_options")
        key = hide_keys(key_of(asked))
        with self._lock:
            if self.live and key not in self.replies:
                try:
                    self.replies[key] = ask(Transport(self.live, RECORDING_TIMEOUT), asked)
                except LLMError as error:
                    raise Refusal(f"The model being recorded failed. {error}") from None
                self._append(exchange_line(key, self.replies[key]))
            return self.replies.get(key)

    def _append(self, line: str) -> None:
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(line)


def without(body: Json, *names: str) -> Json:
    return {name: value for name, value in body.items() if name not in names}


def key_of(request: Json) -> str:
    """The request as JSON that is the same whenever the request is. An image becomes its hash."""

    def digest(image: re.Match[str]) -> str:
        return f'{image[1]}sha256,{hashlib.sha256(image[2].encode()).hexdigest()}"'

    return IMAGE_DATA.sub(digest, json.dumps(request, sort_keys=True))


def ask(live: Transport, request: Json) -> Reply:
    """Take the reply as it came, before the client repairs anything."""
    events = list(live.send({"model": live.config.model, **live.config.extra_body, **request}))
    match events:
        case [{"choices": [{"message": dict(message)} as choice, *_]} as completion]:
            return Reply(message, choice.get("finish_reason") or "stop", completion.get("usage"))
    raise TemporaryError("The server's reply had no usable choices. Try again later.")


def header_line(model: str) -> str:
    return _line({"format": FORMAT, "model": model, "date": str(date.today())})


def exchange_line(key: str, outcome: Reply | Refused) -> str:
    kind = "reply" if isinstance(outcome, Reply) else "refused"
    return _line({"request": json.loads(key), kind: vars(outcome)})


def _line(data: Json) -> str:
    # Half of an emoji, which a server may send, stays a JSON escape.
    line = json.dumps(data, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return hide_keys(line) + "\n"


def read_recording(path: Path) -> tuple[str, list[Exchange]]:
    """The model's id, and the exchanges in their order."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            header, *lines = (json.loads(line) for line in file if line.strip())
        if header["format"] > FORMAT:
            raise HelloAgentsError(f"{path} has a newer format. Update the course to play it.")
        return header["model"], [(key_of(line["request"]), _outcome(line)) for line in lines]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise HelloAgentsError(
            f"{path} is damaged or is not a recording ({error!r:.100}). "
            "Get a fresh copy of it, or record it again."
        ) from None


def _outcome(line: Json) -> Reply | Refused:
    return Refused(**line["refused"]) if "refused" in line else Reply(**line["reply"])
