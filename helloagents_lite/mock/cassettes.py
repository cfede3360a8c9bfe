"""`cassette`: test an agent on a real model's replies, recorded once and replayed ever after."""

import json
import os
import threading
import warnings
from collections import defaultdict, deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from urllib.parse import urlsplit

from ..config import Config
from ..errors import ContextOverflowError, HelloAgentsError, LLMError, NoModelError
from ..keys import hide_keys
from ..llm import HelloAgentsLLM
from ..llm.failures import RejectedError, explain
from ..llm.transport import Transport
from ..messages import Json
from ..textfile import replace_file
from . import recording, wire
from .recording import Exchange, Refused
from .rules import Reply

NOWHERE = "http://cassette.invalid/v1"  # A config needs an address. Nothing is sent to this one.
EXCERPT = 60


@contextmanager
def cassette(path: str | os.PathLike[str]) -> Iterator[HelloAgentsLLM]:
    """Give a client that replays this file, or that records your model if the file is missing.

    A replay needs no key and no network. A recording is saved when the block ends without an
    error. To record again, delete the file.

    Args:
        path: The file, such as `tests/refund.jsonl`. It holds the prompts and the replies, and
            neither the key nor the server's address.

    Raises:
        LLMError: In a replay, from a request that was not recorded.
        ConfigError: The file is missing, and no model is configured.
    """
    file = Path(path).expanduser().resolve()
    if file.is_dir():
        raise HelloAgentsError(f"{file} is a folder. A cassette is a file, such as refund.jsonl.")
    if file.exists():
        yield TapedLLM(Player(file))
        return
    try:
        recorder = Recorder(Config.load())
    except NoModelError as error:
        raise NoModelError(
            f"There is no cassette at {file}, so it needs a model. {error}"
        ) from None
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield TapedLLM(recorder)
    finally:
        text = recorder.stop()
    if text is None:
        warnings.warn(f"{file} was not saved, since a request got no reply.", stacklevel=3)
    else:
        replace_file(file, text)


class Tape(Transport):
    """Takes the place of the client's connection, so a replay opens no socket."""

    def __init__(self, model: str) -> None:
        self.config = Config(model=model, base_url=NOWHERE)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        raise HelloAgentsError("A cassette cannot be shared between processes. Use threads.")

    def send(self, body: Json, path: str = "chat/completions") -> Generator[Json, None, None]:
        request = recording.without(body, "stream", "stream_options")
        if request["model"] == self.config.model:
            del request["model"]
        reply = deepcopy(self.reply_to(request, hide_keys(recording.key_of(request))))
        if body.get("stream"):
            yield from wire.chunks(reply, body["model"], with_usage=True)
        else:
            yield wire.completion(reply, body["model"])

    def reply_to(self, request: Json, key: str) -> Reply:
        raise NotImplementedError


class TapedLLM(HelloAgentsLLM):
    def __init__(self, tape: Tape) -> None:
        super().__init__(config=tape.config)
        self._transport = tape


class Player(Tape):
    def __init__(self, file: Path) -> None:
        model, exchanges = recording.read_recording(file)
        super().__init__(model)
        self._file = file
        self._outcomes: dict[str, deque[Reply | Refused]] = defaultdict(deque)
        for key, outcome in exchanges:
            self._outcomes[hide_keys(key)].append(outcome)

    def reply_to(self, request: Json, key: str) -> Reply:
        """A repeated request gets its replies in their order, and then the last one again."""
        if key not in self._outcomes:
            raise LLMError(
                f"This request is not recorded in the cassette {self._file}. If you changed a "
                "prompt, a tool or an option on purpose, delete the file and run again with a "
                f"model configured, to record it afresh.{self._difference(key)}"
            )
        with self._lock:
            waiting = self._outcomes[key]
            outcome = waiting.popleft() if len(waiting) > 1 else waiting[0]
        if isinstance(outcome, Refused):
            raise explain(400, outcome.complaint, {})
        return outcome

    def _difference(self, key: str) -> str:
        """Show where the request parts from the recorded one that it follows furthest."""
        if not self._outcomes:
            return ""
        sent, *recorded = (_readable(each) for each in [key, *self._outcomes])
        shared, nearest = max((len(os.path.commonprefix([sent, r])), r) for r in recorded)
        part = slice(max(0, shared - EXCERPT), shared + EXCERPT)
        return f"\nSent:     …{sent[part]}…\nRecorded: …{nearest[part]}…"


class Recorder(Tape):
    def __init__(self, live: Config) -> None:
        super().__init__(live.model)
        self._live = Transport(live, recording.RECORDING_TIMEOUT)
        self._exchanges: list[Exchange] = []
        self._unanswered: set[str] = set()
        self._stopped = False

    def reply_to(self, request: Json, key: str) -> Reply:
        if self._stopped:
            raise LLMError("This cassette has been closed. Use it inside its `with` block.")
        self._unanswered.add(key)
        try:
            reply = recording.ask(self._live, request)
        except (RejectedError, ContextOverflowError) as error:  # The caller may mend these.
            self._keep(key, Refused(getattr(error, "body", str(error))))
            raise
        self._keep(key, reply)
        return reply

    def _keep(self, key: str, outcome: Reply | Refused) -> None:
        with self._lock:
            self._exchanges.append((key, outcome))
            self._unanswered.discard(key)

    def stop(self) -> str | None:
        """Return the file's text, or None if a request failed for good or is still waiting."""
        with self._lock:
            self._stopped = True
            last = [outcome for _, outcome in self._exchanges[-1:]]
            if self._unanswered or any(isinstance(outcome, Refused) for outcome in last):
                return None
            lines = [recording.exchange_line(key, self._tidy(o)) for key, o in self._exchanges]
        return recording.header_line(self.config.model) + hide_keys("".join(lines))

    def _tidy(self, outcome: Reply | Refused) -> Reply | Refused:
        """A gateway's complaint may name its own address."""
        if isinstance(outcome, Reply):
            return outcome
        host = urlsplit(self._live.config.base_url).hostname or NOWHERE
        return Refused(outcome.complaint.replace(host, "[server]"))


def _readable(key: str) -> str:
    return json.dumps(json.loads(key), ensure_ascii=False)
