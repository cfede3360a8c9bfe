"""Expand `<!-- api: PACKAGE -->` into an entry for each name in that package's `__all__`.

`<!-- api: MODULE one two -->` lists only those names. The Chinese page shows the same entries,
which are made only once.
"""

import importlib
import inspect
import re
from types import ModuleType

from editions import page_in
from mkdocs.plugins import event_priority
from mkdocs.structure.files import Files

MARKER = re.compile(r"^<!-- api: ([\w.]+)((?: \w+)*) -->$", re.MULTILINE)
SAME_ENTRIES = "<!-- api: the entries of the English page -->"


def on_page_markdown(markdown: str, **_: object) -> str:
    shown: set[str] = set()  # A name that two packages offer gets one entry.

    def entries(marker: re.Match[str]) -> str:
        package = importlib.import_module(marker[1])
        paths = [defined_at(package, name) for name in marker[2].split() or package.__all__]
        new = [path for path in paths if path not in shown]
        shown.update(new)
        return "\n\n".join(f"::: {path}" for path in new)

    return MARKER.sub(entries, markdown)


@event_priority(-60)  # after autorefs has made the entries' links
def on_env(_: object, files: Files, **__: object) -> None:
    for page in (file.page for file in files if file.page):
        english = files.src_uris[page_in("en", page.file.src_uri)].page
        if page.content and SAME_ENTRIES in page.content and english and english.content:
            sections = english.content[english.content.index("<h2") :]
            page.content = page.content.replace(SAME_ENTRIES, sections)
            page.toc.items[0].children = english.toc.items[0].children


def defined_at(package: ModuleType, name: str) -> str:
    """Given `package.name`, mkdocstrings would take a module for its function of the same name."""
    member = getattr(package, name)
    if inspect.isclass(member) or inspect.isfunction(member):
        return f"{member.__module__}.{member.__qualname__}"
    return f"{package.__name__}.{name}"
