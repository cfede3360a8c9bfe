"""Make the Chinese version of a notebook, a page or a diagram."""

import json
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from ...course.catalogue import PHRASES_OF_THE_RELEASE, PLOTS, Phrases, phrases_in
from ...course.labels import with_plot_labels
from ...course.language import CATALOGUE, SCREENSHOT, chinese_of, english_of, is_chinese
from ...messages import Json
from ..notebooks import course_files
from . import texts
from .folder import Folder, PageFolder, dump_catalogue, has_catalogue, home_of
from .pages import page_files

BEHIND = "\n\n> 这段的英文原文已有改动，译文尚未更新。"
LINK = re.compile(
    r"""(?:(?<=\]\()|(?<=src="))(?=[^)"])(?P<file>[^\s:"#)]+\.\w+|)(?:#[^\s")]*)?(?=[\s")])"""
)


class Chinese(NamedTuple):
    text: str
    behind: list[str]  # the ids of the cells that lack a change; for any other file, its name


class ChineseEdition:
    """Reads each folder once. Make a new one when the files may have changed."""

    def __init__(self) -> None:
        self._folders: dict[Path, Folder] = {}

    def folder(self, path: Path) -> Folder:
        path = path.resolve()
        if path not in self._folders:
            self._folders[path] = Folder(path)
        return self._folders[path]

    def phrases(self, folder: Path) -> Phrases:
        """What `say` gives in this folder of a workbook."""
        return self.folder(folder).phrases_to_say

    def translates(self, file: Path) -> bool:
        """A Chinese file of the same name is a text of its own, and is left to stand."""
        home = home_of(file.resolve())
        if not has_catalogue(home) or chinese_of(file).exists():
            return False
        return self.folder(home).translates(file.resolve())

    def of(self, file: Path, *, marked: bool = False) -> Chinese:
        """`marked` puts a line in each cell that is behind. The book has a mark of its own."""
        file = file.resolve()
        walk = _Walk(self, file)
        if file.suffix == ".ipynb":
            notebook, behind = walk.notebook(marked)
            return Chinese(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", behind)
        text = texts.with_text(file, texts.read_text(file), walk.translate)
        return Chinese(text, [file.name] if walk.lacks_a_change else [])

    def files(self, root: Path, *, marked: bool = False) -> dict[Path, bytes]:
        """All that is under `root`, as a Chinese reader gets it."""
        files = {}
        for file in course_files(root):
            if self.translates(file):
                files[chinese_of(file)] = self.of(file, marked=marked).text.encode()
            elif file.name == CATALOGUE:
                files[file] = dump_catalogue(self.folder(file.parent).phrases()).encode()
            elif is_chinese(file) or not chinese_of(file).exists():
                files[file] = file.read_bytes()
        return files


def write_files(files: dict[Path, bytes], root: Path, into: Path) -> None:
    for file, data in files.items():
        target = into / file.relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)


def english_files(root: Path) -> dict[Path, bytes]:
    """All that is under `root`, as an English reader gets it, with what is in Chinese alone."""
    files = {}
    for file in course_files(root):
        is_a_twin = is_chinese(file) and english_of(file).exists()
        if file.name == CATALOGUE and page_files(file.parent):  # A page has a language switch.
            files[file] = dump_catalogue(PageFolder(file.parent).phrases()).encode()
        elif file.name not in (CATALOGUE, PHRASES_OF_THE_RELEASE) and not is_a_twin:
            files[file] = file.read_bytes()
    return files


class _Walk:
    """One pass over one file."""

    def __init__(self, edition: ChineseEdition, file: Path) -> None:
        self.edition, self.file, self.folder = edition, file, edition.folder(home_of(file))
        self.seen = Counter[str]()
        self.lacks_a_change = False

    def translate(self, english: str) -> str:
        entry = self.folder.entry(self.file, english, self.seen)
        chinese = str(entry.string) if entry else ""
        if entry and entry.fuzzy and (texts.is_code(english) or _has_old_links(chinese, english)):
            chinese = ""  # Old code or a dead link would be worse than English.
        if entry and (entry.fuzzy or not chinese) and not texts.is_code(english):
            self.lacks_a_change = True
        if texts.is_code(english):
            return chinese or english
        return LINK.sub(self._chinese_screenshot, chinese or self._relinked(english))

    def notebook(self, marked: bool) -> tuple[Json, list[str]]:
        english = self.folder.notebook(self.file)
        metadata, cells, behind = dict(english["metadata"]), [], []
        if metadata.get("chapter"):
            metadata["chapter"] = self.translate(metadata["chapter"])
        labels = phrases_in(self.folder.phrases(), context=PLOTS).phrases
        redraw = partial(with_plot_labels, phrases=labels)
        for cell in english["cells"]:
            self.lacks_a_change = False
            source = texts.walk_for(cell)("".join(cell["source"]), self.translate)
            cells.append(cell | {"source": source.splitlines(keepends=True)})
            if "outputs" in cell:
                cells[-1]["outputs"] = [texts.with_plots(out, redraw) for out in cell["outputs"]]
            elif self.lacks_a_change:
                behind.append(cell.get("id", ""))
                cells[-1]["source"] += [BEHIND] if marked else []
        return english | {"cells": cells, "metadata": metadata}, behind

    def _chinese_screenshot(self, link: re.Match[str]) -> str:
        if not link["file"].endswith(SCREENSHOT):
            return link[0]
        twin = chinese_of(Path(link["file"])).as_posix()
        return twin if (self.file.parent / unquote(twin)).is_file() else link[0]

    def _relinked(self, english: str) -> str:
        """A Chinese workbook has only the Chinese of a file, and that has other headings."""

        def link(match: re.Match[str]) -> str:
            name = match["file"]
            if not self.edition.translates(self.file.parent / unquote(name or self.file.name)):
                return match[0]
            return chinese_of(Path(name or quote(self.file.name))).as_posix()

        return LINK.sub(link, english)


def _has_old_links(chinese: str, english: str) -> bool:
    linked = {english_of(Path(file)) for file in LINK.findall(chinese) if file}
    return not linked <= set(map(Path, LINK.findall(english)))
