"""Runs inside the sandbox, as a script: feed a notebook's cells to a kernel, and report.

It reads its job as a line of JSON, and prints a line of JSON before each step. It imports nothing
of the package, so that it starts quickly.
"""

import ast
import json
import queue
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_client.manager import KernelManager

PROBLEMS_SHOWN = 3
SECONDS_TO_OBEY = 5  # after an interrupt
SECONDS_TO_START = 120
MARKER = "get_ipython().marker"  # Not among the notebook's names, which `%reset` would clear.


class Stopped(Exception):
    """The kernel can run nothing more. The message says why."""


class Kernel:
    """A kernel for code that may crash, print for ever, or never end."""

    def __init__(self, folder: Path) -> None:
        self._manager = KernelManager(kernel_name="python3")
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._manager.start_kernel(cwd=str(folder), **silent)
        self._client = self._manager.client()
        self._client.start_channels(stdin=False, hb=False)
        self._client.wait_for_ready(SECONDS_TO_START)
        self._client.iopub_channel.stop()  # Nobody reads the output, so none piles up here.

    def run(self, code: str, seconds: float) -> str:
        """Run a cell, and interrupt it after `seconds`. Return what went wrong, or ""."""
        request = self._client.execute(code, allow_stdin=False, stop_on_error=False)
        if reply := self._wait(request, seconds):
            failed = reply["status"] == "error"
            return f"{reply['ename']:.100}: {reply['evalue']:.200}" if failed else ""
        self._manager.interrupt_kernel()
        if not self._wait(request, SECONDS_TO_OBEY):
            raise Stopped("it ran too long, and could not be interrupted")
        return "it ran too long, and was interrupted"

    def marks(self) -> Any:
        wanted = {"marks": f"{MARKER}.as_json()"}
        request = self._client.execute("", silent=True, user_expressions=wanted)
        try:
            answer = self._wait(request, SECONDS_TO_START)["user_expressions"]["marks"]
            return json.loads(ast.literal_eval(answer["data"]["text/plain"]))
        except (KeyError, ValueError, SyntaxError):
            raise Stopped("the marks could not be read") from None

    def close(self) -> None:
        self._manager.shutdown_kernel(now=True)

    def _wait(self, request: str, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                reply = self._client.get_shell_msg(timeout=0.2)
                if reply["parent_header"].get("msg_id") == request:
                    return dict(reply["content"])
            if not self._manager.is_alive():
                raise Stopped("Python exited")
        return {}


def start(job: dict[str, Any]) -> Kernel:
    """Start a kernel in a copy of the lesson. Private checks are on disk only while they load."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (job["file_bytes"], job["file_bytes"]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    folder = Path(shutil.copytree(job["workbook"], "workbook"), job["chapter"]).resolve()
    checks = folder / (".checks.py" if job["checks"] else "exercises.py")
    if job["checks"]:
        checks.write_text(job["checks"], encoding="utf-8")
    kernel = Kernel(folder)
    marker = f"__import__('importlib').import_module({job['marks_module']!r}).Marker"
    error = kernel.run(f"{MARKER} = {marker}({checks.name!r})", SECONDS_TO_START)
    if job["checks"]:
        checks.unlink()
    if error:
        kernel.close()
        sys.exit(f"The checks cannot be loaded: {error}")
    return kernel


def run_steps(kernel: Kernel, job: dict[str, Any]) -> None:
    steps = [(f"Cell {number}", source) for number, source in job["cells"]]
    steps += [(name, f"{MARKER}.check_by_name({name!r}, globals())") for name in job["names"]]
    report: dict[str, Any] = dict(place="", marks={}, problems=[], stopped="", done=False)
    try:
        for place, code in steps:
            report["place"] = place
            _send(report)
            error = kernel.run(code, job["seconds"] / 4)
            if error and len(report["problems"]) < PROBLEMS_SHOWN:
                report["problems"].append(f"{place}: {error}")
            report["marks"] = kernel.marks()
    except Stopped as reason:
        report["stopped"] = str(reason)
    _send(report | {"done": True})


def _send(report: dict[str, Any]) -> None:
    # Half an emoji in an error's text would make the whole line invalid.
    line = json.dumps(report, ensure_ascii=False).encode(errors="replace")
    sys.stdout.buffer.write(b"\n" + line + b"\n")
    sys.stdout.buffer.flush()


def main() -> None:
    job = json.loads(sys.stdin.readline())
    kernel = start(job)
    try:
        run_steps(kernel, job)
        sys.stdin.read()  # Stay, so that the grader finds every process below this one.
    finally:
        kernel.close()


if __name__ == "__main__":
    main()
