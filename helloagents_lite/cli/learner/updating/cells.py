"""Carry a learner's answers and cells into the new edition of a chapter's notebooks.

Work finds its place by the exercise's name and the cell's id, so a lesson may be renamed,
translated or split in two.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ....course.language import chinese_of, english_of, is_chinese
from ....messages import Json
from ...notebooks import CHECKED, hide_keys
from .parts import Fingerprint, dump_notebook, hash_cell, hash_text, parse_notebook, source_of


@dataclass(eq=False)
class Place:
    """A cell of the course, and what the learner has in it and below it."""

    cell: Json
    theirs: Json | None = None
    below: list[Json] = field(default_factory=list)


class Lesson:
    """A new notebook, which is being filled with the learner's work."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.notebook: Json = parse_notebook(data) or {"cells": []}
        self.places = {cell["id"]: Place(cell) for cell in self.notebook["cells"]}
        self.hashes = {hash_cell(place.cell): place for place in self.places.values()}
        self.top = Place({})

    def dump(self) -> bytes:
        cells, ids = list(self.top.below), set(self.places)
        for place in self.places.values():
            cells += [place.theirs or place.cell, *place.below]
        for place in [self.top, *self.places.values()]:
            for cell in place.below:
                while cell["id"] in ids:
                    cell["id"] = hash_text(cell["id"])
                ids.add(cell["id"])
        return dump_notebook(self.notebook | {"cells": cells})


class Lessons:
    """The new notebooks of one chapter. `notes` says what they had no place for.

    In a change of language, `former` has the same notebooks in the language that is being left.
    """

    def __init__(self, files: dict[str, bytes], former: dict[str, bytes]) -> None:
        self.lessons = {name: Lesson(name, data) for name, data in files.items()}
        self.notes: list[str] = []
        self._translated: dict[str | None, str] = {}  # cells of code that differ in comments only
        for name, lesson in self.lessons.items():
            twin = english_of(Path(name)) if is_chinese(Path(name)) else chinese_of(Path(name))
            for id, place in Lesson(name, former.get(twin.as_posix(), b"")).places.items():
                if place.cell["cell_type"] == "code" and id in lesson.places:
                    self._translated[hash_cell(place.cell)] = hash_cell(lesson.places[id].cell)

    def carry(self, name: str, notebook: Json, base: Fingerprint) -> None:
        """Take in the work in one of the learner's notebooks, which was copied from `base`."""
        cells = notebook["cells"]
        _restore_ids(cells, base)
        lesson = self._successor(name, cells) or Lesson(name, b"")
        above, taken = lesson.top, set()
        # The cells that came from another notebook, such as this one in the other language.
        earlier = {(place, hash_cell(cell)) for place in self._places() for cell in place.below}
        for number, cell in enumerate(cells, 1):
            was, now = base.get(cell["id"]), hash_cell(cell)
            home = self._home(cell, was, lesson, cells)
            dropped_by_the_course = was and not home
            nowhere_to_go = above is lesson.top and not lesson.places
            if home and home not in taken:
                above = home
                taken.add(home)
                if not self._fill(home, cell, was, name, seen=(home, now) in earlier):
                    self._note_left_out(name, number, cell)
            elif now == was or not source_of(cell) or (above, now) in earlier:
                continue
            elif not (dropped_by_the_course or nowhere_to_go):
                above.below.append(cell)
            elif _exercises(cell) and self.lessons:
                self._keep_as_text(name, cell, self._places()[-1] if nowhere_to_go else above)
            else:
                self._note_left_out(name, number, cell)
        self._note_changed_exercises(name, cells, base)

    def _keep_as_text(self, name: str, answer: Json, place: Place) -> None:
        """Its check has gone, so as code it would stop every run of the lesson."""
        raw = {"id": hash_text(answer["id"]), "cell_type": "raw", "metadata": {}}
        place.below.append(raw | {"source": answer["source"]})
        exercise = ", ".join(sorted(_exercises(answer)))
        self.notes.append(
            f"{name}: the exercise {exercise} has gone. Your answer is kept, as a raw cell."
        )

    def _places(self) -> list[Place]:
        return [
            p for lesson in self.lessons.values() for p in [lesson.top, *lesson.places.values()]
        ]

    def _successor(self, name: str, cells: list[Json]) -> Lesson | None:
        """The lesson of the same name, or else one that has a good share of these cells."""

        def likeness(other: str) -> tuple[bool, int]:
            lesson = self.lessons[other]
            checked = {e for place in lesson.places.values() for e in _exercises(place.cell)}
            shared = sum(
                (cell["id"] in lesson.places)
                + (hash_cell(cell) in lesson.hashes)
                + bool(_exercises(cell) & checked)
                for cell in cells
            )
            namesake = english_of(Path(other)) == english_of(Path(name))
            # Lessons that have nothing to do with each other share a cell or two.
            return bool(shared) and namesake, shared if shared > len(cells) / 3 else 0

        best = max(self.lessons, key=likeness, default=None)
        return self.lessons[best] if best and any(likeness(best)) else None

    def _home(self, cell: Json, was: str | None, lesson: Lesson, cells: list[Json]) -> Place | None:
        """The course's cell that this one is a copy of."""
        names = _exercises(cell)
        if names:
            originals = {c["id"] for c in cells if c is not cell and names & _exercises(c)}
            for place in [*lesson.places.values(), *self._places()]:
                if names & _exercises(place.cell) and place.cell["id"] not in originals:
                    return place
        home = lesson.places.get(cell["id"]) or lesson.hashes.get(was or "")
        is_another_exercise = home and names and _exercises(home.cell)
        return None if is_another_exercise else home

    def _fill(self, home: Place, cell: Json, was: str | None, name: str, seen: bool) -> bool:
        """Put the learner's version of a cell in its place, unless the course's must stand."""
        course, now = hash_cell(home.cell), hash_cell(cell)
        held = hash_cell(home.theirs or home.cell)
        version = cell | {"id": home.cell["id"], "metadata": home.cell["metadata"]}
        if now == course:
            home.theirs = home.theirs or version  # for its outputs
        elif now in (was, held) or seen or not source_of(cell):
            pass  # no work, or work that is here already
        elif course not in (was, self._translated.get(was)) and not _exercises(home.cell):
            return False
        elif held != course:
            home.below.append(cell)
            self.notes.append(f"{name}: you had two versions of a cell. Both are in the lesson.")
        else:
            home.theirs = version
        return True

    def _note_changed_exercises(self, name: str, cells: list[Json], base: Fingerprint) -> None:
        """An answer may no longer pass, if the starting code or the text above it is new."""
        as_copied = set(base.values())
        answered = {
            e for cell in cells if hash_cell(cell) not in as_copied for e in _exercises(cell)
        }
        as_copied |= {self._translated.get(was, was) for was in as_copied}
        for lesson in self.lessons.values():
            translated = is_chinese(Path(lesson.name)) != is_chinese(Path(name))
            for text, stub in pairwise([lesson.top, *lesson.places.values()]):
                asked = [stub.cell] if translated or not text.cell else [text.cell, stub.cell]
                exercise = ", ".join(sorted(_exercises(stub.cell) & answered))
                if exercise and base and not {*map(hash_cell, asked)} <= as_copied:
                    self.notes.append(
                        f"{lesson.name}: your answer to {exercise} is kept, but the exercise or "
                        "the text above it has changed. Read it, and run its check again."
                    )

    def _note_left_out(self, name: str, number: int, cell: Json) -> None:
        start = hide_keys(source_of(cell).partition("\n")[0])[:40]
        if exercise := ", ".join(sorted(_exercises(cell))):
            note = f"{name}: your answer to {exercise} has no place now. It is in the backup."
        else:
            note = (
                f"{name}: the course has changed or dropped cell {number} ({start}). "
                "Your version is in the backup."
            )
        self.notes.append(note)


def _exercises(cell: Json) -> set[str]:
    return set(CHECKED.findall(source_of(cell))) if cell.get("cell_type") == "code" else set()


def _restore_ids(cells: list[Json], base: Fingerprint) -> None:
    """Cutting and pasting a cell gives it a new id, and some editors drop all the ids."""
    present = {cell["id"] for cell in cells}
    lost = [(old, content) for old, content in base.items() if old not in present]
    for cell in cells:
        if cell["id"] not in base:
            now = hash_cell(cell)
            if found := next((pair for pair in lost if pair[1] == now), None):
                cell["id"] = found[0]
                lost.remove(found)
