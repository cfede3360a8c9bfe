"""The book is made by libraries, with little code of ours around them."""

from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
MOST_LINES = {"hooks": 600, "downloads": 300, "runtime": 300, "runner": 150}


@pytest.mark.parametrize(("folder", "most"), MOST_LINES.items())
def test_the_book_takes_few_lines_of_python(folder, most):
    sources = [file.read_text(encoding="utf-8") for file in (DOCS / folder).rglob("*.py")]
    assert 0 < sum(len(source.splitlines()) for source in sources) <= most
