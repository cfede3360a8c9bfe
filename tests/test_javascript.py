"""Biome lints every script of the apps and the book, by the rules in biome.json."""

import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.full
ROOT = Path(__file__).parents[1]
PACKAGE, VERSION = "@biomejs/biome", "2.6.9"


@pytest.fixture(scope="module")
def lint(from_npm):
    biome = ["node", from_npm(PACKAGE, VERSION) / "bin" / "biome"]
    command = [*biome, "lint", "--error-on-warnings", "--colors=off", "."]
    return lambda root: subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")


def test_the_projects_scripts_pass(lint):
    done = lint(ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("script", "source", "rule"),
    [
        ("notebooks/ch99/app/static/main.js", "documnet.close();", "noUndeclaredVariables"),
        ("helloagents_lite/course/webapp/shared/a.js", "const a = 1;", "noUnusedVariables"),
        ("docs/assets/book.js", 'import { t } from "/shared/app.js";', "noUnusedImports"),
    ],
)
def test_a_mistake_fails(lint, tmp_path, script, source, rule):
    for name in ("biome.json", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    Path(script).parent.mkdir(parents=True)
    Path(script).write_text(f"{source}\nexport {{}};\n", encoding="utf-8")
    done = lint(tmp_path)
    assert done.returncode == 1 and rule in done.stderr
