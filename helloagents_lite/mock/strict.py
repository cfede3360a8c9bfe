"""Refuse the requests that real providers refuse, so that mistakes show up without a key."""

import json
import re

from ..messages import ROLES, Json

JSON_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
OTHER_PARTS = ("image_url", "input_audio", "file", "refusal")
IMAGE_URL = re.compile(r"https?://\S+|data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/]+={0,2}")


class Refusal(Exception):
    """Raise this in a rule, and the client gets an HTTP error with this message and status."""

    def __init__(self, message: str, status: int = 400, code: str = "invalid_request_error"):
        super().__init__(message)
        self.status = status
        self.body = {"error": {"message": message, "type": code, "code": code}}


def demand(condition: object, complaint: str) -> None:
    if not condition:
        raise Refusal(complaint)


def validate(body: Json, *, thinking: bool) -> None:
    """Raise `Refusal` unless this is a well-formed chat request."""
    demand(isinstance(body, dict), "The body must be a JSON object.")
    demand(_is_text(body.get("model")), "'model' is required.")
    demand(_is_list_of_objects(body.get("messages")), "'messages' must be a list of messages.")
    for number, message in enumerate(body["messages"]):
        _validate_message(message, f"messages[{number}]", thinking)
    _validate_pairing(body["messages"])
    if "tools" in body:
        _validate_tools(body["tools"])
    if options := body.get("stream_options"):
        is_allowed = body.get("stream") and isinstance(options, dict)
        demand(is_allowed, "'stream_options' is an object, and needs 'stream' to be true.")
    for name in ("max_tokens", "max_completion_tokens"):
        cap = body.get(name)
        demand(cap is None or (isinstance(cap, int) and cap > 0), f"'{name}' must be 1 or more.")
    heat = body.get("temperature") or 0
    demand(isinstance(heat, int | float) and 0 <= heat <= 2, "'temperature' must be from 0 to 2.")
    stop = body.get("stop") or []
    words = stop if isinstance(stop, list) else [stop]
    demand(all(map(_is_text, words)), "'stop' must be a string or a list of strings.")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != ""


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and value != [] and all(isinstance(v, dict) for v in value)


def _validate_message(message: Json, place: str, thinking: bool) -> None:
    role, content, calls = (message.get(name) for name in ("role", "content", "tool_calls"))
    demand(role in ROLES, f"{place}: 'role' must be one of {', '.join(ROLES)}.")
    if isinstance(content, list):
        demand(_is_list_of_objects(content), f"{place}: 'content' must be text or a list of parts.")
        for number, part in enumerate(content):
            _validate_part(part, f"{place}.content[{number}]", role)
    elif content is not None or not calls:
        demand(isinstance(content, str), f"{place}: 'content' must be a string.")
    if role == "tool":
        demand(_is_text(message.get("tool_call_id")), f"{place}: 'tool_call_id' is required.")
    if calls is None:
        return
    demand(role == "assistant", f"{place}: only an assistant message may have 'tool_calls'.")
    demand(_is_list_of_objects(calls), f"{place}: 'tool_calls' must be a non-empty list.")
    for call in calls:
        _validate_call(call, place)
    demand(
        not thinking or "reasoning_content" in message,
        f"{place}: in thinking mode, 'reasoning_content' must be passed back with the tool calls.",
    )


def _validate_part(part: Json, place: str, role: object) -> None:
    kind, image = part.get("type"), part.get("image_url")
    demand(_is_text(kind), f"{place}: each part needs a 'type'.")
    text = part.get("text", None if kind == "text" else "")
    demand(isinstance(text, str), f"{place}: 'text' must be a string.")
    if kind == "text":
        return
    demand(kind in OTHER_PARTS, f"{place}: 'type' must be text, {', '.join(OTHER_PARTS)}.")
    if kind == "image_url":
        demand(role == "user", f"{place}: only a user message may hold an image.")
        url = image.get("url") if isinstance(image, dict) else None
        demand(
            isinstance(url, str) and IMAGE_URL.fullmatch(url),
            f"{place}: 'image_url' must be {{'url': ...}}, with a web address or a base64 data URL "
            "of a PNG, JPEG, GIF or WebP image.",
        )


def _validate_call(call: Json, place: str) -> None:
    demand(_is_text(call.get("id")), f"{place}: each tool call needs an 'id'.")
    try:
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    except (KeyError, TypeError, ValueError):
        name = arguments = None
    demand(
        _is_text(name) and isinstance(arguments, dict),
        f"{place}: a call's 'function' needs a 'name', and 'arguments' as a JSON object string.",
    )


def _validate_pairing(messages: list[Json]) -> None:
    """Each call gets exactly one result, before anything else is said."""
    seen: set[str] = set()
    waiting: set[str] = set()
    for number, message in enumerate([*messages, {"role": "the end"}]):
        if message["role"] == "tool":
            demand(
                message["tool_call_id"] in waiting,
                f"messages[{number}]: a message with role 'tool' must answer one of the "
                "'tool_calls' of the assistant message before it.",
            )
            waiting.remove(message["tool_call_id"])
            continue
        demand(
            not waiting,
            "An assistant message with 'tool_calls' must be followed by a 'tool' message for "
            f"each call. No result for: {', '.join(sorted(waiting))}.",
        )
        for call in message.get("tool_calls") or []:
            demand(call["id"] not in seen, f"messages[{number}]: the id {call['id']} is repeated.")
            seen.add(call["id"])
            waiting.add(call["id"])


def _validate_tools(tools: list[Json]) -> None:
    demand(_is_list_of_objects(tools), "'tools' must be a non-empty list, or be left out.")
    names = set()
    for number, tool in enumerate(tools):
        place, function = f"tools[{number}]", tool.get("function", {})
        demand(
            tool.get("type") == "function" and function and isinstance(function, dict),
            f"{place}: a tool is {{'type': 'function', 'function': {{...}}}}.",
        )
        name = function.get("name")
        demand(
            isinstance(name, str) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name),
            f"{place}: 'name' must be 1 to 64 letters, digits, _ or -.",
        )
        demand(name not in names, f"{place}: the name {name} is repeated.")
        names.add(name)
        schema = function.get("parameters", {"type": "object"})
        _validate_schema(schema, f"{place}.parameters")
        demand(schema.get("type") == "object", f"{place}: 'parameters' must have type 'object'.")


def _validate_schema(schema: Json, place: str) -> None:
    demand(isinstance(schema, dict), f"{place}: a schema must be an object.")
    kind = schema.get("type", [])
    for one in kind if isinstance(kind, list) else [kind]:
        demand(one in JSON_TYPES, f"{place}: {one!r} is not one of {', '.join(JSON_TYPES)}.")
    properties, required = schema.get("properties", {}), schema.get("required", [])
    demand(isinstance(properties, dict), f"{place}: 'properties' must be an object.")
    demand(
        isinstance(required, list) and all(_is_text(n) and n in properties for n in required),
        f"{place}: 'required' must list names from 'properties'.",
    )
    demand(kind != "array" or "items" in schema, f"{place}: an array's schema needs 'items'.")
    for name, inner in properties.items():
        _validate_schema(inner, f"{place}.{name}")
    if "items" in schema:
        _validate_schema(schema["items"], f"{place}.items")
