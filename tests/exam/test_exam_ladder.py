"""The published scores are those of the recorded run, replayed and graded again."""

from pathlib import Path

import pytest

from helloagents_lite import course
from helloagents_lite.course import exam

ROOT = Path(__file__).parents[2]
ladder = course.load(ROOT / "benchmarks" / "exam_ladder.py")


@pytest.mark.full
@pytest.mark.parametrize("rung", ladder.RUNGS)
def test_a_rung_of_the_ladder_is_what_the_manual_says(rung):
    attempt, name = ladder.climb(rung, exam.recording(), jobs=8), ladder.RUNGS[rung]
    manual = (ROOT / "docs" / "measurements.md").read_text(encoding="utf-8").splitlines()
    assert ladder.score_row(name, attempt) in manual
    assert ladder.family_row(name, attempt) in manual
    if rung in (min(ladder.RUNGS), max(ladder.RUNGS)):
        for page in ("README.md", "README.zh.md", "docs/index.md"):
            assert f" {attempt.score().estimate:.0%}" in (ROOT / page).read_text(encoding="utf-8")
