"""Put an agent through a paper."""

import hashlib
import tempfile
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ...errors import HelloAgentsError, LLMError
from ...evaluation.fingerprint import fingerprint as code_fingerprint
from ...llm import HelloAgentsLLM
from .attempt import Attempt, Mark, word
from .desk import Build
from .models import LiveModel, Model, RecordedModel
from .paper import Paper
from .proctor import Proctor
from .shift import Office, Place, work_shift
from .tasks import Task

SOURCES = (".py", ".txt", ".md", ".json", ".jsonl", ".csv", ".toml", ".yaml")
Shift = Callable[[Office, Place, list[str]], str]


def sit(
    agent: str | Path | Build,
    llm: HelloAgentsLLM | Model,
    paper: Paper,
    *,
    file: str | Path | None = None,
    jobs: int = 1,
    progress: bool = True,
) -> Attempt:
    """Run an agent on each task of a paper, and return the marks.

    An agent that crashes fails that task. If the model cannot be reached, this raises `LLMError`.

    Args:
        agent: The folder of an agent's package, or a `build(desk)` function.
        llm: Your model, or a recording from `exam.recording`.
        paper: From `draw`.
        file: Keeps each mark as it is earned. Give it again to go on after a stop.
        jobs: How many tasks run at once.
        progress: Show a progress bar.
    """
    agent = agent if callable(agent) else Path(agent).resolve()
    model = LiveModel(llm.config) if isinstance(llm, HelloAgentsLLM) else llm
    attempt, file = begin(fingerprint(agent), model, paper), Path(file) if file else None
    if file and file.exists():
        if not attempt.is_same_sitting(stored := Attempt.load(file)):
            raise HelloAgentsError(f"{file} is of another agent, model or paper. Name a new file.")
        attempt = stored
    finish(attempt, partial(work_shift, agent), model, paper, file, jobs, progress)
    return attempt


def begin(agent: str, model: Model, paper: Paper) -> Attempt:
    ids, replayed = [task.id for task in paper.tasks], isinstance(model, RecordedModel)
    return Attempt(model.name, paper.seed, paper.practice, ids, agent, replayed, paper.digest)


def fingerprint(agent: Path | Build) -> str:
    """Changes when the agent does, so that one attempt never mixes two versions."""
    if not isinstance(agent, Path):
        return code_fingerprint(agent)[:12]
    if not (agent / "agent.py").is_file():
        raise HelloAgentsError(f"There is no agent.py in {agent}.")
    own = (path for path in agent.rglob("*") if not path.is_relative_to(agent / "replaced"))
    files = [
        path for path in own if path.suffix in SOURCES and path.parent.name != ".ipynb_checkpoints"
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()[:12]


def finish(
    attempt: Attempt,
    shift: Shift,
    model: Model,
    paper: Paper,
    file: Path | None,
    jobs: int,
    progress: bool,
) -> None:
    """Mark the attempt's unfinished tasks. After an outage or Ctrl-C, no further task starts."""
    lock, stopped = threading.Lock(), threading.Event()

    def take(task: Task) -> None:
        if stopped.is_set():
            return
        try:
            mark = mark_task(task, shift, model, paper.database, room / task.language)
        except LLMError:
            stopped.set()
            raise
        with lock:
            attempt.add(mark, file)
            bar.update()

    left = [task for task in paper.tasks if task.id not in attempt.marks]
    with ExitStack() as stack:
        room = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        for language, documents in paper.documents.items():
            write_documents(documents, room / language)
        counts = {"total": len(paper.tasks), "initial": len(attempt.marks)}
        bar = stack.enter_context(tqdm(**counts, unit=word("task"), disable=not progress))
        if jobs == 1:  # on this thread, where Ctrl-C arrives
            for task in left:
                take(task)
            return
        pool = stack.enter_context(ThreadPoolExecutor(jobs))
        stack.callback(stopped.set)
        for future in as_completed([pool.submit(take, task) for task in left]):
            future.result()


def write_documents(documents: dict[str, str], folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, text in documents.items():
        (folder / f"{name}.md").write_bytes(text.encode())


def mark_task(task: Task, shift: Shift, model: Model, database: Path, documents: Path) -> Mark:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as room:
        proctor, reply, error = Proctor(task, model, database, Path(room)), "", ""
        place = Place(documents, proctor.database, Path(room, "agent"))
        place.folder.mkdir()
        try:
            reply = put_question(task.question, task.before, shift, proctor, place)
        except (Exception, SystemExit) as raised:
            error = describe(raised)
        if proctor.outage:
            raise proctor.outage
        return proctor.mark(reply, error)


def put_question(
    question: str, before: Sequence[str], shift: Shift, proctor: Proctor, place: Place
) -> str:
    """The agent hears `before`, is restarted, and answers the question."""
    if before:
        proctor.note("customer", "\n".join(before))
        shift(proctor, place, list(before))
        proctor.note("restart", "")
    proctor.note("customer", question)
    return shift(proctor, place, [question])


def describe(error: BaseException) -> str:
    """With the agent's own last line, but no path: the trace goes on a page that others see."""
    own = [f for f in traceback.extract_tb(error.__traceback__) if "my_agent" in f.filename]
    place = f"\n{Path(own[-1].filename).name}, line {own[-1].lineno}: {own[-1].line}" if own else ""
    return f"{type(error).__name__}: {error}{place}".replace(str(Path.home()), "~")
