"""Run every lesson on the model in your `.env`, and print a table. This costs what it charges.

python benchmarks/real_course.py            the whole course
python benchmarks/real_course.py --smoke    chapters 0 and 1: about 20 calls
python benchmarks/real_course.py PATH ...   some lessons or folders

A code cell's metadata may list `tasks`: Python expressions, each true if the model got one task
right. They see the notebook's names, `re`, the cell's value as `_`, and its output as `shown`.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from relay import Relay

from helloagents_lite import Config, HelloAgentsError
from helloagents_lite.cli.notebooks import (
    clean_room,
    find_notebooks,
    name_cell,
    read_notebook,
)
from helloagents_lite.course import switches

ROOT = Path(__file__).parents[1]
NOTEBOOKS = ROOT / "notebooks"
SMOKE = [NOTEBOOKS / "ch00_setup", NOTEBOOKS / "ch01_agents"]
CELL_SECONDS = 3600
# A task that raises on a poor reply, say for a missing key, is a task got wrong.
SCORE = """
def _is_right(task, names):
    try:
        return bool(eval(task, names))
    except Exception:
        return False
_names = dict(globals(), re=__import__("re"), shown={shown!r})
print(sum(_is_right(task, _names) for task in {tasks!r}))
"""


def run_lesson(path: Path, model: Config, out: Path) -> Counter[str]:
    """Run it in a copy of its folder, whose `.env` points at the relay. Keep what it showed."""
    notebook = read_notebook(path)
    with clean_room(path) as (copy, environment), Relay(model, out / "replies") as relay:
        del environment[switches.MOCK], environment[switches.STRICT]
        settings = f"LLM_BASE_URL={relay.url}\nLLM_MODEL_ID={model.model}\n"
        settings += f"LLM_EXTRA_BODY={json.dumps(model.extra_body)}\n"
        (copy.parent / ".env").write_text(settings, encoding="utf-8")
        counts = execute(notebook, copy, environment) + relay.spent
    nbformat.write(notebook, out / f"{path.parent.name}.{path.name}")
    print(f"{path.parent.name}/{path.name}: {dict(counts)}", file=sys.stderr)
    return counts


def execute(notebook: NotebookNode, path: Path, environment: dict[str, str]) -> Counter[str]:
    """Go on past an error, so that one run finds them all."""
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_SECONDS,
        interrupt_on_timeout=True,
        allow_errors=True,
        extra_arguments=["--log-level=ERROR"],
    )
    counts = Counter(lessons=1, finished=1)
    with client.setup_kernel(cwd=str(path.parent), env=environment):
        for index, cell in enumerate(list(notebook.cells)):
            client.execute_cell(cell, index)
            for error in (out for out in cell.get("outputs", []) if out.output_type == "error"):
                counts["finished"] = 0
                place = f"{path.parent.name}/{path.name}, {name_cell(index + 1, cell)}"
                print(f"{place}: {error.ename}: {error.evalue:.300}", file=sys.stderr)
            if tasks := cell.metadata.get("tasks"):
                scorer = nbformat.v4.new_code_cell(SCORE.format(shown=shown_by(cell), tasks=tasks))
                client.execute_cell(scorer, index, store_history=False)
                notebook.cells[index] = cell  # The client stores whatever it ran at that place.
                cell.metadata["right"] = int(scorer.outputs[-1].text.split()[-1])
                counts.update(tasks=len(tasks), right=cell.metadata["right"])
    return counts


def shown_by(cell: NotebookNode) -> str:
    return "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)


def print_table(chapters: dict[str, Counter[str]]) -> None:
    print("| Chapter | Notebooks finished | Tasks right | Calls | Tokens in | Tokens out |")
    print("|---|--:|--:|--:|--:|--:|")
    rows = {f"`{name}`": counts for name, counts in chapters.items()}
    for name, n in {**rows, "**All**": sum(chapters.values(), Counter[str]())}.items():
        right = f"{n['right']} of {n['tasks']}" if n["tasks"] else "–"
        spent = " | ".join(f"{n[k]:,}" for k in ("calls", "prompt_tokens", "completion_tokens"))
        print(f"| {name} | {n['finished']} of {n['lessons']} | {right} | {spent} |")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", type=Path, nargs="*")
    parser.add_argument("--smoke", action="store_true")
    parser.add_argument("--jobs", type=int, default=1, help="how many lessons run at once")
    parser.add_argument("--out", type=Path, default=ROOT / ".cache" / "real_course")
    options = parser.parse_args(arguments)
    try:
        model = Config.load()
        paths = options.paths or (SMOKE if options.smoke else [NOTEBOOKS])
        lessons = [found for path in paths for found in find_notebooks(path.resolve())]
    except HelloAgentsError as error:
        sys.exit(str(error))
    chapters: dict[str, Counter[str]] = defaultdict(Counter)
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda lesson: run_lesson(lesson, model, options.out), lessons)
        for lesson, counts in zip(lessons, results, strict=True):
            chapters[lesson.parent.name] += counts
    print_table(chapters)
    print(f"\nThe notebooks, with {model.model}'s replies, are in {options.out}", file=sys.stderr)
    return 0 if all(n["finished"] == n["lessons"] for n in chapters.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
