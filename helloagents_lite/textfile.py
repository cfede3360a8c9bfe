"""Read text files as people's programs save them, and write them as UTF-8."""

import os
import re
from pathlib import Path

from .messages import mend

ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "gb18030", "big5", "cp949", "cp1252"]
FOREIGN_WORD = re.compile(rb"(?<![@-~])[@-~]*+[\x80-\xff][0-9@-\xff]*")
# What a wrong guess leaves: control codes, private characters, or heaps of accents.
GARBLED = re.compile("[\0-\x08\ue000-\uf8ff]|[ÂÃâ][€\xa0-¿]|[\x80-ÿŒ-™]{3}[À-ÿ][\x80-ÿ]")


def decode(data: bytes) -> str | None:
    """Return a file's text with plain line ends, or None if it is not text that we can read."""
    encoding = "utf-8-sig" if _is_utf8(data) else _guess(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        return None
    if "\0" in text or not encoding.startswith("utf") and GARBLED.search(text):
        return None
    return re.sub(r"\r\n?", "\n", text)


def _is_utf8(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def _guess(data: bytes) -> str:
    import chardet  # It takes a tenth of a second to start, and most files do not need it.

    # ASCII reads alike in all but UTF-16, and would outvote a few words of Chinese.
    if b"\0" not in data and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = b" ".join(FOREIGN_WORD.findall(data))
    found = chardet.detect(data, include_encodings=ENCODINGS)
    return (found["encoding"] or "ascii").lower()


def replace_file(path: Path, text: str) -> None:
    """Write beside the file and then swap, so that a failure leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        draft.write_text(mend(text), encoding="utf-8", newline="")
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
