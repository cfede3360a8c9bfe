"""Shut a command in, with bubblewrap on Linux and sandbox-exec on macOS."""

import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ....errors import HelloAgentsError

PACKAGE = Path(__file__).resolve().parents[3]
SCRATCH_BYTES = 500 * 10**6
SANDBOX_EXEC = "/usr/bin/sandbox-exec"

# Programs and their libraries. All of /usr would take in /usr/src, where a checkout may lie.
LINUX_SYSTEM = """/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime
    /etc/ssl/certs /sys/devices/system/cpu"""
MACOS_SYSTEM = """/bin /usr/bin /usr/libexec /Library/Fonts /private/var/select /private/etc/hosts
    /private/etc/ssl /private/etc/apache2/mime.types /opt/homebrew/Cellar /opt/homebrew/opt
    /opt/homebrew/lib /usr/local/Cellar /usr/local/opt /usr/local/lib"""
# Apple's system.sb opens what any program needs. Of two rules that match, the later one wins.
MACOS_RULES = """(version 1)
(deny default)
(import "system.sb")
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny process-info*)
(allow process-fork process-exec ipc-posix-sem file-read-metadata)
(allow process-info* (target same-sandbox))
(allow signal (target same-sandbox))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"""

HOW_TO_GET_ONE = {
    "linux": "Install bubblewrap 0.8 or newer (`sudo apt install bubblewrap`). If you have it, "
    "let it make user namespaces: Ubuntu's AppArmor and most containers forbid that by default.",
    "darwin": f"{SANDBOX_EXEC} comes with macOS, but does not start inside another sandbox. "
    "Use Terminal, or a Linux virtual machine with bubblewrap.",
}
ELSEWHERE = "Grade on Linux with bubblewrap. On Windows, `wsl --install` gives you Linux."


@dataclass
class View:
    """What a run may use, besides Python and the package.

    Attributes:
        room: A folder made for this run, which is read only.
        scratch: The one place to write. bubblewrap puts a folder in memory in its stead.
        readable: Other files and folders to read.
        hidden: What stays out of sight even if it lies in a readable folder.
    """

    room: Path
    scratch: Path
    readable: list[Path]
    hidden: list[Path]


Sandbox = Callable[[View], list[str]]
"""Returns the words to put before a command."""


def find_sandbox() -> Sandbox:
    """Return this system's sandbox once Python has run in it, or say how to get one."""
    sandbox = {"linux": bubblewrap, "darwin": seatbelt}.get(sys.platform)
    problem = _try_out(sandbox) if sandbox else "this system has none"
    if sandbox and not problem:
        return sandbox
    raise HelloAgentsError(
        f"Grading runs the students' code, and needs a sandbox: {problem}. "
        f"{HOW_TO_GET_ONE.get(sys.platform, ELSEWHERE)} "
        "On a machine that holds nothing of yours, you can pass --no-sandbox instead."
    )


def no_sandbox(view: View) -> list[str]:
    return []


def bubblewrap(view: View) -> list[str]:
    """An empty file system with a few folders lent to it, and a network and processes apart."""
    program = shutil.which("bwrap")
    if not program:
        raise FileNotFoundError("bwrap is not installed")
    hosts = view.room / "hosts"
    hosts.write_text("127.0.0.1 localhost\n", encoding="utf-8")
    readable = _readable(view, LINUX_SYSTEM)
    words: list[object] = [program, "--unshare-all", "--unshare-user", "--disable-userns"]
    words += ["--cap-drop", "ALL", "--new-session", "--die-with-parent", "--hostname", "localhost"]
    words += ["--proc", "/proc", "--dev", "/dev", "--ro-bind", hosts, "/etc/hosts"]
    words += ["--size", SCRATCH_BYTES, "--tmpfs", "/tmp", "--chdir", "/tmp"]
    words += ["--size", SCRATCH_BYTES // 10, "--tmpfs", "/dev/shm"]  # for multiprocessing
    words += ["--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp"]
    for path in readable:
        words += ["--ro-bind", path, path]
    for link in _links_to_python():
        if not any(link.is_relative_to(path) for path in readable):
            words += ["--symlink", link.resolve(), link]
    for path in _hidden(view, readable):
        cover = ["--tmpfs", path, "--remount-ro"] if path.is_dir() else ["--ro-bind", os.devnull]
        words += [*cover, path]
    words += ["--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--"]
    return list(map(str, words))


def seatbelt(view: View) -> list[str]:
    """The real file system, under rules. Paths go in as parameters, so none can add a rule."""
    readable = _readable(view, MACOS_SYSTEM)
    grants = [("allow file-read* file-map-executable", "subpath", path) for path in readable]
    grants.append(("allow file-read*", "literal", PACKAGE.parent))  # An import lists this folder.
    grants.append(("allow file-read* file-write*", "subpath", view.scratch))
    grants += [("deny file-read*", "subpath", path) for path in _hidden(view, readable)]
    rules, parameters = [MACOS_RULES], []
    for number, (action, reach, path) in enumerate(grants):
        rules.append(f'({action} ({reach} (param "P{number}")))')
        parameters += ["-D", f"P{number}={path.resolve()}"]
    # The mock needs loopback, which macOS cannot keep apart. So close the ports now in use.
    rules += [f'(deny network-outbound (remote ip "localhost:{port}"))' for port in _open_ports()]
    return [SANDBOX_EXEC, "-p", "\n".join(rules), *parameters]


def _try_out(sandbox: Sandbox) -> str:
    with tempfile.TemporaryDirectory() as room, tempfile.TemporaryDirectory() as scratch:
        try:
            words = sandbox(View(Path(room), Path(scratch), [], []))
            command = [*words, sys.executable, "-c", "import zmq"]
            trial = subprocess.run(command, cwd=scratch, capture_output=True, timeout=120)
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"{error!s:.300}"
    said = trial.stderr.decode(errors="replace").strip()[-300:]
    return f"{Path(words[0]).name} failed ({said or trial.returncode})" if trial.returncode else ""


def _readable(view: View, system: str) -> list[Path]:
    """Parts of Python's folders, never the whole: one may be the checkout, or the home itself."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable).resolve().parents[1]}
    parts = ["bin", "lib", "lib64", "pyvenv.cfg"]
    parts += ["Python", "Resources"] if sys.platform == "darwin" else []  # of a framework build
    paths = [prefix / part for prefix in prefixes for part in parts]
    paths += [*map(Path, system.split()), *_site_folders(), PACKAGE, view.room, *view.readable]
    both = {form for path in paths if path.exists() for form in (path, path.resolve())}
    return sorted(path for path in both if both.isdisjoint(path.parents))


def _hidden(view: View, readable: list[Path]) -> list[Path]:
    """Each hidden path, under every name that a readable folder gives it."""
    # A wheel brings the chapters along, solutions and all.
    bundled = [folder / PACKAGE.name / "notebooks" for folder in (PACKAGE.parent, *_site_folders())]
    secrets = [path.resolve() for path in (*view.hidden, *bundled, PACKAGE / ".env")]
    found = {
        folder / secret.relative_to(folder.resolve())
        for folder in readable
        for secret in secrets
        if secret.exists() and secret.is_relative_to(folder.resolve())
    }
    return sorted(path for path in found if found.isdisjoint(path.parents))


def _site_folders() -> list[Path]:
    own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [Path(folder) for folder in (*site.getsitepackages(), *own)]


def _links_to_python() -> list[Path]:
    """A venv's python may reach the real one through a link elsewhere, such as ~/.local/bin."""
    links, path = [], Path(sys.executable)
    while path.is_symlink():
        links.append(path)
        path = Path(os.path.normpath(path.parent / path.readlink()))
    return links


def _open_ports() -> list[int]:
    ports: set[int] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):  # Other users' processes cannot be asked.
            sockets = process.net_connections("tcp")
            ports.update(s.laddr.port for s in sockets if s.status == psutil.CONN_LISTEN)
    return sorted(ports)
