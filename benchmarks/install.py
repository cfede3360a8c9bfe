"""How long the first start takes with uv, against pip alone, for the core pins.

python benchmarks/install.py
"""

import os
import runpy
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ["helloagents_lite", "notebooks"]
# pip compiles modules as it installs them. uv leaves that to their first import.
FIRST_IMPORTS = "import helloagents_lite, ipykernel.kernelapp, jupyterlab.labapp, openai, pandas"


@contextmanager
def timed(label: str, totals: list[tuple[str, float, float]]) -> Iterator[None]:
    """Note wall time, and the CPU time of child processes (which Windows reports as 0)."""
    wall, before = time.perf_counter(), os.times()
    yield
    after = os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    totals.append((label, time.perf_counter() - wall, cpu))


def first_start(installer: str, folder: Path) -> list[tuple[str, float, float]]:
    """Run start.py's own installation in a fresh copy of the course, with empty caches."""
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file in filter(Path.is_file, ROOT.glob("[!.]*")):
        shutil.copy(file, folder)
    os.environ.update(PIP_CACHE_DIR=str(folder / "pip"), UV_CACHE_DIR=str(folder / "uv"))
    start = runpy.run_path(str(folder / "start.py"))["install"].__globals__
    if installer == "pip":
        start["uv_install"] = lambda arguments: False
    totals: list[tuple[str, float, float]] = []
    with timed("install", totals):
        start["install"](start["CORE"])
    marks = folder.glob(".venv/**/site-packages/openai-*/INSTALLER")
    if next(marks).read_text(encoding="utf-8").strip() != installer:
        raise SystemExit(f"The packages were not installed by {installer}.")
    with timed("first import", totals):
        subprocess.run([start["PYTHON"], "-c", FIRST_IMPORTS], cwd=folder, check=True)
    return totals


def main() -> None:
    # As for a newcomer, who has no uv yet.
    folders = [name for name in os.get_exec_path() if not shutil.which("uv", path=name)]
    os.environ["PATH"] = os.pathsep.join(folders)
    for name in ["PIP_COMPILE", "PYTHONDONTWRITEBYTECODE", "PYTHONPATH"]:
        os.environ.pop(name, None)
    results = {}
    for installer in ["uv", "pip"]:  # uv goes first, so any cache upstream helps pip.
        with tempfile.TemporaryDirectory() as name:
            results[installer] = first_start(installer, Path(name))
    for installer, steps in results.items():
        for label, wall, cpu in steps:
            print(f"{installer:3} {label:12} {wall:6.1f} s, CPU {cpu:6.1f} s")
    with_uv, with_pip = (sum(wall for _, wall, _ in steps) for steps in results.values())
    print(f"uv takes {with_uv / with_pip:.2f} of pip's time")


if __name__ == "__main__":
    main()
