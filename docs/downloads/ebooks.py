"""Add an EPUB and a PDF of each edition to a built site: `python docs/downloads/ebooks.py site`.

pandoc makes the EPUB and Chromium the PDF. The pages link to them once all four are there.
"""

import re
import shutil
import subprocess
import sys
from html import escape
from io import BytesIO
from pathlib import Path

from manuscript import Manuscript
from playwright.sync_api import Page, sync_playwright
from pygments.formatters import HtmlFormatter
from pypdf import PdfReader, PdfWriter

EDITIONS = {"helloagents-lite": "index.html", "helloagents-lite.zh": "index.zh.html"}
STYLE = Path(__file__).resolve().with_name("ebook.css")
WAITING_LINKS = re.compile(rb"<!-- e-books: (.*?) -->")  # in overrides/partials/downloads.html
CHINESE = re.compile("[\u4e00-\u9fff]")
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
# Chromium would shrink every page to fit the widest table.
FIT_TABLES = """document.querySelectorAll("table").forEach(table => {
    const excess = table.offsetWidth / table.parentElement.clientWidth
    if (excess > 1) table.style.zoom = 0.95 / excess
})"""


def write_epub(book: Manuscript, target: Path) -> None:
    language = "zh-Hans" if book.language == "zh" else book.language
    facts = {"title": book.title, "subtitle": book.subtitle, "lang": language}
    command = ["pandoc", "--from=html", "--mathml", "--toc-depth=2", f"--output={target}"]
    command += [f"--css={STYLE}", *(f"--metadata={key}:{value}" for key, value in facts.items())]
    command += ["--fail-if-warnings"]  # A lost figure or formula is only a warning to pandoc.
    if subprocess.run(command, input=book.text().encode()).returncode:
        sys.exit(f"Could not make {target.name}. pandoc's reason is above.")


def write_pdf(book: Manuscript, target: Path, tab: Page) -> None:
    """Print it twice: the first time shows on which page each heading falls."""
    style = STYLE.read_text(encoding="utf-8") + STYLE.with_name("pdf.css").read_text("utf-8")
    style += HtmlFormatter().get_style_defs(".highlight")
    tab.set_content(
        f'<!doctype html><html lang="{book.language}"><title>{escape(book.title)}</title>'
        f'<style>{style}</style><div id="front">{book.contents({})}</div>{book.text()}',
        timeout=0,
    )
    tab.evaluate(FIT_TABLES)
    draft = PdfReader(BytesIO(tab.pdf(prefer_css_page_size=True)))
    title = book.chapters[0].headings()[0][1]
    if CHINESE.search(title) and not CHINESE.search(draft.pages[1].extract_text()):
        sys.exit("Chinese would print as empty boxes. Install the font Noto Sans CJK.")
    pages = {
        anchor.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
        for anchor, place in draft.named_destinations.items()
    }
    tab.evaluate("html => document.getElementById('front').innerHTML = html", book.contents(pages))
    # Chromium makes bookmarks only for a tagged PDF, in which each word of code is an object.
    pdf = PdfWriter(BytesIO(tab.pdf(prefer_css_page_size=True)), incremental=True)
    for chapter in book.chapters:
        (anchor, title), *headings = chapter.headings()
        parent = pdf.add_outline_item(title=title, page_number=pages[anchor] - 1, is_open=False)
        for anchor, title in headings:
            pdf.add_outline_item(title=title, page_number=pages[anchor] - 1, parent=parent)
    pdf.write(target)


def main(site: Path) -> None:
    if not (site / "index.html").is_file():
        sys.exit(f"There is no book in {site}. Build it first: python -m mkdocs build --strict")
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not (browser and shutil.which("pandoc")):
        sys.exit("The e-books need pandoc and Chromium. docs/publishing.md says how to get them.")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=browser)
        for name, home in EDITIONS.items():
            book = Manuscript(site, home)
            write_epub(book, site / f"{name}.epub")
            with chromium.new_context(offline=True, java_script_enabled=False) as context:
                write_pdf(book, site / f"{name}.pdf", context.new_page())
            print(f"Wrote {name}.epub and {name}.pdf in {site}.")
    for page in site.rglob("*.html"):
        page.write_bytes(WAITING_LINKS.sub(rb"\1", page.read_bytes()))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "site").resolve())
