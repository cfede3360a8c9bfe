"""HTTP with no sockets. A request reaches a server in this process, or the reader's own model.

The mock and the gate are the servers that a notebook has. Their handlers read each request from
memory, and write their response there.
"""

import http.client
import io
import itertools
import os
import socket
import socketserver
from importlib import import_module
from typing import Any

import httpx2

from ...errors import LLMError
from ...llm import transport
from ..catalogue import say
from .imports import Lacking
from .inline import refuse, replace

HEADERS = ("Authorization", "Content-Type")  # A provider would have to allow each further one.
_servers: dict[int, socketserver.BaseServer] = {}
_ports = itertools.count(61000)


class Connection:
    """As much of a socket as `http.server` and `http.client` use."""

    def __init__(self, incoming: bytes) -> None:
        self.incoming, self.sent = incoming, bytearray()
        self.sendall = self.sent.extend

    def makefile(self, *mode: object) -> io.BytesIO:
        return io.BytesIO(self.incoming)

    def setsockopt(self, *option: object) -> None:
        pass

    def settimeout(self, seconds: float) -> None:
        pass


def install() -> None:
    replace(socketserver.TCPServer, __init__=_listen, server_close=_close, shutdown=_close)
    replace(socket.socket, bind=refuse("network"), connect=refuse("network"))
    replace(socket, getaddrinfo=refuse("network"))
    # The browser sees to certificates and connections, and the transport warns of each option.
    replace(transport, _certificates=lambda: True)
    replace(httpx2.HTTPTransport, __init__=lambda self, **options: None, handle_request=_send)
    replace(httpx2.AsyncHTTPTransport, handle_async_request=refuse("network"))


def _listen(self: Any, address: tuple[str, int], handler: Any) -> None:
    self.server_port = address[1] or next(_ports)
    socketserver.BaseServer.__init__(self, (address[0], self.server_port), handler)
    _servers[self.server_port] = self


def _close(self: Any) -> None:
    _servers.pop(self.server_port, None)


def _send(self: httpx2.HTTPTransport, request: httpx2.Request) -> httpx2.Response:
    url, own = request.url, httpx2.URL(os.environ.get("LLM_BASE_URL", ""))
    if (url.scheme, url.netloc) == (own.scheme, own.netloc):
        return _ask_own_model(request)
    if url.host not in ("127.0.0.1", "localhost"):
        raise Lacking("network")
    if url.port not in _servers:
        raise httpx2.ConnectError("Connection refused")
    return _serve(_servers[url.port], request)


def _serve(server: socketserver.BaseServer, request: httpx2.Request) -> httpx2.Response:
    first = b"%s %s HTTP/1.1" % (request.method.encode(), request.url.raw_path)
    headers = [b"%s: %s" % header for header in request.headers.raw]
    servers_end: Any = Connection(b"\r\n".join([first, *headers, b"", request.read()]))
    server.finish_request(servers_end, ("127.0.0.1", 0))
    clients_end: Any = Connection(bytes(servers_end.sent))
    response = http.client.HTTPResponse(clients_end, method=request.method)
    try:
        response.begin()
        body = httpx2.ByteStream(response.read())
    except http.client.HTTPException as error:
        raise httpx2.RemoteProtocolError(str(error)) from None
    return httpx2.Response(response.status, headers=response.getheaders(), stream=body)


def _ask_own_model(request: httpx2.Request) -> httpx2.Response:
    """Only this kind of request can block in every browser. So a stream arrives in one piece."""
    js, ffi = import_module("js"), import_module("pyodide.ffi")
    call = js.XMLHttpRequest.new()
    call.open(request.method, str(request.url), False)
    call.timeout = 1000 * (request.extensions.get("timeout", {}).get("read") or 0)
    for name in HEADERS:
        if name in request.headers:
            call.setRequestHeader(name, request.headers[name])
    try:
        call.send(ffi.to_js(request.read()))
    except ffi.JsException as error:
        if error.name == "TimeoutError":
            raise httpx2.ReadTimeout("timed out") from None
        address = os.environ["LLM_BASE_URL"]
        raise LLMError(  # A page is never told which of the two it was.
            say(
                f"The browser could not reach {address}. If the address is right and the server "
                "is running, this provider does not allow calls from a web page (CORS). Choose "
                "another, or run the lesson in JupyterLab. For Ollama, add this site to "
                "OLLAMA_ORIGINS."
            )
        ) from None
    kind = {"Content-Type": call.getResponseHeader("Content-Type") or "text/plain"}
    body = httpx2.ByteStream(call.responseText.encode())
    return httpx2.Response(call.status, headers=kind, stream=body)
