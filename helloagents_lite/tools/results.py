"""Turn what a tool returns into the text that a model reads, leaving none of it out."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from pydantic_core import to_jsonable_python

from ..errors import ToolError

MAX_ITEMS = 100_000  # of a generator, which may have no end


def as_text(value: object) -> str:
    """Text stays as it is, and anything else becomes JSON."""
    plain = _plain(value)
    text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # Half an emoji cannot be sent as UTF-8.


def without(secrets: Iterable[object], text: str) -> str:
    """Replace each secret with `***`. A very short one may be an ordinary word, and stays."""
    for word in sorted([s for s in secrets if isinstance(s, str)], key=len, reverse=True):
        text = text.replace(word, "***") if len(word) >= 8 else text
    return text


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if type(value).__name__ in ("NaTType", "NAType"):  # pandas' missing values
        return None
    if isinstance(value, Iterator):
        value = list(islice(value, MAX_ITEMS + 1))
        if len(value) > MAX_ITEMS:
            raise ToolError(f"The result has over {MAX_ITEMS:,} items. Ask for less.")
    if isinstance(value, tuple) and hasattr(value, "_fields"):  # a named tuple
        value = dict(zip(value._fields, value, strict=True))
    if isinstance(value, Mapping):
        return {as_text(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return to_jsonable_python(value, fallback=_unknown, bytes_mode="base64")


def _unknown(value: Any) -> Any:
    """Tables and arrays print with "..." in the middle, so `str` is the last resort."""
    if hasattr(value, "iloc"):  # pandas, which is too slow to import just for this
        table = value.to_frame() if value.ndim == 1 else value
        if table.index.name or list(table.index) != list(range(len(table))):
            table = table.reset_index(allow_duplicates=True)
        rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        return _plain({"columns": list(table.columns), "rows": rows})
    if getattr(getattr(value, "dtype", None), "kind", "") in ("M", "m"):
        value = value.astype(str)  # or NumPy's dates would become nanoseconds
    for method in ("tolist", "to_list", "to_dicts", "to_pylist"):  # NumPy, polars and Arrow
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    if isinstance(value, Collection) and type(value).__str__ is object.__str__:
        return _plain(dict(value) if hasattr(value, "keys") else list(value))
    says_nothing = str(value) == object.__repr__(value)
    return f"[{type(value).__name__} object, not shown]" if says_nothing else str(value)
