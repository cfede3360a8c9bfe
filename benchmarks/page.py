"""What the first verdict in the book's pages costs, against bare Pyodide importing pydantic.

mkdocs build && python benchmarks/page.py site [LESSON ...]

Each start has an empty browser cache, and the book comes from loopback with no compression.
"""

import argparse
import json
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from helloagents_lite.course.chapter import read_solutions

ROOT = Path(__file__).parents[1]
CACHE = ROOT / ".cache/runtime"  # what the build took from npm and PyPI, unchanged
LESSONS = ["ch00_setup/setup", "ch01_agents/agents", "ch03_llms/1_inside", "ch08_memory/2_rag"]
PYDANTIC = "annotated_types pydantic pydantic_core typing_extensions typing_inspection"
BARE = """import { loadPyodide } from "./pyodide.mjs";
const download = async (name) => (await fetch(name)).arrayBuffer();
const [python, ...wheels] = await Promise.all([loadPyodide(), ...WHEELS.map(download)]);
const extractDir = python.runPython("import sysconfig; sysconfig.get_path('purelib')");
for (const wheel of wheels) python.unpackArchive(wheel, "zip", { extractDir });
python.runPython("from pydantic import BaseModel");  // `import pydantic` alone loads little of it.
postMessage("ready");
"""
TIME_BARE = """() => new Promise((resolve, reject) => {
    const [began, worker] = [performance.now(), new Worker("bare.mjs", { type: "module" })];
    worker.onmessage = () => resolve((performance.now() - began) / 1000);
    worker.onerror = (error) => reject(error.message);
})"""
TIME_RUN = """cell => new Promise((resolve) => {
    const [began, run] = [performance.now(), cell.querySelector(".run-button--main")];
    run.click();
    const hasEnded = () => run.textContent === "Run" && resolve((performance.now() - began) / 1000);
    new MutationObserver(hasEnded).observe(run, { childList: true });
})"""


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, list[int]]]:
    """Yield the address, and the sizes of the files sent."""
    sizes: list[int] = []

    class Counting(SimpleHTTPRequestHandler):
        def send_header(self, keyword: str, value: str) -> None:
            sizes.extend([int(value)] if keyword == "Content-Length" else [])
            super().send_header(keyword, value)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Counting, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", sizes
        server.shutdown()


def bare_start(browser: Browser, site: Path) -> float:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "bare")
        shutil.copytree(CACHE / next(site.glob("run/pyodide-*")).name, folder)
        wheels = [max(CACHE.glob(f"wheels/{name}-*.whl")) for name in PYDANTIC.split()]
        for wheel in wheels:
            shutil.copy(wheel, folder)
        script = BARE.replace("WHEELS", json.dumps([wheel.name for wheel in wheels]))
        (folder / "bare.mjs").write_text(script, encoding="utf-8")
        with serving(folder) as (address, _), browser.new_page() as tab:
            tab.goto(address)
            return float(tab.evaluate(TIME_BARE))


def verdicts(browser: Browser, site: Path, lesson: str) -> tuple[float, list[float]]:
    """Run the first exercise's solution six times. Return the megabytes, and each time."""
    with serving(site) as (address, sizes), browser.new_page() as tab:
        tab.goto(f"{address}/{lesson}.html", wait_until="networkidle")
        sizes.clear()
        exercises = json.loads(tab.text_content("#run-facts") or "")["exercises"][lesson]
        id, name = next(iter(exercises.items()))
        sections = read_solutions((ROOT / "notebooks" / lesson).parent)
        solution = next(s.source for s in sections if s.exercise == name and not s.mistake)
        cell = tab.locator(f"[data-cell='{id}']")
        stub, check, rest = cell.locator("code").first.inner_text().rpartition("course.check")
        cell.get_by_role("button", name="Edit").click()
        cell.locator(".cm-content").press("ControlOrMeta+a")
        tab.keyboard.insert_text(f"{stub}{solution}\n{check}{rest}")
        seconds = [cell.evaluate(TIME_RUN) for _ in range(6)]
        if not cell.locator(".run-passed").is_visible():
            raise SystemExit(f"{name} did not pass:\n{cell.inner_text()}")
        return sum(sizes) / 1e6, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("lessons", nargs="*", default=LESSONS)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    bare: list[float] = []
    runs: dict[str, list[tuple[float, list[float]]]] = {lesson: [] for lesson in options.lessons}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(options.rounds):  # in turns, so that a busy minute slows both
            bare.append(bare_start(browser, options.site))
            for lesson, results in runs.items():
                results.append(verdicts(browser, options.site, lesson))
    print(f"Bare Pyodide with pydantic: {median(bare):.1f} s ({min(bare):.1f} to {max(bare):.1f})")
    print("| Lesson | Download | First verdict | Ratio | Later verdicts |\n|---|--:|--:|--:|--:|")
    for lesson, results in runs.items():
        first = median(seconds[0] for _, seconds in results)
        later = median(each for _, seconds in results for each in seconds[1:])
        costs = f"{results[0][0]:.1f} MB | {first:.1f} s | {first / median(bare):.1f}"
        print(f"| {lesson} | {costs} | {later * 1000:.0f} ms |")


if __name__ == "__main__":
    main()
