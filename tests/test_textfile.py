"""Bytes become the text that was saved, or are refused."""

import random

import pytest

from helloagents_lite.textfile import decode

SAVED = {
    "gbk": [
        "it’s “hot”",
        "25℃",
        "你好",
        "目前",
        "学校",
        "成都",
        "张三",
        "我的配置",
        "姓名,年龄",
        "末班船十点半开。",
    ],
    "gb18030": ["价格是 5 €，𠮷田先生付款"],
    "cp950": ["這裏的價格是 5 €"],
    "big5": ["台北", "香港", "我的設定", "姓名,年齡", "末班船十點半開。"],
    "cp1252": ["café", "Größe", "5 µg", "20°C", "it’s “hot” – £5", "informações", "Ångström"],
    "utf-8": ["é", "αβ", "Hawaiʻi", "Łódź", "Привет", "成都", "Ã©", "\x1b[0m"],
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


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "福乐 丐帮 潺潺 每一 东汉 凤凰 圖書 郑薰推荐 温哥华和卡加"),
        ("big5", "王朝 謝爾 準備 匯豐 詢問 鳳凰 靳雲 最顯著 羅布森"),
        ("cp949", "서울 안녕하세요"),
    ],
)
def test_a_word_that_is_good_text_in_two_encodings_is_right_or_refused(encoding, words):
    for text in map("name,age\n{},30\n".format, words.split()):
        assert decode(text.encode(encoding)) in (text, None)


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


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("pad", ["", " "])
def test_a_stray_nul_does_not_make_a_file_utf_16(encoding, pad):
    assert decode(f"城市,票价,备注\n成都\0,190,慢车{pad}\n".encode(encoding)) is None


def test_random_bytes_are_refused():
    rng = random.Random(0)
    assert [decode(rng.randbytes(rng.randint(200, 2_000))) for _ in range(100)] == [None] * 100
