"""Read a web page whose address came from a stranger."""

import ipaddress
import socket
import ssl
from collections.abc import Collection
from pathlib import Path

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from anyio.to_thread import run_sync
from bs4 import UnicodeDammit

from helloagents_lite import ToolError
from helloagents_lite.course.catalogue import say
from helloagents_lite.memory.readers import DocumentError, read_document

MAX_BYTES = 2_000_000  # after unpacking
SECONDS = 15.0  # for everything: look-ups, redirects and the body
MAX_REDIRECTS = 5
KINDS = {"text/html": ".html", "application/xhtml+xml": ".html", "text/plain": ".txt"}
PUBLIC_IPV6 = ipaddress.ip_network("2000::/3")


class FetchError(ToolError):
    """A page was refused, or could not be read."""


def is_public(address: str) -> bool:
    """Is this IP address on the open internet, and not on this computer or its network?"""
    ip = ipaddress.ip_address(address)
    # An IPv6 address can wrap an IPv4 one in several ways. We refuse them all.
    if isinstance(ip, ipaddress.IPv6Address) and (ip not in PUBLIC_IPV6 or ip.sixtofour):
        return False
    return ip.is_global and not ip.is_multicast


def checked_address(url: httpx2.URL, trusted: Collection[str]) -> str:
    """Look the host up once, and return the address to connect to."""
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise FetchError(say("Only http and https addresses without a password are read."))
    found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    if url.netloc.decode() not in trusted and not all(map(is_public, addresses)):
        raise FetchError(say(f"{url.host} is a private address, so it was not read."))
    return min(addresses, key=lambda address: ":" in address)  # IPv4, if there is one


def fetch_text(
    url: str,
    *,
    trusted: Collection[str] = (),
    max_bytes: int = MAX_BYTES,
    seconds: float = SECONDS,
    verify: ssl.SSLContext | bool = True,
) -> str:
    """Return a page's text, or raise `FetchError`.

    Args:
        trusted: Servers that may be private, each as it stands in an address: `"host:port"`.
        verify: The certificates to accept; by default the system's.
    """

    async def in_time() -> str:
        # A client's own timeout starts again with every byte, so a slow drip would never end.
        with anyio.fail_after(seconds):
            return await follow_redirects(httpx2.URL(url), trusted, max_bytes, verify)

    try:
        with start_blocking_portal() as portal:  # an event loop of its own, so notebooks work too
            return portal.call(in_time)
    except TimeoutError:
        raise FetchError(say(f"The page took over {seconds:g} seconds.")) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, DocumentError) as error:
        raise FetchError(say(f"The page could not be read ({type(error).__name__}).")) from None


async def follow_redirects(
    url: httpx2.URL, trusted: Collection[str], max_bytes: int, verify: ssl.SSLContext | bool
) -> str:
    for _ in range(1 + MAX_REDIRECTS):
        if (url.port or 0) not in range(65536):
            raise FetchError(say("The address has no valid port."))
        address = await run_sync(checked_address, url, trusted, abandon_on_cancel=True)
        async with (
            # No proxy, since it would look the name up again, where we cannot check it.
            httpx2.AsyncClient(trust_env=False, timeout=None, verify=verify) as client,
            client.stream(
                "GET",
                url.copy_with(host=address),  # A second look-up could give another answer.
                headers={"Host": url.netloc.decode(), "User-Agent": "helloagents-lite"},
                extensions={"sni_hostname": url.raw_host.decode()},  # for the certificate
            ) as response,
        ):
            if not response.has_redirect_location:
                return await _text_of(response, max_bytes)
            url = url.join(response.headers["Location"])
    raise FetchError(say(f"The page redirects more than {MAX_REDIRECTS} times."))


async def _text_of(response: httpx2.Response, max_bytes: int) -> str:
    if not response.is_success:
        raise FetchError(say(f"The page answered HTTP {response.status_code}."))
    kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if kind not in KINDS:
        raise FetchError(say("The page is neither HTML nor plain text."))
    body = bytearray()
    async for piece in response.aiter_bytes():  # Count what comes: Content-Length may lie.
        body += piece
        if len(body) > max_bytes:
            raise FetchError(say(f"The page is over {max_bytes:,} bytes."))
    charsets = [response.charset_encoding] if response.charset_encoding else []
    markup = UnicodeDammit(bytes(body), charsets, is_html=True).unicode_markup or ""
    text = read_document(Path("page" + KINDS[kind]), markup.encode()).strip()
    if not text:
        raise FetchError(say("The page has no text. It may need JavaScript."))
    return text
