"""An argument bound with `partial` is neither shown to the model nor open to it."""

import functools
import json
import sqlite3
from dataclasses import dataclass
from functools import partial

import pytest

from helloagents_lite import ToolError, ToolRegistry, tool
from helloagents_lite.tools.mcp import connect, serving

KEY = "tide-0123456789"


def tides(token: str, port: str, **more):
    """Get the tides.

    Args:
        token: The office's key.
        port: The harbour.
    """
    if port == "nowhere":
        raise ValueError(f"404 at /tides?t={token}")
    return f"{port}: {token == KEY}"


async def later(token: str, port: str, **more):
    return tides(token, port)


later.__doc__ = tides.__doc__


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


class Office:
    @functools.wraps(tides, assigned=["__doc__"])
    def ask(self, token: str, port: str, **more):
        return tides(token, port)

    del ask.__wrapped__
    ours = functools.partialmethod(ask, token=KEY)


WAYS = {
    "keyword": partial(tides, token=KEY),
    "position": partial(tides, KEY),
    "nested": partial(logged(partial(tides, token=KEY)), units="m"),
    "renamed": functools.update_wrapper(partial(tides, KEY), tides),
    "method": partial(Office().ask, KEY),
    "partialmethod": Office().ours,
    "tool": partial(tool(tides), token=KEY),
    "async": partial(later, token=KEY),
}


def check(bound):
    registry = ToolRegistry([bound])
    assert bound.description == "Get the tides."
    assert bound.parameters.schema["properties"] == {
        "port": {"type": "string", "description": "The harbour."}
    }
    assert registry.execute_tool(bound.name, "Dover") == "Dover: True"
    with pytest.raises(ToolError, match="Unknown: token. The parameters are: port"):
        registry.execute_tool(bound.name, {"port": "Dover", "token": "mine"})
    with pytest.raises(ToolError, match=r"ValueError: 404 at /tides\?t=\*\*\*$"):
        registry.execute_tool(bound.name, "nowhere")
    shown = json.dumps(bound.schema) + repr(bound)
    assert KEY not in shown and "token" not in shown


@pytest.mark.parametrize("way", WAYS)
def test_however_it_is_bound(way):
    check(tool(WAYS[way]))


def test_on_either_side_of_mcp():
    with serving([WAYS["keyword"]]) as url, connect(url) as [remote]:
        check(remote)
    with serving([tides]) as url, connect(url) as [remote]:
        check(tool(partial(remote, token=KEY)))
        check(tool(partial(remote, KEY)))


def test_a_key_bound_into_kwargs_cannot_be_replaced():
    registry = ToolRegistry([partial(tides, KEY, account="ours")])
    assert registry.execute_tool("tides", {"port": "Dover", "days": 2}) == "Dover: True"
    with pytest.raises(ToolError, match="Unknown: account"):
        registry.execute_tool("tides", {"port": "Dover", "account": "theirs"})


def test_a_bound_parameter_may_have_any_annotation():
    def count(db: sqlite3.Connection, log: "NotImported", table: "str") -> "Nor":  # noqa: F821
        return table

    assert ToolRegistry([partial(count, db=None, log=None)]).execute_tool("count", "a") == "a"


def test_binding_keeps_a_tool_risky_and_keeps_its_name():
    bound = tool(partial(tool(tides, name="spend", risky=True), KEY))
    assert (bound.name, bound.risky) == ("spend", True)


def test_a_mistake_at_registration_does_not_show_the_value():
    @dataclass
    class Client:
        token: str

        def query(self, db: sqlite3.Connection, token=""):
            pass

    for wrong in [Client(KEY), partial(Client(KEY).query, token=KEY), partial(len, tokn=KEY)]:
        with pytest.raises(ToolError) as caught:
            tool(wrong)
        assert KEY not in str(caught.value)
