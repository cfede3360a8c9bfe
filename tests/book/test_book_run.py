"""A reader runs a real lesson in the page, under a sub-path and with every other host blocked."""

import json
import re
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_output

from helloagents_lite.cli.author.stand_in import Handler, StandIn
from helloagents_lite.cli.learner import workbook
from helloagents_lite.cli.main import main
from helloagents_lite.cli.translation.pages import page_files, page_words

pytestmark = pytest.mark.full

REPOSITORY = Path(__file__).parents[2]
SETUP, PLOT = "ch00_setup/setup", "ch01_agents/plot"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
WORDS = {
    "en": {"wrong": "not yet", "right": "passed", "hint": "Hint 1", "map": "1 of 2 passed"},
    "zh": {"wrong": "还不对", "right": "通过", "hint": "提示 1", "map": "已通过 1/2"},
}
BUTTONS = {"Run": "运行", "Stop": "停止", "Edit": "编辑", "Export my work": "导出我的作答"}


def answer(body):
    check = 'course.check("umbrella_advice", umbrella_advice)'
    return f"def umbrella_advice(city, day, llm):\n    {body}\n\n{check}"


WRONG = answer('return llm.invoke(f"Do I need an umbrella in {city} {day}?")')
RIGHT = answer(r'return llm.invoke(f"{world.weather(city, day)}\nDo I need an umbrella?")')
ENDLESS = "print('on my way')\n" + answer("while True: pass")


@pytest.fixture(scope="module")
def running_book(new_book):
    """Chapter 0, and a lesson that plots. Its links to the other chapters are dead."""
    book = new_book()
    shutil.copytree(REPOSITORY / "notebooks/ch00_setup", book.project / "notebooks/ch00_setup")
    for name in ("requirements.txt", "docs/runner/zh.po"):
        shutil.copy(REPOSITORY / name, book.project / name)
    (REPOSITORY / ".cache").mkdir(exist_ok=True)
    (book.project / "helloagents_lite").rmdir()
    for name in (".cache", "helloagents_lite"):
        (book.project / name).symlink_to(REPOSITORY / name)
    stored = [new_output("stream", name="stdout", text="a stored plot")]
    plot = new_code_cell(
        "import matplotlib.pyplot as plt\nplt.plot([1])", outputs=stored, id="plot"
    )
    book.write_lesson(f"{PLOT}.ipynb", "# Plots", plot)
    result = book.build("--no-strict", HELLOAGENTS_RUN="all")
    assert result.returncode == 0, result.stderr
    return book


@pytest.fixture(scope="module")
def new_tab(browser, running_book, open_tab):
    return lambda **options: open_tab(browser, running_book, under_a_path=True, **options)


def expect(locator):
    from playwright.sync_api import expect  # The core install, which skips these tests, lacks it.

    expect.set_options(timeout=120_000)
    return expect(locator)


def button(place, name):
    in_chinese = place.evaluate("document.documentElement.lang") == "zh"
    return place.get_by_role("button", name=BUTTONS[name] if in_chinese else name, exact=True)


def cell_with(tab, text):
    found = tab.locator(".cell", has_text=text).first.get_attribute("data-cell")
    return tab.locator(f"[data-cell='{found}']")


def write(cell, source):
    if not cell.locator(".cm-content").count():
        button(cell, "Edit").click()
    cell.locator(".cm-content").press("ControlOrMeta+a")
    cell.page.keyboard.insert_text(source)


def run(cell, source=None):
    if source:
        write(cell, source)
    button(cell, "Run").click()
    expect(button(cell, "Run")).to_be_visible()  # It says Stop meanwhile.
    return cell.locator(".run-output")


def code_in(cell):
    expect(cell.locator(".cm-content")).to_be_visible()
    return "\n".join(cell.locator(".cm-line").all_text_contents())


def exported(tab):
    with tab.expect_download() as download:
        button(tab, "Export my work").click()
    return Path(download.value.path())


@pytest.mark.parametrize(("language", "screen"), [("en", DESKTOP), ("zh", PHONE)], ids=["en", "zh"])
def test_a_wrong_an_endless_and_a_right_answer_and_the_work_stays(
    new_tab, running_book, monkeypatch, language, screen
):
    words, suffix = WORDS[language], ".zh" * (language == "zh")
    with new_tab(**screen) as tab:
        tab.goto(f"{SETUP}{suffix}.html")
        cell = cell_with(tab, "def umbrella_advice")
        output = run(cell, WRONG)
        assert output.locator("strong").inner_text().endswith(words["wrong"])
        output.get_by_text(words["hint"]).click()
        expect(output.locator("details[open] p")).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"]
        assert not cell.locator(".run-passed").is_visible()

        write(cell, ENDLESS)
        button(cell, "Run").click()
        expect(output).to_have_text("on my way")
        button(cell, "Stop").click()
        assert code_in(cell) == ENDLESS
        assert run(cell, RIGHT).locator("strong").inner_text().endswith(words["right"])

        for leave in (tab.reload, tab.locator(".language-switch").click):
            with tab.expect_navigation():
                leave()
            assert code_in(cell) == RIGHT and cell.locator(".run-passed").is_visible()
        tab.goto(f"index{suffix}.html")
        assert tab.locator(".chapter[href^=ch00] .run-progress").inner_text() == words["map"]

        monkeypatch.setattr(workbook, "chapters", lambda: running_book.project / "notebooks")
        assert main(["import", str(exported(tab))]) == 0
    notebook = json.loads(Path(f"my/{SETUP}{suffix}.ipynb").read_bytes())
    assert RIGHT in ["".join(cell["source"]) for cell in notebook["cells"]]
    assert "umbrella_advice" in Path("my/.progress.jsonl").read_text(encoding="utf-8")


class ForBrowsers(Handler):
    """A provider that allows calls from a page. The plain stand-in does not."""

    def do_OPTIONS(self):
        self.send_response(204)
        asked_for = self.headers["Access-Control-Request-Headers"]
        self.send_header("Access-Control-Allow-Headers", asked_for)
        self.end_headers()

    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()


@contextmanager
def stand_in(handler):
    with StandIn() as server:
        server.RequestHandlerClass = handler
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.replies("<b>Hello</b> from your model")
        server.shutdown()


@pytest.fixture(scope="module")
def providers():
    with stand_in(ForBrowsers) as willing, stand_in(Handler) as refusing:
        yield willing, refusing


@pytest.fixture(scope="module")
def warm_tab(new_tab, providers):
    """One Python for several tests, since it is slow to start."""
    with new_tab(allowed=[provider.url for provider in providers]) as tab:
        tab.goto(f"{SETUP}.html")
        yield tab


@pytest.fixture
def first_call(warm_tab):
    cell = warm_tab.locator(".cell").nth(1)
    yield cell
    if button(cell, "Reset").is_visible():
        warm_tab.once("dialog", lambda question: question.accept())
        button(cell, "Reset").click()
        assert code_in(cell) == 'llm.invoke("Say hello to a traveller in Chengdu.")'


MARKUP = "<img src=x onerror='window.ran = 1'><script>window.ran = 1</script>"
CARD = f"""<p style="color:rgb(1,2,3)" onclick="window.ran = 1" id="run-facts">kept</p>{MARKUP}
<p style="background:url(sent)">plain</p><p style="background:\\75rl(sent)">plain</p>
<style>body {{ display: none }}</style><a href="javascript:window.ran = 1">plain</a>
<iframe srcdoc="{MARKUP}"></iframe><form><input name="key"></form><svg onload="window.ran = 1"/>"""


def test_what_code_prints_stays_text_and_its_html_can_do_nothing(first_call):
    output = run(first_call, f"print({MARKUP!r})\nraise ValueError({MARKUP!r})")
    assert output.inner_text().count(MARKUP) >= 2
    assert output.locator("*").evaluate_all("all => all.map(tag => tag.tagName)") == ["PRE"] * 2

    output = run(first_call, f"class Card:\n    def _repr_html_(self): return {CARD!r}\nCard()")
    html = "".join(output.inner_html().split("\n"))
    assert html == '<div><p style="color:rgb(1,2,3)">kept</p><p>plain</p><p>plain</p>plain</div>'
    assert first_call.page.evaluate("window.ran") is None


def test_an_error_in_an_earlier_cell_leads_there(warm_tab):
    earlier, later = cell_with(warm_tab, "nights = 3"), cell_with(warm_tab, "nights + 1")
    write(earlier, "nights = 1 / 0")
    assert "ZeroDivisionError" in run(later).inner_text()
    button(later, "Show that cell").click()
    expect(earlier).to_be_in_viewport()
    write(earlier, "nights = 10")
    assert run(later).inner_text().strip() == "11"


def choose_model(tab, url, key=None):
    tab.get_by_role("button", name="Model: ").click()
    tab.get_by_label("Base URL").fill(url)
    tab.get_by_label("Model id").fill("my-model")
    if key:
        tab.get_by_label("API key").fill(key)
    button(tab, "Use this model").click()


def test_the_readers_model_answers_and_only_it_gets_the_key(warm_tab, first_call, providers):
    tab, (willing, refusing) = warm_tab, providers
    choose_model(tab, willing.url, willing.key)
    assert run(first_call).inner_text().strip() == "'<b>Hello</b> from your model'"
    assert willing.headers[-1]["Authorization"] == f"Bearer {willing.key}"
    assert willing.bodies[-1]["model"] == "my-model"
    shown = run(
        first_call, "import os\nprint('It is', os.environ['LLM_API_KEY'])\nllm.invoke('Hi')"
    )
    assert "It is" in shown.inner_text() and willing.key not in tab.content()
    assert willing.key not in exported(tab).read_text(encoding="utf-8")
    assert willing.key not in json.dumps(tab.context.storage_state())
    with tab.context.new_page() as other:
        other.goto(tab.url)
        expect(button(other, "Model: the mock")).to_be_visible()

    choose_model(tab, refusing.url)
    assert "does not allow calls from a web page" in run(first_call).inner_text()
    assert willing.key not in "".join(map(str, refusing.headers))

    button(tab, "Model: my-model").click()
    button(tab, "Use the mock").click()
    assert tab.evaluate("JSON.stringify(sessionStorage)").count("my-model") == 0
    shown = run(first_call, 'llm.invoke("Say hello to a traveller in Xian.")')
    assert "Hello, and welcome to Xian" in shown.inner_text()


@pytest.mark.parametrize("url", ["http://provider.invalid/v1", "provider", "https://a:b@x.invalid"])
def test_an_address_that_would_expose_the_key_is_refused(warm_tab, url):
    choose_model(warm_tab, url, "a-key")
    assert warm_tab.get_by_label("Base URL").evaluate("field => field.validationMessage")
    button(warm_tab, "Cancel").click()
    expect(button(warm_tab, "Model: the mock")).to_be_visible()


def test_a_reader_who_only_reads_gets_under_25_kb(new_tab, running_book):
    for page in (f"{SETUP}.zh.html", "index.zh.html"):
        with new_tab() as tab:
            tab.goto(page, wait_until="networkidle")
            loaded = tab.evaluate("performance.getEntriesByType('resource').map(got => got.name)")
            ours = sorted(address.split("/run/")[1] for address in loaded if "/run/" in address)
            assert ours == ["page.css", "page.js"] and not tab.workers
            facts = tab.text_content("#run-facts").encode()
        sizes = [(running_book.site / "run" / name).stat().st_size for name in ours]
        assert sum(sizes) + len(facts) < 25_000


def test_a_cell_that_cannot_run_keeps_its_output_and_says_why(new_tab):
    with new_tab() as tab:
        tab.goto(f"{PLOT}.html")
        assert tab.inner_text(".run-lack").endswith("it needs matplotlib.")
        assert tab.inner_text(".cell__output") == "a stored plot"
        assert tab.locator(".run-button").count() == 0


def test_two_tabs_share_their_work_and_a_full_storage_loses_none(new_tab):
    with new_tab() as tab:
        other = tab.context.new_page()
        tab.goto(f"{SETUP}.html")
        other.goto(f"{SETUP}.zh.html")
        cell, twin = cell_with(tab, "nights = 3"), cell_with(other, "nights = 3")
        write(cell, "")
        tab.keyboard.type(
            "nights = fps / 2"
        )  # Each of n, s, f, p and / is a shortcut of the theme.
        expect(twin.locator(".cm-content")).to_have_text("nights = fps / 2")

        tab.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
        write(cell, "nights = 5")
        expect(cell.get_by_role("status")).to_contain_text("not keeping your work")
        answers = json.loads(exported(tab).read_bytes())["answers"]
        assert [each["source"] for each in answers] == ["nights = 5"]


def test_a_download_that_fails_is_reported(new_tab):
    with new_tab() as tab:
        tab.context.route("**/runtime.json", lambda route: route.abort())
        tab.goto(f"{SETUP}.html")
        run(cell := cell_with(tab, "nights + 1"))
        assert "press Run again" in cell.get_by_role("status").inner_text()
        assert cell.locator(".cell__output").inner_text() == "4"


def test_in_a_folder_run_says_what_to_do(browser, running_book):
    with browser.new_context(offline=True) as context:
        tab = context.new_page()
        tab.goto((running_book.site / f"{SETUP}.html").as_uri())
        run(cell := cell_with(tab, "nights + 1"))
        assert "python -m http.server" in cell.get_by_role("status").inner_text()
        assert cell.locator(".cell__output").inner_text() == "4"


def test_each_of_the_pages_texts_reaches_the_catalogue():
    """`translate` does not see a call of `t` inside another."""
    scripts = (file.read_text(encoding="utf-8") for file in page_files(REPOSITORY / "docs/runner"))
    texts = set(re.findall(r'\bt\("([^"]+)"', "".join(scripts)))
    assert texts and texts == set(page_words(REPOSITORY / "docs/runner"))


def test_with_no_node_the_book_reads_and_has_no_buttons(empty_book):
    empty_book.write_lesson(f"{PLOT}.ipynb", "# Plots", new_code_cell("1 + 1"))
    result = empty_book.build(HELLOAGENTS_RUN="", PATH="")
    assert result.returncode == 0 and "no Run buttons" in result.stderr
    page = empty_book.html(f"{PLOT}.html")
    assert page.select_one(".cell").text.strip() == "1 + 1"
    assert not page.select("#run-facts, [src*='run/'], [href*='run/']")
