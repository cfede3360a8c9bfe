"""Runs inside the sandbox: one shift of a student's agent, whose proctor is outside.

It writes `READY`, and reads its job. Then each call is a line of JSON, and so is its answer.
"""

import base64
import io
import json
import os
import shutil
import sys
import threading
import zipfile
from pathlib import Path
from typing import Any

from ....course.exam.shift import Place, work_shift
from ....course.exam.sitting import describe
from ....errors import ToolError
from ....messages import Json, mend
from ....mock.strict import Refusal

READY = b"ready\n"


class PipedOffice:
    """It takes the pipes for itself, so that the student's `print` and `input` meet nothing."""

    def __init__(self) -> None:
        self.incoming, self.outgoing = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        self._lock = threading.Lock()

    def ask(self, body: Json) -> Json:
        return dict(self.call("ask", arguments=body))

    def approve(self, name: str, arguments: Json) -> bool:
        return bool(self.call("approve", text=name, arguments=arguments))

    def act(self, name: str, arguments: Json) -> str:
        return str(self.call("act", text=name, arguments=arguments))

    def call(self, kind: str, after: bytes = b"", **fields: object) -> Any:
        line = json.dumps(mend({"kind": kind, **fields}), ensure_ascii=False, default=str)
        answer = self.exchange(line.encode() + b"\n" + after)
        if "error" in answer:
            raise (Refusal if kind == "ask" else ToolError)(answer["error"])
        return answer["value"]

    def exchange(self, data: bytes) -> Json:
        with self._lock:  # one at a time, so that each thread reads its own answer
            self.outgoing.write(data)
            self.outgoing.flush()
            return dict(json.loads(self.incoming.readline()))


def pack(folder: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    return base64.b64encode(packed.getvalue())


def main() -> None:
    office = PipedOffice()
    job = office.exchange(b"\n" + READY)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (job["file_bytes"], job["file_bytes"]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    place = Place(Path(job["documents"]), Path(job["database"]), Path("folder").resolve())
    try:
        place.folder.mkdir()
        if job["folder"]:
            zipfile.ZipFile(io.BytesIO(base64.b64decode(job["folder"]))).extractall(place.folder)
        agent = Path(shutil.copytree(job["agent"], "my_agent")).resolve()
        reply = work_shift(agent, office, place, job["messages"])
        office.call("reply", text=reply, after=pack(place.folder) + b"\n")
    except BaseException as error:
        office.call("crash", text=describe(error))


if __name__ == "__main__":
    main()
