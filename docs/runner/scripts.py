"""Bundle static/ with the packages that it takes from npm: `python scripts.py FOLDER`."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[1] / ".cache/runner"
PINS = [HERE / "package.json", HERE / "package-lock.json"]
# A page that is opened from a folder may load no module, and page.js has to say what to do then.
ENTRIES = {"iife": ["page.js"], "esm": ["editor.js", "outputs.js", "worker.js", "page.css"]}


def npm(*arguments: str, folder: Path) -> None:
    environment = os.environ | {"NODE_PATH": str(folder / "node_modules")}
    command = [shutil.which("npm") or "npm", *arguments]
    subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True)


def installed() -> Path:
    folder = CACHE / hashlib.sha256(b"".join(map(Path.read_bytes, PINS))).hexdigest()[:12]
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=CACHE) as temporary:  # so that a cut download leaves nothing
            (draft := Path(temporary, "draft")).mkdir()
            for file in PINS:
                shutil.copy(file, draft)
            npm("ci", "--ignore-scripts", "--no-audit", "--no-fund", folder=draft)
            draft.rename(folder)
    return folder


def bundle(site: Path) -> None:
    home = installed()
    options = ["--bundle", "--minify", "--log-level=warning", f"--outdir={site}"]
    for kind, names in ENTRIES.items():
        entries = [str(HERE / "static" / name) for name in names]
        own = [f"--format={kind}", "--external:./kernel.mjs"]
        npm("exec", "--no", "--", "esbuild", *entries, *options, *own, folder=home)
    licences = sorted(home.glob("node_modules/**/LICENSE"))
    notices = (f"{file.parent.name}\n\n{file.read_text(encoding='utf-8')}" for file in licences)
    (site / "editor-licences.txt").write_text("\n\n".join(notices), encoding="utf-8")


if __name__ == "__main__":
    try:
        bundle(Path(sys.argv[1]).resolve())
    except subprocess.CalledProcessError as error:
        sys.exit(f"npm {error.cmd[1]} failed, for the reason above.")
