"""Chapter 15's web app: its routes, and its page in a browser. Both servers are started here."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from town_app import tour, visits
from town_app.mind import Mind

from helloagents_lite.course import Mock, load, recorded
from helloagents_lite.course.webapp import serve

pytestmark = pytest.mark.usefixtures("no_provider")
CHAPTER = Path(__file__).parents[1]
RULES = load(CHAPTER / "script.py").RULES
create_app = load(CHAPTER / "app.py").create_app
CONCERT = "There is a concert in the square at 18:00."
HERE = {"at": [12, 6]}


class Gate:
    """A rule that holds every reply back while it is shut."""

    def __init__(self):
        self.is_open, self.is_holding = threading.Event(), threading.Event()
        self.is_open.set()

    def shut(self):
        self.is_holding.clear()
        self.is_open.clear()

    def __call__(self, request):
        if not self.is_open.is_set():
            self.is_holding.set()
            self.is_open.wait(120)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    gate, folder = Gate(), tmp_path_factory.mktemp("saved towns")
    with (
        Mock([gate, *RULES]) as mock,
        serve(create_app(mock.llm, folder)) as running,
        httpx2.Client(base_url=running.url, trust_env=False, timeout=120) as http,
    ):
        yield SimpleNamespace(gate=gate, folder=folder, mock=mock, url=running.url, http=http)


@pytest.fixture
def app(servers):
    servers.mock.requests.clear()
    yield servers
    servers.gate.is_open.set()


@contextmanager
def another(llm, folder, **options):
    with (
        serve(create_app(llm, folder, **options)) as running,
        httpx2.Client(base_url=running.url, trust_env=False, timeout=120) as http,
    ):
        yield SimpleNamespace(url=running.url, http=http)


@pytest.fixture(scope="module")
def replay(servers):
    with chdir(CHAPTER):
        llm = recorded("app")
    with another(llm, servers.folder) as running:
        yield running


def open_town(app, **opening):
    return "/api/towns/" + app.http.post("/api/towns", json=opening).json()["key"]


def step(app, town):
    lines = app.http.post(f"{town}/step", json=HERE).text.splitlines()
    return [json.loads(line) for line in lines]


def talk(app, town, words, to="mei"):
    return app.http.post(f"{town}/talk", json={**HERE, "to": to, "words": words})


def test_a_step_streams_who_is_thinking_and_then_the_town(app):
    talk(app, town := open_town(app), CONCERT)
    thinking, done = step(app, town)
    assert thinking == {"type": "thinking", "who": "mei"} and len(app.mock.requests) == 3
    assert done["town"]["calls"] == {"listen": 1, "speak": 1, "plan": 1}
    assert len(done["town"]["residents"][0]["walk"]) == 5


@pytest.mark.parametrize(
    ("route", "body", "status", "reason"),
    [
        ("talk", {**HERE, "to": "mei", "words": "x" * 301}, 422, "300 characters"),
        ("talk", {**HERE, "to": "mei", "words": " \n"}, 422, "What you say"),
        ("talk", {**HERE, "to": "mei", "words": "x" * 9000}, 413, "8,000 bytes"),
        ("talk", {**HERE, "to": "nobody", "words": "Hi"}, 400, "Nobody called"),
        ("talk", "{", 422, "not valid JSON"),
        ("step", {"at": [0, 15]}, 422, "Nobody can stand there"),
        ("step", {**HERE, "language": "fr"}, 422, "language"),
        ("/api/towns/gone/step", HERE, 404, "no longer open"),
        ("/api/towns", {"seed": -1}, 422, "Seed"),
        ("/api/towns", {"file": "../town.json"}, 404, "no saved town"),
    ],
)
def test_a_bad_request_gets_its_reason_and_costs_nothing(app, route, body, status, reason):
    path = route if route.startswith("/") else f"{open_town(app)}/{route}"
    content = body if isinstance(body, str) else json.dumps(body)
    response = app.http.post(path, content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == status and reason in response.json()["error"]
    headers = {"Content-Type": "application/json", "Accept-Language": "zh"}
    assert is_all_chinese(app.http.post(path, content=content, headers=headers).json()["error"])
    assert app.mock.requests == []


def is_all_chinese(message):
    """A name may stay as it is, but no two English words may stand together."""
    return re.search("[\u4e00-\u9fff]", message) and not re.search("[a-z]+ [a-z]+", message)


@pytest.mark.parametrize(
    "data", [b"{", b"[]", b"\xff\xfe", b'{"format": 9}', b'{"format": 1, "town": {}}']
)
def test_the_cap_and_a_failed_load_are_explained_in_chinese(app, tmp_path, data):
    (tmp_path / "bad.json").write_bytes(data)
    with another(app.mock.llm, tmp_path, cap=1) as small:
        small.http.headers["Accept-Language"] = "zh"
        assert is_all_chinese(talk(small, open_town(small), "你好").json()["error"])
        failed = small.http.post("/api/towns", json={"file": "bad.json"}).json()
        assert is_all_chinese(failed["error"])
        assert small.http.get("/api/saves/contents").json() == [{"file": "bad.json", **failed}]


def test_the_app_runs_the_mind_that_it_is_given(app):
    mind = Mind(retell=lambda llm, who, memories: (memories[0], "Psst!"))
    with another(app.mock.llm, app.folder, mind=mind) as mine:
        talk(mine, town := open_town(mine), CONCERT)
        [story] = [step(mine, town) for _ in range(6)][-1][-1]["town"]["news"]
    assert [line["words"] for line in story["lines"]] == [CONCERT, "Psst!"]


def test_a_replay_refuses_what_was_not_recorded_and_leaves_the_saves_alone(app, replay):
    file = app.http.post(f"{open_town(app)}/save", json=HERE).json()["file"]
    saves, town = set(app.folder.iterdir()), open_town(replay, seed=5)
    assert "does not hold" in step(replay, town)[-1]["message"]
    assert "does not hold" in talk(replay, town, "A whale!").json()["error"]
    assert "does not hold" in talk(replay, town, CONCERT, to="ada").json()["error"]
    assert talk(replay, town, CONCERT).json()["town"]["seed"] == tour.SEED
    assert "cannot be saved" in replay.http.post(f"{town}/save", json=HERE).json()["error"]
    assert replay.http.post("/api/towns", json={"file": file}).status_code == 404
    assert set(app.folder.iterdir()) == saves


def test_a_step_that_fails_half_way_is_undone_but_its_calls_count(app):
    def fail_for_ada(request):
        if "whale" in request.user:
            raise RuntimeError("out of order")

    town, twin = open_town(app), open_town(app)
    for each in (town, twin):
        talk(app, each, CONCERT)
        talk(app, each, "A whale comes to the pier at 9:00.", to="ada")
    app.mock.rules.insert(0, fail_for_ada)
    failed = step(app, town)[-1]
    app.mock.rules.remove(fail_for_ada)
    assert failed["type"] == "error"
    again, unbroken = step(app, town)[-1]["town"], step(app, twin)[-1]["town"]
    assert again == unbroken | {"calls": unbroken["calls"] | {"plan": 2 + 2}}


def test_reading_and_saving_do_not_wait_for_the_model(app):
    town = open_town(app)
    app.gate.shut()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(talk, app, town, CONCERT)
        assert app.gate.is_holding.wait(60)
        assert len(app.http.get(f"{town}/memories/mei").json()) == 1
        assert app.http.post(f"{town}/save", json=HERE).is_success
        assert "still waiting" in talk(app, town, "Hello").json()["error"]
        app.gate.is_open.set()
    assert "concert" in slow.result().json()["reply"]


def test_the_servers_cap_holds_whatever_a_file_says(app):
    file = app.http.post(f"{open_town(app)}/save", json=HERE).json()["file"]
    with another(app.mock.llm, app.folder, cap=3) as small:
        town = open_town(small, file=file)
        assert [talk(small, town, "Hello").status_code for _ in range(2)] == [200, 429]
        assert step(small, town)[-1]["town"]["quiet"] and len(app.mock.requests) == 2


def test_the_town_left_alone_longest_is_dropped():
    towns = visits.Visits()
    used, idle = towns.add("used"), towns.add("idle")
    for _ in range(visits.MOST_VISITS - 1):
        assert towns[used].town == "used"
        towns.add("another")
    with pytest.raises(Exception, match="no longer open"):
        towns[idle]


@pytest.fixture
def tab(browser, app):
    """Opens tabs. None may raise an error, or ask another host for anything."""
    contexts, problems = [], []

    def open_tab(context=None, *, fake_clock=False, url=app.url, **options):
        if context is None:
            context = browser.new_context(reduced_motion="reduce", **options)
            contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: sent.url.startswith(url) or problems.append(sent))
        if fake_clock:
            page.clock.install()
        page.goto(url)
        page.wait_for_selector("#faces button")
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert problems == []


def expect(page, selector):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect(page.locator(selector))


def say(page, words):
    page.fill("#words", words)
    page.press("#words", "Enter")
    expect(page, "#words").to_have_value("")


def tell_mei_and_hold_her_plan(page, app):
    page.click("#approach")
    say(page, CONCERT)
    app.mock.requests.clear()
    app.gate.shut()
    page.click("#play")
    expect(page, "#status").to_have_text("Mei is thinking…")


def where(page, who):
    return page.get_attribute(f".figure[data-id={who}]", "transform")


def press_to_walk(page, *keys):
    for key in keys:
        before = where(page, "you")
        page.keyboard.press(key)
        expect(page, ".figure[data-id=you]").not_to_have_attribute("transform", before)


@pytest.mark.full
def test_by_keyboard_tell_watch_trace_inspect_save_and_load(tab, app):
    page, news = tab(), f"<img src=x onerror=alert(1)> <b>{CONCERT}</b>"
    expect(page, "#model").to_contain_text("Scripted")
    page.keyboard.press("Enter")
    expect(page, "#status").to_contain_text("Nobody is near")
    press_to_walk(page, *["ArrowRight"] * 4, *["ArrowDown"] * 4)
    assert app.mock.requests == []
    page.keyboard.press("Enter")
    say(page, news)
    expect(page, ".bubble").to_contain_text(news)
    at_home = where(page, "ada")
    page.keyboard.press("Escape")
    page.select_option("#speed", "20")
    page.click("[data-tab=news]")
    page.click("#play")
    expect(page, "#news .chain").to_contain_text(re.compile("You → Mei.*Mei → Ada"))
    page.click("#play")
    expect(page, ".figure[data-id=ada]").to_have_class(re.compile("knows"))
    assert where(page, "ada") != at_home and page.locator(".arrows path").count() >= 2
    page.click("[data-tab=people]")
    page.click("#faces [data-id=ada]")
    expect(page, "#memories").to_contain_text("Mei → Ada")
    expect(page, "#plan").to_contain_text("Library")
    assert news in page.inner_text("#memories") and page.locator("img, p b").count() == 0

    page.click("#approach")
    say(page, "Is there a concert?")  # It waits its turn, so no step is under way after it.
    expect(page, "#dialogue").to_contain_text("I had it from Mei")
    expect(page, "#calls").to_have_text(f"Model calls today: {len(app.mock.requests)} of 120")
    page.click("#save")
    expect(page, "#status").to_contain_text("Saved as")
    file = page.inner_text("#status").removeprefix("Saved as ")
    saved = [page.text_content(part) for part in ("#clock", "#calls", "#news", "#log")]
    page.click("#open")
    page.click("#new .primary")
    expect(page, "#clock").to_have_text("Day 1, 07:00")
    page.click("#open")
    listed = page.get_by_role("button", name=file)
    assert saved[0] in listed.inner_text() and news in listed.inner_text()
    assert re.search("[2-6] of 6 know", listed.inner_text())
    listed.click()
    expect(page, "#status").to_contain_text("Loaded")
    assert [page.text_content(part) for part in ("#clock", "#calls", "#news", "#log")] == saved


@pytest.mark.full
def test_by_touch_in_chinese_on_a_phone_and_a_model_error_keeps_the_words(tab, app):
    page = tab(viewport={"width": 375, "height": 740}, has_touch=True, locale="zh-CN")
    page.tap(".figure[data-id=zhou]")
    app.mock.inject("no_balance")
    page.fill("#words", "镇长养了一只熊猫。")
    page.tap("#say")
    expect(page, "#error").to_contain_text("余额")
    expect(page, "#words").to_have_value("镇长养了一只熊猫。")
    page.tap("#say")
    expect(page, "#dialogue").to_contain_text("这事得跟大家说说")
    expect(page, "#memories").to_contain_text("熊猫")
    assert page.locator("#error").is_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.tap("#language")
    expect(page, "#profile").to_contain_text("fisherman")


WATCH_BUBBLES = """() => {
  window.bubbles = [];
  new MutationObserver(() => {
    const bubble = document.querySelector(".bubble");
    if (!bubble) return;
    const box = bubble.getBoundingClientRect();
    const stage = document.getElementById("stage").getBoundingClientRect();
    bubbles.push(box.left >= stage.left && box.right <= stage.right
      && box.top >= Math.max(stage.top, 0) && box.bottom <= Math.min(stage.bottom, innerHeight)
      && bubble.scrollHeight <= bubble.clientHeight && bubble.scrollWidth <= bubble.clientWidth);
  }).observe(document.getElementById("world"), { childList: true });
}"""


@pytest.mark.full
@pytest.mark.parametrize(("width", "news"), [(375, CONCERT), (320, "今晚六点广场有音乐会。" * 20)])
def test_on_a_phone_every_speech_bubble_is_wholly_in_view(tab, width, news):
    page = tab(viewport={"width": width, "height": 640}, has_touch=True)
    page.evaluate(WATCH_BUBBLES)
    page.tap("#approach")
    say(page, news)
    page.select_option("#speed", "20")
    page.tap("#play")
    page.wait_for_function("() => bubbles.length >= 16", timeout=120_000)
    assert page.evaluate("bubbles")[:16] == [True] * 16


@pytest.mark.full
@pytest.mark.parametrize(
    ("locale", "label", "chain", "end"),
    [
        ("en-GB", "recording", "You → Mei.*Mei → Ada.*Ada → Theo", "recording ends"),
        ("zh-CN", "录制", "你 → 阿梅.*阿梅 → 艾达.*艾达 → 西奥", "回放到此结束"),
    ],
)
def test_the_replay_leads_from_the_first_line_to_the_last(tab, replay, locale, label, chain, end):
    page = tab(url=replay.url, locale=locale)
    expect(page, "#model").to_contain_text(label)
    page.select_option("#speed", "20")
    page.click("#cue")
    expect(page, "#dialogue li").to_have_count(2)
    page.click("#cue")
    expect(page, "#clock").to_contain_text("09:30")
    page.click("#cue")
    expect(page, "#status").to_contain_text(end)
    expect(page, "#news").to_contain_text(re.compile(chain))
    assert page.locator("#error").is_hidden() and page.locator("#save").is_hidden()


@pytest.mark.full
def test_two_tabs_have_two_towns_and_a_reload_keeps_one(tab):
    first = tab()
    second = tab(first.context)
    for page, news in [(first, "The mill burned."), (second, "A comet fell.")]:
        page.click("#approach")
        say(page, news)
    first.reload()
    for page, own, other in [(first, "mill", "comet"), (second, "comet", "mill")]:
        expect(page, "#memories").to_contain_text(own)
        assert other not in page.text_content("main")


@pytest.mark.full
def test_the_page_works_while_a_reply_is_held_back_and_a_closed_tab_stops(tab, app):
    page = tab()
    tell_mei_and_hold_her_plan(page, app)
    assert app.gate.is_holding.wait(60)
    press_to_walk(page, "ArrowDown")
    page.click("#faces [data-id=lin]")
    expect(page, "#memories").to_contain_text("kittens")
    page.click("#play")
    expect(page, "#play").not_to_have_text("Pause")
    page.click("#save")
    expect(page, "#clock").to_have_text("Day 1, 07:00")
    assert len(app.mock.requests) == 1
    app.gate.is_open.set()
    expect(page, "#clock").to_have_text("Day 1, 07:10")

    page.click("#open")
    page.click("#new .primary")
    expect(page, "#clock").to_have_text("Day 1, 07:00")
    tell_mei_and_hold_her_plan(page, app)
    town = "/api/towns/" + page.evaluate("sessionStorage.getItem('town')")
    page.close()
    app.gate.is_open.set()
    while "still waiting" in (answer := talk(app, town, "Hello")).text:
        pass  # At most, the step that was under way is finished: one plan. Our talk adds two.
    assert answer.json()["town"]["now"] <= 430 and len(app.mock.requests) <= 1 + 2


@pytest.mark.full
@pytest.mark.parametrize("absence", ["idle", "hidden"])
def test_a_tab_that_is_left_pauses_itself_and_spends_nothing(tab, app, absence):
    page, steps = tab(fake_clock=True), []
    page.on("request", lambda sent: sent.url.endswith("/step") and steps.append(sent))
    tell_mei_and_hold_her_plan(page, app)
    if absence == "idle":
        page.clock.fast_forward("03:01")
    else:
        page.evaluate(
            "Object.defineProperty(document, 'hidden', {value: true});"
            "document.dispatchEvent(new Event('visibilitychange'))"
        )
    app.gate.is_open.set()
    expect(page, "#status").to_contain_text("seem to be away")
    expect(page, "#clock").to_have_text("Day 1, 07:10")
    page.clock.run_for(60_000)
    page.click("#save")
    expect(page, "#status").to_contain_text("day-1-0710")
    assert len(steps) == 1 and len(app.mock.requests) == 1
