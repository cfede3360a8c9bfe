"""Open a lesson: choose between the learner's model, the mock and a recording."""

import importlib.util
import os
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

from ..config import Config, check_settings, find_settings
from ..errors import ConfigError, HelloAgentsError, LLMError, NoModelError
from ..llm import HelloAgentsLLM
from ..mock import Reply, Request, server
from ..mock.provider import Attempt
from ..mock.recording import Recording
from ..mock.strict import Refusal
from . import switches
from .catalogue import say
from .chapter import load
from .error_text import say_error
from .live import ROOM_TO_THINK, CappedLLM
from .plots import use_style
from .replay import ReplayLLM

NOT_RECORDED = (
    "[mock] The recording has no reply to this request: it replays exact requests only. "
    "To ask something new, connect a model with `python start.py model`, "
    "and pass live=True to course.recorded."
)
NOT_AN_ANSWER = "The mock declined a request of this cell, so its output is not a model's answer."


class Mock(server.Mock):
    """`helloagents_lite.mock.Mock`, which says in the learner's language that no rule applies."""

    declined: list[str] = []  # the first notice that any mock has sent the running cell

    def _say(self, text: str) -> str:
        return say(text)

    def _decline(self, request: Request, unread: list[str]) -> Reply:
        reply = super()._decline(request, unread)
        if self.rules and not LessonMock.expected and not self.declined:
            self.declined.append(reply.message["content"])
        return reply


class LessonMock(Mock):
    """A mock that, under tests, does not let an uncovered request go by."""

    expected = False
    surprises: list[str] = []  # shared, since one cell may use several mocks

    def _uncovered(self, request: Request, closest: Attempt) -> Reply:
        if switches.is_on(switches.STRICT) and not LessonMock.expected:
            text = next(iter(closest.unread), request.user)
            self.surprises.append(f"No rule or recording covers: {text[-300:]!r}")
            raise Refusal(self.surprises[-1])
        if self.notice == NOT_RECORDED:  # Nothing scripted may pass for the recorded model's.
            return self._decline(request, [])
        return super()._uncovered(request, closest)


_mocks: dict[Path, LessonMock] = {}


def setup(*, max_requests: int = 200) -> HelloAgentsLLM:
    """Return your model if a model id is configured, and the mock otherwise. Says which.

    Call it again after editing `.env` or the chapter's `script.py`; no restart is needed.

    Args:
        max_requests: How many requests may go to a real model, from the returned client and
            from any other that is made from its `config`.
    """
    use_style()
    _shorten_tracebacks()
    keep_proxy_off_loopback()
    _watch_for_swallowed_surprises()
    note = ""
    if not switches.is_on(switches.MOCK):
        settings = find_settings()
        if settings["model"].value:
            return _live(check_settings(settings), max_requests)
        if any(setting.origin.startswith("LLM_") for setting in settings.values()):
            note = " " + say("Your settings have no LLM_MODEL_ID.")
    script = Path("script.py").resolve()
    mock = _mock_for(script)
    mock.rules = list(load(script).RULES) if script.exists() else []
    mock.thinking = os.environ.get(switches.MOCK) == "thinking"
    print(say("Using the mock: replies are scripted, free and offline.") + note)
    return HelloAgentsLLM(config=mock.llm.config)


def recorded(name: str, *, live: bool = False, max_requests: int = 500) -> HelloAgentsLLM:
    """Return a client that replays a real model's replies from `data/NAME.recording.jsonl`.

    A request must match a recorded one exactly. To take several samples, give each a `seed`.

    Args:
        name: The recording's name.
        live: Ask your own model instead. This costs whatever your provider charges. A model
            that thinks first is allowed 4,096 tokens a reply, whatever the lesson's `max_tokens`.
        max_requests: The cap on requests when `live` is true.
    """
    if live:
        if switches.is_on(switches.MOCK):
            raise NoModelError(f"live=True needs a real model, but {switches.MOCK} is set.")
        keep_proxy_off_loopback()
        return _live(Config.load(), max_requests, ROOM_TO_THINK)
    path = Path("data", f"{name}.recording.jsonl").resolve()
    recording = Recording(path, Config.load() if switches.is_on(switches.RECORD) else None)
    mock = _mock_for(path)
    mock.rules, mock.notice = [recording], NOT_RECORDED
    print(say(f"Replaying a recording of a real model, {recording.model}."))
    return ReplayLLM(recording, mock.url)


@contextmanager
def expect_no_rule() -> Iterator[None]:
    """Mark a block that goes off the script on purpose, so that the tests allow it."""
    before, LessonMock.expected = LessonMock.expected, True
    try:
        yield
    finally:
        LessonMock.expected = before


def needs(*modules: str) -> None:
    """Stop with directions unless these optional packages are installed."""
    if missing := [name for name in modules if not importlib.util.find_spec(name)]:
        raise HelloAgentsError(
            say(
                f"This notebook needs {' and '.join(missing)}. Stop JupyterLab and start it with "
                "`python start.py --all`, or read the notebook's results in the book."
            )
        )


def keep_proxy_off_loopback() -> None:
    """Exempt this computer from the proxy, for clients that a lesson makes with the bare SDK."""
    proxies = urllib.request.getproxies()
    exempt = [*proxies.pop("no", "").split(","), "127.0.0.1", "localhost"]
    if not proxies or "*" in exempt:
        return
    # Once no_proxy is set, Python ignores the Windows or macOS setting. So copy that first.
    for scheme, proxy in proxies.items():
        os.environ.setdefault(f"{scheme}_proxy", proxy)
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(dict.fromkeys(filter(None, exempt)))


def _live(config: Config, max_requests: int, room_to_think: int = 0) -> HelloAgentsLLM:
    model, url = config.model, config.base_url
    print(say(f"Using your model {model} at {url}, for up to {max_requests} requests."))
    return CappedLLM(config, max_requests, room_to_think)


def _mock_for(path: Path) -> LessonMock:
    """One server for each file, kept running, so that clients made earlier go on working."""
    if path not in _mocks:
        _mocks[path] = LessonMock()
    return _mocks[path]


def _shorten_tracebacks() -> None:
    """A wrong key or address is no bug in the code, and the error's message names the fix."""

    def show(shell: InteractiveShell, *raised: Any, tb_offset: int | None = None) -> None:
        error, english = raised[1], raised[1].args
        if (shown := say_error(error)) != str(error):
            error.args = (shown,)
        try:  # %tb shows the whole of it, in English.
            shell.showtraceback(raised, exception_only=isinstance(error, ConfigError | LLMError))
        finally:
            error.args = english

    if shell := get_ipython():
        shell.set_custom_exc((HelloAgentsError,), show)


def _watch_for_swallowed_surprises() -> None:
    shell = get_ipython()
    if not shell:
        return
    shell.events.register("pre_run_cell", _forget_notice)
    shell.events.register("post_run_cell", _repeat_notice)
    if switches.is_on(switches.STRICT):
        shell.events.register("post_run_cell", _fail_on_surprises)


def _forget_notice(info: object) -> None:
    Mock.declined.clear()


def _repeat_notice(result: ExecutionResult | None) -> None:
    """A cell may parse the notice, score it or drop it, and show a result that looks real."""
    shell = get_ipython()
    if not (Mock.declined and result and shell and shell.history_manager):
        return
    outputs = shell.history_manager.outputs[result.execution_count or 0]
    if "[mock]" not in f"{outputs}{result.result}{result.error_in_exec}":
        print(say(NOT_AN_ANSWER), Mock.declined[0], sep="\n", file=sys.stderr)


def _fail_on_surprises(result: object) -> None:
    """An agent may catch the mock's refusal and go on. The cell must fail all the same."""
    if LessonMock.surprises:
        first = LessonMock.surprises[0]
        LessonMock.surprises.clear()
        raise HelloAgentsError(f"{first}. Add a rule, or use `with course.expect_no_rule():`.")
