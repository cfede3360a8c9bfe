"""Print Library Desk's score on its held-out cases.

python benchmarks/desk_cases.py                 replay the app's recording
python benchmarks/desk_cases.py --record FILE   ask the model in your `.env` for what FILE lacks
"""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from helloagents_lite import Config, HelloAgentsLLM
from helloagents_lite.evaluation import load_cases, wilson_interval
from helloagents_lite.mock import Mock
from helloagents_lite.mock.recording import RECORDING_TIMEOUT, Recording

PROJECT = Path(__file__).resolve().parents[1] / "notebooks" / "projects" / "library_desk"
RECORDING = PROJECT / "data" / "app.recording.jsonl"
sys.path.insert(0, str(PROJECT))


def run(recording: Recording) -> pd.DataFrame:
    from library_desk import replay
    from library_desk.cases import run_cases
    from library_desk.clerk_tools import clerk_tools
    from library_desk.demo import add_demo_users
    from library_desk.settings import Settings
    from library_desk.shelves import Shelves

    with (
        TemporaryDirectory() as saved,
        closing(Shelves(Path(saved), Settings())) as shelves,
        clerk_tools(Settings()) as tools,
        Mock([recording]) as mock,
    ):
        add_demo_users(shelves)
        llm = HelloAgentsLLM(config=mock.llm.config, timeout=RECORDING_TIMEOUT)
        return run_cases(llm, shelves, tools, load_cases(replay.CASES), today=replay.TODAY)


def score_row(table: pd.DataFrame) -> str:
    passed, in_chinese = table["score"] == 1, table["id"].str.endswith("-zh")
    rate, low, high = wilson_interval(passed.sum(), len(table))
    groups = [passed, passed[~in_chinese], passed[in_chinese]]
    cells = [f"{group.sum()} of {len(group)}" for group in groups]
    cells.insert(1, f"{rate:.0%} ({low:.0%} to {high:.0%})")
    cells += [f"{table[name].sum():,}" for name in ("calls", "prompt_tokens", "completion_tokens")]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--record", type=Path)
    record = parser.parse_args().record
    table = run(Recording(record, Config.load()) if record else Recording(RECORDING))
    print("| Passed | Share (95% interval) | English | Chinese | Calls | Tokens in | Tokens out |")
    print("|--:" * 7 + "|", score_row(table), sep="\n")
    for row in table[table["score"] != 1].itertuples():
        print(f"\n{row.id}: {row.fault}\n  {row.answer}")
    if record:
        seconds = table["seconds"]
        print(
            f"\n{seconds.sum() / 60:.1f} minutes, and {seconds.median():.0f} s for the median case"
        )


if __name__ == "__main__":
    main()
