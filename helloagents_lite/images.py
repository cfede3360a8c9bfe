"""An image file as a part of a message."""

import base64
import re
from collections.abc import Iterable
from pathlib import Path

from .messages import Json

Paths = str | Path | Iterable[str | Path]
MAX_BYTES = 20_000_000
STARTS = {"png": rb"\x89PNG", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8", "webp": rb"RIFF....WEBP"}


def image_parts(paths: Paths) -> list[Json]:
    return list(map(image_part, [paths] if isinstance(paths, str | Path) else paths))


def image_part(path: str | Path) -> Json:
    """The kind is read from the bytes, since a picture saved from the web is often misnamed."""
    if Path(path).stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES:,} bytes. Send a smaller image.")
    data = Path(path).read_bytes()
    for kind, start in STARTS.items():
        if re.match(start, data, re.DOTALL):
            url = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
            return {"type": "image_url", "image_url": {"url": url}}
    raise ValueError(f"{path} is not a PNG, JPEG, GIF or WebP image. Convert it to one.")
