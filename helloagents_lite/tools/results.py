"""Turn what a tool returns into the text that a model reads."""

import json

from pydantic_core import to_jsonable_python


def as_text(value: object) -> str:
    if not isinstance(value, str):
        value = to_jsonable_python(value, fallback=str, bytes_mode="base64")
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # Half an emoji cannot be sent as UTF-8.
