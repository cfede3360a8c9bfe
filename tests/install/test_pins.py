"""The pins agree with pyproject.toml, and need no compiler on any system that we name."""

import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
START = runpy.run_path(str(ROOT / "start.py"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
SYSTEMS = {
    "x86_64-pc-windows-msvc": {"sys_platform": "win32", "platform_machine": "AMD64"},
    "x86_64-apple-darwin": {"sys_platform": "darwin", "platform_machine": "x86_64"},
    "aarch64-apple-darwin": {"sys_platform": "darwin", "platform_machine": "arm64"},
    "x86_64-manylinux_2_28": {"sys_platform": "linux", "platform_machine": "x86_64"},
}


def pins(*names):
    lines = [line for name in names for line in (ROOT / name).read_text("utf-8").splitlines()]
    return [line for line in lines if "==" in line]


def needed(lines, system):
    found = map(Requirement, lines)
    return [need for need in found if not need.marker or need.marker.evaluate(SYSTEMS[system])]


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    ("files", "extras"),
    [
        (["requirements.txt"], ["test"]),
        (["requirements.txt", "requirements-all.txt"], list(PROJECT["optional-dependencies"])),
    ],
    ids=["core", "all"],
)
def test_every_declared_dependency_is_pinned_within_its_bounds(files, extras, system):
    versions = {pin.name: str(pin.specifier).lstrip("=") for pin in needed(pins(*files), system)}
    optional = [line for extra in extras for line in PROJECT["optional-dependencies"][extra]]
    for need in needed(PROJECT["dependencies"] + optional, system):
        assert versions[canonicalize_name(need.name)] in need.specifier, need


def test_the_tests_run_the_uv_that_learners_get():
    assert START["UV"] in pins("requirements-all.txt")


@pytest.mark.full
@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_core_pins_are_complete_and_all_have_wheels(system, python, monkeypatch):
    monkeypatch.setitem(START["variables"].__globals__, "PYTHON", sys.executable)
    _, mirror = START["pip_settings_for_uv"]()
    target = ["--python", sys.executable, "--python-platform", system, "--python-version", python]
    done = subprocess.run(
        [sys.executable, "-m", "uv", "pip", "compile", "requirements.txt", "pyproject.toml"]
        + ["--only-binary", ":all:", "--no-annotate", "--no-header", *target],
        cwd=ROOT,
        env=START["variables"]() | mirror,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    resolved = set(done.stdout.split())
    assert resolved and resolved <= {line.split()[0] for line in pins("requirements.txt")}
