"""Say whose each file is, from the names that Canvas and Moodle give in an export."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .files import File, Parts

# smithann_LATE_1234_56789_work.ipynb: the name, the student's id, the upload's id, its own name
CANVAS = re.compile(
    r"(?:(?P<name>\w*?)_)??(?P<late>LATE_|late_)?(?P<id>(?<=_)[1-9]\d*|anon_[^\W_]+)_"
    r"(?:(?P<upload>[1-9]\d{0,20})_(?P<file>.+)|(?:text|link)\.html)"
)
# Ann Smith_1234_assignsubmission_file, which is a folder or the start of a file's name
MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_.+")
# What Canvas, or a browser, adds to a name that it has seen before
REPEAT = re.compile(r"(-\d+| ?\(\d+\))+(?=\.)")


@dataclass
class Student:
    """One row. `place` is the file or folder that stands for it until a notebook is marked."""

    place: str
    name: str
    id: str = ""
    late: bool = False
    files: list[File] = field(default_factory=list)
    replaced: list[File] = field(default_factory=list)


def find_students(files: list[File]) -> list[Student]:
    """Give every file to exactly one student."""
    patterns = [MOODLE, CANVAS] if _is_from_canvas(files) else [MOODLE]
    named: dict[tuple[Parts, str, str], Student] = {}
    others = []
    for file in files:
        if not (found := _named_part(file, patterns)):
            others.append(file)
            continue
        depth, match = found
        student = named.setdefault(
            (file.parts[:depth], match["name"], match["id"]),
            Student("/".join(file.parts[: depth + 1]), match["name"] or "", match["id"] or ""),
        )
        student.late |= bool(match.groupdict().get("late"))
        student.files.append(file)
    for student in named.values():
        _set_aside_earlier_uploads(student)
    # A folder that only leads to an export is nobody's.
    wrappers = {above[:end] for above, _, _ in named for end in range(len(above) + 1)}
    others = [file for file in others if not (file.is_folder and file.parts in wrappers)]
    students = [*named.values(), *_by_folder(others, 0, wrappers)]
    return sorted(students, key=lambda student: student.place)


def _named_part(file: File, patterns: list[re.Pattern[str]]) -> tuple[int, re.Match[str]] | None:
    """The outermost name counts: a student chooses those inside it."""
    for depth, part in enumerate(file.parts):
        for pattern in patterns:
            if match := pattern.fullmatch(part):
                return depth, match
    return None


def _is_from_canvas(files: list[File]) -> bool:
    """A class that names its own files lab_1_2024_ann and lab_1_2024_bo is not one student."""
    found = [found[1] for file in files if (found := _named_part(file, [MOODLE, CANVAS]))]
    matches = [match for match in found if match.re is CANVAS]
    uploads: dict[object, set[str]] = defaultdict(set)
    works: dict[object, set[str]] = defaultdict(set)
    for match in matches:
        if re.search(r"\.(ipynb|zip)", match["file"] or ""):
            work = REPEAT.sub("", match["file"]).partition(".")[0]
            uploads[match["name"], match["id"], match["upload"]].add(work)
            works[match["id"]].add(work)
    # In Canvas an upload is one file, and not everybody has the same name.
    one_name = len({match["name"] or match["id"] for match in matches}) == 1
    return all(len(names) == 1 for names in (works if one_name else uploads).values())


def _set_aside_earlier_uploads(student: Student) -> None:
    """Of work.ipynb and work-1.ipynb from Canvas, the one with the higher upload id counts."""
    uploads = [
        (file, REPEAT.sub("", found[1]["file"]), int(found[1]["upload"]))
        for file in student.files
        if (found := _named_part(file, [MOODLE, CANVAS])) and found[1].groupdict().get("upload")
    ]
    latest = {work: upload for _, work, upload in sorted(uploads, key=lambda row: row[2])}
    student.replaced = [file for file, work, upload in uploads if upload < latest[work]]
    replaced = set(map(id, student.replaced))
    student.files = [file for file in student.files if id(file) not in replaced]


def _by_folder(files: Iterable[File], depth: int, wrappers: set[Parts]) -> Iterator[Student]:
    """A file, a zip or a folder is a student. A folder of several notebooks may be a class."""
    groups: dict[Parts, list[File]] = defaultdict(list)
    for file in files:
        groups[file.parts[: depth + 1]].append(file)
    for place, group in groups.items():
        inside = [file for file in group if file.parts != place]
        is_zip = place[-1].lower().endswith(".zip")
        works = {_work(file, depth) for file in inside} - {None}
        if place in wrappers or len(works) > 1 and not is_zip:
            yield from _by_folder(inside, depth + 1, wrappers)
        elif not inside:  # A zip can hold two files of one name.
            yield from (Student(file.name, _stem(place), files=[file]) for file in group)
        else:
            yield Student("/".join(place), _stem(place), files=group)


def _work(file: File, depth: int) -> Parts | None:
    """The zip that holds a file, or else the file if it is a notebook or an agent."""
    for end in range(depth + 1, len(file.parts) + 1):
        if file.parts[end - 1].lower().endswith((".zip", ".ipynb")):
            return file.parts[:end]
    return file.parts if file.notebook or file.copy else None


def _stem(place: Parts) -> str:
    return re.sub(r"(\.(ipynb|json|txt|zip|pdf|html))+$", "", "/".join(place), flags=re.IGNORECASE)
