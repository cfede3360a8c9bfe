"""Refuse what no route should see: requests from other sites, and huge or broken bodies."""

from collections.abc import Sequence

from pydantic_core import from_json
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..catalogue import say
from .failures import refusal

HEADERS = {
    # Even if markup did slip into the page, it could run no script and reach no other host.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # so that an edited file shows on the next reload
}


class Guard:
    """ASGI middleware that checks each request, and adds `HEADERS` to each response."""

    def __init__(self, app: ASGIApp, max_body: int, hosts: Sequence[str]) -> None:
        self.app, self.max_body, self.hosts = app, max_body, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            _check_sender(request.headers, self.hosts)
            unread = [await self._read_body(request)]
        except HTTPException as error:
            response = await refusal(request, error)
            return await response(scope, receive, send_with_headers)
        except ClientDisconnect:
            return

        async def receive_again() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        await self.app(scope, receive_again, send_with_headers)

    async def _read_body(self, request: Request) -> bytes:
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > self.max_body:
                raise HTTPException(413, say(f"The request is over {self.max_body:,} bytes."))
        if body and "json" in request.headers.get("content-type", "").lower():
            try:  # Unlike `json`, this refuses NaN, half a character, and very deep nesting.
                from_json(body, allow_inf_nan=False)
            except ValueError:
                raise HTTPException(422, say("The request is not valid JSON.")) from None
        return bytes(body)


def _check_sender(headers: Headers, hosts: Sequence[str]) -> None:
    """Any site that is open in the browser can send requests here, and they would cost money."""
    host = headers.get("host", "")
    if host.partition(":")[0].lower() not in hosts:
        raise HTTPException(403, say(f"This app answers only at {', '.join(hosts)}."))
    if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
        raise HTTPException(403, say("This app answers only its own page, not another site's."))
