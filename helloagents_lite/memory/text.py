"""Cut text into the chunks that a search returns."""

import re
from collections.abc import Iterator

from ..words import STOP_WORDS, words

__all__ = ["STOP_WORDS", "chunks", "words"]  # as the chapters import them

# Where to end a chunk, best first: a paragraph, a sentence or line, a word, anywhere.
BREAKS = [re.compile(p) for p in (r"\n\s*\n", r"[。！？\n]|[.!?]\s", r"[\s，；、]", r".")]
CHUNK = 1_000  # characters
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def chunks(text: str, size: int = CHUNK) -> Iterator[str]:
    """Pieces of at most `size` characters, which overlap by up to an eighth of that."""
    start = 0
    while start < len(text):
        end = following = len(text)
        if end - start > size:
            cuts = _best_cuts(text, start + size // 2, start + size)
            end = cuts[-1]
            following = next(cut for cut in cuts if cut >= end - size // 8)
        if piece := text[start:end].strip():
            yield piece
        start = following


def _best_cuts(text: str, start: int, end: int) -> list[int]:
    kinds = ([found.end() for found in kind.finditer(text, start, end)] for kind in BREAKS)
    return next(filter(None, kinds))
