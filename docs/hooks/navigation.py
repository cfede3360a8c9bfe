"""Make each edition's navigation from the lessons' folders and the pages in docs/."""

import re
from html import escape
from pathlib import Path
from typing import Any

from catalog import Lesson, find_lessons, notebooks_dir, read_outline
from editions import language_of, page_in, say
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from helloagents_lite.course.language import LANGUAGES

# These pages open the manual. Any others follow by name.
MANUAL_ORDER = [
    "install.md",
    "providers.md",
    "architecture.md",
    "agents.md",
    "own-project.md",
    "memory.md",
    "context.md",
    "mcp.md",
    "training.md",
    "evaluation.md",
    "app-travel.md",
    "app-research.md",
    "app-town.md",
    "faq.md",
    "glossary.md",
    "hello-agents.md",
    "mock.md",
    "commands.md",
    "parsing.md",
    "api.md",
    "authoring.md",
    "translating.md",
    "publishing.md",
    "teaching.md",
    "measurements.md",
]

navigations: dict[str, Navigation] = {}  # by language


def on_files(files: Files, config: MkDocsConfig) -> None:
    """MkDocs knows only one navigation, so it is given both, end to end."""
    config.nav = [entry for language in LANGUAGES for entry in contents(language, config)]


def on_nav(nav: Navigation, **_: object) -> Navigation:
    sections, pages = len(nav.items) // 2, len(nav.pages) // 2
    english = navigations["en"] = Navigation(nav.items[:sections], nav.pages[:pages])
    chinese = navigations["zh"] = Navigation(nav.items[sections:], nav.pages[pages:])
    english.pages[-1].next_page = chinese.pages[0].previous_page = None
    chinese.homepage = chinese.pages[0]
    return english


def on_page_context(context: TemplateContext, page: Page, **_: object) -> None:
    context["nav"] = navigations[language_of(page.file.src_uri)]


def contents(language: str, config: MkDocsConfig) -> list[dict[str, Any]]:
    sections: dict[str, Any] = {say(language, "Home"): page_in(language, "index.md")}
    for folder, lessons in find_lessons(notebooks_dir(config), language).items():
        sections.setdefault(section_of(folder, language), []).append(entry_for(lessons, language))
    manual = manual_pages(Path(config.docs_dir))
    sections[say(language, "Manual")] = [page_in(language, page) for page in manual]
    return [{title: items} for title, items in sections.items()]


def section_of(folder: str, language: str) -> str:
    """ch04_paradigms is in "Part 2. Building agents", and extras/skills in "Extras"."""
    if "/" in folder:
        return say(language, folder.split("/")[0].capitalize())
    chapter = int(folder[2:4])
    parts_begun = [
        part for part in read_outline()["parts"] if part["chapters"][0]["number"] <= chapter
    ]
    title = say(language, parts_begun[-1]["title"])
    return say(language, "Part {}. {}").format(len(parts_begun), title)


def entry_for(lessons: list[Lesson], language: str) -> dict[str, Any]:
    pages = [{escape(lesson.title): lesson.page} for lesson in lessons]
    if len(pages) == 1:
        return pages[0]
    chapter = lessons[0].metadata.get("chapter", lessons[0].title)
    # Until a chapter's first lesson is translated, the outline has the Chinese for its name.
    name = re.sub(r"^\d+\. ", "", chapter)
    return {escape(chapter.removesuffix(name) + say(language, name)): pages}


def manual_pages(docs: Path) -> list[str]:
    names = {page_in("en", page.name) for page in docs.glob("*.md")} - {"index.md"}
    return [name for name in MANUAL_ORDER if name in names] + sorted(names - set(MANUAL_ORDER))
