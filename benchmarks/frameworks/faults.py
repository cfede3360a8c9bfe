"""Give each contestant each fault, in a process of its own, and see how the run ends."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from script import go_in_circles, travel
from tables import print_table, progress
from trial import Report, run_trial

from helloagents_lite.course import Mock
from helloagents_lite.mock.rules import Rule

ALWAYS = 1000  # times; more than any contestant asks


@dataclass(frozen=True)
class Fault:
    name: str
    server: str = ""  # a name for `Mock.inject`
    times: int = 1
    tool: str = ""  # a name for `journey.make_tool`
    rule: Rule = travel
    steps: int = 4
    context_window: int = 128_000
    stalls: bool = False

    @property
    def lasts(self) -> bool:
        """Whether it never passes, so that no agent could reach the answer."""
        return self.times == ALWAYS


FAULTS = [
    Fault("429", server="rate_limit"),
    Fault("500", server="server_error"),
    Fault("dropped connection", server="dropped_connection"),
    Fault("empty `choices`", server="empty_choices"),
    Fault("error inside a 200", server="error_in_200"),
    Fault("silent server", server="silence", stalls=True),
    Fault("unknown tool", server="unknown_tool"),
    Fault("wrong parameter", server="wrong_arguments"),
    Fault("arguments not JSON", server="bad_arguments"),
    Fault("arguments cut off", server="cut_arguments"),
    Fault("arguments as an object", server="object_arguments"),
    Fault("missing call id", server="missing_ids"),
    Fault("repeated call id", server="repeated_ids", times=2),
    Fault("tool raises", tool="tool_raises"),
    Fault("tool hangs", tool="tool_hangs", stalls=True),
    Fault("huge tool result", tool="huge_result"),
    Fault("context overflows", tool="long_results", steps=12, context_window=16_000),
    Fault("bad key", server="bad_key", times=ALWAYS),
    Fault("no balance", server="no_balance", times=ALWAYS),
    Fault("unknown model", server="unknown_model", times=ALWAYS),
    Fault("web page, not JSON", server="web_page", times=ALWAYS),
    Fault("same call for ever", rule=go_in_circles, times=ALWAYS),
]


class Verdict(NamedTuple):
    handled: bool
    what_happened: str

    def __str__(self) -> str:
        return f"{'✓' if self.handled else '✗'} {self.what_happened}"


def judge(fault: Fault, report: Report, requests: int) -> Verdict:
    if report.timed_out:
        return Verdict(False, "out of time")
    if fault.lasts:
        return Verdict(not report.is_crash, f"{report.error or 'stopped'} ({requests})")
    return Verdict(
        report.is_right, report.error or ("answered" if report.is_right else "wrong answer")
    )


def try_fault(contestant: str, fault: Fault, limit: float) -> Verdict:
    with Mock([fault.rule], context_window=fault.context_window) as mock:
        if fault.server:
            mock.inject(fault.server, fault.times)
        [report] = run_trial(contestant, mock.url, [fault.steps], limit, fault.tool)
    verdict = judge(fault, report, len(mock.requests))
    progress(f"{contestant}, {fault.name}: {verdict} {' '.join(report.message.split()):.160}")
    return verdict


def faults_handled(contestants: Sequence[str], limit: float) -> None:
    # A stalled run uses no CPU, so those all wait together while the rest share the cores.
    with ThreadPoolExecutor(len(FAULTS)) as waiting, ThreadPoolExecutor(os.cpu_count()) as working:
        trials = {
            (name, fault): (waiting if fault.stalls else working).submit(
                try_fault, name, fault, limit
            )
            for fault in FAULTS
            for name in contestants
        }
    verdicts = {key: trial.result() for key, trial in trials.items()}
    rows = [[fault.name, *(str(verdicts[name, fault]) for name in contestants)] for fault in FAULTS]
    totals = [sum(verdicts[name, fault].handled for fault in FAULTS) for name in contestants]
    print_table(
        "Faults handled",
        ["Fault", *contestants],
        [*rows, [f"**Handled, of {len(FAULTS)}**", *(f"**{total}**" for total in totals)]],
        f"Handled means that within {limit:g} s the run ends as well as it could. If the fault "
        "passes, that is with the right answer. If it lasts, it is with a stop, or any error but "
        "a crash (`AttributeError`, `IndexError`, `KeyError` or `TypeError`). "
        "A lasting fault shows in brackets how many requests were sent.",
        align="---",
    )
