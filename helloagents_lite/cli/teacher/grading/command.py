"""Grade every notebook in a folder, several at a time, into one CSV file."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode

from ....course.exercises import exercises_in
from ....errors import HelloAgentsError
from ....evaluation import save_csv
from ...learner.workbook import chapters
from ...notebooks import checked_names, find_notebooks, originals, read_notebook
from .submission import Grader

COLUMNS = ["file", "lesson", "passed", "exercises", "score", "status", "feedback"]
WARNING = "Grading runs the students' code on this computer, with your rights. It is no sandbox."


def grade(
    folder: Path,
    *,
    lesson: Path | None,
    checks: Path | None,
    out: Path | None,
    seconds: float,
    jobs: int,
) -> None:
    if seconds <= 0 or jobs < 1:
        raise HelloAgentsError("--seconds and --jobs must be above zero.")
    if checks and not lesson:
        raise HelloAgentsError("--checks needs --lesson, the lesson that they are for.")
    submissions = find_notebooks(folder)
    folder = folder if folder.is_dir() else folder.parent
    grader = Grader(_lessons(lesson, checks), checks, _names_in(checks) if checks else [], seconds)
    out = out or _unused_name(folder)
    rows: list[dict[str, object]] = []

    def save() -> None:
        save_csv(pd.DataFrame(rows, columns=COLUMNS).convert_dtypes(), out)

    save()  # If the file cannot be written, say so before the long wait.
    print(WARNING)
    pool = ThreadPoolExecutor(jobs)
    try:
        for path, row in zip(submissions, pool.map(grader.grade, submissions), strict=True):
            name = path.relative_to(folder).as_posix()
            rows.append({"file": name} | row)
            save()
            print(f"{len(rows)}/{len(submissions)} {name}:", row.get("score", "-"), row["status"])
    finally:
        grader.cancelled.set()
        pool.shutdown(cancel_futures=True)
    print(f"The marks are in {out}.")


def _lessons(lesson: Path | None, checks: Path | None) -> dict[Path, NotebookNode]:
    place = lesson if lesson and lesson.exists() else chapters() / (lesson or "")
    found = {path.resolve(): read_notebook(path) for path in originals(find_notebooks(place))}
    lessons = {path: book for path, book in found.items() if checks or checked_names(book)}
    if not lessons:
        raise HelloAgentsError(f"{place} has no exercises. Name another lesson, or add --checks.")
    return lessons


def _names_in(checks: Path) -> list[str]:
    try:
        names = list(exercises_in(checks))
    except Exception as error:
        raise HelloAgentsError(f"{checks} cannot be loaded: {error}") from None
    if not names:
        raise HelloAgentsError(f"{checks} has no function that is marked with @exercise().")
    return names


def _unused_name(folder: Path) -> Path:
    """An earlier file may hold the teacher's own corrections."""
    names = itertools.chain(["grades.csv"], (f"grades-{n}.csv" for n in itertools.count(2)))
    return next(folder / name for name in names if not (folder / name).exists())
