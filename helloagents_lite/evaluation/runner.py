"""`evaluate`: run a fresh agent on each case, and collect a table."""

import json
import logging
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor, as_completed
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from ..agents.result import Result
from ..errors import ConfigError, ContextOverflowError, LLMError
from ..keys import hide_keys
from ..messages import Json, mend
from ..tools.calling import crashes
from .answers import answers_match
from .calls import calls_of
from .cases import Case
from .checkpoint import Checkpoint
from .fingerprint import as_json, digest, fingerprint

log = logging.getLogger(__name__)
Scorer = Callable[[Any, Case], Any]
COLUMNS = [
    *("id", "trial", "input", "reference", "answer", "score", "error", "stop_reason"),
    *("steps", "calls", "prompt_tokens", "completion_tokens", "seconds"),
]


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

    An agent that crashes scores 0. If a model is out of reach or the scorer fails, the score is NaN
    and a rerun does the case again. Either way the row has the `error`, and the rest go on.

    Args:
        make_agent: Makes an object with `run(text)`. Each run gets a new one, with no history.
        cases: From `load_cases`, or a list of `Case`.
        score: Takes the result and the case. It returns a bool or a number, None for no verdict,
            or a dict of columns with a `"score"`. By default, `answers_match` with the reference.
        checkpoint: A file that keeps each finished row. Run again to go on from it.
            A row is reused only for the same case, agent and scorer.
        executor: A thread pool, a process pool, or Dask's `client.get_executor()`.
        trials: How many times to run each case.
        retry_errors: Run again the checkpoint's crashed rows too.
        progress: Show a progress bar.
    """
    if not callable(make_agent):
        raise TypeError("Give a function that makes an agent, such as lambda: Agent(llm).")
    if not isinstance(executor, Executor | None):
        raise TypeError("Give a concurrent.futures executor. For Dask, client.get_executor().")
    runs, score = _runs(cases, trials), score or _match_reference
    saved = Checkpoint(checkpoint, fingerprint([make_agent(), score])) if checkpoint else None
    rows = saved.finished(retry_errors) if saved else {}
    to_do = {key: case for key, (case, _) in runs.items() if key not in rows}
    bar = tqdm(total=len(runs), initial=len(runs) - len(to_do), unit="case", disable=not progress)
    with bar, closing(_run_all(partial(run_case, make_agent, score), to_do, executor)) as finished:
        for key, row in finished:
            rows[key] = row
            if saved:
                saved.add(key, row)
            bar.update()
    return _table(
        {"id": case.id, "trial": n, "input": case.input, "reference": case.reference} | rows[key]
        for key, (case, n) in runs.items()
    )


def run_case(make_agent: Callable[[], Any], score: Scorer, case: Case, key: str) -> Json:
    """Run and score one case. Whatever fails, the result is a row."""
    started, result, crash = time.perf_counter(), "", None
    watching = crashes.set([])
    try:
        result = make_agent().run(case.input)
    except (Exception, SystemExit) as error:
        crash = error
    finally:
        in_tools = [error for error in crashes.get() if _is_outage(error)]
        crashes.reset(watching)
    row = _measure(result) | {"seconds": time.perf_counter() - started, "error": ""}
    if in_tools:  # The agent went on without its helper, so its answer shows nothing.
        row |= {"score": None, "error": f"A tool's model failed. {_describe(in_tools[0])}"}
    elif crash:
        is_cut_off = any(isinstance(each, ConnectionError) for each in (crash, crash.__cause__))
        mark = None if is_cut_off or _is_outage(crash) else 0
        row |= {"score": mark, "error": _describe(crash), "stop_reason": "error"}
    elif row["stop_reason"] == "cancelled":
        row |= {"score": None, "error": "The run was cancelled."}
    else:
        row |= _score_columns(score, result, case)
    # Through JSON, so that a fresh row is the same as one that is read from a checkpoint.
    return dict(mend(json.loads(hide_keys(json.dumps(row, default=as_json, skipkeys=True)))))


def _is_outage(error: BaseException | None) -> bool:
    """Did the model give no reply? A request that outgrew its window is the agent's own doing."""
    if error is None or isinstance(error, ContextOverflowError):
        return False
    is_ours = isinstance(error, LLMError | ConfigError)
    return is_ours or type(error).__module__.startswith("openai") or _is_outage(error.__cause__)


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _run_all(
    run: Callable[[Case, str], Json], cases: dict[str, Case], executor: Executor | None
) -> Generator[tuple[str, Json], None, None]:
    if executor is None:
        yield from ((key, run(case, key)) for key, case in cases.items())
        return
    keys = {}
    try:
        for key, case in cases.items():
            keys[executor.submit(run, case, key)] = key  # With no key, Dask would merge trials.
        yield from ((keys[future], future.result()) for future in as_completed(keys))
    finally:
        for future in keys:  # After Ctrl-C, the waiting cases must not go on spending.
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
        return {"score": None, "error": f"The scorer failed. {_describe(crash)}"}


def _match_reference(result: object, case: Case) -> bool | None:
    if getattr(result, "pending", None):
        raise ValueError("The run waits for approval. Give the agent a function as `approve`.")
    return None if case.reference is None else answers_match(result, case.reference)


def _runs(cases: Iterable[Case], trials: int) -> dict[str, tuple[Case, int]]:
    """Each case and trial, by a key made from its content, so that cases can be reordered."""
    if trials < 1:
        raise ValueError("trials must be at least 1.")
    runs = {}
    copies: Counter[str] = Counter()
    for place, case in enumerate(cases, 1):
        if not isinstance(case, Case):
            raise TypeError("Give the cases as load_cases(path), or as a list of Case objects.")
        content = digest([case.input, case.reference, case.extra])
        copies[content] += 1
        for trial in range(1, trials + 1):
            named = replace(case, id=case.id or str(place))
            runs[f"{content}/{copies[content]}/{trial}"] = named, trial
    return runs


def _table(rows: Iterable[Json]) -> pd.DataFrame:
    table = pd.DataFrame(list(rows) or None)
    table = table.reindex(columns=list(dict.fromkeys([*COLUMNS, *table]))).astype({"score": float})
    if causes := list(table.error[table.score.isna()]):
        cause = max(causes) or "They have no reference, or the scorer gave no verdict."
        log.warning("%d of %d runs have no score. %s", len(causes), len(table), cause)
    return table
