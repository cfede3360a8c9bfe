"""A newcomer's first hour: a fresh clone, `python start.py`, and a real browser."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

pytestmark = pytest.mark.full

PATIENCE = 120_000  # milliseconds
WRONG = "through_trains = trains"
RIGHT = """from pathlib import Path
from helloagents_lite.course.chapter import read_solutions
exec(next(s.source for s in read_solutions(Path()) if s.exercise == "through_trains"))"""


@contextmanager
def started(clone, home, *options):
    """Yield the address that `python start.py` prints, and all that it printed before."""
    own_settings = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA")}
    process = subprocess.Popen(
        [sys.executable, "start.py", "--no-browser", *options],
        cwd=clone,
        env=os.environ | own_settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    try:
        printed, address = "", None
        while not address:
            line = process.stdout.readline()
            assert line, printed
            printed += line
            address = re.search(r"http://127\.0\.0\.1:\d+/\S*token=\w+", line)
        yield address[0], printed
    finally:
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.communicate()


def open_page(context, address):
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
    page = context.new_page()
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    return page


def run_all(page, menu="Run", item="Run All Cells"):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.get_by_text(item, exact=True).click()


def open_chapter_4(page):
    files = page.locator("#filebrowser")
    files.locator(".jp-BreadCrumbs-home").click()
    files.get_by_text("ch04_paradigms").dblclick()
    files.get_by_text("1_paradigms.ipynb").dblclick()
    lesson = page.locator(".jp-NotebookPanel", has_text="4. Three paradigms").filter(visible=True)
    lesson.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
    lesson.get_by_role("heading", name="4. Three paradigms").click()
    return lesson


def answer(page, cell, code):
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(f'{code}\ncourse.check("through_trains", through_trains)')
    page.keyboard.press("ControlOrMeta+Enter")


def test_from_clone_to_a_passed_exercise(clone, browser, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE)
    with started(clone, tmp_path) as (address, printed), browser.new_context() as context:
        assert "Installing" in printed
        page = open_page(context, address)
        expect(page.get_by_role("heading", name="0. Getting started")).to_be_visible()

        lesson = open_chapter_4(page)
        run_all(page)
        verdicts = lesson.locator(".ha-verdict")
        expect(verdicts.filter(has_text="run_plan: not attempted")).to_be_attached()
        expect(
            lesson.locator("[data-mime-type$='.stderr'], [data-mime-type$='.error']")
        ).to_have_count(0)

        cell = lesson.locator(".jp-CodeCell", has_text='course.check("through_trains"')
        answer(page, cell, WRONG)
        expect(cell.locator(".ha-verdict")).to_contain_text(
            re.compile("not yet.*Tried.*Expected.*Got", re.S)
        )
        cell.get_by_text("Hint 1").click()
        expect(cell.locator("details[open] p")).to_be_visible()
        answer(page, cell, RIGHT)
        expect(cell.locator(".ha-verdict")).to_contain_text("through_trains: passed")

        game = lesson.locator(".jp-CodeCell", has_text="course.be_the_model")
        game.scroll_into_view_if_needed()
        for reply, outcome in [
            ("Action: weather[杭州, tomorrow]", "Observation: Hangzhou tomorrow: rain"),
            ("Action: Finish[Take one.]", "The agent returned"),
        ]:
            game.locator("textarea").fill(reply)
            game.get_by_role("button", name="Send").click()
            expect(game).to_contain_text(outcome)
            expect(game.locator("textarea")).to_have_value("")

    assert "through_trains" in (clone / "my/.progress.jsonl").read_text(encoding="utf-8")
    with started(clone, tmp_path) as (_, printed):
        assert "Installing" not in printed and "0 files added" in printed


def test_the_chinese_workbook_opens_and_is_remembered(clone, browser, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE)
    with started(clone, tmp_path, "--lang", "zh") as (_, printed):
        assert "你的练习册" in printed
    assert [path.name for path in clone.glob("my/ch01*/*.ipynb")] == ["agents.zh.ipynb"]
    with started(clone, tmp_path) as (address, _), browser.new_context() as context:
        page = open_page(context, address)
        page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
        page.get_by_role("heading", name=re.compile("^0. [一-鿿]")).click()
        run_all(page, "运行", "运行所有单元格")
        verdict = page.locator(".ha-verdict", has_text="hotel_rule: 尚未作答")
        verdict.get_by_text("提示 1").click()
        expect(verdict.locator("details[open] p")).to_contain_text(re.compile("[一-鿿]"))
