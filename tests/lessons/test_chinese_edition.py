"""The course is whole in Chinese. `test_notebooks.py` holds each lesson against its twin."""

from pathlib import Path

import pytest

from helloagents_lite.cli.author.translation.command import find_pairs
from helloagents_lite.cli.notebooks import find_lessons
from helloagents_lite.course.language import chinese_of

ROOT = Path(__file__).parents[2]


def test_every_chapter_has_a_translation():
    """A contributed extra or project may come in one language."""
    lessons = [path for folder in ROOT.glob("notebooks/ch*") for path in find_lessons(folder)]
    assert lessons and [path.name for path in lessons if not chinese_of(path).exists()] == []


@pytest.mark.parametrize(
    "name", ["README.zh.md", "CONTRIBUTING.zh.md", "docs", "helloagents_lite/course/assets"]
)
def test_no_page_is_stale_without_saying_so(name):
    pairs = list(find_pairs(ROOT / name))
    assert pairs and [problem for pair in pairs for problem in pair.problems()] == []
