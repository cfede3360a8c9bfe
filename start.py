"""Set the course up, then open it or test it.

    python start.py               open the workbook; other arguments go to JupyterLab
    python start.py --lang zh     open it in Chinese, and remember that; --lang en goes back
    python start.py test          run the unit tests and the core notebooks
    python start.py [test] --all  the same with the frameworks, PyTorch and the book's tools
    python start.py app NAME      start an app: travel, research, town or library_desk
    python start.py doctor        try your model's settings
    python start.py COMMAND -h    init, mock, new, check, refresh, translate, slides or grade

This file uses the standard library only, and syntax that any Python can read.
"""

import glob
import hashlib
import os
import subprocess
import sys

ROOT = os.path.dirname(os.path.abspath(__file__))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, "Scripts\\python.exe" if os.name == "nt" else "bin/python")
WORKBOOK = os.path.join(ROOT, "my")
COMMANDS = "helloagents_lite.cli"
CORE, EVERYTHING = "requirements.txt", "requirements-all.txt"

SIZE_NOTICE = """--all adds the frameworks, PyTorch and the book's tools: 2.5 GB on disk in all.
On Linux, PyTorch's default build adds several GB of GPU libraries;
docs/install.md shows how to get the CPU build."""

INSTALL_FAILED = """The installation did not finish; pip's reason is above.
Run the same command again to go on. On a slow or filtered network, use a mirror:
docs/install.md shows how."""


def run(arguments, folder=ROOT):
    # type: (list[str], str) -> int
    """Run a module with the environment's Python, and return its exit status."""
    environment = dict(os.environ, PYTHONUTF8="1")
    # So that a terminal inside JupyterLab finds this Python, and the course's command.
    environment["PATH"] = os.path.dirname(PYTHON) + os.pathsep + environment.get("PATH", "")
    process = subprocess.Popen([PYTHON, "-m"] + arguments, cwd=folder, env=environment)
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
        sys.exit("Could not create .venv. On Debian or Ubuntu: sudo apt install python3-venv")


def install(requirements):
    # type: (str) -> None
    if requirements == EVERYTHING:
        print(SIZE_NOTICE)
    print("Installing the course's packages into .venv. This happens once.")
    sys.stdout.flush()
    wanted = {name: fingerprint(name) for name in (CORE, requirements)}  # pins may change meanwhile
    make_environment()
    files = [word for name in requirement_files(requirements) for word in ("-r", name)]
    if run(["pip", "install", "--disable-pip-version-check"] + files + ["-e", "."]):
        sys.exit(INSTALL_FAILED)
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
        sys.exit(
            "This course needs Python 3.11 or newer, and this is Python %d.%d: "
            "install one from https://www.python.org/downloads/" % sys.version_info[:2]
        )
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    everything = "--all" in arguments
    arguments = [argument for argument in arguments if argument != "--all"]
    requirements = EVERYTHING if everything else CORE
    if not is_installed(requirements):
        install(requirements)
    command = arguments[0] if arguments else ""
    if command == "test":
        return test(everything, arguments[1:])
    if command == "doctor":  # Look for .env from where the lessons do.
        return run([COMMANDS] + arguments, WORKBOOK if os.path.isdir(WORKBOOK) else ROOT)
    if command == "app":
        return run([COMMANDS, "app", "--workbook", WORKBOOK] + arguments[1:], os.getcwd())
    if command in ("init", "mock", "new", "check", "refresh", "translate", "slides", "grade"):
        return run([COMMANDS] + arguments, os.getcwd())
    return run([COMMANDS, "lab", WORKBOOK] + arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
