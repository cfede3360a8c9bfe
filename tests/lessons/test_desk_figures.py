"""Library Desk's published score is that of its recorded run, replayed and graded again."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_manual_gives_the_score_of_the_recording():
    # A process of its own, since other tests import copies of the project under the same name.
    command = [sys.executable, "-X", "utf8", ROOT / "benchmarks" / "desk_cases.py"]
    header, _, row, *_ = subprocess.check_output(command, encoding="utf-8").splitlines()
    manual = ROOT / "notebooks" / "projects" / "library_desk" / "README.md"
    assert {header, row} <= set(manual.read_text(encoding="utf-8").splitlines())
