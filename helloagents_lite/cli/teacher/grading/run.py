"""Start the driver, hold it to the limits, and end every process that it made."""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import psutil
from pydantic import BaseModel, ValidationError

from ....errors import HelloAgentsError
from .room import environment

DRIVER = Path(__file__).with_name("driver.py")
MAX_MEMORY = 4 * 10**9
MAX_PROCESSES = 100
MAX_REPORT_BYTES = 10**6
SECONDS_TO_START = 120


class Report(BaseModel):
    """How far a run has come. It is written beside the student's code, so it is validated."""

    place: str
    marks: dict[str, tuple[Literal["passed", "not yet", "not attempted"], str]]
    problems: list[str]
    stopped: str
    done: bool


def run(
    sandbox: list[str], scratch: Path, job: dict[str, Any], cancelled: threading.Event
) -> Report:
    """Return the driver's last report. A run that is stopped keeps the marks that it had."""
    process = Driver([*sandbox, sys.executable, "-P", str(DRIVER)], scratch, job)
    try:
        reason = process.watch(job["seconds"], cancelled)
    finally:
        process.end()
    if not (report := process.report):
        raise HelloAgentsError(f"the kernel did not start, as {reason}: {process.last_words}")
    if not report.done:
        report.stopped = reason
    return report


class Confined:
    """A process that runs a student's code, seen from outside, with all those that it starts."""

    def __init__(self, command: list[str], scratch: Path) -> None:
        self._process = subprocess.Popen(
            command,
            cwd=scratch,
            env=environment(scratch),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self.stdin, self.stdout = self._process.stdin, self._process.stdout
        self._root = psutil.Process(self._process.pid)
        self._family: set[psutil.Process] = set()

    def reason_to_stop(self) -> str:
        self._find_family()
        if self._process.poll() is not None:
            return "Python exited"
        if len(self._family) > MAX_PROCESSES:
            return f"it started over {MAX_PROCESSES} processes"
        if sum(map(_memory, {self._root, *self._family})) > MAX_MEMORY:
            return f"it took over {MAX_MEMORY / 10**9:g} GB of memory"
        return ""

    def end(self) -> None:
        self._find_family()
        for process in self._family:
            with suppress(psutil.Error):
                process.kill()
        with suppress(subprocess.TimeoutExpired):  # bubblewrap ends once all inside it have.
            self._process.wait(1)
        self._process.kill()
        self._process.wait()

    def _find_family(self) -> None:
        """Those seen before are remembered: without bubblewrap, an orphan leaves the tree."""
        self._family = {process for process in self._family if process.is_running()}
        with suppress(psutil.Error):
            self._family.update(self._root.children(recursive=True))


class Driver(Confined):
    """The driver's process. Only its last report is kept, so none pile up."""

    def __init__(self, command: list[str], scratch: Path, job: dict[str, Any]) -> None:
        super().__init__(command, scratch)
        self.report: Report | None = None
        self.last_words = ""
        self._talk = threading.Thread(target=self._converse, args=(job,), daemon=True)
        self._talk.start()

    def watch(self, seconds: float, cancelled: threading.Event) -> str:
        """Wait for the end of the run, or for a limit. Return which it was."""
        deadline, started = time.monotonic() + SECONDS_TO_START, False
        while not cancelled.wait(0.1):
            if self.report and not started:
                deadline, started = time.monotonic() + seconds, True
            if reason := self.reason_to_stop():
                return reason
            if self.report and self.report.done:
                return "Python exited"
            if time.monotonic() > deadline:
                return f"its {seconds if started else SECONDS_TO_START:g} seconds were up"
        return "it was cancelled"

    def end(self) -> None:
        super().end()
        self._talk.join(5)

    def _converse(self, job: dict[str, Any]) -> None:
        with suppress(OSError), self.stdin, self.stdout:
            with suppress(OSError):  # If it did not start, its output says why.
                self.stdin.write(json.dumps(job).encode() + b"\n")
                self.stdin.flush()
            while line := self.stdout.readline(MAX_REPORT_BYTES):
                try:
                    self.report = Report.model_validate_json(line)
                except ValidationError:
                    self.last_words = line[:500].decode(errors="replace").strip()


def _memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0
