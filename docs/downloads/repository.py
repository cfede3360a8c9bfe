"""Ask Git for what leads from the book to the course: the repository's address, and a zip."""

import re
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import get_plugin_logger

ROOT = Path(__file__).resolve().parents[2]
NAME = "helloagents-lite"


def git(*arguments: str) -> str | None:
    """What it prints, or None if it fails: a copy that came from the zip has no repository."""
    try:
        done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode().strip()


def web_address(remote: str) -> str | None:
    """A remote's web page, less any name and token. A folder or an SSH alias has none."""
    url = urlsplit(re.sub(r"^([^/:]+):(?!//)", r"ssh://\1/", remote))  # git@host:path is SSH
    if url.scheme not in ("http", "https", "ssh", "git") or "." not in (url.hostname or ""):
        return None
    path = url.path.strip("/").removesuffix(".git")
    if url.scheme.startswith("http"):
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}/{path}"
    return f"https://{url.hostname}/{path}"


def write_zip(site: Path) -> str | None:
    """The last commit, so that neither a `.env` nor a workbook can get in. Give its name."""
    if not git("ls-files", "start.py"):
        return None
    site.mkdir(parents=True, exist_ok=True)
    made = git("archive", f"--prefix={NAME}/", f"--output={site / NAME}.zip", "HEAD")
    return None if made is None else f"{NAME}.zip"


def on_env(env: Environment, config: MkDocsConfig, **_: object) -> None:
    """MkDocs calls this. The templates link only to what there is."""
    remote = web_address(git("config", "remote.origin.url") or "")
    env.globals["repository"] = config.extra.get("repository", remote)
    env.globals["course_zip"] = write_zip(Path(config.site_dir))
    if not env.globals["course_zip"]:
        get_plugin_logger("downloads").info("No zip of the course: Git has no commit of it here.")
