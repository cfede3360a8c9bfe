"""Bytes become the text that was saved, or are refused."""

import random

import pytest

from helloagents_lite.textfile import decode

SAVED = {
    "gbk": ["成都", "张三", "我的配置", "姓名,年龄", "末班船十点半开。"],
    "gb18030": ["价格是 5 €，𠮷田先生付款"],
    "big5": ["台北", "我的設定", "姓名,年齡", "末班船十點半開。"],
    "cp1252": ["café", "Größe", "5 µg", "20°C", "it’s “hot” – £5", "informações"],
    "utf-8": ["é", "成都", "Ã©", "\x1b[0m"],
    "utf-8-sig": ["成都"],
    "utf-16": ["成都", "plain"],
    "utf-16-le": ["成都 hot pot"],
}
AROUND = ["a {}\n", "# {}\nLLM_MODEL_ID=m\n", "An English line.\n" * 20_000 + "{}\n"]


@pytest.mark.parametrize("around", AROUND, ids=["short", "settings", "long"])
@pytest.mark.parametrize("encoding", SAVED)
def test_a_few_words_among_ascii_read_as_they_were_saved(encoding, around):
    for text in map(around.format, SAVED[encoding]):
        assert decode(text.encode(encoding)) == text


def test_line_ends_are_made_plain():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"
    assert decode(b"") == ""


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        bytes(100),
        "成都明天下雨".encode()[:-1],
        "café, déjà vu, ".encode() + "café".encode("cp1252"),
        "Привет, как дела".encode("cp1251"),
    ],
    ids=["picture", "zeros", "cut short", "two encodings", "another encoding"],
)
def test_what_would_be_garbled_is_refused(data):
    assert decode(data) is None


def test_random_bytes_are_refused():
    rng = random.Random(0)
    assert [decode(rng.randbytes(rng.randint(200, 2_000))) for _ in range(100)] == [None] * 100
