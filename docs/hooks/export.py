"""Write the book as plain files: `python docs/hooks/export.py FOLDER`.

FOLDER/en and FOLDER/zh get each edition's notebooks and Markdown, with the site's links.
FOLDER/files gets figures and downloads, and FOLDER/contents.json what the theme needs to know.
"""

import json
import sys
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import nbformat
from contents import find_lessons, manual_pages, navigation
from editions import DOCS, NOTEBOOKS, Page, chinese_edition, place_of
from mkdocs.exceptions import BuildError
from mkdocs.utils import get_relative_url, write_file
from nbconvert.preprocessors import CoalesceStreamsPreprocessor, ExtractOutputPreprocessor
from outputs import prepare
from prose import for_nbconvert, heading_id, outside_code, with_api_entries
from pymdownx.slugs import slugify

from helloagents_lite.cli.author.hints import with_current_hints
from helloagents_lite.course.language import LANGUAGES, english_of

# Where an address stands: in Markdown's three forms of link, and in HTML
IN_LINK = r"(?<=\]\()(?:[^()\s<]|\([^()\s]*\))+|(?<=\]\(<)[^>\n]+|(?<=\]: )\S+"
IN_TAG = r"""(?:(?<=href=["'])|(?<=\ssrc=["']))[^"']+"""


class Export:
    """Publishes the lessons and the manual, with the files that they link to and no others."""

    def __init__(self, tree: Path) -> None:
        chinese_edition.cache_clear()  # `mkdocs serve` exports again in the same process
        self.tree = tree
        self.lessons = {language: find_lessons(language) for language in LANGUAGES}
        self.pages = [page for language in LANGUAGES for page in manual_pages(language)]
        for folders in self.lessons.values():
            self.pages += [page for lessons in folders.values() for page in lessons]

    def run(self) -> None:
        nav = {code: navigation(folders, code) for code, folders in self.lessons.items()}
        facts = {}
        for page in self.pages:  # links add to them
            try:
                facts[page.file] = page.facts
                text = self.notebook(page) if page.is_lesson else self.markdown(page)
            except BuildError as error:
                raise BuildError(f"{page.source}: {error}") from error
            self.write(f"{page.language}/{page.file}", text.encode())
        self.write("contents.json", json.dumps({"nav": nav, "pages": facts}, indent=1).encode())

    def write(self, path: str, content: bytes) -> None:
        write_file(content, str(self.tree / path))

    def markdown(self, page: Page) -> str:
        if page.path.suffix == ".py":  # kept out of the search, which should give no solution away
            title = f"# `{page.path.name}` {{ #{page.path.name} data-search-exclude }}"
            return f"{title}\n\n`````python\n{page.text}\n`````"
        return with_api_entries(self.with_links(page.text, page), page.language)

    def notebook(self, page: Page) -> str:
        say = chinese_edition().phrases(page.path.parent) if page.language == "zh" else None
        notebook, _ = CoalesceStreamsPreprocessor().preprocess(page.notebook, {})
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = for_nbconvert(self.with_links(cell.source, page))
            for output in cell.get("outputs", []):
                if html := output.get("data", {}).get("text/html"):
                    output.data["text/html"] = with_current_hints(html, page.path.parent)
                prepare(output, lambda address: self.link(address, page), say)
        resources = {"unique_key": Path(page.file).stem, "outputs": {}}
        notebook, resources = ExtractOutputPreprocessor().preprocess(notebook, resources)
        for name, plot in resources["outputs"].items():
            self.write(f"files/{place_of(page.path.with_name(name))}", plot)
        if page.path.suffix == ".ipynb":  # to download, under a name that no workbook has
            self.copy(page, page, page.source.with_name(f"copy_of_{page.source.name}"))
        notebook.metadata["book"] = page.facts
        return str(nbformat.v4.writes(notebook))

    def copy(self, file: Page, page: Page, name: Path) -> str:
        content = file.text.encode() if file.translation else file.source.read_bytes()
        self.write(f"files/{place_of(name)}", content)
        return quote(get_relative_url(place_of(name), page.address))

    def with_links(self, markdown: str, page: Page) -> str:
        return outside_code(f"{IN_LINK}|{IN_TAG}", lambda url: self.link(url[0], page), markdown)

    def link(self, address: str, page: Page) -> str:
        """Translate an address that works in JupyterLab. A dead one is left for the link check."""
        link = urlsplit(address)
        named = (page.path.parent / unquote(link.path)).resolve() if link.path else page.source
        if link.scheme or link.netloc or not {NOTEBOOKS, DOCS} & set(named.parents):
            return address
        target = Page(english_of(named), page.language)
        # A link stays in the reader's edition, unless its author chose the other of two twins.
        is_authors = page.facts["written_in"] == page.language
        if is_authors and named == target.twin.source != target.source:
            target = target.twin
        is_there = target.path.is_file() or target.source.is_file()
        if not is_there or named.name.startswith("."):  # a .env holds a key
            return address
        anchor = unquote(link.fragment) if target.source == named else ""  # a twin has others
        if named.suffix not in (".ipynb", ".md", ".py"):
            return self.copy(target, page, target.source) + (f"#{quote(anchor)}" if anchor else "")
        if target not in self.pages:
            self.pages += [target, target.twin]
        if not target.is_lesson and not anchor.isascii():  # written as in a notebook
            anchor = slugify(case="lower")(anchor, "-")
        path = quote(get_relative_url(target.address, page.address))
        return f"{path}#{quote(heading_id(anchor))}" if anchor else path


if __name__ == "__main__":
    Export(Path(sys.argv[1])).run()
