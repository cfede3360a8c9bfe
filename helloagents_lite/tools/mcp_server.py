"""Offer ordinary tools to MCP clients. `tools.mcp` exports `serve` and `serving`."""

import asyncio
import socket
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from copy import deepcopy
from functools import partial
from typing import Any

import anyio
import uvicorn
from mcp import stdio_server, types
from mcp.server import Server

from ..errors import ToolError
from ..keys import hide_keys
from ..messages import Json
from .base import Approve, Tool, may_run
from .calling import call_within
from .registry import ToolRegistry
from .results import as_text


def serve(
    tools: Iterable[Any],
    *,
    name: str = "helloagents",
    port: int | None = None,
    approve: Approve | None = None,
    tool_timeout: float | None = 30,
) -> None:
    """Be an MCP server, until the client leaves or you press Ctrl-C. It ends a script.

    Args:
        tools: Whatever an agent takes as tools.
        name: What the server calls itself.
        port: Serve at `http://127.0.0.1:PORT/mcp`, in place of stdin and stdout.
        approve: Needed for risky tools. One runs only if `approve(name, arguments)` is `True`.
        tool_timeout: Seconds after which the client is told that a tool hangs.
    """
    with suppress(KeyboardInterrupt):
        if port is None:
            with suppress(RuntimeError):
                asyncio.get_running_loop()
                raise ToolError("In a notebook, use `with serving(tools) as url:` instead.")
            anyio.run(_over_stdio, _server(tools, name, approve, tool_timeout))
            return
        with serving(
            tools, name=name, port=port, approve=approve, tool_timeout=tool_timeout
        ) as url:
            print(f"Serving at {url}. Press Ctrl-C to stop.", flush=True)
            while True:
                time.sleep(0.2)


@contextmanager
def serving(
    tools: Iterable[Any],
    *,
    name: str = "helloagents",
    port: int = 0,
    approve: Approve | None = None,
    tool_timeout: float | None = 30,
) -> Iterator[str]:
    """Like `serve` with a port, but in the background of a `with` block, which gives the URL.

    Only this computer can reach it. Port 0 means any free port.
    """
    # The SDK refuses other hosts' names and origins, so a web page cannot call the tools.
    app = _server(tools, name, approve, tool_timeout).streamable_http_app(
        json_response=True, stateless_http=True
    )
    http = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", access_log=False))
    http.config.timeout_graceful_shutdown = 1
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise ToolError(f"Cannot listen on port {port}: {error}. Choose another.") from None
    # asyncio sets this only on sockets that it makes. Without it each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread = threading.Thread(target=http.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while thread.is_alive() and not http.started:
                time.sleep(0.01)
            yield url
        finally:
            http.should_exit = True
            thread.join()


async def _over_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        with redirect_stdout(sys.stderr):  # A tool's `print` would land among the messages.
            await server.run(incoming, outgoing, server.create_initialization_options())


def _server(
    tools: Iterable[Any], name: str, approve: Approve | None, timeout: float | None
) -> Server[Any]:
    registry, one_at_a_time = ToolRegistry(tools), threading.Lock()
    if not approve and (risky := [each.name for each in registry if each.risky]):
        raise ToolError(
            f"Any client could run the risky {', '.join(risky)}. Leave it out, or pass "
            "approve=, a function of the name and the arguments that returns True to allow a call."
        )

    def run(tool: Tool, arguments: Json) -> str:
        work = registry.prepare(tool.name, deepcopy(arguments))
        with one_at_a_time if tool.risky else nullcontext():
            if not may_run(tool, arguments, approve):
                raise ToolError(f"{tool.name} was not approved, so it was not run.")
            return call_within(None if tool.has_own_limits else timeout, work)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(each) for each in registry])

    async def call_tool(context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            work = partial(run, registry[call.name], call.arguments or {})
            text, failed = await anyio.to_thread.run_sync(work, abandon_on_cancel=True), False
        except ToolError as error:
            text, failed = as_text(str(error)), True
        content = types.TextContent(text=hide_keys(text))
        return types.CallToolResult(content=[content], is_error=failed)

    return Server(name, on_list_tools=list_tools, on_call_tool=call_tool)


def _describe(tool: Tool) -> types.Tool:
    warning = types.ToolAnnotations(read_only_hint=False, destructive_hint=True)
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.parameters.schema,
        annotations=warning if tool.risky else None,
    )
