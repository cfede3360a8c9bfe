"""Files, the sandbox and search. Guards are tried on files and servers that the test made."""

import os
import socket
from pathlib import Path

import pytest

from helloagents_lite import ConfigError, ToolError
from helloagents_lite.course import world
from helloagents_lite.tools import PythonTool, SearchTool, file_tools


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "root-sibling").mkdir()
    path = tmp_path / "root-sibling/secret.txt"
    path.write_text("the secret", encoding="utf-8")
    return path


@pytest.fixture
def files():
    Path("root").mkdir()
    return file_tools("root")


def test_files_are_written_listed_and_read_in_pages(files):
    list_files, read_file, write_file = files
    assert [tool.risky for tool in files] == [False, False, True]
    write_file("笔记/a.txt", "成" * 10_000 + "end")
    assert (list_files(), list_files("笔记")) == ("笔记/", "a.txt")
    assert read_file("笔记/a.txt").endswith("成\n[3 more characters: use start=10000]")
    assert read_file("笔记/../笔记/a.txt", 10_000) == "end"


@pytest.mark.parametrize("way", ["..", "absolute", "file link", "folder link", "hidden"])
def test_no_path_leaves_the_root(files, secret, way):
    _, read_file, write_file = files
    if "link" in way and os.name == "nt":
        pytest.skip("Making a link needs extra rights on Windows.")
    if "link" in way:
        Path("root/file").symlink_to(secret)
        Path("root/folder").symlink_to(secret.parent)
    Path("root/.env").write_text("the secret", encoding="utf-8")
    path = {
        "..": "a/../../root-sibling/secret.txt",
        "absolute": str(secret),
        "file link": "file",
        "folder link": "folder/secret.txt",
        "hidden": ".env",
    }[way]
    for attempt in (lambda: read_file(path), lambda: write_file(path, "changed")):
        with pytest.raises(ToolError, match="outside|hidden"):
            attempt()
    assert secret.read_text(encoding="utf-8") == "the secret"


@pytest.mark.skipif(os.name != "nt", reason="Only Windows reads a host's name in a path.")
@pytest.mark.parametrize("path", ["//host.invalid/share/a.txt", r"\\?\UNC\host.invalid\share\a"])
def test_a_path_on_another_computer_is_refused_unseen(files, path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ToolError, match="outside"):
        patch.setattr(os.path, "realpath", lambda path: pytest.fail(f"looked at {path}"))
        files[1](path)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_a_file_in_another_encoding_reads_alike(files, encoding):
    Path("root/a.txt").write_bytes("Hot pot in 成都".encode(encoding))
    assert files[1]("a.txt") == "Hot pot in 成都"


def test_a_file_that_is_not_text_is_named(files):
    Path("root/a.txt").write_bytes(bytes(range(256)))
    with pytest.raises(ToolError, match="a.txt.*not text"):
        files[1]("a.txt")


def test_python_gives_prints_the_last_value_and_errors():
    assert PythonTool().run("import math\nprint('成都')\nmath.factorial(5)") == "成都\n120"
    with pytest.raises(ToolError, match="(?s)before.*line 2.*ZeroDivisionError"):
        PythonTool().run("print('before')\n1 / 0")


def test_the_sandbox_reaches_no_file_or_variable(secret, monkeypatch):
    monkeypatch.setenv("A_SECRET", "the secret")
    for code in [
        f"open({str(secret)!r}).read()",
        f"open({str(secret)!r}, 'w').write('changed')",
        f"from pathlib import Path\nPath({str(secret)!r}).read_text()",
        "import os\nos.environ['A_SECRET']",
        "import subprocess",
    ]:
        with pytest.raises(ToolError) as caught:
            PythonTool().run(code)
        assert "the secret" not in str(caught.value)
    assert secret.read_text(encoding="utf-8") == "the secret"


def test_the_sandbox_reaches_no_socket():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(ToolError, match="socket"):
            PythonTool().run(f"import socket\nsocket.create_connection({server.getsockname()})")
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("while True: pass", "Timeout|stopped"),
        ("while True:\n try:\n  while True: pass\n except BaseException: pass", "Timeout|stopped"),
        ("import time\ntime.sleep(600)", "Timeout|stopped"),
        ("x = 'a' * 10**9", "Memory"),
        ("x = []\nwhile True: x.append('a' * 10**6)", "Memory"),
        ("while True: print('a' * 10**5)", "Memory|Timeout"),
        ("def f(): f()\nf()", "Recursion"),
    ],
)
def test_the_sandbox_keeps_its_limits(code, limit):
    with pytest.raises(ToolError, match=limit):
        PythonTool(seconds=0.3 if "Timeout" in limit else 30, megabytes=20).run(code)


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("When do PANDAS eat?", "[Chengdu] Reach"),
        ("小笼包多少钱", "[Shanghai] Soup"),
        ('"NEAR(*', "Nothing"),
    ],
)
def test_local_search(query, start):
    assert SearchTool(world.GUIDEBOOK).run(query).startswith(start)


def test_search_finds_the_end_of_a_long_document():
    found = SearchTool({"long": "word " * 5000 + "字" * 5000 + " needle"}).run("needle")
    assert found.endswith("needle") and len(found) < 700


def test_search_needs_something_to_search():
    with pytest.raises(ConfigError, match="corpus"):
        SearchTool()
