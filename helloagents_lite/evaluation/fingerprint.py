"""Short names for cases and agents, which change whenever a score could."""

import dis
import hashlib
import json
import sys
from dataclasses import is_dataclass
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from ..llm import HelloAgentsLLM
from ..tools.registry import ToolRegistry

LIBRARIES = {"helloagents_lite", *sys.stdlib_module_names}  # whose variables are not the user's


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=as_json).encode()).hexdigest()[:24]


def as_json(value: Any) -> object:
    if hasattr(value, "tolist"):  # numpy's numbers and arrays
        return value.tolist()
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)


def fingerprint(value: Any, seen: dict[int, tuple[Any, str]] | None = None) -> str:
    """Digest an agent or a scorer: its class, code and settings, down to its model and tools."""
    if isinstance(value, str | int | float | set | frozenset):
        return digest(value)
    seen = {} if seen is None else seen  # It keeps each object alive, so that no id comes twice.
    if id(value) not in seen:
        seen[id(value)] = value, "a cycle"
        parts = [fingerprint(part, seen) for part in _parts(value)]
        seen[id(value)] = value, digest([type(value).__name__, parts])
    return seen[id(value)][1]


def _parts(value: Any) -> list[Any]:
    match value:
        case list() | tuple() | dict():
            return list(value.items() if isinstance(value, dict) else value)
        case HelloAgentsLLM(config=config):  # The key and the usage change no reply.
            return [config.model, config.base_url, config.extra_body, value.options]
        case ToolRegistry():
            return list(value)
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case CodeType():
            return [value.co_code.hex(), value.co_names, value.co_consts]
        case FunctionType():
            used = [cell.cell_contents for cell in value.__closure__ or ()]
            if str(value.__globals__.get("__name__")).partition(".")[0] not in LIBRARIES:
                loads = (s for s in dis.get_instructions(value) if s.opname == "LOAD_GLOBAL")
                used += [value.__globals__.get(step.argval) for step in loads]
            settings = [v for v in used if _is_setting(v) or isinstance(v, float)]
            return [value.__code__, value.__defaults__, settings]
        case type():
            return [value.__name__]
    if not (_is_setting(value) or is_dataclass(value) or hasattr(value, "run")):
        return []  # a store or a connection, whose state changes as the cases run
    fields = getattr(value, "__dict__", {}).items()
    own = {k: v for k, v in fields if k != "on_step" and (k[0] != "_" or _is_setting(v))}
    return [own, *(getattr(value, name, None) for name in ("run", "solve", "messages"))]


def _is_setting(value: object) -> bool:
    """A prompt, a model or what uses one; and not a counter or a log."""
    return isinstance(value, str | HelloAgentsLLM) or callable(value) or hasattr(value, "llm")
