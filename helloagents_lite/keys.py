"""Keep keys out of whatever is shown, logged or saved."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

from .config import PLACEHOLDER
from .envfile import every_value, nearest_env_file, tidy_value
from .errors import ConfigError

HIDDEN = "[key]"
# A local server takes any key. The usual stand-ins are short, or real words of other texts.
STAND_IN = re.compile(r"(?i).{,7}|anything|whatever|password|lm-?studio|not.?needed|12345678")
SECRET_NAME = re.compile(
    r"(?i)(keys?|token|secret|password|credentials?|authorization|cookie"
    r"|(?<![a-z])(pass|passwd|pwd|pat|auth|sig|ak|sk))(?![a-z])"
)
HARMLESS_NAME = re.compile(
    r"(?i)(^|[-_])(id|name|user|model?|path|dir|file|url|host|type|region|version|encoding)$"
)
PLAIN_VALUE = re.compile(r"[A-Za-z_]{,11}|\d{,15}")
# Providers' keys have a long run of letters and digits, or are a UUID.
RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])([\w-]{,40}[^\W_]{20}[\w=-]*|[\da-f-]{36})", re.ASCII)
PAIR = re.compile(r"""(?<![\w-])([\w-]+)(?:=|": *")([^"&;]+)""")  # in a query, a cookie or JSON

_known: set[str] = set()


def hide_keys(text: str) -> str:
    """Replace each key that the package was given, or that the environment or `.env` holds."""
    _scan_environment(*(os.environ.get(name) for name in _telling_names(*os.environ)))
    with suppress(OSError, ConfigError):
        if file := nearest_env_file():
            _scan_file(file, file.stat().st_mtime_ns)
    for key in sorted([key for key in tuple(_known) if key in text], key=len, reverse=True):
        text = text.replace(key, HIDDEN)
    return text


def remember_key(key: str | None) -> None:
    """Hide this key from now on, also as a URL or a JSON string would spell it."""
    if key and not STAND_IN.fullmatch(key):
        escaped = [json.dumps(key, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)]
        _known.update([key, *escaped, escaped[0].replace("/", r"\/")])
        _known.update([unquote(key), quote(key), quote_plus(key)])


def remember_secrets(settings: object, name: str = "") -> None:
    """Hide what is secret in variables, headers, options, a command or a URL, and not the rest."""
    if isinstance(settings, Mapping):
        for inner_name, value in settings.items():
            remember_secrets(value, str(inner_name))
    elif isinstance(settings, list | tuple):
        for before, value in pairwise(["", *map(str, settings)]):
            remember_secrets(value, before if before.startswith("-") else name)
    else:
        for secret in _secrets_in(name, tidy_value(str(settings))):
            if not (PLAIN_VALUE.fullmatch(secret) or PLACEHOLDER.search(secret)):
                remember_key(secret)


def _secrets_in(name: str, value: str) -> Iterator[str]:
    value = re.sub(r"(?i)^(bearer|basic|token) +", "", value)
    seems_secret = SECRET_NAME.search(name) or RANDOM.fullmatch(value)
    if url := re.match(r"[\w+]+://(?:[^/:@]*:([^/]*)@)?([^?]*)", value):
        yield from [url[1] or "", *filter(RANDOM.fullmatch, url[2].split("/"))]
    elif seems_secret and not (HARMLESS_NAME.search(name) or os.path.exists(value)):
        yield from [value, *re.split(r', ?|[#"]', value)]  # a list, or a key and a comment
    for inner_name, inner_value in PAIR.findall(value):
        yield from _secrets_in(inner_name, inner_value)


# These three are cached, so that `hide_keys` looks again only at what has changed.
@lru_cache(1)
def _telling_names(*names: str) -> list[str]:
    return [n for n in names if SECRET_NAME.search(n) or re.search("(?i)url|proxy|body", n)]


@lru_cache(1)
def _scan_environment(*values: str | None) -> None:
    remember_secrets({name: os.environ.get(name) for name in _telling_names(*os.environ)})


@lru_cache(1)
def _scan_file(file: Path, modified: int) -> None:
    for name, value in every_value(file):
        remember_secrets(value, name)
