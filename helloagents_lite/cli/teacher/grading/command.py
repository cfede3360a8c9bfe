"""Grade a class, several students at a time, into one CSV file."""

import itertools
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode

from ....course.exercises import exercises_in
from ....course.language import english_of
from ....errors import HelloAgentsError
from ....evaluation import save_csv
from ...learner.workbook import chapters
from ...notebooks import checked_names, find_notebooks, read_notebook
from . import sandbox
from .files import list_files
from .students import Student, find_students
from .submission import Grader, Row

COLUMNS = ["file", "lesson", "passed", "exercises", "score", "status", "feedback"]
COLUMNS += ["student", "id", "late", "other files"]
EARLIER_MARKS = re.compile(r"grades(-\d+)?\.csv")
WARNING = "With no sandbox, the students' code can read and change your files, and use the network."


def grade(
    source: Path,
    *,
    lesson: Path | None,
    checks: Path | None,
    out: Path | None,
    seconds: float,
    jobs: int,
    no_sandbox: bool,
) -> None:
    if not seconds > 0 or jobs < 1:
        raise HelloAgentsError("--seconds and --jobs must be above zero.")
    if checks and not lesson:
        raise HelloAgentsError("--checks needs --lesson, the lesson that they are for.")
    out = out or unused_name(source if source.is_dir() else source.parent)
    private = [path.resolve() for path in (source, out, checks) if path]
    grader = Grader(
        lessons=_lessons(lesson, checks),
        private_names=_names_in(checks) if checks else [],
        private_checks=checks.read_text(encoding="utf-8-sig") if checks else "",
        seconds=seconds,
        sandbox=sandbox.no_sandbox if no_sandbox else sandbox.find_sandbox(),
        hidden=private,
    )
    if no_sandbox:
        print(WARNING)
    with tempfile.TemporaryDirectory() as store:
        files = [
            file
            for file in list_files(source, Path(store))
            if not EARLIER_MARKS.fullmatch(file.name)
            and source.resolve() / file.name not in private
        ]
        if not (students := find_students(files)):
            raise HelloAgentsError(f"There is nothing to grade in {source}.")
        _grade_all(grader, students, out, jobs)
    print(f"The marks are in {out}.")


def _grade_all(grader: Grader, students: list[Student], out: Path, jobs: int) -> None:
    rows: list[Row] = []

    def save() -> None:
        save_csv(pd.DataFrame(rows, columns=COLUMNS).convert_dtypes(), out)

    save()  # If the file cannot be written, say so before the long wait.
    pool = ThreadPoolExecutor(jobs)
    try:
        for row in pool.map(grader.grade, students):
            rows.append(row)
            save()
            score = row.get("score", "-")
            print(f"{len(rows)}/{len(students)} {row['file']}: {score} {row['status']}")
    finally:
        grader.cancelled.set()
        pool.shutdown(cancel_futures=True)


def _lessons(lesson: Path | None, checks: Path | None) -> dict[Path, NotebookNode]:
    place = (
        lesson
        if lesson and (lesson.exists() or english_of(lesson).exists())
        else chapters() / (lesson or "")
    )
    found = {path.resolve(): read_notebook(path) for path in find_notebooks(place)}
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


def unused_name(folder: Path) -> Path:
    """An earlier file may hold the teacher's own corrections."""
    names = itertools.chain(["grades.csv"], (f"grades-{n}.csv" for n in itertools.count(2)))
    return next(folder / name for name in names if not (folder / name).exists())
