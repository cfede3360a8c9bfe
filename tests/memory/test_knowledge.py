import os
import random
from pathlib import Path

import pytest

from helloagents_lite import Agent, HelloAgentsError
from helloagents_lite.course import Call, Mock, world
from helloagents_lite.memory import KnowledgeBase, knowledge
from helloagents_lite.memory.text import chunks


def sources(hits):
    return [hit.source for hit in hits]


def names(paths):
    return [Path(path).name for path in paths]


@pytest.fixture(params=["words", "hybrid"])
def kb(request, model):
    with KnowledgeBase(embed=model() if request.param == "hybrid" else None) as kb:
        yield kb


@pytest.fixture
def guide():
    kb = KnowledgeBase()
    for city, text in world.GUIDEBOOK.items():
        kb.add_text(text, source=city)
    return kb


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "我的 docs" / "sub").mkdir(parents=True)
    for name, text in {"a.md": "apple", "b.TXT": "banana", "sub/a.md": "cherry"}.items():
        (tmp_path / "我的 docs" / name).write_text(text, encoding="utf-8")
    return tmp_path / "我的 docs"


@pytest.mark.parametrize(
    ("query", "city"),
    [
        ("Where can I rent bicycles?", "Xi'an"),
        ("火锅多少钱", "Chengdu"),
        ("鸭", "Beijing"),
        ("ＰＡＮＤＡ", "Chengdu"),
        ("guangzhou", "Guangzhou"),  # only in the title
        ('NOT "fog" AND text:(boats* -', "Hangzhou"),
    ],
)
def test_it_finds_the_passage(guide, query, city):
    hits = guide.search(query, 3)
    assert hits[0].source == city and hits[0].text == world.GUIDEBOOK[city]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_any_query_is_only_text(kb):
    kb.add_text("do NOT go NEAR", source="sign")
    assert sources(kb.search("NOT")) == sources(kb.search("NEAR(")) == ["sign"]
    assert kb.search("") == kb.search(" \n") == kb.search("go", 0) == []
    bits = [*"\"'*^:(){}+-,.%_\\\0 ？。々ー\u0301ि😀", "AND", "OR", "NOT", "NEAR/2", "text", "茶"]
    chance = random.Random(0)
    for _ in range(300):
        assert sources(kb.search("".join(chance.choices(bits, k=6)) + " go")) == ["sign"]
    assert sources(kb.search("".join(map(chr, range(0x4E00, 0x4E00 + 4_990))) + " go")) == ["sign"]


def test_a_large_index_still_finds_a_single_character(guide, monkeypatch):
    monkeypatch.setattr(knowledge, "SMALL", 2)
    assert sources(guide.search("龙井茶")) == ["Hangzhou"]
    assert sources(guide.search("想吃鸭")) == ["Beijing"]


def test_chunks_are_short_and_cover_the_text():
    chance = random.Random(0)
    for _ in range(200):
        letters = map(chr, range(0x4E00, 0x9000))  # each once, so that a lost one shows
        gaps = chance.choice([[""], ["", " "], ["", "", ". ", "。", "\n", "\n\n", " " * 40]])
        text = "".join(next(letters) + chance.choice(gaps) for _ in range(chance.randrange(200)))
        size = chance.randint(1, 80)
        pieces = list(chunks(text, size))
        assert all(0 < len(piece) <= size and piece in text for piece in pieces)
        assert set("".join(pieces)) >= set(text) - set(" \n")
    assert list(chunks("One two three.\n\nFour. Five six.", 24)) == [
        "One two three.",
        "Four. Five six.",
    ]


def test_a_source_is_replaced_and_removed(kb):
    kb.add_text("old " * 900, source="note")
    assert len(kb) > 1 and kb.search("old")
    kb.add_text("new", source="note")
    assert [hit.text for hit in kb.search("old new")] == ["new"]
    with pytest.raises(HelloAgentsError, match="empty"):
        kb.add_text(" ", source="note")
    assert kb.add_text("one") == kb.add_text("one") != kb.add_text("two")
    assert kb.remove("note") and not kb.remove("note")
    assert len(kb) == 2 and "note" not in sources(kb.search("new"))


def test_a_made_up_source_is_not_searched_as_a_title():
    kb = KnowledgeBase()
    assert kb.search(kb.add_text("tea")) == []


def test_where_filters_before_the_best_are_chosen(kb):
    for number in range(60):
        kb.add_text("salary salary", source=f"anna/{number}")
    for source in ["ann/pay", "ann", "a_n/pay", "ANN/pay", "ann.md"]:
        kb.add_text("salary and many other words", source=source)
    assert sorted(sources(kb.search("salary", where="ann"))) == ["ann", "ann/pay"]
    assert sorted(sources(kb.search("salary", where=["a_n/", "ann.md"]))) == ["a_n/pay", "ann.md"]
    assert kb.search("salary", where=[]) == kb.search("salary", where="%") == []
    for unclear in ["", "/", {"source": "ann"}, len]:
        with pytest.raises((TypeError, ValueError), match="where"):
            kb.search("salary", where=unclear)


def test_a_file_is_one_source_however_its_path_is_spelled(kb, folder):
    source = kb.add_file(folder / "a.md")
    (folder / "a.md").write_text("apricot", encoding="utf-8")
    assert kb.add_file("我的 docs/sub/../a.md") == source
    assert [hit.text for hit in kb.search("apple apricot", where="我的 docs")] == ["apricot"]
    assert kb.remove("我的 docs/a.md") and kb.sources() == []


def test_sync_follows_edits_and_deletions(kb, folder):
    (folder / ".secret.md").write_text("hidden", encoding="utf-8")
    (folder / "~$open.docx").touch()
    (folder / "photo.jpg").touch()
    other = Path(f"{folder}2.md")
    other.write_text("neighbour", encoding="utf-8")
    kept = [kb.add_file(other), kb.add_text("typed in", source=f"{folder.as_posix()}/typed")]
    report = kb.sync(folder)
    assert names(report.added) == ["a.md", "b.TXT", "a.md"] and not report.failed
    assert names(report.skipped) == ["photo.jpg"]
    kept.append(kb.add_file(folder / ".secret.md"))

    before = (folder / "a.md").stat()
    (folder / "a.md").write_text("melon", encoding="utf-8")  # the same size and date
    os.utime(folder / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "b.TXT").unlink()
    report = kb.sync(folder)
    assert (report.added, names(report.updated), names(report.removed)) == ([], ["a.md"], ["b.TXT"])
    found = {hit.text for hit in kb.search("apple banana melon cherry", 9)}
    assert found >= {"melon", "cherry"} and not found & {"apple", "banana"}
    assert set(kept) < set(kb.sources())

    (folder / "a.md").write_bytes(b"")
    kb.sync(folder)
    assert "melon" not in [hit.text for hit in kb.search("melon")]


def test_a_skipped_file_is_named(folder, caplog):
    (folder / "budget.numbers").write_bytes(b"")
    KnowledgeBase().sync(folder)
    assert "budget.numbers" in caplog.text


def test_a_file_that_an_older_reader_stored_is_read_again_once(folder, monkeypatch):
    kb = KnowledgeBase()
    with monkeypatch.context() as release:
        release.setattr("helloagents_lite.memory.knowledge.VERSION", b"")
        release.setattr("helloagents_lite.memory.knowledge.read_document", lambda *_: "misread")
        stored = kb.sync(folder).added
    assert kb.sync(folder).updated == stored and not kb.search("misread")
    assert not kb.sync(folder).updated


def test_the_tool_names_only_the_folders_that_tell_two_files_apart(tmp_path):
    kb = KnowledgeBase()
    files = {"2023/east/fares.md": "bus", "2024/east/fares.md": "taxi", "2024/map.md": "ferry"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    kb.sync(tmp_path)
    assert kb.as_tool()("bus") == "[2023/east/fares.md] bus"
    assert kb.as_tool()("ferry") == "[map.md] ferry"
    assert kb.as_tool(where=tmp_path / "2024")("taxi") == "[fares.md] taxi"


def test_an_unreadable_file_is_named_keeps_its_last_version_and_stops_nothing(folder, caplog):
    kb = KnowledgeBase()
    kb.sync(folder)
    (folder / "a.md").write_bytes(bytes(range(256)))
    for name in ["broken.docx", "old.doc", "z.md"]:
        (folder / name).write_bytes(b"zucchini")
    report = kb.sync(folder)
    assert names(report.failed) == ["a.md", "broken.docx", "old.doc"]
    assert names(report.added) == ["z.md"] and "broken.docx" in caplog.text
    assert kb.search("apple")


def test_a_folder_that_is_missing_or_cannot_be_listed_loses_nothing(folder, monkeypatch):
    kb = KnowledgeBase()
    kb.sync(folder)
    scandir = os.scandir

    def refuse_sub(path):
        if Path(path).name == "sub":
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse_sub)
        assert names(kb.sync(folder).failed) == ["sub"]
    folder.rename(folder.with_name("moved"))
    with pytest.raises(HelloAgentsError, match="not a folder"):
        kb.sync(folder)
    assert len(kb) == 3


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_sync_does_not_follow_links(folder, tmp_path):
    (tmp_path / "private.md").write_text("private", encoding="utf-8")
    (folder / "link.md").symlink_to(tmp_path / "private.md")
    (folder / "up").symlink_to(tmp_path)
    kb = KnowledgeBase()
    assert names(kb.sync(folder).skipped) == ["link.md", "up"]
    assert kb.search("private") == []


def test_hybrid_search_finds_other_words_and_embeds_each_chunk_once(model, folder):
    embed = model()
    kb = KnowledgeBase(embed=embed)
    (folder / "c.md").write_text("bicycle", encoding="utf-8")
    kb.sync(folder)
    kb.sync(folder)
    assert kb.search("bike", 1)[0].text == "bicycle"
    assert embed.seen.count("bicycle") == 1


def test_one_chance_word_does_not_beat_meaning_but_many_words_do():
    def embed(texts):  # knows one topic
        return [[1, 0] if "bi" in text else [0, 1] for text in texts]

    kb = KnowledgeBase(embed=embed)
    for text in ["rent a bicycle", "hire one harness", "form R7 needs gate nine", *"uvwxyz"]:
        kb.add_text(f"{text} in the town centre today")
    assert kb.search("hire bike")[0].text.startswith("rent")
    assert kb.search("bike: form R7 needs gate nine")[0].text.startswith("form")


def test_a_chinese_question_word_is_not_a_key_word():
    kb = KnowledgeBase()
    for text in ["没有什么，什么也没有", "龙井产于杭州西湖边的山上", *"甲乙丙"]:
        kb.add_text(text)
    assert [hit.text[:2] for hit in kb.search("什么是龙井？")] == ["龙井"]


@pytest.mark.parametrize(
    "reply", [[], [[1.0] * 63], [[float("nan")] * 64], [1.0] * 64, "text", OSError("offline")]
)
def test_a_failing_embedder_leaves_the_old_version(model, reply):
    def embed(texts):
        if texts != ["new"]:
            return model()(texts)
        if isinstance(reply, Exception):
            raise reply
        return reply

    kb = KnowledgeBase(embed=embed)
    kb.add_text("old", source="note")
    with pytest.raises((HelloAgentsError, OSError), match="embed must|offline"):
        kb.add_text("new", source="note")
    assert [hit.text for hit in kb.search("old")] == ["old"]


def test_an_agent_searches_only_where_its_tool_allows(folder):
    def rule(request):
        if request.results:
            return request.results[0][1]
        return Call("search_documents", query="apple banana cherry")

    kb = KnowledgeBase()
    kb.sync(folder)
    with Mock([rule]) as mock:
        agent = Agent(mock.llm, tools=[kb.as_tool(where=folder / "sub")])
        assert agent.run("Which fruit?") == "[a.md] cherry"
