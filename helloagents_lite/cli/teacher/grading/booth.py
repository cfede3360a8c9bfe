"""One shift of a student's agent in a sandbox, from outside. Nothing that it sends is trusted."""

import json
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ....course.exam.desk import WINDOW
from ....course.exam.folders import FINISHED
from ....course.exam.ladder import RECORDING
from ....course.exam.proctor import Proctor
from ....course.exam.shift import Office, Place
from ....errors import LLMError, ToolError
from ....messages import Json
from ....mock.provider import count_tokens
from ....mock.strict import Refusal, demand, validate
from . import candidate
from .room import data_files, models
from .run import SECONDS_TO_START, Confined
from .sandbox import SCRATCH_BYTES, Sandbox, View

MAX_MESSAGE_BYTES = 500_000
MAX_MESSAGES = 100
MAX_FOLDER_BYTES = 20 * 10**6
# Other options can choose a dearer model, multiply the bill, or have the provider search the web.
OPTIONS = """messages tools tool_choice parallel_tool_calls response_format stop seed temperature
    top_p frequency_penalty presence_penalty max_tokens max_completion_tokens""".split()  # noqa: SIM905


class Stopped(Exception):
    """The agent gave no reply, and fails the task."""


class Call(BaseModel):
    kind: Literal["ask", "approve", "act", "reply", "crash"]
    text: str = ""
    arguments: Json = {}


def sandboxed_shift(
    agent: Path,
    office: Office,
    place: Place,
    messages: list[str],
    *,
    sandbox: Sandbox,
    hidden: list[Path],
    seconds: float,
) -> str:
    """Like `work_shift`. The agent's folder is carried out in one piece, and never opened here."""
    assert isinstance(office, Proctor)
    kept = place.folder / "packed"
    lent = {"agent": agent, "documents": place.documents, "database": place.database}
    job: Json = {name: str(path) for name, path in lent.items()}
    job |= {"messages": messages, "file_bytes": SCRATCH_BYTES}
    job["folder"] = kept.read_text("ascii") if kept.exists() else ""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        room, scratch = Path(temporary, "room").resolve(), Path(temporary, "scratch").resolve()
        room.mkdir()
        scratch.mkdir()
        secrets = [*hidden, FINISHED, RECORDING, *data_files()]
        words = sandbox(View(room, scratch, [*lent.values(), *models()], secrets))
        booth = Booth([*words, sys.executable, "-P", "-m", candidate.__name__], scratch, seconds)
        reply, folder = booth.work(office, job)
    kept.write_bytes(folder)
    return reply


class Booth(Confined):
    """The calling thread answers the agent, while another holds it to the limits."""

    def __init__(self, command: list[str], scratch: Path, seconds: float) -> None:
        super().__init__(command, scratch)
        self._seconds, self._deadline = seconds, time.monotonic() + SECONDS_TO_START
        self._reason, self._over = "", threading.Event()

    def work(self, proctor: Proctor, job: Json) -> tuple[str, bytes]:
        """Return the reply, and the packed folder."""
        watcher = threading.Thread(target=self._watch, daemon=True)
        watcher.start()
        try:
            self._await_start(proctor)
            self._deadline = time.monotonic() + self._seconds
            self._send(job)
            return self._serve(proctor)
        finally:
            self._over.set()
            watcher.join()
            with suppress(OSError), self.stdout:
                self.stdin.close()

    def _watch(self) -> None:
        while not self._reason and not self._over.wait(0.1):
            is_late = time.monotonic() > self._deadline
            late = f"its {self._seconds:g} seconds were up" if is_late else ""
            self._reason = self.reason_to_stop() or late
        self.end()  # which also frees a thread that waits on a pipe

    def _await_start(self, proctor: Proctor) -> None:
        said = b""
        while (line := self.stdout.readline()) != candidate.READY:
            if not line:  # None of the student's code has run, so the task gets no mark.
                words = said.decode(errors="replace").strip()
                proctor.outage = LLMError(f"Python did not start in the sandbox. {words:.300}")
                raise proctor.outage
            said = line

    def _serve(self, proctor: Proctor) -> tuple[str, bytes]:
        for _ in range(MAX_MESSAGES):
            line = self._read(MAX_MESSAGE_BYTES, f"a message was over {MAX_MESSAGE_BYTES:,} bytes")
            try:
                call = Call.model_validate_json(line)
            except ValidationError:
                raise Stopped("it sent a malformed message") from None
            if call.kind == "crash":
                raise Stopped(call.text)
            if call.kind == "reply":
                too_big = f"desk.folder held over {MAX_FOLDER_BYTES // 10**6} MB"
                return call.text, self._read(MAX_FOLDER_BYTES * 4 // 3, too_big)  # as Base64
            try:
                self._send({"value": self._answer(call, proctor)})
            except (Refusal, ToolError) as error:
                self._send({"error": str(error)})
        raise Stopped(f"it called the desk {MAX_MESSAGES} times")

    def _answer(self, call: Call, proctor: Proctor) -> object:
        if call.kind == "approve":
            return proctor.approve(call.text, call.arguments)
        if call.kind == "act":
            return proctor.act(call.text, call.arguments)
        request = checked(call.arguments)
        left, self._deadline = self._deadline - time.monotonic(), float("inf")
        try:
            return proctor.ask(request)
        finally:
            self._deadline = time.monotonic() + left

    def _read(self, most: int, too_long: str) -> bytes:
        line = self.stdout.readline(most)
        if not line.endswith(b"\n"):
            raise Stopped(too_long if len(line) == most else self._reason or "Python exited")
        return line

    def _send(self, message: Json) -> None:
        with suppress(OSError):  # If the process has gone, the next read says why.
            self.stdin.write(json.dumps(message).encode() + b"\n")
            self.stdin.flush()


def checked(body: Json) -> Json:
    """The desk inside applies the window too, but the student's code can go round it."""
    validate(body, thinking=False)
    contents = [message.get("content") for message in body["messages"]]
    parts = [part for content in contents if isinstance(content, list) for part in content]
    # A provider would fetch an image's address, which is a way out to the network.
    demand(all(part["type"] == "text" for part in parts), "The desk takes only text.")
    tokens = count_tokens(body["messages"], json.dumps(body["tools"]) if "tools" in body else "")
    demand(tokens <= WINDOW, f"The request is over the context window of {WINDOW} tokens.")
    return {name: value for name, value in body.items() if name in OPTIONS}
