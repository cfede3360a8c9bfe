"""Tell the marks that only dress a text from those that change its value.

Dress is listed here, and every other mark counts. So a gap in the list may fail a right answer,
but cannot pass a wrong one.
"""

import re
import unicodedata

SAME_MARK = str.maketrans(
    "−–—‑‐⁄×÷。、“”‘’「」『』《》«»【】•・", "-----/*/.," + '""\'\'""""""""[]··'
)
# Unicode's plain forms would make 10² into 102, and 1½ into 11/2. These marks keep them apart.
SET_APART = {"[⁺⁻⁰¹²³⁴-⁹]+": "^", "(?<=[0-9])[₀-₉]+": "_", "[¼-¾⅐-⅞]": " "}
DATE = re.compile(r"(?<!\d)(\d{4})[-/年]0?(\d\d?)[-/月]0?(\d\d?)(?!\d)日?")
THOUSANDS = re.compile(r"(?<![a-z\d.])\d{1,3}(?:,\d{3})++(?!\d)")
# A formula, an address or a file's name, in which no mark is dress.
CODE = re.compile(r"[@\\_=*^]|[a-z]/|(?<![\w'])[a-z](?:\(|'(?!\w))|\w\.[a-z]{2}|\w\w\.[a-z]\b")
BRACKETED_WORDS = re.compile(r"[(\[]([\w ]++)[)\]]")
DRESS = re.compile(
    r"""[,;?] | (?<=\A\w)\)\Z | (?<!\d)["']          # a choice A), and Xi'an; but not 5'
    | (?<=[^\W\d])\.++ | (?<!\.)\.(?![\w.])          # D.C., but not 1.5 or 0.33...
    | (?<!\d)(?<!\d[ ]): | :(?![ ]?\d)               # but not 2:1
    | (?<=[^\W\d]{2})!++ | (?<=[^\W\d])·(?=[^\W\d])  # but not 5! or 2·3
    | (?<=[a-z]{3})-(?=\w) | (?<=\w)-(?=[a-z]{3})    # GPT-4, but not 3-5, a-b or A-
    | (?<=[^\W\d]{2})(?:-|[ ]-[ ])(?=[^\W\d]{2})""",
    re.VERBOSE,
)


def plain(text: str) -> str:
    """Give each character one form: ordinary width, `^2` for ² and `1/2` for ½."""
    for small, mark in SET_APART.items():
        text = re.sub(small, rf"{mark}\g<0>", text)
    return re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", text)).translate(SAME_MARK)


def same_text(first: str, second: str) -> bool:
    """Are they the same, apart from case, spaces and the punctuation of a sentence?"""
    first, second = (" ".join(plain(text).split()) for text in (first, second))
    simplify = _closed_up if CODE.search(f"{first} {second}") else _undressed
    return simplify(first.casefold()) == simplify(second.casefold())


def _closed_up(code: str) -> str:
    """Without the spaces that part no two words or numbers, and without a sentence's end."""
    return re.sub(r"(?<![a-z\d]) | (?![a-z\d])|(?<=\d) (?!\d)|(?<=\w)[.?]\Z", "", code)


def _undressed(text: str) -> str:
    bare = THOUSANDS.sub(lambda number: number[0].replace(",", ""), DATE.sub(r"\1-\2-\3", text))
    bare = " ".join(DRESS.sub(" ", BRACKETED_WORDS.sub(r" \1 ", bare)).split())
    # Between digits a space counts, since 1 23 is not 12 3. And a text may be punctuation alone.
    return re.sub(r"(?<!\d) | (?!\d)", "", bare) or text
