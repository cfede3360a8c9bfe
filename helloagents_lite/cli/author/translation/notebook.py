"""A Chinese notebook: its source's code cells and outputs, with prose of its own.

Cells are paired by id. The notebook's metadata keeps a fingerprint of each English cell as it
was last translated or copied, so an edit on either side shows.
"""

import copy
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ....course.language import chinese_of, english_of
from ....errors import HelloAgentsError
from ....textfile import replace_file
from ...notebooks import name_cell, read_notebook

FORMAT = 1
OWN_METADATA = ("chapter", "translation")
WORDS = re.compile(r"[A-Za-z]+ [A-Za-z]+ [A-Za-z]+")
HAN = re.compile("[\u4e00-\u9fff]")


def fingerprint(text: str) -> str:
    """Wrapping the lines another way changes nothing."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:10]


class NotebookPair:
    def __init__(self, path: Path) -> None:
        self.path, self.english = chinese_of(path), read_notebook(english_of(path))
        empty = nbformat.v4.new_notebook()
        self.chinese = read_notebook(self.path) if self.path.exists() else empty
        record = self.chinese.metadata.get("translation", {})
        if record.get("format", FORMAT) > FORMAT:
            raise HelloAgentsError(f"{self.path} has a newer format. Update the course.")
        self.made_from: dict[str, str] = dict(record.get("made_from", {}))
        self.behind: dict[str, str] = dict(record.get("behind", {}))
        self.english_is_behind = bool(record.get("english_is_behind"))
        if not all("id" in cell for cell in self.english.cells + self.chinese.cells):
            raise HelloAgentsError(f"{path} has cells with no id. Save it in JupyterLab.")

    def stale(self) -> list[str]:
        """The ids of the texts whose English has changed since they were translated."""
        return [
            cell.id
            for cell in self.english.cells
            if cell.cell_type != "code" and self.made_from.get(cell.id) != fingerprint(cell.source)
        ]

    def problems(self) -> Iterator[str]:
        if self._carried() != self.chinese.cells or self._metadata() != self.chinese.metadata:
            yield f"{self.path.name} lacks a change to its source's cells. Run `translate`."
        sources = {cell.id: cell.source for cell in self.english.cells}
        stale = self.stale()
        for number, cell in enumerate(self.chinese.cells, 1):
            if cell.id in stale and self.behind.get(cell.id) != fingerprint(sources[cell.id]):
                yield (
                    f"{self.path.name}: {name_cell(number, cell)} is stale: its English changed. "
                    "Update it and run `translate --done`, or run `translate --behind zh`."
                )

    def carry(self) -> None:
        """Bring code and outputs across. A new English text comes as it is, to be translated."""
        sources = {cell.id: cell for cell in self.english.cells}
        for number, cell in enumerate(self.chinese.cells, 1):
            if self._has_own_code(cell, sources.get(cell.id)):
                raise HelloAgentsError(
                    f"{self.path.name}: {name_cell(number, cell)} has code of its own, which "
                    f"would be lost. Make that change in {english_of(self.path).name} too, "
                    "or take it back."
                )
        cells = self._carried()
        for cell in self.chinese.cells:
            if cell.cell_type != "code" and cell not in cells:
                print(f"Its English is gone, so this leaves {self.path.name}:\n{cell.source}\n")
        self.chinese.cells = cells
        self.made_from = {
            id: fingerprint(cell.source) if cell.cell_type == "code" else self.made_from[id]
            for id, cell in sources.items()
            if cell.cell_type == "code" or id in self.made_from
        }
        self.behind = {id: self.behind[id] for id in self.stale() if id in self.behind}

    def mark_done(self) -> None:
        """Take the translator's word that both say the same, unless a text is still English."""
        texts = {cell.id: cell.source for cell in self.chinese.cells}
        for cell in self.english.cells:
            if HAN.search(texts[cell.id]) or not WORDS.search(texts[cell.id]):
                self.made_from[cell.id] = fingerprint(cell.source)
                self.behind.pop(cell.id, None)
        self.english_is_behind = False

    def mark_behind(self, language: str) -> None:
        if language == "en":
            self.english_is_behind = True
            return
        sources = {cell.id: cell.source for cell in self.english.cells}
        self.behind = {id: fingerprint(sources[id]) for id in self.stale()}

    def save(self) -> None:
        self.chinese.metadata = self._metadata()
        self.chinese.metadata["translation"] = {
            "format": FORMAT,
            "made_from": self.made_from,
            "behind": self.behind,
            "english_is_behind": self.english_is_behind,
        }
        replace_file(self.path, nbformat.writes(self.chinese) + "\n")

    def _has_own_code(self, cell: NotebookNode, source: NotebookNode | None) -> bool:
        if cell.cell_type != "code" or not cell.source.strip():
            return False
        known = (self.made_from.get(cell.id), source and fingerprint(source.source))
        return fingerprint(cell.source) not in known

    def _carried(self) -> list[NotebookNode]:
        """The Chinese cells as they should be. A translator's own note stays where it is."""
        english_ids = {cell.id for cell in self.english.cells}
        texts, notes = {}, dict[str | None, list[NotebookNode]]()
        above = None
        for cell in self.chinese.cells:
            if cell.id in english_ids:
                texts[cell.id], above = cell, cell.id
            elif cell.cell_type != "code" and cell.id not in self.made_from:
                notes.setdefault(above, []).append(cell)
        cells = notes.get(None, [])
        for cell in self.english.cells:
            text = texts.get(cell.id, cell)
            keep = text is not cell and cell.cell_type == text.cell_type != "code"
            cells += [text if keep else copy.deepcopy(cell), *notes.get(cell.id, [])]
        return cells

    def _metadata(self) -> NotebookNode:
        own = {k: v for k, v in self.chinese.metadata.items() if k in OWN_METADATA}
        return NotebookNode({**self.english.metadata, **own})
