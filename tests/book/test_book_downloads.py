"""From any page, a reader gets to the repository, and to a zip of the course."""

import runpy
from pathlib import Path
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest

pytestmark = pytest.mark.full

REPOSITORY = Path(__file__).parents[2]
ZIP = "helloagents-lite.zip"


def test_every_page_leads_to_the_zip_and_to_the_forks_own_repository(sample_book):
    for page in sample_book.pages():
        html = sample_book.html(page)
        links = [urljoin(page, link["href"]) for link in html.select(".md-content > .downloads a")]
        assert links == [ZIP, "https://example.com/reader/fork"], page
        assert "a-token" not in str(html)
    lesson = "extras/twins/twins.zh.html"
    assert urljoin(lesson, sample_book.html(lesson).find("a", string="课程")["href"]) == ZIP


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://github.com/me/fork", "https://github.com/me/fork"),
        ("git@gitee.com:me/fork.git", "https://gitee.com/me/fork"),
        ("ssh://git@example.com:2222/class/me/fork.git", "https://example.com/class/me/fork"),
        ("http://me:p@ss@example.com:3000/me/fork.git/?t=1", "http://example.com:3000/me/fork"),
        ("work:me/fork.git", None),
        ("/home/me/course.git", None),
        ("file://example.com/course", None),
        (r"C:\Users\me\course", None),
        ("", None),
    ],
)
def test_a_remote_becomes_a_web_address_with_no_secret(remote, address):
    web_address = runpy.run_path(REPOSITORY / "docs/downloads/repository.py")["web_address"]
    assert web_address(remote) == address


def test_the_zip_holds_the_commit_and_no_key_or_workbook(sample_book):
    with ZipFile(sample_book.site / ZIP) as archive:
        names = {name.removeprefix("helloagents-lite/") for name in archive.namelist()}
    assert {"start.py", "notebooks/ch04_paradigms/script.py"} <= names
    assert not {".env", "my/", ".git/"} & names


def test_a_build_with_no_repository_links_to_nothing_that_it_lacks(empty_book):
    empty_book.write_lesson("ch02_history/history.ipynb", "# History")
    result = empty_book.build()
    assert result.returncode == 0 and "No zip of the course" in result.stderr
    for page in empty_book.pages():
        assert not empty_book.html(page).select(".downloads a, .lesson-header span a")
