"""Use the tools of an MCP server as ordinary tools, and offer yours to any MCP client."""

import atexit
import json
import os
import re
import tempfile
import zlib
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, suppress
from typing import Any, BinaryIO, cast

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, ConnectionClosedError, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from ..config import is_loopback
from ..errors import ToolError
from ..keys import remember_secrets
from ..messages import Json
from ..threads import wait_for
from .base import GOOD_NAME, Tool
from .json_schema import for_providers
from .mcp_server import serve, serving
from .results import as_text, without

__all__ = ["connect", "serve", "serving"]

MAX_TOOLS = 5_000
MAX_EVENT_BYTES = 50_000_000
Command = Sequence[str | os.PathLike[str]]


def connect(
    server: Command | str,
    *,
    prefix: str = "",
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float = 60,
    start_timeout: float = 120,
) -> AbstractContextManager[list[Tool]]:
    """Give an MCP server's tools, for as long as the `with` block lasts.

    Args:
        server: A command to start, such as `[sys.executable, "server.py"]`, or a URL.
        prefix: With `"rail"`, the tool `search` is called `rail_search`.
        env: Variables for a command. Of yours it gets only basics such as `PATH`, and no key.
        headers: HTTP headers for a URL, such as `Authorization`.
        timeout: Seconds to wait for each call.
        start_timeout: Seconds to wait for the server to start and list its tools.

    Raises:
        ToolError: The server cannot be started or reached, or does not answer.
    """
    is_url = isinstance(server, str) and re.match(r"https?://[^/]", server)
    if not is_url and not (isinstance(server, list | tuple) and server):
        raise ToolError(
            'Give a command as a list, such as [sys.executable, "server.py"], '
            "or a URL that starts with http:// or https://."
        )
    if (env and is_url) or (headers and not is_url):
        raise ToolError("`env` is for a command, and `headers` is for a URL.")
    remember_secrets({"server": server, **(env or headers or {})})
    return _Connection(server, prefix, dict(env or headers or {}), timeout, start_timeout)


class _Connection(AbstractContextManager[list[Tool]]):
    """The SDK is async and a notebook's event loop is busy, so the client gets its own thread."""

    def __init__(
        self, server: Command | str, prefix: str, settings: Json, timeout: float, start: float
    ) -> None:
        self.server, self.prefix, self.settings = server, prefix, settings
        self.timeout, self.start_timeout = timeout, start
        self.cleanup, self.is_open, self.name, self.status = ExitStack(), False, "", ""

    def __iter__(self) -> Iterator[Tool]:
        raise ToolError("The tools come from a block: `with connect(server) as tools:`.")

    def __enter__(self) -> list[Tool]:
        with ExitStack() as cleanup:
            self.log = cleanup.enter_context(tempfile.TemporaryFile("a+", encoding="utf-8"))
            self.portal = cleanup.enter_context(start_blocking_portal())
            ready: Future[list[types.Tool]] = Future()
            self.leave = self.portal.call(anyio.Event)
            cleanup.callback(self._stop, self.portal.start_task_soon(self._stay_connected, ready))
            try:
                offered = {each.name: each for each in wait_for(ready, self.start_timeout)}
                names = _usable_names(list(offered), self.prefix)
                tools = list(map(self._as_tool, offered.values(), names))
            except TimeoutError:
                raise self._error(
                    f"did not start within {self.start_timeout:g} s. Check that it is an MCP "
                    "server, or raise start_timeout."
                ) from None
            except Exception as error:
                advice = "Check the URL, its key, and that the server is running."
                if not isinstance(self.server, str):
                    advice = f"Check that {self.server[0]} is installed, and runs in a terminal."
                raise self._error(f"could not start: {_cause(error)}. {advice}") from None
            self.cleanup.push(cleanup.pop_all())
        atexit.register(self.cleanup.close)  # for a block that a notebook enters and never leaves
        self.is_open = True
        return tools

    def __exit__(self, *error: object) -> None:
        self.cleanup.close()
        atexit.unregister(self.cleanup.close)

    def _stop(self, connected: Future[None]) -> None:
        """Say goodbye if there is time. Cancelled or not, the SDK then ends the process."""
        was_open, self.is_open = self.is_open, False
        try:
            self.portal.call(self.leave.set)
            wait([connected], 2 if was_open else 0)
        finally:
            self.portal.call(self.portal.stop, True)

    async def _stay_connected(self, ready: Future[list[types.Tool]]) -> None:
        try:
            # The model reads the text of a result, so its output schema does not matter to us.
            async with Client(self._transport(), validate_tool_results=False) as self.client:
                self.name = self.client.server_info.name if self.client.server_info else ""
                ready.set_result(await _list_tools(self.client))
                await self.leave.wait()
        except Exception as error:
            if not ready.done():
                ready.set_exception(error)

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        if not isinstance(self.server, str):
            program, *arguments = map(str, self.server)
            env = {"PYTHONIOENCODING": "utf-8"} | {k: str(v) for k, v in self.settings.items()}
            command = StdioServerParameters(command=program, args=arguments, env=env)
            async with stdio_client(command, errlog=self.log) as streams:
                yield streams
            return
        async with (
            httpx2.AsyncClient(
                headers=self.settings,
                timeout=httpx2.Timeout(None, connect=10),  # `wait_for` keeps the other deadlines
                trust_env=not is_loopback(self.server),
                event_hooks={"response": [self._note_status]},
            ) as http,
            streamable_http_client(
                self.server,
                http_client=http,
                max_sse_event_size=MAX_EVENT_BYTES,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK's errors leave out the status, which is what tells a wrong key from a bug."""
        if response.request.method == "POST":
            self.status = f"HTTP {response.status_code}" if response.is_error else ""

    def _as_tool(self, remote: types.Tool, name: str) -> Tool:
        names = list(for_providers(remote.input_schema)["properties"])

        def call(*values: Any, **arguments: Any) -> str:
            if len(values) > len(names):
                raise ToolError(f"Too many arguments for {name}({', '.join(names)}).")
            return self._call(remote.name, dict(zip(names, values, strict=False)) | arguments)

        vars(call)["mcp_schema"] = remote.input_schema
        # A registry lets a function replace its older self. Another server's tool is not that.
        call.__qualname__ = f"mcp_{_digest(repr(self.server))}.{remote.name}"
        hints = remote.annotations or types.ToolAnnotations()
        writes = hints.read_only_hint is False and hints.destructive_hint is not False
        risky = writes or bool(hints.destructive_hint and not hints.read_only_hint)
        return Tool(call, name, remote.description or remote.title or remote.name, risky)

    def _call(self, name: str, arguments: Json) -> str:
        if not self.is_open:
            raise ToolError(f"The connection is closed. Use {name} inside its `with` block.")
        try:
            calling = self.portal.start_task_soon(self.client.call_tool, name, arguments)
            try:
                result = wait_for(calling, self.timeout)
            finally:
                calling.cancel()  # After a timeout or Ctrl-C, this asks the server to give up.
        except TimeoutError:
            late = f"did not answer within {self.timeout:g} s. The call may still take effect."
            raise self._error(late) from None
        except (ConnectionClosedError, CancelledError):
            gone = "has stopped or cannot be reached. The call may or may not have taken effect."
            raise self._error(gone) from None
        except Exception as error:
            raise self._error(f"could not run {name}: {_cause(error)}.") from None
        if result.is_error:
            raise ToolError(self._without_keys(_text_of(result)))
        return _text_of(result)

    def _error(self, problem: str) -> ToolError:
        """Say what went wrong, with the end of what the server wrote to stderr."""
        said = self.status
        if not self.log.closed:
            written = cast(BinaryIO, self.log.buffer)
            written.seek(max(0, os.fstat(self.log.fileno()).st_size - 20_000))
            said += written.read(20_000).decode(errors="replace").strip()
        who = f"The MCP server {self.name!r:.60}" if self.name else "The MCP server"
        ending = f" Its last words: {self._without_keys(said)[-600:]}" if said else ""
        return ToolError(self._without_keys(f"{who} {problem}") + ending)

    def _without_keys(self, text: str) -> str:
        words = " ".join(map(str, self.settings.values())).split()
        if isinstance(self.server, str):
            words += re.findall(r"=([^&]+)", self.server.partition("?")[2])
        return without(words, text)


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"{error!s:.600}".rstrip(".") or type(error).__name__


async def _list_tools(client: Client) -> list[types.Tool]:
    """Read every page. "" is a valid cursor, but some servers mean "the end" by it."""
    tools: list[types.Tool] = []
    cursor, seen = None, set[str | None]()
    while cursor not in seen:
        seen.add(cursor)
        try:
            page = await client.list_tools(cursor=cursor)
        except MCPError as error:
            if (cursor, error.code) in [(None, types.METHOD_NOT_FOUND), ("", types.INVALID_PARAMS)]:
                return tools
            raise
        tools, cursor = tools + page.tools, page.next_cursor
        if len(tools) > MAX_TOOLS:
            break
        if cursor is None or {cursor, ""} <= seen:  # after "", it has started again
            return tools
    raise ToolError(f"its list of tools goes in circles, or is longer than {MAX_TOOLS:,}")


def _usable_names(names: list[str], prefix: str) -> list[str]:
    """MCP allows names that providers refuse, such as `files.read`. A good name never changes."""
    wanted = [f"{prefix}_{name}" if prefix else name for name in names]
    good = set(filter(GOOD_NAME.fullmatch, wanted))
    taken, usable = set(good), []
    for name in wanted:
        plain = name if name in good else re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_")
        if name not in good and (plain in taken or not 0 < len(plain) <= 64):
            plain = f"{plain[:55] or 'tool'}_{_digest(name)}"
        taken.add(plain)
        usable.append(plain)
    return usable


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _text_of(result: types.CallToolResult) -> str:
    """A tool message holds only text, so a picture or a file is named, and not sent."""
    pieces = []
    for block in result.content:
        item = block.resource if isinstance(block, types.EmbeddedResource) else block
        if isinstance(item, types.TextContent | types.TextResourceContents):
            pieces.append(item.text)
        elif isinstance(item, types.ResourceLink):
            pieces.append(f"[link to {item.name}: {item.uri}] {item.description or ''}".strip())
        else:
            place = f" at {item.uri}" if isinstance(item, types.BlobResourceContents) else ""
            pieces.append(f"[{item.mime_type or 'binary'} data{place}, not shown]")
    if (data := result.structured_content) is not None and not _is_copy(data, pieces):
        pieces.append(as_text(data))
    return "\n".join(pieces) or "(no output)"


def _is_copy(data: Any, texts: list[str]) -> bool:
    """Most servers send their data twice. The Python SDK sends a list's items one by one."""
    values = list(texts)
    with suppress(ValueError, RecursionError):
        values = [json.loads(text) for text in texts]
    copies = [*values, *texts, values, texts]
    return bool(texts) and data in [*copies, *({"result": copy} for copy in copies)]
