"""From what was handed in to one row for each student. No notebook is run here."""

import io
import random
import sys
import zipfile
from pathlib import Path

import pytest

from helloagents_lite.cli.teacher.grading import files
from helloagents_lite.cli.teacher.grading.students import find_students
from helloagents_lite.errors import HelloAgentsError

BOOK = b'{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'


def zipped(entries, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def students_in(data):
    Path("store").mkdir(exist_ok=True)
    Path("class.zip").write_bytes(data)
    return find_students(files.list_files(Path("class.zip"), Path("store")))


@pytest.fixture(params=["zip", "folder"])
def students_of(request):
    def unpacked(entries):
        zipfile.ZipFile(io.BytesIO(zipped(entries))).extractall("class")
        Path("store").mkdir()
        return find_students(files.list_files(Path("class"), Path("store")))

    return unpacked if request.param == "folder" else lambda entries: students_in(zipped(entries))


def notebooks(student):
    return [file.parts[-1] for file in student.files if file.notebook]


def problems(student):
    return " ".join(file.problem for file in student.files)


@pytest.mark.parametrize("wrapper", ["", "submissions/"])
def test_canvas(students_of, wrapper):
    entries = {
        "leeann_101_9001_work.ipynb": BOOK,
        "leeann_101_9007_work-1.ipynb": BOOK,
        "leeann_101_9002_report.pdf": b"%PDF",
        "leeann_LATE_102_9003_lab_1_2_x.ipynb.json": BOOK,
        "ng_103_text.html": b"<p>",
        "王伟_104_9004_作业.zip": zipped({"a/b.ipynb": BOOK, "a/.ipynb_checkpoints/b.ipynb": BOOK}),
        "LATE_anon_aB3x9_9005_work.ipynb": BOOK,
        "__MACOSX/._leeann_101_9001_work.ipynb": b"",
        ".DS_Store": b"",
    }
    students = students_of({wrapper + name: data for name, data in entries.items()})
    assert [(s.name, s.id, s.late, notebooks(s)) for s in students] == [
        ("", "anon_aB3x9", True, ["LATE_anon_aB3x9_9005_work.ipynb"]),
        ("leeann", "101", False, ["leeann_101_9007_work-1.ipynb"]),
        ("leeann", "102", True, ["leeann_LATE_102_9003_lab_1_2_x.ipynb.json"]),
        ("ng", "103", False, []),
        ("王伟", "104", False, ["b.ipynb"]),
    ]


def test_moodle(students_of):
    students = students_of(
        {
            ". Sukarno_5_assignsubmission_file/a.ipynb": BOOK,
            "Ann Lee_7_assignsubmission_file/a.ipynb": BOOK,
            "Ann Lee_7_assignsubmission_file/more/bo_1_2_b.ipynb": BOOK,
            "Ann Lee_7_assignsubmission_onlinetext/onlinetext.html": b"<p>",
            "Ann Lee_8_assignsubmission_file_/": b"",
            "Default group_assignsubmission_file/a.ipynb": BOOK,
            "李 雷_9_assignsubmission_file_a.ipynb.txt": BOOK,
        }
    )
    assert [(s.name, s.id, len(notebooks(s))) for s in students] == [
        (". Sukarno", "5", 1),
        ("Ann Lee", "7", 2),
        ("Ann Lee", "8", 0),
        ("Default group", "", 1),
        ("李 雷", "9", 1),
    ]


def test_a_folder_of_the_teachers_own(students_of):
    students = students_of(
        {
            "ann.IPYNB": BOOK,
            "bo.zip": zipped({"a.ipynb": BOOK, "b.ipynb": BOOK}),
            "cy/a.ipynb": BOOK,
            "cy/report.pdf": b"%PDF",
            "di/": b"",
            "ed.pdf": b"%PDF",
            "flo.zip": b"not a zip",
            "gus.json": BOOK,
            "monday/hal.ipynb": BOOK,
            "monday/ida.ipynb": BOOK,
            "monday/jo.rar": b"Rar!",
        }
    )
    assert {student.name: len(notebooks(student)) for student in students} == {
        **{"ann": 1, "bo": 2, "cy": 1, "di": 0, "ed": 0, "flo": 0, "gus": 1},
        **{"monday/hal": 1, "monday/ida": 1, "monday/jo.rar": 0},
    }


@pytest.mark.parametrize(
    "names",
    [
        ["lab_1_2024_ann", "lab_1_2024_bo", "lab_2_2024_cy"],
        ["lab_1_20240001_ann", "lab_1_20240002_bo"],
        ["hw_1_1001_ann", "hw_1_1002_bo", "hw_2_1001_ann", "hw_2_1002_bo"],
        ["ann_2024_12_work", "bo_2024_12_work"],
        ["hw_2024_01_work", "hw_2024_02_work"],
    ],
)
def test_names_that_only_look_like_canvas_stay_apart(names):
    students = students_in(zipped({f"{name}.ipynb": BOOK for name in names}))
    assert [student.place for student in students] == [f"{name}.ipynb" for name in names]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("people", [["张三"], ["王伟"], ["李雷", "韩梅梅", "陶喆"]])
def test_names_in_the_packers_own_encoding(encoding, people):
    names = [f"{name}_{n}_assignsubmission_file/作业.ipynb" for n, name in enumerate(people)]
    stand_ins = {str(n) * len(name.encode(encoding)): name for n, name in enumerate(names)}
    data = zipped(dict.fromkeys(stand_ins, BOOK))
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    assert sorted(student.name for student in students_in(data)) == sorted(people)


def test_a_zips_paths_lead_nowhere(tmp_path):
    names = ["../up.ipynb", "..\\back.ipynb", "/root.ipynb"]
    students = students_in(zipped(dict.fromkeys(names, BOOK)))
    assert [student.name for student in students] == ["back", "root", "up"]
    assert {student.files[0].notebook.parent for student in students} == {Path("store")}
    assert not (tmp_path / "up.ipynb").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs special rights there")
def test_a_link_is_not_followed():
    Path("class").mkdir()
    Path("key.ipynb").write_bytes(BOOK)
    Path("class/ann.ipynb").symlink_to("../key.ipynb")
    [file] = files.list_files(Path("class"), Path())
    assert not file.notebook and "link" in file.problem


def test_a_student_past_a_limit_is_told_so_and_stops_no_other(monkeypatch):
    monkeypatch.setattr(files, "MAX_NOTEBOOK_BYTES", 1000)
    deep = zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.ipynb": BOOK})})})})
    entries = {
        "a.ipynb": BOOK + b" " * 1000,
        "b.zip": deep,
        "c.zip": zipped(dict.fromkeys(map(str, range(files.MAX_FILES + 1)), b"")),
        "d.zip": zipped({"a.ipynb": BOOK}, zipfile.ZIP_BZIP2),
        "e.zip": zipped({}),
        "f.ipynb": BOOK,
    }
    *refused, fine = students_in(zipped(entries))
    causes = ["clear its outputs", "nested over 3", "over 20,000 files", "compression", "empty"]
    for student, cause in zip(refused, causes, strict=True):
        assert cause in problems(student) and not notebooks(student)
    assert notebooks(fine) == ["f.ipynb"]


def test_the_notebooks_of_one_zip_share_an_allowance():
    big = BOOK + b" " * (files.MAX_NOTEBOOK_BYTES - 1000)
    [student] = students_in(zipped({"a.zip": zipped({f"{n}.ipynb": big for n in range(5)})}))
    assert len(notebooks(student)) == 4 and "unpacks to over 200 MB" in problems(student)


def test_a_class_zip_that_is_cut_short_is_refused():
    with pytest.raises(HelloAgentsError, match="Download it again"):
        students_in(zipped({"a.ipynb": BOOK})[:-30])


def test_however_a_students_zip_is_damaged_each_student_has_one_row():
    chance, whole = random.Random(0), zipped({"a/b.ipynb": BOOK, "c.txt": b"text"})
    entries = {}
    for number in range(1, 301):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 4)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        name = "".join(chance.choices("ab王伟_", k=3))
        entries[f"s{name}_{number}_{number + 900}_work.zip"] = bytes(data)
    assert sorted(int(student.id) for student in students_in(zipped(entries))) == [*range(1, 301)]
