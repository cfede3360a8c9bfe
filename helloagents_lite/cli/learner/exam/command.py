"""Choose what `exam` does, and do it from the workbook, where its `.env` and language are found."""

import argparse
import os
from contextlib import chdir
from pathlib import Path

from ....course import exam, switches
from ....course.exam.models import LiveModel
from ....course.exam.paper import SEED
from ....errors import HelloAgentsError
from ..model.asking import tell
from .milestone import try_milestone
from .options import CLASS_SECONDS, refuse_unused
from .readiness import own_model, refuse_if_unready
from .sitting import sit_paper

INTERRUPTED = 130  # a shell's status for Ctrl-C


def run_exam(options: argparse.Namespace) -> int:
    refuse_unused(options)
    if options.lang:
        os.environ[switches.LANGUAGE] = options.lang
    with chdir(options.workbook if options.workbook.is_dir() else "."):
        try:
            return 0 if _run(options, options.workbook / "exams") else 1
        except KeyboardInterrupt:
            tell("Stopped.")
            return INTERRUPTED


def _run(options: argparse.Namespace, exams: Path) -> bool:
    jobs = options.jobs or 1
    if submissions := vars(options)["class"]:
        from ...teacher.grading.exam import examine_class

        choices = {name: vars(options)[name] for name in ("seed", "tasks", "out", "no_sandbox")}
        seconds = CLASS_SECONDS if options.seconds is None else options.seconds
        examine_class(submissions, seconds=seconds, jobs=jobs, **choices)
        return True
    if options.replay:
        recording, paper = exam.recording(), exam.draw().only(first=options.tasks)
        tell(f"Replaying the course's agent, on a recording of {recording.name}.")
        return sit_paper(exam.course_agent(), recording, paper, exams, jobs, yes=True)
    agent = _agent(options.agent, options.workbook)
    if options.take is not None:
        exam.take(options.take, agent)
        return True
    if options.milestone is not None:
        return try_milestone(options.milestone, agent, exams, options)
    if switches.is_on(switches.MOCK):
        tell(f"{switches.MOCK} is set, so your settings are not used.")
    if not (llm := own_model()):
        raise HelloAgentsError(
            "The exam needs a real model. Connect one with `python start.py model`. With none, "
            "`--milestone 7` checks your agent, and `--replay` shows the course's agent at work."
        )
    refuse_if_unready(agent)
    paper = exam.draw(options.seed or SEED, practice=options.practice).only(first=options.tasks)
    return sit_paper(agent, LiveModel(llm.config), paper, exams, jobs, options.yes)


def _agent(named: Path | None, workbook: Path) -> Path:
    if not (named or workbook.is_dir()):
        raise HelloAgentsError(
            f"There is no workbook in {workbook}. Make it with `python start.py`, "
            "or name yours with --workbook."
        )
    agent = named or exam.my_agent(workbook)
    if not (agent / "agent.py").is_file():
        raise HelloAgentsError(f"There is no agent.py in {agent}.")
    return agent
