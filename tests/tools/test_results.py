"""A tool's result reaches the model whole."""

import itertools
import json
import sqlite3
from collections import deque, namedtuple
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

from helloagents_lite import ToolError, ToolRegistry, tool

MANY = list(range(3000))
DAYS = pd.to_datetime(["2026-05-01", None])


@dataclass
class Report:
    values: object


def sent(value):
    return ToolRegistry([tool(lambda: value, name="give")]).execute_tool("give")


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (pd.DataFrame({"n": MANY}), {"columns": ["n"], "rows": [[n] for n in MANY]}),
        (
            pd.DataFrame({"day": DAYS, "n": [2**60, 1], "x": [1 / 3, None]}),
            {
                "columns": ["day", "n", "x"],
                "rows": [["2026-05-01T00:00:00", 2**60, 1 / 3], [None, 1, None]],
            },
        ),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {"columns": ["a", "a"], "rows": [[1, 2]]}),
        (
            pd.DataFrame({"city": ["成都"] * 2, "yuan": [1, 2]}).groupby("city").yuan.sum(),
            {"columns": ["city", "yuan"], "rows": [["成都", 3]]},
        ),
        (pd.Index(MANY), MANY),
        ([pd.NaT, pd.NA], [None, None]),
        ({"found": Report(np.arange(3000))}, {"found": {"values": MANY}}),
        ({np.int64(1): np.bool_(True), date(2026, 5, 1): 0}, {"1": True, "2026-05-01": 0}),
        (np.array(["2026-05-01"], "datetime64[ns]"), ["2026-05-01T00:00:00.000000000"]),
        ((n for n in MANY), MANY),
        (range(3000), MANY),
        ({7}, [7]),
        (deque([1]), [1]),
        ({"a": 1}.items(), [["a", 1]]),
        (MappingProxyType({"a": 1}), {"a": 1}),
        ([namedtuple("Fare", "train yuan")("G1", 5)], [{"train": "G1", "yuan": 5}]),
        ([object()], ["[object object, not shown]"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_is_sent_as_json(value, wanted):
    assert json.loads(sent(value)) == wanted


def test_a_cursor_gives_its_rows():
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        assert sent(db.execute("SELECT 1 AS n")) == '[{"n": 1}]'


def test_an_async_generator_is_read_to_its_end():
    async def pages():
        yield "a"
        yield "b"

    assert ToolRegistry([pages]).execute_tool("pages") == '["a", "b"]'


def test_an_endless_generator_is_refused():
    with pytest.raises(ToolError, match="over 100,000 items"):
        sent(itertools.count())
