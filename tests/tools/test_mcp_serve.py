"""`serve` and `serving`, as the official client sees them."""

import asyncio
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from helloagents_lite import Agent, ToolError, tool
from helloagents_lite.course import Call, Mock
from helloagents_lite.tools.mcp import connect, serve, serving

OURS = str(Path(__file__).with_name("mcp_servers") / "ours.py")


def divide(a: int, b: int) -> dict:
    """Divide a by b."""
    return {"quotient": a / b}


def official(url, *calls, mode="auto"):
    async def session():
        async with (
            httpx2.AsyncClient(trust_env=False, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            results = [await client.call_tool(*call) for call in calls]
            return (await client.list_tools()).tools, [
                (result.is_error, result.content[0].text) for result in results
            ]

    return asyncio.run(session())


def test_a_script_serves_over_stdio_and_its_prints_go_to_stderr():
    async def session(log):
        command = StdioServerParameters(command=sys.executable, args=[OURS])
        async with Client(stdio_client(command, log)) as client:
            return client.server_info.name, await client.call_tool("greet", {"name": "成都"})

    with open("log.txt", "w", encoding="utf-8") as log:
        name, result = asyncio.run(session(log))
    assert (name, result.content[0].text) == ("greeter", "你好, 成都")
    assert "must not reach" in Path("log.txt").read_text(encoding="utf-8")


def test_a_script_serves_over_http():
    with subprocess.Popen([sys.executable, OURS, "0"], stdout=subprocess.PIPE, text=True) as child:
        try:
            url = child.stdout.readline().split()[2].rstrip(".")
            assert official(url, ("greet", {"name": "Li"}))[1] == [(False, "你好, Li")]
        finally:
            child.kill()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_both_generations_of_client_get_schemas_results_and_errors(mode):
    calls = [("divide", {"a": 6, "b": 3}), ("divide", {"a": 1, "b": 0}), ("divide", {}), ("x", {})]
    with serving([divide]) as url:
        [offered], [good, *bad] = official(url, *calls, mode=mode)
    assert offered.description == "Divide a by b."
    assert offered.input_schema == tool(divide).parameters.schema
    assert good == (False, '{"quotient": 2.0}')
    assert [(failed, text.split()[0]) for failed, text in bad] == [
        (True, "ZeroDivisionError:"),
        (True, "Wrong"),
        (True, "Unknown"),
    ]


def test_a_known_key_does_not_reach_a_client(monkeypatch):
    monkeypatch.setenv("RAIL_API_KEY", key := "rail-0123456789abcdef")
    with serving([tool(lambda: f"key={key}", name="settings")]) as url:
        assert official(url, ("settings", {}))[1] == [(False, "key=[key]")]


def test_a_tool_that_hangs_is_reported():
    release = threading.Event()
    with serving([tool(lambda: release.wait(), name="hang")], tool_timeout=0.1) as url:
        _, [(failed, text)] = official(url, ("hang", {}))
    release.set()
    assert failed and "timed out" in text


def test_a_risky_tool_needs_a_yes_on_both_sides():
    paid = []

    @tool(risky=True)
    def pay(yuan: int):
        paid.append(yuan)

    with pytest.raises(ToolError, match="risky pay"), serving([pay]):
        pass
    with serving([pay], approve=lambda name, arguments: arguments["yuan"] < 100 or "no") as url:
        _, results = official(url, ("pay", {"yuan": 5}), ("pay", {"yuan": 500}))
        rule = [lambda request: "Done." if request.results else Call("pay", yuan=7)]
        with connect(url) as tools, Mock(rule) as mock:
            Agent(mock.llm, tools=tools).run("Pay.")
    assert [failed for failed, _ in results] == [False, True]
    assert paid == [5]


def test_it_is_for_this_computer_only():
    with serving([divide]) as url, httpx2.Client(trust_env=False) as http:
        assert urlsplit(url).hostname == "127.0.0.1"
        assert http.post(url, json={}, headers={"Origin": "https://a.example"}).status_code == 403
        assert http.post(url, json={}, headers={"Host": "a.example"}).status_code == 421
        with pytest.raises(ToolError, match="Cannot listen"), serving([], port=urlsplit(url).port):
            pass


def test_stdio_in_a_notebook_says_what_to_use():
    async def cell():
        serve([divide])

    with pytest.raises(ToolError, match="with serving"):
        asyncio.run(cell())
