"""Join one edition's built pages into a single HTML document, with nothing that needs a click."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit
from urllib.request import urlopen

import lxml.html
from lxml import etree
from lxml.html import HtmlElement
from lxml.html.builder import E

SCREEN_ONLY = """
    .//script | .//button | .//form | .//*[@hidden] | .//*[contains(@class, 'headerlink')]
    | .//*[@class='downloads' or @class='lesson-header'] | .//comment()
"""
SECTION = "ancestor::li[last()]/label//text()"  # of a link in the site's navigation


@dataclass
class Chapter:
    address: str
    section: str  # such as "Part 1. Foundations"
    article: HtmlElement

    def headings(self) -> list[tuple[str, str]]:
        """The id and the words of its title, and then of each section's."""
        found = self.article.xpath("h1 | h2[@id]")
        return [(heading.get("id"), heading.text_content().strip()) for heading in found]


def read_chapters(site: Path, home: str) -> Iterator[Chapter]:
    """The pages that the navigation lists, in its order."""
    (navigation,) = parse(site / home).find_class("md-nav--primary")
    for link in navigation.xpath(".//li/a[not(starts-with(@href, '#'))]"):
        address = unquote(link.get("href"))
        article = parse(site / address).find(".//article")
        for image in article.iter("img"):
            image.set("src", embedded(image.get("src"), (site / address).parent))
        yield Chapter(address, "".join(link.xpath(SECTION)).strip(), for_paper(article))


def parse(page: Path) -> HtmlElement:
    return lxml.html.document_fromstring(page.read_text(encoding="utf-8"))


def embedded(source: str, folder: Path) -> str:
    """A figure as a data: address. Those of a widget are such already."""
    path = folder / unquote(urlsplit(source).path)
    with urlopen(source if source.startswith("data:") else path.as_uri()) as figure:
        kind, content = figure.headers.get_content_type(), figure.read()
    if kind == "image/svg+xml":
        # EPUB forbids the DOCTYPE that matplotlib writes, and takes `paint-order` only as a style.
        svg = etree.fromstring(content)
        for element in svg.xpath("//*[@paint-order]"):
            order = element.attrib.pop("paint-order")
            element.set("style", f"paint-order:{order};{element.get('style', '')}")
        content = etree.tostring(svg, encoding="utf-8")
    return f"data:{kind};base64,{b64encode(content).decode()}"


def for_paper(article: HtmlElement) -> HtmlElement:
    for element in article.xpath(SCREEN_ONLY):
        element.drop_tree()
    for element in article.xpath(".//details | .//summary | .//aside | .//nav | .//section"):
        element.classes.add(element.tag)  # Folds lie open, and pandoc keeps only a div's class.
        element.tag = "div"
    for text in article.find_class("ha-text"):  # or pandoc would join its lines
        text.tag = "pre"
    for code in article.xpath(".//*[@class='cell']/*[contains(@class, 'highlight')]/pre"):
        code.set("class", "python")
    for heading in article.xpath(".//h1")[1:]:  # one in an output would start a chapter
        heading.tag = "h4"
    for block in article:  # A page may be in the other language.
        block.set("lang", article.get("lang"))
    return article


def join_links(chapters: list[Chapter]) -> None:
    """Number the ids through the book. A link to a file that it does not hold becomes text."""
    ids: dict[tuple[str, str], str] = {}
    for chapter in chapters:
        for element in chapter.article.xpath(".//h1 | .//*[@id]"):
            number = f"at{len(ids)}"
            ids[chapter.address, number] = number
            ids.setdefault((chapter.address, element.get("id")), number)
            ids.setdefault((chapter.address, ""), number)
            element.set("id", number)
    for chapter in chapters:
        for link in chapter.article.xpath(".//a[@href]"):
            target = urlsplit(urljoin(quote(chapter.address), link.get("href")))
            page, anchor = unquote(target.path), unquote(target.fragment)
            if target.scheme or target.netloc:
                continue
            if found := ids.get((page, anchor)) or ids.get((page, "")):
                link.set("href", f"#{found}")
            else:
                link.drop_tag()


class Manuscript:
    def __init__(self, site: Path, home: str) -> None:
        page = parse(site / home)
        self.language: str = page.get("lang")
        self.title: str = page.find_class("md-logo")[0].get("title")
        self.subtitle: str = page.find(".//meta[@name='description']").get("content")
        self.chapters = list(read_chapters(site, home))
        join_links(self.chapters)

    def contents(self, pages: dict[str, int]) -> str:
        """A title page and a table of contents, given the page on which each id is printed."""
        table, section = E.div({"class": "contents"}), ""
        for chapter in self.chapters:
            if chapter.section != section:
                table.append(E.p(section := chapter.section))
            (anchor, title), *headings = chapter.headings()
            table.append(E.a(E.span(title), E.span(str(pages.get(anchor, 0))), href=f"#{anchor}"))
            # A PDF records the page only of what a link leads to.
            table.append(E.div(*(E.a(href=f"#{anchor}") for anchor, _ in headings), hidden=""))
        cover = E.div({"class": "cover"}, E.strong(self.title), E.p(self.subtitle))
        return as_html(cover) + as_html(table)

    def text(self) -> str:
        return "".join(as_html(block) for chapter in self.chapters for block in chapter.article)


def as_html(element: HtmlElement) -> str:
    return str(lxml.html.tostring(element, encoding="unicode"))
