"""`start.py` installs a tiny project for real, from a package index on loopback."""

import base64
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
import venv
import zipfile
from datetime import UTC, datetime, timedelta
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
PASSWORD = "open-sesame"
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """import os, shutil
def build_editable(folder, *others, **options):
    return os.path.basename(shutil.copy("course-1-py3-none-any.whl", folder))
"""


def wheel(folder, name, version, programs=()):
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", f"print({version!r})")
        for program in programs:
            archive.write(program, f"{name}-{version}.data/scripts/{Path(program).name}")
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        archive.writestr(f"{info}/METADATA", metadata)
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        names = [*archive.namelist(), f"{info}/RECORD"]
        archive.writestr(f"{info}/RECORD", "".join(f"{path},,\n" for path in names))


def private_certificate(path):
    """Write a key and a certificate for loopback, which no system trusts."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=mirror")
    days = [now - timedelta(days=1), now + timedelta(days=1)]
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *days)
    certificate = draft.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)


class Mirror(SimpleHTTPRequestHandler):
    """Serves the folder `index` to whoever has the password."""

    def __init__(self, *arguments):
        super().__init__(*arguments, directory="index")

    def send_head(self):
        expected = base64.b64encode(f"learner:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {expected}":
            return self.send_error(401)
        return super().send_head()

    def log_message(self, *args):
        pass


@pytest.fixture
def mirror(tmp_path):
    """The host and port of an HTTPS index that has one package, `lantern`."""
    wheel(Path("index/lantern"), "lantern", "1.0")
    private_certificate(tmp_path / "mirror.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "mirror.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny") / "my 智能体 course"
    wheel(folder, "course", "1")
    venv.create(folder / ".venv", with_pip=True, symlinks=os.name != "nt")
    shutil.copy(ROOT / "start.py", folder)
    for name, text in {
        "pyproject.toml": PYPROJECT,
        "backend.py": BACKEND,
        "requirements.txt": "lantern==1.0\n",
        "requirements-all.txt": "-r requirements.txt\ntorch==2.0\n",
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


class Learner:
    """Someone with a mirror in pip's variables, uv on the PATH, and no other settings."""

    def __init__(self, project, mirror, home):
        import uv

        self.project, self.uv = project, uv.find_uv_bin()
        self.url = f"https://learner:{PASSWORD}@{mirror}/"
        self.variables = {
            "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
            **dict.fromkeys(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"], str(home)),
            "PATH": os.path.dirname(self.uv),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": self.url,
            "PIP_CERT": str(home / "mirror.pem"),
            "PIP_NO_INPUT": "1",
            # A request for any other host ends at the mirror, which refuses it.
            "HTTPS_PROXY": f"http://{mirror}",
            "NO_PROXY": "127.0.0.1",
        }

    def run(self, python, *arguments):
        done = subprocess.run(
            [python, *arguments], cwd=self.project, env=self.variables, capture_output=True
        )
        printed = (done.stdout + done.stderr).decode(errors="replace")
        assert PASSWORD not in printed
        return printed.strip()

    def install(self, requirements="requirements.txt"):
        return self.run(sys.executable, "-c", f"import start; start.install({requirements!r})")

    def python(self, *arguments):
        return self.run(self.project / ".venv" / SCRIPTS / "python", *arguments)

    def installed(self, name):
        return list(self.project.glob(f".venv/**/site-packages/{name}"))

    def installer_of(self, name):
        return [path.read_text("utf-8").strip() for path in self.installed(f"{name}-*/INSTALLER")]


@pytest.fixture
def learner(project, mirror, tmp_path):
    """The tests share a .venv, which is slow to make, and leave only pip in it."""
    learner = Learner(project, mirror, tmp_path)
    yield learner
    for name in ["lantern", "wick", "torch", "uv", "course"]:
        for info in learner.installed(f"{name}-*"):
            shutil.rmtree(info)
    for path in [*learner.installed("*.py"), *project.glob(f".venv/{SCRIPTS}/uv*")]:
        path.unlink()


def test_uv_uses_the_mirror_and_certificate_in_pips_variables(learner):
    printed = learner.install()
    assert learner.installer_of("lantern") == learner.installer_of("course") == ["uv"], printed
    assert "lantern==1.0" in learner.python("-m", "pip", "freeze")


def test_pip_fetches_uv_and_both_obey_pips_file(learner, mirror):
    version = re.search('UV = "uv==(.*)"', (ROOT / "start.py").read_text("utf-8"))[1]
    wheel(Path("index/uv"), "uv", version, programs=[learner.uv])
    Path("pip.ini").write_text(
        f"[global]\nquiet = 1\nindex-url = {learner.url}outdated/\ntrusted-host = {mirror}\n"
        f"[install]\nindex-url = {learner.url}\n",
        encoding="utf-8",
    )
    del learner.variables["PIP_INDEX_URL"], learner.variables["PIP_CERT"]
    learner.variables |= {"PATH": "", "PIP_CONFIG_FILE": os.path.abspath("pip.ini")}
    printed = learner.install()
    assert learner.installer_of("uv") + learner.installer_of("lantern") == ["pip", "uv"], printed


def test_pip_installs_where_uv_is_not_to_be_had(learner):
    learner.variables["PATH"] = ""
    assert "Going on with pip" in learner.install()
    assert learner.installer_of("lantern") == learner.installer_of("course") == ["pip"]


def test_a_pin_is_found_in_whichever_index_has_it(learner):
    wheel(Path("index/extra/lantern"), "lantern", "0.9")
    wheel(Path("index/extra/wick"), "wick", "1.0")
    learner.variables["PIP_EXTRA_INDEX_URL"] = f"{learner.url}extra/"
    Path("both.txt").write_text("lantern==1.0\nwick==1.0\n", encoding="utf-8")
    code = f"import start; start.uv_install(['-r', {os.path.abspath('both.txt')!r}])"
    printed = learner.run(sys.executable, "-c", code)
    assert learner.installer_of("lantern") == learner.installer_of("wick") == ["uv"], printed


def test_a_folder_of_wheels_needs_no_index(learner):
    wheel(Path("wheels"), "lantern", "1.0")
    shutil.rmtree("index")
    learner.variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": os.path.abspath("wheels")}
    printed = learner.install()
    assert learner.installer_of("lantern") == ["uv"], printed


def test_the_build_of_pytorch_that_pip_installed_is_kept(learner):
    wheel(Path("index/torch"), "torch", "2.0")
    wheel(Path("cpu"), "torch", "2.0+cpu")
    learner.python("-m", "pip", "install", "--find-links", os.path.abspath("cpu"), "torch==2.0")
    printed = learner.install("requirements-all.txt")
    assert learner.installer_of("lantern") == ["uv"], printed
    assert learner.python("-m", "torch") == "2.0+cpu"


def test_a_package_that_was_cut_off_is_installed_again(learner):
    learner.install()
    for path in learner.installed("lantern.py") + learner.installed("lantern-*/INSTALLER"):
        path.unlink()
    learner.install()
    assert learner.python("-m", "lantern") == "1.0"


@pytest.mark.parametrize("mistake", [("learner", "stranger"), ("127.0.0.1:", "127.0.0.1:port")])
def test_a_failure_shows_no_password(learner, mistake):
    learner.variables["PIP_INDEX_URL"] = learner.url.replace(*mistake)
    assert "Run the same command again" in learner.install()
    assert learner.installer_of("lantern") == []
