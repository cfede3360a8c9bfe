"""A kernel for code that may crash, print for ever, or never end."""

import queue
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil
from jupyter_client.manager import KernelManager

MAX_MEMORY = 4 * 10**9
SECONDS_TO_START = 120
SECONDS_TO_OBEY = 5  # after an interrupt


class Stopped(Exception):
    """The kernel can run nothing more. The message says why."""


class Kernel:
    """A process of its own, with limits on time and memory. This is no sandbox."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self._manager = KernelManager(kernel_name="python3")
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._manager.start_kernel(cwd=str(folder), env=environment, **silent)
        self._process = psutil.Process(getattr(self._manager.provisioner, "pid"))  # noqa: B009
        self._client = self._manager.client()

    def __enter__(self) -> Self:
        try:
            self._client.start_channels(stdin=False, hb=False)
            self._client.wait_for_ready(SECONDS_TO_START)
            self._client.iopub_channel.stop()  # Nobody reads the output, so none piles up here.
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes()[1:]:
            with suppress(psutil.Error):
                process.kill()
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def run(self, code: str, seconds: float) -> str:
        """Run a cell, and interrupt it after `seconds`. Return what went wrong, or ""."""
        self._client.execute(code, allow_stdin=False, stop_on_error=False)
        error = self._wait(seconds)
        if error is not None:
            return error
        self._manager.interrupt_kernel()
        if self._wait(SECONDS_TO_OBEY) is None:
            raise Stopped("it ran too long, and could not be interrupted")
        return "it ran too long, and was interrupted"

    def _wait(self, seconds: float) -> str | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                reply = self._client.get_shell_msg(timeout=0.2)
                if reply["msg_type"] == "execute_reply":
                    result = reply["content"]
                    failed = result["status"] == "error"
                    return f"{result['ename']}: {result['evalue']:.200}" if failed else ""
            if not self._manager.is_alive():
                raise Stopped("Python exited")
            if self._memory() > MAX_MEMORY:
                raise Stopped(f"it took over {MAX_MEMORY / 10**9:g} GB of memory")
        return None

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._process, *self._process.children(recursive=True)]
        return []

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return sum(process.memory_info().rss for process in self._processes())
        return 0
