"""The built book as a reader meets it, with every other host blocked."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from urllib.parse import unquote, urljoin, urlsplit

import nbformat
import pytest
from nbclient import NotebookClient

from helloagents_lite.cli.notebooks import find_notebooks
from helloagents_lite.course.language import english_of

pytestmark = pytest.mark.full

CHAPTER_4 = "ch04_paradigms/1_paradigms.html"
CHINESE_4 = "ch04_paradigms/1_paradigms.zh.html"
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 700}
API = Path(__file__).parents[2] / "docs/api.md"

ADDRESSES = "links => links.map(link => link.href)"
TO_THE_TOP = "tag => scrollBy(0, tag.getBoundingClientRect().top - 70)"

# Put a page's text into the open tab, which is far quicker than loading the theme again.
# A fault is whatever sticks out of the screen, unless it is in a box that the reader can scroll.
INSPECT = """async address => {
    const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html")
    document.querySelector("link[rel=icon]").href += ""  // no longer relative to the address
    history.replaceState(null, "", address)
    page.querySelectorAll("details").forEach(fold => fold.open = true)
    document.documentElement.lang = page.documentElement.lang
    document.querySelector("article").replaceWith(page.querySelector("article"))

    const all = selector => [...document.querySelectorAll(`article ${selector}`)]
    await Promise.allSettled(all("img").map(image => image.decode()))
    const scrolls = box => box && (
        getComputedStyle(box).overflowX == "auto" || scrolls(box.parentElement.closest("article *"))
    )
    const faults = [
        ...all(":not(pre *)")
            .filter(tag => tag.getBoundingClientRect().right > innerWidth + 1)
            .filter(tag => !scrolls(tag.parentElement.closest("article *"))),
        ...all("math").filter(math => !(math instanceof MathMLElement && math.scrollWidth > 0)),
        ...all("img").filter(image => !(image.naturalWidth > 0 && image.width > 0)),
        ...[document.documentElement].filter(whole => whole.scrollWidth > innerWidth),
    ].map(tag => tag.outerHTML.slice(0, 100))
    return { faults, formulas: all("math").length, figures: all("img").length }
}"""


def expect(locator):
    """Playwright is imported late, since the core install, which skips these tests, lacks it."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect(locator)


def search(tab, query, mark=None):
    """Enter a query as an input method does, with no key pressed, and give the results' links."""
    tab.locator("[name=query]").fill(query)
    expect(tab.locator(".md-search-result mark", has_text=mark or query).first).to_be_visible()
    return tab.locator(".md-search-result__item > a")


def search_for_react(tab):
    tab.get_by_role("textbox", name="Search").press_sequentially("ReAct")
    tab.locator(".md-search-result__item > a[href*='ch04_paradigms/1_paradigms']").first.click()
    tab.wait_for_url(f"**/{CHAPTER_4}*")
    assert "ReAct" in tab.inner_text("article")


def test_search_finds_react_and_leads_to_chapter_4(real_tab):
    real_tab.goto("index.html")
    search_for_react(real_tab)


def test_a_reader_of_chinese_searches_follows_a_link_and_switches_language(real_tab):
    tab = real_tab
    tab.goto("index.html")
    tab.get_by_role("link", name="中文", exact=True).click()
    for word in ("上下文", "反思"):
        results = search(tab, word)
        assert all(".zh.html" in address for address in results.evaluate_all(ADDRESSES))
    results.and_(tab.locator(f"[href*='{CHINESE_4}'][href*='#']")).first.click()
    tab.wait_for_url(f"**/{CHINESE_4}*")
    heading = tab.locator("article :target")
    expect(heading).to_be_in_viewport()
    expect(heading).to_contain_text("反思")
    assert tab.get_attribute("html", "lang") == "zh"

    tab.locator(".md-sidebar--secondary").get_by_role("link", name="练习", exact=True).click()
    expect(heading).to_have_id("练习")
    expect(heading).to_be_in_viewport()

    tab.set_viewport_size(PHONE)
    tab.get_by_role("link", name="English", exact=True).click()
    tab.wait_for_url(f"**/{CHAPTER_4}")
    assert tab.get_attribute("html", "lang") == "en"


def switch_to(twin, tab):
    tab.locator(".language-switch").click()
    tab.wait_for_url(f"**/{twin}")


def is_at_the_top(tag):
    return abs(tag.bounding_box()["y"] - 70) < 10


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize(
    ("page", "landmark"),
    [("ch04_paradigms/1_paradigms", "article > .cell"), ("agents", "article > p")],
)
def test_the_language_switch_keeps_the_readers_place(real_tab, screen, page, landmark):
    tab = real_tab
    tab.set_viewport_size(screen)
    tab.goto(f"{page}.html")
    reading = tab.locator(landmark).nth(12)
    reading.evaluate(TO_THE_TOP)
    for twin in (f"{page}.zh.html", f"{page}.html"):
        switch_to(twin, tab)
        assert is_at_the_top(reading)


def test_twins_with_other_paragraphs_meet_at_the_heading_even_in_a_folder(browser, empty_book):
    for name, paragraphs in [("twins.ipynb", 30), ("twins.zh.ipynb", 50)]:
        sections = [f"## {number}" + "\n\nText." * paragraphs for number in range(4)]
        empty_book.write_lesson(f"extras/twins/{name}", "# Twins", *sections)
    assert empty_book.build().returncode == 0
    with browser.new_context(offline=True) as context:
        tab = context.new_page()
        tab.goto((empty_book.site / "extras/twins/twins.html").as_uri())
        switch_to("twins.zh.html", tab)
        assert tab.evaluate("scrollY") == 0
        heading = tab.locator("article h2").nth(2)
        heading.evaluate(TO_THE_TOP)
        switch_to("twins.html", tab)
        assert is_at_the_top(heading)


def test_a_place_that_makes_no_sense_leads_to_the_top(sample_tab):
    sample_tab.goto("ch04_paradigms/1_paradigms.html#at=x,-3of2,9of2")
    assert sample_tab.evaluate("scrollY") == 0


def test_search_keeps_to_the_readers_edition_unless_the_query_is_chinese(sample_tab):
    def pages_for(query, mark):
        found = search(sample_tab, query, mark).evaluate_all(ADDRESSES)
        return {urlsplit(address).path[1:] for address in found}

    chinese_1 = "ch01_agents/agents.zh.html"
    sample_tab.goto("index.html")
    assert pages_for("react", "ReAct") == {CHAPTER_4}
    assert pages_for("摘要", "摘要") == {chinese_1}
    assert pages_for("<helper>", "helper") == {"projects/helper/helper.html"}
    assert sample_tab.locator("helper").count() == 0  # a title's text stays text
    sample_tab.goto("index.zh.html")
    assert pages_for("react", "ReAct") == {chinese_1, CHINESE_4}
    assert pages_for("滚动摘要如何节约词元", "词元") == {chinese_1}


def test_on_a_phone_math_and_figures_show_and_nothing_overflows(tab, book):
    tab.set_viewport_size(PHONE)
    tab.goto("index.html")
    seen = {page: tab.evaluate(INSPECT, f"/{page}") for page in book.pages()}
    assert {page: found["faults"] for page, found in seen.items() if found["faults"]} == {}
    assert all(sum(found[kind] for found in seen.values()) for kind in ("formulas", "figures"))


def test_it_works_from_a_folder_with_no_server(browser, real_book):
    problems = []
    with browser.new_context(offline=True) as context:
        context.on("requestfailed", lambda request: problems.append(request.url))
        context.on("weberror", lambda failure: problems.append(str(failure.error)))
        tab = context.new_page()
        tab.goto((real_book.site / "index.html").as_uri())
        search_for_react(tab)
        assert tab.eval_on_selector("article img", "image => image.decode().then(() => true)")
        tab.get_by_role("link", name="中文", exact=True).click()
        assert search(tab, "上下文").count() > 0
    assert problems == []


def test_the_download_is_the_notebook(real_tab, real_book):
    tab, book = real_tab, real_book
    tab.goto(CHAPTER_4)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the notebook").click()
    notebook = book.project / "notebooks/ch04_paradigms/1_paradigms.ipynb"
    assert download.value.suggested_filename == f"copy_of_{notebook.name}"
    assert Path(download.value.path()).read_bytes() == notebook.read_bytes()


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.skipif(not (API.parents[1] / ".git").exists(), reason="Git makes the zip")
@pytest.mark.parametrize(("language", "page"), [("en", "setup.html"), ("zh", "setup.zh.html")])
def test_a_lesson_runs_where_its_page_says_in_the_zips_workbook(
    real_book, tmp_path, monkeypatch, language, page
):
    shutil.unpack_archive(real_book.site / "helloagents-lite.zip", tmp_path)
    course = tmp_path / "helloagents-lite"
    monkeypatch.setenv("PYTHONPATH", str(course), prepend=os.pathsep)  # in place of installing it
    for command in (["start.py", "-h"], ["-m", "helloagents_lite.cli", "init", "--lang", language]):
        subprocess.run([sys.executable, *command], cwd=course, check=True)

    header = real_book.html(f"ch00_setup/{page}").select_one(".lesson-header")
    name = header.select_one("[download]")["href"]
    folder = course / header.select_one(".lesson-header__folder").text
    before = contents(folder)
    shutil.copy(real_book.site / "ch00_setup" / name, folder)
    notebook = nbformat.read(folder / name, 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    assert "ha-verdict" in str(notebook.cells)
    assert before and before.items() < contents(folder).items()


@pytest.mark.skipif(not shutil.which("epubcheck"), reason="needs Debian's epubcheck and pandoc")
def test_the_whole_books_epub_is_valid(real_book, epubcheck, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(real_book.project / "docs/downloads")
    ebooks, site = importlib.import_module("ebooks"), real_book.site
    ebooks.write_epub(ebooks.Manuscript(site, "index.zh.html"), tmp_path / "book.epub")
    epubcheck(tmp_path / "book.epub")


def test_the_copy_button_copies_a_cell(sample_tab):
    tab = sample_tab
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.goto(CHAPTER_4)
    code = tab.locator(".cell > .highlight").first
    code.get_by_title("Copy to clipboard").click()
    copied = tab.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines() == code.locator("code").text_content().strip().splitlines()


def test_dark_mode_is_switched_on_and_remembered(sample_tab):
    tab = sample_tab
    tab.goto("index.html")
    tab.get_by_title("Switch to dark mode").click()
    tab.goto(CHINESE_4)
    assert tab.get_attribute("body", "data-md-color-scheme") == "slate"
    expect(tab.get_by_title("切换到浅色模式")).to_be_visible()


def test_no_internal_link_is_dead(sample_book):
    """The theme's links too. Those in the real lessons are checked by the strict build."""
    book = sample_book
    pages = {page: book.html(page) for page in book.pages()}
    ids = {page: {tag["id"] for tag in html.select("[id]")} for page, html in pages.items()}
    for page, html in pages.items():
        for link in html.select("a[href]"):
            target = urlsplit(urljoin(page, link["href"]))
            if not target.scheme:
                path, anchor = unquote(target.path), unquote(target.fragment)
                assert (book.site / path).is_file(), (page, link["href"])
                assert not anchor or anchor in ids[path], (page, link["href"])


def test_every_lesson_has_a_page_under_300_kb(real_book):
    root = real_book.project / "notebooks"
    lessons = find_notebooks(root)
    assert lessons
    for lesson in lessons:
        for suffix in (".html", ".zh.html"):
            page = real_book.site / english_of(lesson).relative_to(root).with_suffix(suffix)
            assert page.stat().st_size < 300_000, page


def test_the_median_page_is_under_200_kb(real_book):
    assert median((real_book.site / page).stat().st_size for page in real_book.pages()) < 200_000


@pytest.mark.parametrize("page", ["api.html", "api.zh.html"])
def test_the_api_reference_has_exactly_the_public_names(real_book, page):
    public = {}
    for module, names in re.findall(r"<!-- api: (\S+)(.*) -->", API.read_text(encoding="utf-8")):
        package = importlib.import_module(module)
        for name in names.split() or package.__all__:
            public.setdefault((name, id(getattr(package, name))), name)
    entries = real_book.html(page).select("article h3.doc-heading")
    assert [entry["id"].rpartition(".")[2] for entry in entries] == list(public.values())
