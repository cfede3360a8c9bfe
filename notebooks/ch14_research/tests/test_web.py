"""Chapter 14 on the web. Every connection goes to a loopback server that the test started.

The search clients have their own tests, in tests/tools/test_web_search.py.
"""

import datetime
import gzip
import socket
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from research_app import Researcher, Web
from research_app.fetch import FetchError, fetch_text, is_public

from helloagents_lite import ToolError, course

pytestmark = pytest.mark.usefixtures("no_provider")
RULES = course.load(Path(__file__).parents[1] / "script.py").RULES
FACT = "The last Night Ferry leaves at 22:30."
HTML = {"Content-Type": "text/html"}
PAGES = {
    "/ferry": (HTML, f"<script>hidden()</script>{'<p>Other news.' * 200}<p>{FACT}".encode()),
    "/gbk": (HTML, '<meta charset="gbk"><p>末班船十点半开。'.encode("gbk")),
    "/big": (HTML, b"a" * 20_000),
    "/packed": (HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 20_000)),
    "/picture": ({"Content-Type": "image/png"}, b"picture"),
    "/blank": (HTML, b"<script>draw()</script>"),
}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.hosts.append(self.headers["Host"])
        path, _, target = self.path.partition("?")
        with suppress(OSError):
            if path.startswith("/drip"):
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n")
                self.wfile.write(b"\r\n" if path == "/drip-body" else b"X-Slow: ")
                for _ in range(200):
                    self.wfile.write(b"a")
                    time.sleep(0.05)
            elif path in ("/go", "/loop"):
                self.answer(302, {"Location": unquote(target) or path}, b"")
            else:
                self.answer(200 if path in PAGES else 404, *PAGES.get(path, (HTML, b"Gone")))

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.hosts, server.port = [], server.server_address[1]
        server.name = f"127.0.0.1:{server.port}"
        server.url = f"http://{server.name}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def site():
    with serving() as server:
        yield server


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """No name is really looked up. Ours lead to the loopback address, and the rest fail."""
    names = []

    def look_up(host, port, *args, **kwargs):
        names.append(host.decode() if isinstance(host, bytes) else host)
        if names[-1] not in ("127.0.0.1", "pages.test", "other.test"):
            raise socket.gaierror("unknown name")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names


def test_addresses_are_classified_with_no_connection_or_look_up(lookups):
    private = ["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"]
    private += ["100.64.0.1", "198.18.0.1", "224.0.0.1", "::", "::1", "fe80::1", "fd00::1"]
    private += ["ff02::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]
    assert [address for address in private if is_public(address)] == []
    assert all(map(is_public, ["172.32.0.1", "93.184.216.34", "2606:2800::1"]))
    assert lookups == []


@pytest.mark.parametrize("host", ["127.0.0.1", "pages.test"])
def test_a_private_address_is_refused_by_default(site, host):
    with pytest.raises(FetchError, match="private"):
        fetch_text(f"http://{host}:{site.port}/ferry")
    assert site.hosts == []


def test_every_redirect_is_checked(site):
    assert FACT in fetch_text(f"{site.url}/go?/ferry", trusted=[site.name])
    with serving() as inner, pytest.raises(FetchError, match="private"):
        fetch_text(f"{site.url}/go?/go?{inner.url}/ferry", trusted=[site.name])
    assert inner.hosts == []


def test_it_connects_to_the_address_that_it_checked_and_not_to_a_proxy(site, lookups, monkeypatch):
    name = f"pages.test:{site.port}"
    with serving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert FACT in fetch_text(f"http://{name}/ferry", trusted=[name])
    assert (lookups.count("pages.test"), site.hosts, proxy.hosts) == (1, [name], [])


def test_https_checks_the_certificate_against_the_name():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=pages.test"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("pages.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    secret = key.private_bytes(pem, form, serialization.NoEncryption())
    Path("site.pem").write_bytes(certificate.public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("site.pem")
    ours = ssl.create_default_context(cafile="site.pem")
    with serving(tls) as site:
        right, wrong = f"pages.test:{site.port}", f"other.test:{site.port}"
        assert FACT in fetch_text(f"https://{right}/ferry", trusted=[right], verify=ours)
        for host, verify in [(wrong, ours), (right, True)]:
            with pytest.raises(FetchError, match="ConnectError"):
                fetch_text(f"https://{host}/ferry", trusted=[host], verify=verify)


@pytest.mark.parametrize(
    "path, reason",
    [
        ("/big", "over 10,000 bytes"),
        ("/packed", "over 10,000 bytes"),
        ("/loop", "more than 5 times"),
        ("/picture", "neither HTML"),
        ("/blank", "no text"),
        ("/missing", "404"),
        ("/go?ftp://{name}/ferry", "Only http"),
        ("/go?http://ann:secret@{name}/ferry", "without a password"),
        ("/go?http://unknown.test/", "could not be read"),
        ("/go?http://[", "could not be read"),
    ],
)
def test_a_bad_page_is_refused_with_the_reason(site, path, reason):
    with pytest.raises(FetchError, match=reason):
        fetch_text(site.url + path.format(name=site.name), trusted=[site.name], max_bytes=10_000)


@pytest.mark.parametrize("path", ["/drip-headers", "/drip-body"])
def test_the_time_limit_is_for_the_whole_page(site, path):
    with pytest.raises(FetchError, match="over 0.4 seconds"):
        fetch_text(site.url + path, trusted=[site.name], seconds=0.4)


def test_a_look_up_that_hangs_counts_against_the_time(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: release.wait(30) and [])
    with pytest.raises(FetchError, match="seconds"):
        fetch_text("http://pages.test/", seconds=0.1)
    release.set()


def test_a_page_is_read_in_the_encoding_that_it_declares(site):
    assert fetch_text(f"{site.url}/gbk", trusted=[site.name]) == "末班船十点半开。"


def search_service(provider, service, url):
    settings = f"SEARCH_SERVICE={service}\nSEARCH_API_KEY={provider.key}\nSEARCH_URL={provider.url}"
    Path(".env").write_text(settings, encoding="utf-8")
    snippet = "The last Night Ferry leaves late."
    shapes = {
        "tavily": {"results": [{"url": url, "content": snippet}]},
        "bocha": {"data": {"webPages": {"value": [{"url": url, "snippet": snippet}]}}},
    }
    provider.responds(shapes[service])


@pytest.mark.parametrize("service", ["tavily", "bocha"])
def test_a_report_quotes_the_page_or_else_a_marked_snippet(provider, site, service):
    search_service(provider, service, f"{site.url}/ferry")
    question = "When does the last Night Ferry leave?"
    with course.Mock(RULES) as mock:
        report = Researcher(mock.llm, Web()).run(question)
        [refused] = report.notes
        assert str(report).endswith("(search snippet)")
        assert "private" in refused.passage.caveat and "late" in refused.quote and not site.hosts
        [read] = Researcher(mock.llm, Web(trusted=[site.name])).run(question, "run.json").notes
    assert (read.quote, read.passage.source, read.passage.caveat) == (FACT, f"{site.url}/ferry", "")
    assert provider.key not in Path("run.json").read_text(encoding="utf-8")


def test_a_failed_search_is_an_error_and_not_an_empty_result(provider, site):
    provider.responds({}, 401)
    search_service(provider, "bocha", site.url)
    with course.Mock(RULES) as mock, pytest.raises(ToolError, match="SEARCH_API_KEY"):
        Researcher(mock.llm, Web()).run("Any ferries?")
