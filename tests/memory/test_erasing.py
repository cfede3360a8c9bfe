"""A forgotten fact leaves the file, and a file of format 1 is upgraded or left whole."""

import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from helloagents_lite import HelloAgentsError
from helloagents_lite.memory import KnowledgeBase, Memory

SAMPLES = Path(__file__).parent / "samples"
SECRET = "quinzaprol"
both = pytest.mark.parametrize("kind", [Memory, KnowledgeBase])

# Opens a file, and dies without cleaning up as SQLite starts the statement that it is given.
DIES = """
import os, sqlite3, sys
from helloagents_lite import memory
kind, statement = sys.argv[1:]
connect = sqlite3.connect
def doomed(*args, **options):
    db = connect(*args, **options)
    db.execute("PRAGMA cache_size = 1")
    db.set_trace_callback(lambda sql: statement in sql and os._exit(9))
    return db
sqlite3.connect = doomed
getattr(memory, kind)("file")
"""


def on_disk():
    """The file, with any journal or write-ahead log beside it."""
    return b"".join(path.read_bytes() for path in Path().glob("file*"))


def holds(text=SECRET):
    return text[2:].encode() in on_disk()  # The index leaves out a start that two words share.


def old_file(kind):
    """Written by 0.1.0, which had deleted a text with the secret in it."""
    name = "memory" if kind is Memory else "knowledge"
    shutil.copy(SAMPLES / f"{name}-format-1-used.sqlite", "file")
    assert holds()


def assert_upgraded(store):
    assert [store.search(query)[0].text for query in ["乌龙", "長沙"]] == [
        "喜歡臺灣的烏龍茶",
        "住在⻓沙",
    ]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_forgotten_or_replaced_fact_leaves_the_file_at_once(journal):
    Memory("file").close()
    with closing(sqlite3.connect("file")) as db:
        db.execute(f"PRAGMA journal_mode = {journal}")
    with Memory("file") as memory, Memory("file") as other:
        memory.add("Likes tea")
        first, second = memory.add(f"Takes {SECRET}"), memory.add("患有糖尿病")
        assert holds() and "尿".encode() in on_disk()
        memory.forget(first)
        assert not holds()
        memory.add("已经康复", replaces=second)
        assert "尿".encode() not in on_disk()
        assert [fact.id for fact in other.search("tea 康复")] in ([1, 4], [4, 1])


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_no_copy_stays_behind_in_a_file_that_has_grown_and_shrunk(is_upgraded):
    if is_upgraded:
        old_file(Memory)
    chance = random.Random(0)
    names = [f"ZQ{chance.getrandbits(40):010x}" for _ in range(300)]
    with Memory("file") as memory:
        ids = {name: memory.add(f"{name} {'w ' * chance.randrange(30)}") for name in names}
        chance.shuffle(names)
        for name in names:  # SQLite merges the emptying pages, and so copies their rows.
            assert memory.search(name)[0].id == ids[name] and memory.forget(ids[name])
            assert not holds(name) and not memory.search(name)


def test_forgetting_and_removing_write_only_a_few_pages():
    def changed(before):
        after = on_disk()
        return sum(before[n : n + 512] != after[n : n + 512] for n in range(0, len(after), 512))

    with Memory("file") as memory, KnowledgeBase("file2") as kb:
        for number in range(200):
            memory.add(f"fact {number}")
            kb.add_text(f"note {number} " + "tea " * 200, source=str(number))
        before = on_disk()
        assert memory.forget(2) and kb.remove("2")
        assert changed(before) < len(before) / 512 / 10


def test_a_search_follows_what_another_process_adds_and_forgets():
    with Memory("file") as reader, Memory("file") as writer:
        first = writer.add("green tea")
        assert len(reader.search("tea")) == 1
        writer.add("black tea", replaces=first)
        assert [fact.text for fact in reader.search("green tea", 1)] == ["black tea"]


def test_a_removed_document_is_never_found_again(model):
    with KnowledgeBase("file", model()) as kb:
        kb.add_text("green tea")
        kb.add_text(f"takes {SECRET} daily", source="oncology")
        kb.remove("oncology")
        assert [hit.text for hit in kb.search(f"{SECRET} oncology")] == ["green tea"]


@both
def test_format_1_gains_both_scripts_and_loses_what_was_deleted(kind):
    old_file(kind)
    with kind("file") as store:
        assert_upgraded(store)
        assert not holds()
    upgraded = on_disk()
    kind("file").close()
    assert on_disk() == upgraded


def test_an_upgrade_keeps_titles_searchable_and_makes_none_up():
    old_file(KnowledgeBase)
    with KnowledgeBase("file") as kb:
        assert [kb.search(title)[0].text[-1] for title in ["饮食", "行程"]] == ["茶", "外"]
        assert kb.search("text notes md") == []


@both
@pytest.mark.parametrize("statement", ["VACUUM", "DROP TABLE words", "user_version = 2"])
def test_an_upgrade_that_is_killed_is_finished_by_the_next_to_open(kind, statement):
    old_file(kind)
    assert subprocess.run([sys.executable, "-c", DIES, kind.__name__, statement]).returncode == 9
    with kind("file") as store:
        assert_upgraded(store)
        assert not holds()


@both
def test_a_read_only_file_of_format_1_is_searched_and_left_alone(kind, monkeypatch):
    def read_only(path, **options):  # chmod would not stop root
        return connect(path if path == ":memory:" else "file:file?mode=ro", uri=True, **options)

    old_file(kind)
    before, connect = on_disk(), sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", read_only)
    with kind("file") as store:
        assert_upgraded(store)
        with pytest.raises(HelloAgentsError, match="readonly"):
            store.add("tea") if kind is Memory else store.add_text("tea")
    assert on_disk() == before


def test_a_file_of_format_1_is_not_upgraded_by_the_wrong_model(model):
    shutil.copy(SAMPLES / "knowledge-format-1.sqlite", "file")
    before = on_disk()
    with pytest.raises(HelloAgentsError, match="another embedding"):
        KnowledgeBase("file", model("other"))
    assert on_disk() == before
