"""The index follows the folder, and no answer comes from a file's old text."""

import io
import os
import random

import docx
import pytest
from library_desk.names import check_file_name

from helloagents_lite import HelloAgentsError


def test_a_changed_file_is_reindexed(desk):
    ann = desk.visitor({"lease.md": "The rent is 900."})
    file = ann.folder / "documents" / "lease.md"
    assert "900" in ann.answer("How much is the rent?")
    before = file.stat()
    file.write_text("The rent is 950.", encoding="utf-8")
    if os.name != "nt":  # even with the same size and date
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    ann.indexed()
    assert ann.ask("How much is the rent?")["turn"]["sources"] == [
        {"source": "lease.md", "text": "The rent is 950."}
    ]


@pytest.mark.parametrize("by_upload", [True, False])
def test_a_replaced_file_is_never_quoted_in_its_old_form(start, tmp_path, mock, by_upload):
    with start(tmp_path, index_seconds=3600) as desk:  # The indexer does not get there first.
        ann = desk.visitor()
        ann.put("lease.md", "The rent is 900.")
        talk = ann.ask("How much is the rent?")["conversation"]
        if by_upload:
            ann.put("lease.md", "The rent is 1200.")
        else:
            (ann.folder / "documents" / "lease.md").write_bytes(b"The rent is 1200.")
        mock.requests.clear()
        turn = ann.ask("How much is the rent?", talk)["turn"]
    assert turn["answer"] == "The rent is 1200. [lease.md]"
    assert not any("900" in request.text for request in mock.requests)  # nor as an earlier answer


def test_files_that_come_and_go_on_disk_are_followed(desk):
    ann = desk.visitor({"a.md": "A"})
    file = ann.folder / "documents" / "旧 papers" / "bike.txt"
    file.parent.mkdir()
    file.write_text("The bike is red.", encoding="utf-8-sig")
    ann.indexed()
    assert ann.answer("Which bike?") == "The bike is red. [旧 papers/bike.txt]"
    file.unlink()
    assert ann.answer("Which bike?") == "Your documents do not tell."


def test_a_word_file_is_read_and_a_deleted_one_goes_at_once(desk):
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph("押金为 7000 元。")
    document.save(file)
    ann = desk.visitor({"合同 [终稿] #1.docx": file.getvalue()})
    assert ann.ask("押金是多少？")["turn"]["sources"][0]["source"] == "合同 [终稿] #1.docx"
    ann.send("DELETE", "documents", params={"name": "合同 [终稿] #1.docx"}).raise_for_status()
    assert ann.answer("押金是多少？") == "你的文档里没有提到。"


def test_an_unreadable_file_says_why_and_its_old_text_is_not_quoted(desk):
    ann = desk.visitor({"lease.md": "The rent is 900.", "cat.md": "The cat is grey."})
    ann.put("lease.md", bytes(range(256)))
    status = ann.indexed()["lease.md"]
    assert status["state"] == "failed" and "UTF-8" in status["problem"]
    assert ann.name not in status["problem"]  # none of the server's folders
    assert "900" not in ann.answer("How much is the rent?")
    assert "grey" in ann.answer("Which cat?")


def test_a_damaged_index_stops_only_its_owner(start, tmp_path):
    (tmp_path / "users" / "abe").mkdir(parents=True)
    (tmp_path / "users" / "abe" / "index.sqlite").write_bytes(b"not a database" * 20)
    with start(tmp_path) as desk:
        assert "grey" in desk.visitor({"cat.md": "The cat is grey."}).answer("Which cat?")
        assert "left as it is" in desk.visitor(name="abe").send("GET", "shelf").json()["error"]


@pytest.mark.parametrize(
    "name", ["", "../a.md", "a\\b.md", "C:a.md", ".a.md", "NUL.md", "a.exe", "字" * 90 + ".md"]
)
def test_an_unsafe_name_is_refused(desk, name):
    ann = desk.visitor()
    assert ann.put(name, "text").status_code == 400
    assert ann.shelf()["documents"] == []


def test_any_accepted_name_is_one_visible_file_in_the_folder(tmp_path):
    rng, accepted = random.Random(0), 0
    for _ in range(500):
        name = "".join(rng.choices([*"ab字 ./\\:\0\n~$", ".."], k=rng.randint(0, 4))) + ".md"
        try:
            check_file_name(name)
        except HelloAgentsError:
            continue
        accepted += 1
        assert (tmp_path / name).resolve().parent == tmp_path.resolve()
        assert not name.startswith((".", "~$"))
    assert accepted > 20
