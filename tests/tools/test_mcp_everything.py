"""`connect`, against the protocol's reference server. Only tools that stay local are called."""

import json
import subprocess
from pathlib import Path

import pytest

from helloagents_lite import Agent, ReActAgent, ToolError, ToolRegistry
from helloagents_lite.course import Call, Mock
from helloagents_lite.tools.mcp import connect

pytestmark = pytest.mark.full
PACKAGE, VERSION = "@modelcontextprotocol/server-everything", "2026.8.31"
LOOPBACK_ONLY = Path(__file__).with_name("mcp_servers") / "loopback_only.cjs"


@pytest.fixture(scope="module")
def script(from_npm):
    return from_npm(PACKAGE, VERSION) / "dist" / "index.js"


@pytest.fixture(params=["stdio", "http"])
def server(request, script):
    if request.param == "stdio":
        yield ["node", script, "stdio"]
        return
    command = ["node", "--require", LOOPBACK_ONLY, script, "streamableHttp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            bound = json.loads(next(line for line in child.stdout if line.startswith("{")))
            assert bound["address"] == "127.0.0.1"
            yield f"http://127.0.0.1:{bound['port']}/mcp"
        finally:
            child.kill()


def adder(request):
    if request.tools:
        return request.results[-1][1] if request.results else Call("get-sum", a=2, b=3)
    if request.user.startswith("Observation"):
        return f"Action: Finish[{request.user}]"
    return "Action: get-sum[2, 3]"


def test_its_tools_are_ordinary_tools(server):
    with connect(server) as found, Mock([adder]) as mock:
        for kind in (Agent, ReActAgent):
            assert "2 and 3 is 5" in kind(mock.llm, tools=found).run("Add 2 and 3.")
        run = ToolRegistry(found).execute_tool
        assert run("echo", "成都 🐼") == "Echo: 成都 🐼"
        assert len(run("echo", "x" * 50_000)) == 50_006
        assert "[image/png data, not shown]" in run("get-tiny-image")
        assert run("get-resource-links", {"count": 2}).count("[link to ") == 2
        assert "temperature" in json.loads(run("get-structured-content", "Chicago"))
        with pytest.raises(ToolError, match="is no number"):
            run("get-sum", "two, three")


def test_a_long_operation_times_out(server):
    with connect(server, timeout=0.5) as found, pytest.raises(ToolError, match="did not answer"):
        ToolRegistry(found)["trigger-long-running-operation"](duration=60, steps=2)
