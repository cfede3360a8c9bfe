"""Tell the marks that only dress a text from those that change its value.

Dress is listed here, and every other mark counts. So a gap in the list may fail a right answer,
but cannot pass a wrong one.
"""

import re
import unicodedata

SAME_MARK = str.maketrans("−–—‑‐⁄×÷。、“”‘’「」『』《》〈〉【】", "-----/*/.," + '""\'\'""""""""[]')
RAISED = re.compile("[⁺⁻⁰¹²³⁴-⁹]+")
LOWERED = re.compile("(?<=[0-9])[₀-₉]+")
SMALL_FRACTION = re.compile("[¼-¾⅐-⅞]")
DATE = re.compile(r"(?<!\d)(\d{4})[-/年]0?(\d\d?)[-/月]0?(\d\d?)(?!\d)日?")
THOUSANDS = re.compile(r"(?<![a-z\d.])\d{1,3}(?:,\d{3})++(?!\d)")
BRACKETED_WORDS = re.compile(r"[(\[]([\w ]++)[)\]]")
DRESS = re.compile(
    r"""[,;\u200b\ufeff] | (?<=\A\w)\)\Z | \A[-•][ ](?=[^\W\d]{2})  # a choice A), or a bullet
    | (?<=\w)\.++(?!\w|\.) | (?<=[^\W\d])\.(?![a-z]{2}) | \.\Z  # D.C., but not 1.5 or a.txt
    | (?<!\d)(?<!\d[ ]): | :(?![ ]?\d)                          # but not 2:1
    | \?(?![a-z\d]) | (?<=[^\W\d]{2})!++(?!=)                   # but not 5! or !=
    | (?<!\d)" | (?<!\d)(?<!\b[fgy])'                           # Xi'an, but not 5' or f'(x)
    | (?<=[a-z]{2})-(?=\w) | (?<=\w)-(?=[a-z]{2})               # GPT-4, but not 3-5, a-b or A-
    | (?<=[^\W\d]{2})(?:[-·]|[ ]-[ ])(?=[^\W\d]{2})""",
    re.VERBOSE,
)


def plain(text: str) -> str:
    """Give each character one form: lower case, ordinary width, `^2` for ² and `1/2` for ½."""
    text = SMALL_FRACTION.sub(r" \g<0>", RAISED.sub(r"^\g<0>", LOWERED.sub(r"_\g<0>", text)))
    return unicodedata.normalize("NFKC", text).translate(SAME_MARK).casefold()


def same_text(first: str, second: str) -> bool:
    """Are they the same, apart from case, spaces and the punctuation of a sentence?"""
    return _undressed(first) == _undressed(second)


def _undressed(text: str) -> str:
    text = DATE.sub(r"\1-\2-\3", " ".join(plain(text).split()))
    bare = THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    bare = " ".join(DRESS.sub(" ", BRACKETED_WORDS.sub(r" \1 ", bare)).split())
    # Between digits a space counts, since 1 23 is not 12 3. And a text may be punctuation alone.
    return re.sub(r"(?<!\d) | (?!\d)", "", bare) or text
