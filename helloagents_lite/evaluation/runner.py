"""`evaluate`: run a fresh agent on each case, and collect a table."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor, as_completed
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from ..agents.result import Result
from ..keys import hide_keys
from ..messages import Json, mend
from .answers import answers_match
from .calls import calls_of
from .cases import Case
from .checkpoint import Checkpoint

Scorer = Callable[[Any, Case], Any]
COLUMNS = [
    *("id", "trial", "input", "reference", "answer", "score", "error", "stop_reason"),
    *("steps", "calls", "prompt_tokens", "completion_tokens", "seconds"),
]


class Job(NamedTuple):
    """One trial of one case."""

    case: Case
    trial: int
    key: str  # its name in a checkpoint


def evaluate(
    make_agent: Callable[[], Any],
    cases: Iterable[Case],
    *,
    score: Scorer | None = None,
    checkpoint: str | Path | None = None,
    executor: Executor | None = None,
    trials: int = 1,
    retry_errors: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Return a table with a row for each case and trial, in the order of the cases.

    An agent that crashes scores 0, and its row has the `error`. The other cases go on.

    Args:
        make_agent: Makes an object with `run(text)`. Each run gets a new one, with no history.
        cases: From `load_cases`, or a list of `Case`.
        score: Takes the result and the case. It returns a bool or a number, None for no verdict,
            or a dict of columns with a `"score"`. By default, `answers_match` with the reference.
        checkpoint: A file that keeps each finished row. Run again to go on from it.
            It cannot tell that the agent or the scorer has changed: name a new file then.
        executor: A thread pool, a process pool, or Dask's `client.get_executor()`.
        trials: How many times to run each case.
        retry_errors: Run again the rows in the checkpoint that have an error.
        progress: Show a progress bar.
    """
    _check_arguments(make_agent, executor, trials)
    jobs = _jobs(cases, trials)
    saved = Checkpoint(checkpoint) if checkpoint else None
    rows = dict(saved.rows) if saved else {}
    to_do = [j for j in jobs if j.key not in rows or (retry_errors and rows[j.key]["error"])]
    bar = tqdm(total=len(jobs), initial=len(jobs) - len(to_do), unit="case", disable=not progress)
    with bar, closing(_run_all(make_agent, score or _match_reference, to_do, executor)) as finished:
        for job, row in finished:
            rows[job.key] = row
            if saved:
                saved.add(job.key, row)
            bar.update()
    table = pd.DataFrame([_describe(job) | rows[job.key] for job in jobs] or None)
    return table.reindex(columns=list(dict.fromkeys([*COLUMNS, *table]))).astype({"score": float})


def run_case(make_agent: Callable[[], Any], score: Scorer, job: Job) -> Json:
    """Run and score one case. Whatever fails, the result is a row."""
    started = time.perf_counter()
    try:
        result, error = make_agent().run(job.case.input), ""
    except (Exception, SystemExit) as crash:
        result, error = "", f"{type(crash).__name__}: {crash}"
    row = _measure(result) | {"seconds": time.perf_counter() - started, "error": error}
    if error:
        row |= {"score": 0.0, "stop_reason": "error"}
    else:
        row |= _score_columns(score, result, job.case)
    # Through JSON, so that a fresh row is the same as one that is read from a checkpoint.
    return dict(mend(json.loads(hide_keys(json.dumps(row, default=_as_json, skipkeys=True)))))


def _run_all(
    make_agent: Callable[[], Any], score: Scorer, jobs: list[Job], executor: Executor | None
) -> Generator[tuple[Job, Json], None, None]:
    if executor is None:
        yield from ((job, run_case(make_agent, score, job)) for job in jobs)
        return
    futures = {}
    try:
        for job in jobs:
            futures[executor.submit(run_case, make_agent, score, job)] = job
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        for future in futures:  # After Ctrl-C, the waiting cases must not go on spending.
            future.cancel()


def _measure(result: object) -> Json:
    run = result if isinstance(result, Result) else Result(str(result))
    return {
        "answer": str(run),
        "stop_reason": run.stop_reason,
        "steps": run.step_count,
        "calls": calls_of(run),
        "prompt_tokens": run.token_usage["prompt"],
        "completion_tokens": run.token_usage["completion"],
    }


def _score_columns(score: Scorer, result: object, case: Case) -> Json:
    try:
        verdict = score(result, case)
        columns = dict(verdict) if isinstance(verdict, Mapping) else {"score": verdict}
        return columns | {"score": None if columns["score"] is None else float(columns["score"])}
    except Exception as crash:  # The fault is the scorer's, so the agent is not given a zero.
        return {"score": None, "error": f"The scorer failed. {type(crash).__name__}: {crash}"}


def _match_reference(result: object, case: Case) -> bool | None:
    return None if case.reference is None else answers_match(result, case.reference)


def _jobs(cases: Iterable[Case], trials: int) -> list[Job]:
    """A key comes from the case's content, so cases can be added, edited or reordered."""
    jobs: list[Job] = []
    copies: Counter[str] = Counter()
    for place, case in enumerate(cases, 1):
        if not isinstance(case, Case):
            raise TypeError("Give the cases as load_cases(path), or as a list of Case objects.")
        content = json.dumps([case.input, case.reference, case.extra], default=_as_json)
        digest = hashlib.sha256(content.encode()).hexdigest()[:24]
        copies[digest] += 1
        named = replace(case, id=case.id or str(place))
        jobs += [Job(named, n, f"{digest}/{copies[digest]}/{n}") for n in range(1, trials + 1)]
    return jobs


def _describe(job: Job) -> Json:
    case = job.case
    return {"id": case.id, "trial": job.trial, "input": case.input, "reference": case.reference}


def _as_json(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)


def _check_arguments(make_agent: object, executor: object, trials: int) -> None:
    if not callable(make_agent):
        raise TypeError("Give a function that makes an agent, such as lambda: Agent(llm).")
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError("Give a concurrent.futures executor. For Dask, client.get_executor().")
    if trials < 1:
        raise ValueError("trials must be at least 1.")
