"""The book is made by libraries, with little code of ours around them."""

from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_book_takes_at_most_600_lines_of_python():
    sources = [file.read_text(encoding="utf-8") for file in DOCS.rglob("*.py")]
    assert 0 < sum(len(source.splitlines()) for source in sources) <= 600
