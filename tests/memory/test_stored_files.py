"""Nothing is lost: not to a crash, another process, a wrong file or another model."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from helloagents_lite import HelloAgentsError
from helloagents_lite.memory import KnowledgeBase, Memory

SAMPLES = Path(__file__).parent / "samples"
both = pytest.mark.parametrize("kind", [Memory, KnowledgeBase])
formats = pytest.mark.parametrize("version", [1, 2])

WRITER = """
import sys
from helloagents_lite.memory import KnowledgeBase, Memory
assert "numpy" not in sys.modules
print("ready", flush=True)
input()
memory, kb = Memory("m.sqlite"), KnowledgeBase("kb.sqlite")
for n in range(15):
    memory.add(f"child {n}")
    kb.add_text(f"child {n}")
with kb._store.writing() as db:  # Wait for the kill with half a change in the file.
    db.execute("PRAGMA cache_size = 1")
    db.execute("DELETE FROM chunks")
    db.execute("INSERT INTO chunks VALUES (NULL, 'half', zeroblob(5000000))")
    print("done", flush=True)
    input()
"""


def add(store, text):
    return store.add(text) if isinstance(store, Memory) else store.add_text(text)


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def assert_refused(path, opener, reason):
    before = path.read_bytes(), sorted(path.parent.iterdir())
    with pytest.raises(HelloAgentsError, match=reason):
        opener(path)
    assert (path.read_bytes(), sorted(path.parent.iterdir())) == before


def test_two_processes_share_a_file_and_a_kill_loses_nothing(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER], **pipes) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            print(file=child.stdin, flush=True)
            with Memory("m.sqlite") as memory:  # Both create it and write at once.
                for n in range(15):
                    memory.add(f"parent {n}")
            assert child.stdout.readline() == "done\n"
        finally:
            child.kill()
    assert (tmp_path / "kb.sqlite").stat().st_size > 1_000_000
    with Memory("m.sqlite") as memory, KnowledgeBase("kb.sqlite") as kb:
        assert len(memory) == 30 and len(memory.search("child", 99)) == 15
        assert len(kb) == len(kb.search("child", 99)) == 15


@both
@pytest.mark.parametrize("shared", [True, False], ids=["one object", "one object each"])
def test_threads_write_and_search_at_once(kind, shared, tmp_path):
    def work(number):
        with kind(tmp_path / "new" / "file") as own:
            store = common if shared else own
            for turn in range(4):
                add(store, f"word{number}x{turn}")
                assert store.search(f"word{number}x{turn}")

    with (
        kind(tmp_path / "new" / "file" if shared else None) as common,
        ThreadPoolExecutor(6) as pool,
    ):
        list(pool.map(work, range(6)))
    with kind(tmp_path / "new" / "file") as store:
        assert len(store) == 24


def test_vectors_follow_another_writer_across_blocks(model):
    with KnowledgeBase("kb", model()) as reader, KnowledgeBase("kb", model()) as writer:
        writer.add_text("bicycle", source="first")
        writer.add_text("tea", source="other")
        assert reader.search("bike")[0].source == "first"
        run_sql("kb", "UPDATE sqlite_sequence SET seq = 2046")
        for source in ["a", "b", "c"]:
            writer.add_text("bicycle", source=source)
        writer.remove("first")
        assert {hit.source for hit in reader.search("bike", 3)} == {"a", "b", "c"}
        for source in ["a", "b", "c", "other"]:
            writer.remove(source)
        assert reader.search("bike") == []


def test_chunks_added_without_a_model_are_embedded_once_it_comes(model):
    with KnowledgeBase("kb") as kb:
        kb.add_text("tea")
        kb.add_text("bicycle")
        assert kb.search("bike") == []
    with KnowledgeBase("kb", model()) as kb:
        assert kb.search("bike")[0].text == "bicycle"


@both
def test_a_newer_format_is_refused(kind, tmp_path):
    with kind("file") as store:
        run_sql("file", "PRAGMA user_version = 3")
        with pytest.raises(HelloAgentsError, match="newer"):
            add(store, "tea")
    assert_refused(tmp_path / "file", kind, "format 3.*Update")


@both
def test_a_file_that_is_not_ours_is_refused(kind, tmp_path):
    (tmp_path / "notes").write_text("my notes\n" * 99, encoding="utf-8")
    (tmp_path / "byte").write_bytes(b"x")
    run_sql("other", "CREATE TABLE facts (text)")
    run_sql("wal", "PRAGMA journal_mode = WAL")
    (Memory if kind is KnowledgeBase else KnowledgeBase)("sibling").close()
    for name in ["notes", "byte", "other", "wal", "sibling"]:
        assert_refused(tmp_path / name, kind, f"{name} is not a {kind.__name__} file")
    with pytest.raises(HelloAgentsError, match="Cannot use"):
        kind(tmp_path)


@both
def test_a_file_cut_short_is_called_damaged(kind, tmp_path):
    kind("file").close()
    (tmp_path / "file").write_bytes((tmp_path / "file").read_bytes()[:2000])
    assert_refused(tmp_path / "file", kind, "damaged")


def test_another_embedding_model_is_refused_even_at_the_same_width(model, tmp_path):
    def only_knows(word):  # gives zeros for the built-in probes
        return lambda texts: [[word in text, word not in text and "tea" in text] for text in texts]

    pairs = [(model(), model("other")), (model(), model(width=32))]
    for number, (first, second) in enumerate([*pairs, (only_knows("hot"), only_knows("iced"))]):
        with KnowledgeBase(f"kb{number}", first) as kb:
            kb.add_text("hot tea")
        assert_refused(
            tmp_path / f"kb{number}", lambda p, e=second: KnowledgeBase(p, e), "another embedding"
        )

    def noisy(texts):
        return [[3 * number + 0.001 for number in vector] for vector in model()(texts)]

    for embed in [noisy, None]:
        with KnowledgeBase("kb0", embed) as kb:
            assert kb.search("tea")[0].text == "hot tea"


@formats
def test_each_format_of_a_memory_opens(version):
    with Memory(shutil.copy(SAMPLES / f"memory-format-{version}.sqlite", ".")) as memory:
        assert list(memory) == [
            (1, "Allergic to peanuts.", 1, 1000, 0),
            (3, "住在成都", 0.5, 1000, 0),
        ]
        assert [memory.search(query)[0].id for query in ["peanut", "成都"]] == [1, 3]
        assert memory.add("allergic to peanuts") == 1 and memory.add("new", replaces=3) == 4


@formats
def test_each_format_of_a_knowledge_base_opens(version, model):
    path = shutil.copy(SAMPLES / f"knowledge-format-{version}.sqlite", ".")
    with KnowledgeBase(path) as kb:
        assert [kb.search(query)[0].source for query in ["renting", "火锅"]] == ["wall", "food"]
    with KnowledgeBase(path, model()) as kb:
        assert kb.search("bike")[0].text == "rent a bicycle"
        kb.add_text("closed", source="wall")
        assert len(kb) == 2
