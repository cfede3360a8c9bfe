"""What can be said of the sandboxes without running one."""

import socket
import sys

import psutil
import pytest

from helloagents_lite.cli.teacher.grading import sandbox
from helloagents_lite.errors import HelloAgentsError


@pytest.mark.parametrize(
    ("platform", "advice"),
    [("win32", "wsl --install"), ("linux", "apt install bubblewrap"), ("darwin", "Terminal")],
)
def test_a_missing_sandbox_is_refused_with_the_way_to_get_one(
    monkeypatch, tmp_path, platform, advice
):
    monkeypatch.setattr(sandbox.shutil, "which", lambda name: None)
    monkeypatch.setattr(sandbox, "SANDBOX_EXEC", str(tmp_path / "missing"))
    monkeypatch.setattr(psutil, "process_iter", list)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(HelloAgentsError, match=f"{advice}.*--no-sandbox"):
        sandbox.find_sandbox()


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_a_bubblewrap_that_cannot_make_namespaces_is_quoted(monkeypatch, tmp_path):
    stand_in = tmp_path / "bwrap"
    stand_in.write_text("#!/bin/sh\necho 'No permissions' >&2; exit 1", encoding="utf-8")
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HelloAgentsError, match=r"bwrap failed \(No permissions\).*namespaces"):
        sandbox.find_sandbox()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such sandbox")
def test_the_macos_profile_opens_only_what_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(psutil, "process_iter", lambda: [psutil.Process()])
    room, scratch = tmp_path / "room", tmp_path / "scratch) (allow default"
    (room / "private").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        _, _, profile, *parameters = sandbox.seatbelt(
            sandbox.View(room, scratch, [], [room / "private"])
        )
    paths = dict(word.split("=", 1) for word in parameters[1::2])
    rules = profile.splitlines()

    def rule_for(path):
        [name] = [name for name, value in paths.items() if value == str(path.resolve())]
        return next(rule for rule in rules if f'"{name}"' in rule)

    assert rules[1] == "(deny default)" and "allow default" not in profile
    assert all(rule.count("(") == rule.count(")") for rule in rules)
    assert [rule for rule in rules if "file-write" in rule] == [rule_for(scratch)]
    assert rule_for(room / "private").startswith("(deny file-read*")
    assert rules.index(rule_for(room / "private")) > rules.index(rule_for(room))
    assert "subpath" not in rule_for(sandbox.PACKAGE.parent)
    assert f'(deny network-outbound (remote ip "localhost:{port}"))' in rules
