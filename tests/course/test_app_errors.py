"""Whatever fails in an app, its page gets a plain sentence in its own language."""

import datetime as dt
import enum
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

import pytest
from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field, FutureDate, field_validator
from starlette.testclient import TestClient

from helloagents_lite import HelloAgentsError, course
from helloagents_lite.cli.translation.folder import Folder, dump_catalogue
from helloagents_lite.course import switches
from helloagents_lite.course.catalogue import say
from helloagents_lite.course.webapp import event_stream, new_app, serve
from helloagents_lite.mock.faults import RESPONSES

ZH, EN = {"Accept-Language": "zh-CN,en;q=0.5"}, {"Accept-Language": "en"}
PROSE = re.compile(r"[A-Za-z]+ [a-z]+\b")  # two English words in a row
ROUTES = """
from helloagents_lite.course.catalogue import say

SOLD_OUT = "We have run out."
tea = Field(title="Tea"), Field(title="Cups"), Query(title="Table")
say(f"We have no {tea}."), say(SOLD_OUT), print("Not shown on the page")
"""
CHINESE = {
    "Tea": "茶",
    "Cups": "杯数",
    "Table": "桌号",
    "We have no {}.": "我们没有{}。",
    "We have run out.": "卖完了。",
}


class Line(BaseModel):
    cups: int = Field(1, title="Cups", ge=1, le=9)


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid")
    tea: str = Field(title="Tea", min_length=1, max_length=5)
    lines: list[Line] | None = Field(None, min_length=2, max_length=3)
    code: str = Field("ab", min_length=2, pattern="^[a-z]+$")
    tip: float = Field(1, gt=0, lt=5, multiple_of=0.5)
    size: Literal["S", "M", "L"] = "S"
    heat: enum.IntEnum("Heat", "WARM HOT") = 1
    ice: bool = False
    day: FutureDate | None = None
    hour: dt.time | None = None
    at: dt.datetime | None = None

    @field_validator("tea")
    @classmethod
    def is_in_stock(cls, tea):
        if tea == "white":
            raise ValueError(say("We have run out."))
        return tea


@pytest.fixture
def mock():
    with course.Mock([lambda request: "No JSON" if request.text[:2] == "Hi" else None]) as mock:
        yield mock


@pytest.fixture
def app(tmp_path, mock):
    """Its catalogue is not in the working folder, and holds what `translate` finds."""
    static = tmp_path / "cafe" / "cafe_app" / "static"
    static.mkdir(parents=True)
    (static / "index.html").write_text('<header class="bar"></header><p id="error"></p>', "utf-8")
    (static.parent / "routes.py").write_text(ROUTES, encoding="utf-8")
    folder = Folder(tmp_path / "cafe")
    assert {entry.id for entry in folder.entries.values()} == CHINESE.keys()
    for entry in folder.entries.values():
        entry.string = CHINESE[entry.id]
    (folder.path / "zh.po").write_text(dump_catalogue(folder.catalogue()), encoding="utf-8")
    app, router = new_app(static, mock.llm, max_body=1000), APIRouter()

    @router.post("/order")
    def order(order: Order, table: Annotated[int, Query(title="Table")] = 1):
        raise HTTPException(409, say(f"We have no {order.tea}."))

    app.include_router(router)
    app.get("/bug")(lambda: 1 / 0)
    app.get("/ask")(lambda text="Hi": course.ask_json(mock.llm, text, Line))
    return app


@pytest.fixture
def client(app):
    return TestClient(app, base_url="http://127.0.0.1", raise_server_exceptions=False)


@pytest.mark.parametrize(
    ("change", "english", "chinese"),
    [
        ({"tea": "红茶"}, "We have no 红茶.", "我们没有红茶。"),
        ({"tea": "white"}, "We have run out.", "卖完了。"),
        ({"tea": ""}, '"Tea" cannot be empty.', "“茶”不能为空。"),
        ({"tea": "oolong"}, '"Tea" can have at most 5 characters.', "“茶”最多只能有 5 个字符。"),
        ({"tea": 1}, '"Tea" must be text.', "“茶”必须是文字。"),
        ({"tea": ...}, '"Tea" is missing.', "“茶”没有填写。"),
        ({"lines": [{"cups": 0}] * 2}, '"Cups" must be at least 1.', "“杯数”不能小于 1。"),
        ({"lines": [{}, {"cups": 10}]}, '"Cups" must be at most 9.', "“杯数”不能大于 9。"),
        ({"lines": [{}, {"cups": 1.5}]}, '"Cups" must be a whole number.', "“杯数”必须是整数。"),
        ({"lines": [{}]}, '"lines" needs at least 2 items.', "至少要有 2 项"),
        ({"lines": [{}] * 4}, '"lines" can have at most 3 items.', "最多只能有 3 项"),
        ({"code": "a"}, '"code" needs at least 2 characters.', "至少要有 2 个字符"),
        ({"code": "A1"}, '"code" is not in the form that the app expects.', "格式不对"),
        ({"tip": 0}, '"tip" must be more than 0.', "必须大于 0。"),
        ({"tip": 5}, '"tip" must be less than 5.', "必须小于 5。"),
        ({"tip": 0.7}, '"tip" must be a multiple of 0.5.', "0.5 的倍数"),
        ({"tip": "much"}, '"tip" must be a number.', "必须是数字"),
        (
            {"size": "XL"},
            "\"size\" must be one of these: 'S', 'M', 'L'.",
            "以下之一：'S', 'M', 'L'",
        ),
        ({"heat": 3}, '"heat" must be one of these: 1, 2.', "以下之一：1, 2"),
        ({"ice": "some"}, '"ice" must be true or false.', "“是”或“否”"),
        ({"day": "soon"}, '"day" must be a date, such as 2030-03-05.', "必须是日期，"),
        ({"day": "2000-01-01"}, '"day" must be in the future.', "将来"),
        ({"hour": "25:00"}, '"hour" must be a time, such as 18:00.', "必须是时间"),
        ({"at": "x"}, '"at" must be a date and a time, such as 2030-03-05 18:00.', "日期和时间"),
        ({"milk": 1}, '"milk" is not something that the app asks for.', "“milk”不是"),
        ({"tea": "", "tip": 0}, '"Tea" cannot be empty. "tip" must be more than 0.', "为空。 “tip"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_wrong_field_is_named_by_its_title(client, change, english, chinese):
    body = {name: value for name, value in ({"tea": "green"} | change).items() if value is not ...}
    assert client.post("/order", json=body, headers=EN).json() == {"error": english}
    assert chinese in client.post("/order", json=body, headers=ZH).json()["error"]


@pytest.mark.parametrize(
    ("asked", "body", "headers", "status", "chinese"),
    [
        ("GET /nothing", None, {}, 404, "这个地址没有内容。"),
        ("GET /static/nothing.js", None, {}, 404, "这个地址没有内容。"),
        ("GET /order", None, {}, 405, "这个地址不接受这种请求。"),
        ("GET /bug", None, {}, 500, "应用出错了"),
        ("GET /", None, {"Host": "other.example"}, 403, "只能通过 127.0.0.1, localhost"),
        ("GET /", None, {"Origin": "http://other.example"}, 403, "只响应自己页面"),
        ("POST /order", "x" * 1001, {}, 413, "请求超过了 1,000 字节。"),
        ("POST /order", "{", {}, 422, "请求不是有效的 JSON。"),
        ("POST /order", "[]", {}, 422, "请求的格式不符合应用的要求。"),
        ("POST /order", None, {}, 422, "请求的格式不符合应用的要求。"),
        ("POST /order?table=x", '{"tea": "a"}', {}, 422, "“桌号”必须是整数。"),
        ("GET /ask", None, {}, 400, "模型的回复无法使用。"),
        ("GET /ask?text=Who", None, {}, 502, "模型拒绝了这个请求：[mock] "),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_refusal_is_in_chinese(client, asked, body, headers, status, chinese):
    headers = ZH | {"Content-Type": "application/json"} | headers
    reply = client.request(*asked.split(), content=body, headers=headers)
    assert reply.status_code == status and chinese in reply.json()["error"]
    assert not PROSE.search(re.sub("`.*?`", "", reply.json()["error"]))


@pytest.mark.parametrize("fault", [*RESPONSES, "dropped_connection"])
def test_a_providers_words_go_to_the_terminal_and_not_the_page(client, mock, waits, caplog, fault):
    mock.inject(fault, times=4)
    reason = client.get("/ask", headers=ZH).json()["error"]
    assert not PROSE.search(reason) and "{" not in reason
    assert ("详情见" in reason) == bool(PROSE.search(caplog.text.partition("failures.py")[2]))


def test_the_page_outranks_the_workbook(client, monkeypatch):
    monkeypatch.setenv(switches.LANGUAGE, "zh")
    assert client.get("/x", headers=EN).json() == {"error": "There is nothing at this address."}
    assert client.get("/x").json() == {"error": "这个地址没有内容。"}


def test_two_streams_at_once_keep_their_own_languages(app, client):
    both_have_begun = threading.Barrier(2, timeout=30)

    def events():
        yield {"text": say("Tea")}
        both_have_begun.wait()
        raise HelloAgentsError(say("We have run out."))

    def listen(headers):
        first, last = map(json.loads, client.get("/stream", headers=headers).text.splitlines())
        return first["text"], last["message"]

    app.get("/stream")(lambda: event_stream(events()))
    with client, ThreadPoolExecutor() as pool:
        assert [*pool.map(listen, [ZH, EN])] == [("茶", "卖完了。"), ("Tea", "We have run out.")]


SHOW = """async (action) => {
  const { api, events, showError, startPage } = await import("/shared/app.js");
  const actions = {
    order: () => api("/order", { tea: "" }),
    start: () => startPage({}),
    page: () => api("/"),
    stream: () => events("/").next(),
    bug: async () => null.length,
  };
  await actions[action]().catch(showError);
  return document.getElementById("error").textContent;
}"""


@pytest.mark.full
def test_the_pages_own_errors_need_no_catalogue(app, browser):
    with browser.new_context(locale="en-US") as window:
        window.add_init_script('localStorage.setItem("language", "zh")')
        with serve(app) as running:
            page = window.new_page()
            page.goto(running.url)
            assert page.evaluate(SHOW, "order") == "“茶”不能为空。"
            assert page.evaluate(SHOW, "page") == "无法读取服务器的回复，请重试。"
            assert page.evaluate(SHOW, "stream") == "无法读取服务器的回复，请重试。"
            assert page.evaluate(SHOW, "bug").startswith("页面出错了")
        assert page.evaluate(SHOW, "start") == "连不上应用的服务器，请确认它仍在运行。"
