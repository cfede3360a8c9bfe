"""Set the course up, then open it or test it.

    python start.py               open the workbook; other arguments go to JupyterLab
    python start.py --lang zh     open it in Chinese, and remember that; --lang en goes back
    python start.py update        get the course's changes in chapters that hold your work
    python start.py import FILE   take in the work that you exported from the book's pages
    python start.py test          run the unit tests and the core notebooks
    python start.py [test] --all  the same with the frameworks, PyTorch and the book's tools
    python start.py app NAME      start an app: travel, research, town or library_desk
    python start.py model         connect a real model: a free local one, or a hosted one
    python start.py doctor        try your model's settings
    python start.py exam          sit the exam with your own agent; -h lists its options
    python start.py COMMAND -h    init, mock, new, check, refresh, translate, slides or grade

This file uses the standard library only, and syntax that any Python can read.
"""

import glob
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys

ROOT = os.path.dirname(os.path.abspath(__file__))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, "Scripts\\python.exe" if os.name == "nt" else "bin/python")
WORKBOOK = os.path.join(ROOT, "my")
CATALOGUE = os.path.join(ROOT, "helloagents_lite", "course", "assets", "zh.po")
COMMANDS = "helloagents_lite.cli"
CORE, EVERYTHING = "requirements.txt", "requirements-all.txt"
UV = "uv==0.13.15"

TOO_OLD = (
    "This course needs Python 3.11 or newer, and this is Python %d.%d: "
    "install one from https://www.python.org/downloads/"
)

SIZE_NOTICE = """--all adds the frameworks, PyTorch and the book's tools: 2.5 GB on disk in all.
On Linux, PyTorch's default build adds several GB of GPU libraries;
docs/install.md shows how to get the CPU build."""

INSTALL_FAILED = """The installation did not finish; pip's reason is above.
Run the same command again to go on. On a slow or filtered network, use a mirror:
docs/install.md shows how."""

# `pip config list` does not say which of several files and variables wins. pip's parser knows.
PRINT_PIP_SETTINGS = """import json
from pip._internal.commands import create_command
print(json.dumps(vars(create_command("install").parse_args([])[0]), default=str))"""


def reads_chinese():
    # type: () -> bool
    """What --lang asks for, or else what the workbook remembers."""
    asked = re.findall(r"--lang[ =](\w+)", " ".join(sys.argv).lower())
    if asked:
        return bool(asked[-1] == "zh")
    try:
        with io.open(os.path.join(WORKBOOK, ".workbook.json"), encoding="utf-8") as file:
            return bool(json.load(file)["language"] == "zh")
    except (IOError, ValueError, KeyError, TypeError):
        return False


def say(english):
    # type: (str) -> str
    """The text in the learner's language. Babel may not be installed yet to read the catalogue."""
    if sys.version_info < (3,) or not reads_chinese():  # Python 2 would print an empty line.
        return english
    with io.open(CATALOGUE, encoding="utf-8") as file:
        one_line_each = file.read().replace('"\n"', "")
    found = re.search(r'msgid %s\nmsgstr "(.+)"' % re.escape(json.dumps(english)), one_line_each)
    return found.group(1).replace("\\n", "\n").replace('\\"', '"') if found else english


def variables():
    # type: () -> dict[str, str]
    # So that a terminal inside JupyterLab finds this Python, and the course's command.
    path = os.path.dirname(PYTHON) + os.pathsep + os.environ.get("PATH", "")
    return dict(os.environ, PYTHONUTF8="1", PATH=path)


def run(arguments, folder=ROOT):
    # type: (list[str], str) -> int
    """Run a module with the environment's Python, and return its exit status."""
    process = subprocess.Popen([PYTHON, "-m"] + arguments, cwd=folder, env=variables())
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            continue  # The child got the Ctrl-C too, and JupyterLab asks before it stops.


def requirement_files(requirements):
    # type: (str) -> list[str]
    """With --all, an extra or a project may bring requirements of its own."""
    own = glob.glob(os.path.join(glob.escape(ROOT), "notebooks", "*", "*", "requirements.txt"))
    return [requirements] + (sorted(own) if requirements == EVERYTHING else [])


def fingerprint(requirements):
    # type: (str) -> str
    """Change whenever the environment needs work: new pins, or a folder that has moved."""
    digest = hashlib.sha256(os.fsencode(ROOT))
    for name in ["pyproject.toml", CORE] + requirement_files(requirements):
        with open(os.path.join(ROOT, name), "rb") as file:
            digest.update(file.read())
    return digest.hexdigest()


def stamp(requirements):
    # type: (str) -> str
    return os.path.join(VENV, requirements + ".installed")


def is_installed(requirements):
    # type: (str) -> bool
    if not (os.path.exists(PYTHON) and os.path.exists(stamp(requirements))):
        return False
    with open(stamp(requirements), encoding="utf-8") as file:
        return file.read() == fingerprint(requirements)


def make_environment():
    # type: () -> None
    has_pip = [PYTHON, "-c", "import pip"]
    if os.path.exists(PYTHON) and subprocess.call(has_pip, stderr=subprocess.DEVNULL) == 0:
        return
    if subprocess.call([sys.executable, "-m", "venv", "--clear", VENV]) != 0:
        sys.exit(say("Could not create .venv. On Debian or Ubuntu: sudo apt install python3-venv"))


def forget_half_installed():
    # type: () -> None
    """A package that was cut off has no INSTALLER file yet, but would pass for installed."""
    libraries = "Lib" if os.name == "nt" else "lib/*"
    for info in glob.glob(os.path.join(glob.escape(VENV), libraries, "site-packages/*.dist-info")):
        if not os.path.exists(os.path.join(info, "INSTALLER")):
            shutil.rmtree(info)


def pip_install(arguments):
    # type: (list[str]) -> bool
    command = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"] + arguments
    return subprocess.Popen(command, cwd=ROOT, env=variables()).wait() == 0


def find_uv():
    # type: () -> str | None
    """The learner's own uv, or else one that pip fetches into .venv."""
    own = shutil.which("uv")
    if own is None and pip_install(["--only-binary", ":all:", UV]):
        return shutil.which("uv", path=os.path.dirname(PYTHON))
    return own


def pip_settings_for_uv():
    # type: () -> tuple[list[str], dict[str, str]]
    """uv reads none of pip's settings. Give them as its options and its variables."""
    pip = json.loads(subprocess.check_output([PYTHON, "-c", PRINT_PIP_SETTINGS], env=variables()))
    options = ["--constraint=" + name for name in pip["constraints"]]
    options += ["--no-index"] if pip["no_index"] else []
    # An address may hold a password, and other users of a computer can read a command line.
    settings = {
        "UV_INDEX_URL": pip["index_url"] != "https://pypi.org/simple" and pip["index_url"],
        "UV_EXTRA_INDEX_URL": " ".join(pip["extra_index_urls"]),
        "UV_INDEX_STRATEGY": "unsafe-best-match",  # pip's way: look in every index
        "UV_FIND_LINKS": ",".join(pip["find_links"]),
        "UV_INSECURE_HOST": " ".join(pip["trusted_hosts"]),
        "UV_HTTP_TIMEOUT": pip["timeout"] > 30 and int(pip["timeout"]),  # 30 is uv's own
        "UV_SYSTEM_CERTS": "true",
        "SSL_CERT_FILE": pip["cert"] or os.environ.get("REQUESTS_CA_BUNDLE"),
        "SSL_CLIENT_CERT": pip["client_cert"],
        "HTTP_PROXY": pip["proxy"],
        "HTTPS_PROXY": pip["proxy"],
    }
    return options, {name: str(value) for name, value in settings.items() if value}


def uv_install(arguments):
    # type: (list[str]) -> bool
    uv = find_uv()
    if uv is None:
        return False
    try:
        options, settings = pip_settings_for_uv()
        process = subprocess.Popen(
            [uv, "pip", "install", "--python", PYTHON] + options + arguments,
            cwd=ROOT,
            env=dict(variables(), **settings),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except (OSError, ValueError, KeyError, subprocess.CalledProcessError):
        return False  # This uv does not start, or this pip does not tell its settings.
    with process:
        for line in process.stdout or []:  # uv quotes an address that it rejects, password and all.
            sys.stdout.buffer.write(re.sub(b"://[^ ]*@", b"://****@", line))
            sys.stdout.flush()
    return process.returncode == 0


def install_packages(requirements):
    # type: (str) -> bool
    forget_half_installed()
    with open(os.path.join(ROOT, requirements), encoding="utf-8") as file:
        torch = re.findall("^torch==.*", file.read(), re.MULTILINE)
    # pip's settings choose PyTorch's build, and uv keeps a build that is already there.
    if torch and not pip_install(["--no-deps"] + torch):
        return False
    files = [word for name in requirement_files(requirements) for word in ("-r", name)]
    if uv_install(files + ["-e", "."]):
        return True
    print(say("uv could not be used. Going on with pip, which takes longer."))
    sys.stdout.flush()
    forget_half_installed()
    return pip_install(files + ["-e", "."])


def install(requirements):
    # type: (str) -> None
    if requirements == EVERYTHING:
        print(say(SIZE_NOTICE))
    print(say("Installing the course's packages into .venv. This happens once."))
    sys.stdout.flush()
    wanted = {name: fingerprint(name) for name in (CORE, requirements)}  # pins may change meanwhile
    try:
        make_environment()
        if not install_packages(requirements):
            sys.exit(say(INSTALL_FAILED))
    except KeyboardInterrupt:
        sys.exit(say("The installation was stopped. Run the same command again to go on."))
    # Written last, so that an interrupted installation is taken up again.
    for name, installed in wanted.items():
        with open(stamp(name), "w", encoding="utf-8") as file:
            file.write(installed)


def test(everything, pytest_arguments):
    # type: (bool, list[str]) -> int
    # Three workers keep two cores busy, since many tests wait for a server or a browser.
    pytest = ["pytest", "-n", "3", "--dist", "loadgroup"] + pytest_arguments
    if not everything:
        return run(pytest)
    return run(["ruff", "check", "."]) or run(["mypy"]) or run(pytest + ["--all"])


def main(arguments):
    # type: (list[str]) -> int
    if sys.version_info < (3, 11):
        sys.exit(say(TOO_OLD) % sys.version_info[:2])
    if isinstance(sys.stdout, io.TextIOWrapper):  # A console may be unable to print Chinese.
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments in (["-h"], ["--help"]):
        print(say(__doc__))
        return 0
    everything = "--all" in arguments
    arguments = [argument for argument in arguments if argument != "--all"]
    requirements = EVERYTHING if everything else CORE
    if not is_installed(requirements):
        install(requirements)
    command = arguments[0] if arguments else ""
    if command == "test":
        return test(everything, arguments[1:])
    if command in ("model", "doctor"):  # Look for .env from where the lessons do.
        return run([COMMANDS] + arguments, WORKBOOK if os.path.isdir(WORKBOOK) else ROOT)
    if command == "update":
        return run([COMMANDS, "update"] + (arguments[1:] or [WORKBOOK]), os.getcwd())
    if command in ("app", "exam", "import"):
        return run([COMMANDS, command, "--workbook", WORKBOOK] + arguments[1:], os.getcwd())
    if command in ("init", "mock", "new", "check", "refresh", "translate", "slides", "grade"):
        return run([COMMANDS] + arguments, os.getcwd())
    return run([COMMANDS, "lab", WORKBOOK] + arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
