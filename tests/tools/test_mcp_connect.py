"""`connect`, against a hand-written server that misbehaves on request."""

import _thread
import asyncio
import json
import random
import re
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from helloagents_lite import (
    Agent,
    PlanAndSolveAgent,
    ReActAgent,
    ReflectionAgent,
    SimpleAgent,
    ToolError,
    ToolRegistry,
    tool,
)
from helloagents_lite.course import Call, Mock
from helloagents_lite.tools.mcp import _usable_names, connect, serving

PLAIN = Path(__file__).with_name("mcp_servers") / "plain.py"
KEY = "sk-test-0123456789abcdef"


def plain(mode="good"):
    return [sys.executable, PLAIN, mode]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(autouse=True)
def nothing_is_left_behind(tmp_path):
    yield
    pids = tmp_path / "pids.txt"
    started = pids.read_text(encoding="utf-8").split() if pids.exists() else []
    deadline = time.monotonic() + 30  # The system takes a moment to carry out a kill.
    while any(is_running(int(pid)) for pid in started) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert [pid for pid in started if is_running(int(pid))] == []
    assert [t.name for t in threading.enumerate() if "portal" in t.name] == []


@pytest.fixture
def tools():
    with connect(plain()) as found:
        yield ToolRegistry(found)


def adder(request):
    """Adds 2 and 3 with the tool, in the form of whichever agent is asking."""
    if request.tools:
        return request.results[-1][1] if request.results else Call("get-sum", a=2, b=3)
    if "Action: Finish[" not in request.system:
        return "1. Add them."  # the plan, and then the closing words
    seen = re.fullmatch(r"Observation: (.*)", request.user)
    return f"Action: Finish[sum={seen[1]}]" if seen else "Action: get-sum[2, 3]"


@pytest.mark.parametrize(
    "kind", [Agent, SimpleAgent, ReActAgent, PlanAndSolveAgent, ReflectionAgent]
)
def test_every_agent_uses_the_tools_and_a_strict_provider_accepts_them(kind, tools):
    options = {"critic": lambda *_: None} if kind is ReflectionAgent else {}
    with Mock([adder]) as mock:
        result = kind(mock.llm, tools=tools, **options).run("Add 2 and 3.")
    assert result.stop_reason == "answer"
    assert "5" in [step.content for step in result.steps]


def test_it_works_while_an_event_loop_runs_as_in_a_notebook():
    async def cell():
        with connect(plain()) as [add, *_]:
            return add(2, b=3), repr(add)

    assert asyncio.run(cell()) == ("5", "<tool get-sum(a, b)>")


def test_every_page_is_read_and_every_name_leads_to_its_own_tool(tools):
    names = tools.list_tools()
    assert len(names) == 18
    reached = [json.loads(tools.execute_tool(name))["name"] for name in names[7:14]]
    assert reached == [
        "files.read",
        "files_read",
        "files/read",
        "查天气",
        "查车次",
        "x" * 70,
        "x" * 71,
    ]
    assert names[8] == "files_read"
    assert tools[names[10]].description == "查天气"


def test_any_names_become_distinct_names_that_providers_accept():
    rng = random.Random(0)
    for _ in range(300):
        names = list(
            {"".join(rng.choices("a_./天 ", k=rng.choice([0, 2, 3, 70]))) for _ in range(20)}
        )
        usable = _usable_names(names, rng.choice(["", "rail", "铁路"]))
        assert len(set(usable)) == len(names)
        assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in usable)


@pytest.mark.parametrize("mode", ["circles", "endless"])
def test_a_list_that_never_ends_is_refused(mode):
    with pytest.raises(ToolError, match="circles, or is longer than 5,000"), connect(plain(mode)):
        pass


@pytest.mark.parametrize("mode", ["empty-cursor", "empty-end", "empty-end-refused"])
def test_an_empty_cursor_gives_every_tool_once_whatever_the_server_meant(mode):
    with connect(plain(mode)) as found:
        assert len(ToolRegistry(found).list_tools()) == 18


@pytest.mark.parametrize(("mode", "count"), [("no-tools", 0), ("chatty", 18)])
def test_a_server_with_no_tools_or_with_a_banner_connects(mode, count):
    with connect(plain(mode)) as found:
        assert len(found) == count


def test_arguments_take_the_types_of_the_schema(tools):
    def sent(given):
        return json.loads(tools.execute_tool("untidy", given))["arguments"]

    assert sent("007, $top(=3, unlisted=x") == {"title": "007", "$top(": 3, "unlisted": "x"}
    given = {"title": 1984, "$top(": None, "unlisted": "1", "tags": '["a"]', "exact": "True"}
    assert sent(given) == given | {"title": "1984", "tags": ["a"], "exact": True}
    with pytest.raises(ToolError, match="Missing: b. The parameters are: a, b"):
        tools.execute_tool("get-sum", {"a": 1})
    with pytest.raises(ToolError, match="Too many"):
        tools["get-sum"](1, 2, 3)


def test_results_that_are_not_text_are_named(tools):
    content = [
        {"type": "text", "text": "成都"},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
        {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"},
        {"type": "resource_link", "name": "map", "uri": "guide://map"},
        {"type": "resource", "resource": {"uri": "guide://a", "text": "Pandas."}},
        {"type": "resource", "resource": {"uri": "guide://b", "blob": "AAAA"}},
    ]
    assert tools["reply"](result={"content": content}).splitlines() == [
        "成都",
        "[image/png data, not shown]",
        "[audio/wav data, not shown]",
        "[link to map: guide://map]",
        "Pandas.",
        "[binary data at guide://b, not shown]",
    ]
    assert tools["reply"](result={"content": [], "structuredContent": {"n": 1}}) == '{"n": 1}'
    assert tools["reply"](result={"content": []}) == "(no output)"


@pytest.mark.parametrize(
    ("texts", "data", "added"),
    [
        (["One train."], {"trains": ["G1"]}, ['{"trains": ["G1"]}']),
        (['{"n":1}'], {"n": 1}, []),
        (["Sunny."], {"result": "Sunny."}, []),
        (["1", "2"], {"result": [1, 2]}, []),
    ],
)
def test_structured_content_is_added_unless_the_text_is_its_copy(tools, texts, data, added):
    content = [{"type": "text", "text": text} for text in texts]
    said = tools["reply"](result={"content": content, "structuredContent": data})
    assert said.splitlines() == texts + added


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"result": {"content": [{"type": "text", "text": "No."}], "isError": True}}, "^No.$"),
        ({"error": {"code": -32602, "message": "Bad city"}}, "could not run reply: Bad city"),
        ({"result": {"content": "not a list"}}, "could not run reply"),
    ],
)
def test_an_error_is_a_tool_error_and_the_next_call_works(tools, reply, message):
    with pytest.raises(ToolError, match=message):
        tools["reply"](**reply)
    assert tools["get-sum"](1, 1) == "2"


def test_calls_from_many_threads_get_their_own_results(tools):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tools["get-sum"], range(40), range(40))) == [
            str(2 * n) for n in range(40)
        ]


def test_a_server_can_mark_a_tool_risky_and_so_can_you(tools):
    assert [each.name for each in tools if each.risky] == ["delete", "write"]
    guarded = tool(tools["get-sum"], name="add", risky=True)
    assert guarded.risky
    assert ToolRegistry([guarded]).execute_tool("add", "2, 3") == "5"


def test_two_servers_clash_until_one_has_a_prefix(tools):
    with connect(plain("other")) as same, connect(plain("other"), prefix="b") as prefixed:
        with pytest.raises(ToolError, match="Two tools are called 'get-sum'"):
            ToolRegistry([*tools, *same])
        with pytest.raises(ToolError, match="Two tools are called 'get-sum'"):
            tools.register_tool(same[0])
        assert ToolRegistry([*tools, *prefixed]).execute_tool("b_get-sum", "1, 2") == "3"


def test_a_child_gets_only_the_keys_that_it_is_given(monkeypatch):
    for name in ("LLM_API_KEY", "OPENAI_API_KEY", "ANY_TOKEN"):
        monkeypatch.setenv(name, KEY)
    with connect(plain(), env={"MAP_KEY": "given"}) as found:
        seen = ToolRegistry(found).execute_tool("env")
    assert KEY not in seen
    assert json.loads(seen)["MAP_KEY"] == "given"


def test_a_hung_call_times_out_and_is_cancelled():
    connection = connect(plain(), timeout=0.2)
    with connection as found:
        tools = ToolRegistry(found)
        with pytest.raises(ToolError, match="'plain' did not answer within 0.2 s"):
            tools["hang"]()
        connection.timeout = 60
        assert any(tools["cancelled"]() == "1" for _ in range(100))


def test_a_server_that_hangs_at_the_start_is_stopped():
    silent = connect(plain("silent"), start_timeout=0.5)
    with pytest.raises(ToolError, match="did not start within 0.5 s"), silent:
        pass


def test_a_server_that_ignores_signals_is_killed_with_its_children():
    with connect(plain("stubborn")):
        pids = Path("pids.txt").read_text(encoding="utf-8").split()
        assert [is_running(int(pid)) for pid in pids] == [True, True]


def test_a_dead_server_fails_every_call_with_its_last_words(tools):
    for name in ("die", "env"):
        with pytest.raises(ToolError, match="'plain' has stopped.*out of cheese"):
            tools[name]()


def test_a_crash_at_the_start_shows_the_cause_but_not_the_key():
    with pytest.raises(ToolError) as caught, connect(plain("crash"), env={"MAP_KEY": KEY}):
        pass
    assert "The key *** 无效" in str(caught.value)


@pytest.mark.parametrize(
    ("server", "options", "message"),
    [
        (["no-such-program-here"], {}, "Check that no-such-program-here is installed"),
        ([sys.executable, "missing.py"], {}, "missing.py"),
        ("python server.py", {}, "as a list"),
        ([], {}, "as a list"),
        (plain(), {"headers": {"a": "b"}}, "is for a URL"),
    ],
)
def test_a_bad_command_is_named(server, options, message):
    with pytest.raises(ToolError, match=message), connect(server, **options):
        pass


def test_the_tools_need_their_block():
    with pytest.raises(ToolError, match="with connect"):
        ToolRegistry(connect(plain()))
    with connect(plain()) as [add, *_]:
        pass
    with pytest.raises(ToolError, match="inside its `with` block"):
        add(1, 2)


def test_leaving_the_block_ends_a_call_that_an_agent_abandoned():
    with ThreadPoolExecutor(1) as pool:
        with connect(plain()) as found:
            abandoned = pool.submit(ToolRegistry(found)["hang"])
            found[0](1, 2)
        assert isinstance(abandoned.exception(30), ToolError)


def test_ctrl_c_in_a_call_leaves_the_connection_working(tools):
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, _thread.interrupt_main).start()
        tools["hang"]()
    assert tools["get-sum"](1, 2) == "3"


def test_ctrl_c_at_the_start_stops_the_server():
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.5, _thread.interrupt_main).start()
        with connect(plain("silent")):
            pass


def test_a_script_that_never_leaves_the_block_still_ends():
    code = (
        "import sys; from helloagents_lite.tools.mcp import connect;"
        "print(connect(sys.argv[1:]).__enter__()[0](2, 3))"
    )
    done = subprocess.run([sys.executable, "-c", code, *plain()], capture_output=True, timeout=120)
    assert (done.stdout.strip(), done.stderr) == (b"5", b"")


def echo(text: str):
    return text


def test_a_proxy_never_sees_loopback(provider, monkeypatch):
    provider.responds("This is the proxy.", status=502)
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, provider.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with serving([echo]) as url, connect(url) as [remote]:
        assert remote("成都") == "成都"
    assert provider.headers == []


@pytest.mark.parametrize(
    ("body", "status", "kind", "message"),
    [
        ({}, 401, "application/json", "HTTP 401"),
        ({}, 404, "application/json", "HTTP 404"),
        ("<html>", 200, "text/html", "text/html"),
    ],
)
def test_an_address_that_refuses_is_explained(provider, body, status, kind, message):
    provider.responds(body, status, {"Content-Type": kind})
    refused = connect(f"{provider.url}?key={KEY}", headers={"Authorization": f"Bearer {KEY}"})
    with pytest.raises(ToolError, match=message) as caught, refused:
        pass
    assert provider.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in str(caught.value)


def test_an_address_that_is_silent_or_shut_is_explained():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/mcp"
        with pytest.raises(ToolError, match="that the server is running"), connect(url):
            pass
        ours.listen()
        with pytest.raises(ToolError, match="did not start"), connect(url, start_timeout=0.3):
            pass


def test_an_http_server_that_stops_fails_the_call():
    server = serving([echo], name="brief")
    with connect(server.__enter__()) as [remote]:
        server.__exit__(None, None, None)
        with pytest.raises(ToolError, match="'brief' has stopped or cannot be reached"):
            remote("hello")
