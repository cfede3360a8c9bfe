"""Rows keep their columns, and passages their header."""

import random

import pytest

from helloagents_lite.memory.tables import passages, table_lines
from helloagents_lite.memory.text import CHUNK, chunks

HEADERS = {
    "plain": "name | pay | tip\n",
    "caption": "Wages in May\n\nname | pay | tip\n",
    "empty corner": " | pay | tip\n",
    "titles": "Wages |  | \nExported | 1 May | \nname | pay | tip\n",
    "double": "name | yuan | yuan\nname | pay | tip\n",
}


@pytest.mark.parametrize("header", HEADERS.values(), ids=HEADERS)
def test_each_row_is_whole_and_under_its_header_once(header):
    rng = random.Random(0)
    rows = [f"员工{n} | {n} | " + "Good. 很好。" * rng.randint(0, 20) + "!" for n in range(300)]
    first, *table, last = passages("Before.\n\n\n" + header + "\n".join(rows) + "\n\nAfter.")
    assert (first, last) == ("Before.", "After.")
    assert all(piece.startswith(header) and len(piece) <= CHUNK for piece in table)
    assert [row for piece in table for row in piece.removeprefix(header).split("\n")] == rows


def sheet(*rows):
    return "".join(table_lines([(cell, 1, 1) for cell in row.split(",")] for row in rows))


WAGES = ["name,pay,tip", *(f"员工{n},{n},5" for n in range(200))]
TEAMS = ["name,team,city", *(f"Ann{n},Sales,成都" for n in range(200))]


@pytest.mark.parametrize("first", [WAGES, TEAMS], ids=["numbers", "words"])
@pytest.mark.parametrize(
    "top", [["", "item,price,stock"], ["", "", "Stock", "", "name,2023,2024"], ["", "物品,单价"]]
)
def test_a_table_lower_on_the_sheet_has_its_own_header(first, top):
    text = sheet(*first, *top, *(f"tea{n},1.5,9" for n in range(200)))
    lower = [piece for piece in passages(text) if "tea1" in piece]
    header = top[-1].replace(",", " | ")
    assert len(lower) > 1 and all(header in piece and "员工" not in piece for piece in lower)
    assert not any("pay" in piece or "team" in piece for piece in lower)


@pytest.mark.parametrize("rows", [WAGES, TEAMS], ids=["numbers", "words"])
@pytest.mark.parametrize("gap", [[""], ["", "North"], ["North"]])
def test_a_gap_inside_a_table_does_not_end_it(rows, gap):
    text = sheet(rows[0], "", *rows[1:50], *gap, *rows[50:])
    assert all(piece.startswith(rows[0].replace(",", " | ")) for piece in passages(text))


def test_a_markdown_table_carries_its_header_too():
    table = "|name|pay|\n|---|---|\n" + "".join(f"|p{n}|{n}|\n" for n in range(300))
    pieces = list(passages(table))
    assert len(pieces) > 1 and all(piece.startswith("|name|pay|\n") for piece in pieces)


def test_prose_is_cut_as_ever():
    prose = "Either a | b will do.\nOr else c.\n\n" * 100
    assert list(passages(prose)) == list(chunks(prose))


@pytest.mark.parametrize("seed", range(20))
def test_no_word_is_lost_from_any_mixture(seed):
    rng = random.Random(seed)
    gaps = rng.choices([" ", " | ", " |\n| ", "\n", "\n\n"], rng.choices([1, 20, 900], k=5), k=2000)
    text = "".join(f"w{n}{gap}" for n, gap in enumerate(gaps))
    assert set(" ".join(passages(text)).split()) == set(text.split())


@pytest.mark.parametrize("seed", range(20))
def test_merged_cells_fill_the_places_that_they_cover(seed):
    rng, size = random.Random(seed), 6
    grid, rows = {}, [[] for _ in range(size)]
    for top, left in ((top, left) for top in range(size) for left in range(size)):
        if (top, left) not in grid:
            free = next(n for n in range(left, size + 1) if n == size or (top, n) in grid) - left
            height, width = rng.randint(1, size - top), rng.randint(1, free)
            rows[top].append((name := f"{top}-{left}", height, width))
            grid |= {(top + y, left + x): name for y in range(height) for x in range(width)}
    lines = "".join(table_lines(rows)).strip().split("\n")
    assert lines == [" | ".join(grid[y, x] for x in range(size)) for y in range(size)]
