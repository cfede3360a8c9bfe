"""Rewrite a JSON Schema into the subset that providers accept."""

from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from ..messages import Json

MAX_REFERENCES = 200  # Types that refer to each other can multiply without end.
CHOICES = ("anyOf", "oneOf", "allOf")


def for_providers(root: Json) -> Json:
    """Write out each `$ref`, which Ollama would drop, and remove what only costs tokens."""
    written_out: list[str] = []

    def tidy(schema: Any, inside: tuple[str, ...]) -> Json:
        if not isinstance(schema, dict):  # `true` is a schema too: it allows anything
            return {}
        new = {k: v for k, v in schema.items() if k not in ("$schema", "title", "discriminator")}
        if (ref := new.get("$ref")) and ref not in inside and len(written_out) < MAX_REFERENCES:
            written_out.append(new.pop("$ref"))
            return tidy(_target(ref, root) | new, (*inside, ref))
        if not isinstance(new.get("required", []), list):  # An old draft has `"required": true`.
            del new["required"]
        for name in new.get("required", []):
            if name not in (listed := new.get("properties") or {}):
                new["properties"] = listed | {name: {}}
        if "array" in new.get("type", ""):
            new.setdefault("items", {})
        for key, inner in new.items():
            if key in ("properties", "patternProperties"):
                new[key] = {name: tidy(each, inside) for name, each in (inner or {}).items()}
            elif key in (*CHOICES, "prefixItems"):
                new[key] = [tidy(each, inside) for each in inner]
            elif key == "items" or isinstance(inner, dict) and key == "additionalProperties":
                new[key] = tidy(inner, inside)
        return new

    schema = _one_object(tidy(root, ("#",)))
    lean = {key: value for key, value in schema.items() if key not in ("$defs", "definitions")}
    return schema if "'$ref'" in str(lean) else lean  # A recursive type still needs them.


def _target(reference: str, root: Json) -> Json:
    """Follow a pointer such as `#/$defs/Place`. One that leads nowhere allows anything."""
    place: Any = root
    with suppress(LookupError, TypeError, ValueError):
        for step in unquote(reference).split("/")[1:]:
            name = step.replace("~1", "/").replace("~0", "~")
            place = place[int(name) if isinstance(place, list) else name]
        return dict(place)
    return {}


def _one_object(schema: Json) -> Json:
    """Providers refuse a choice at the root, so offer the parameters of every branch."""
    properties = schema.setdefault("properties", {})
    for key in CHOICES:
        for branch in map(_one_object, schema.pop(key, [])):
            for name, inner in branch["properties"].items():
                old = properties.get(name)
                both = {"anyOf": [old, inner]}
                properties[name] = both if old and inner and old != inner else old or inner
            if key == "allOf" and "required" in branch:
                schema["required"] = sorted({*schema.get("required", []), *branch["required"]})
    return schema | {"type": "object"}
