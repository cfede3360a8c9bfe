"""Print the exam's ladder: the bare model, and the course's agent after each milestone.

python benchmarks/exam_ladder.py                 replay the course's recording
python benchmarks/exam_ladder.py --record FILE   ask the model in your `.env` for what FILE lacks
"""

import argparse
from pathlib import Path

from helloagents_lite import Config
from helloagents_lite.cli.learner.exam.page import WHOLE_PAPER
from helloagents_lite.course import exam
from helloagents_lite.course.exam.models import LiveModel, Model, RecordedModel
from helloagents_lite.evaluation import wilson_interval

RUNGS = {
    0: "The bare model",
    7: "7: the loop and the database",
    8: "8: documents and memory",
    9: "9: a context budget",
    10: "10: actions, with approval",
}


def climb(rung: int, model: Model, jobs: int) -> exam.Attempt:
    """A milestone skips the families that it has no means to pass. Refusing passes `missing`."""
    if not rung:
        return exam.sit(exam.bare_model, model, exam.draw(), jobs=jobs)
    families = ["missing", *(name for name, needs in exam.FAMILIES.items() if needs <= rung)]
    return exam.sit(exam.course_agent(rung), model, exam.draw().only(families), jobs=jobs)


def score_row(name: str, attempt: exam.Attempt) -> str:
    table = attempt.table()
    passed = table.groupby("language")["passed"].sum()
    rate, low, high = wilson_interval(passed.sum(), WHOLE_PAPER)
    tokens = (table["prompt_tokens"] + table["completion_tokens"]).mean()
    cells = [name, f"{passed.sum()} of {WHOLE_PAPER}", f"{rate:.0%} ({low:.0%} to {high:.0%})"]
    return _row([*cells, passed["en"], passed["zh"], f"{tokens:,.0f}"])


def family_row(name: str, attempt: exam.Attempt) -> str:
    passed = attempt.table().groupby("family", observed=True)["passed"].sum()
    return _row([name.partition(":")[0], *(passed.get(family, "–") for family in exam.FAMILIES)])


def _row(cells: list[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rungs", type=int, nargs="*", help=f"some of {list(RUNGS)}")
    parser.add_argument("--record", type=Path)
    parser.add_argument("--jobs", type=int, default=1, help="how many tasks run at once")
    options = parser.parse_args()
    live = LiveModel(Config.load()) if options.record else None
    model = RecordedModel(options.record, live) if live else exam.recording()
    attempts = {RUNGS[rung]: climb(rung, model, options.jobs) for rung in options.rungs or RUNGS}
    print(_row(["Agent", "Passed", "Score (95% interval)", "English", "Chinese", "Tokens a task"]))
    print("|---" + "|--:" * 5 + "|")
    print(*map(score_row, attempts, attempts.values()), sep="\n", end="\n\n")
    print(_row(["Agent", *exam.FAMILIES]))
    print("|---" + "|--:" * len(exam.FAMILIES) + "|")
    print(*map(family_row, attempts, attempts.values()), sep="\n")


if __name__ == "__main__":
    main()
