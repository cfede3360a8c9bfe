"""The ways in which real servers and models go wrong, ready to be injected."""

import json
from collections.abc import Callable
from copy import deepcopy

from ..messages import Json
from .rules import Reply
from .strict import Refusal

# The server answers with this instead of a reply: status, body.
RESPONSES: dict[str, tuple[int, Json | str]] = {
    name: (status, Refusal(message, status, code).body)
    for name, status, code, message in [
        ("rate_limit", 429, "rate_limit_exceeded", "Too many requests. Slow down."),
        ("server_error", 500, "server_error", "The server failed."),
        ("bad_key", 401, "invalid_api_key", "Incorrect API key provided."),
        ("no_balance", 429, "insufficient_quota", "The account has run out of credit."),
        ("unknown_model", 404, "model_not_found", "That model does not exist."),
        ("context_overflow", 400, "context_length_exceeded", "Over the maximum context length."),
    ]
} | {
    "empty_choices": (200, {"object": "chat.completion", "choices": []}),
    "error_in_200": (200, {"error": {"code": 502, "message": "The upstream provider failed."}}),
    "web_page": (200, "<!doctype html><title>Sign in</title><p>Welcome to the gateway."),
}

# The server does something to the connection.
CONNECTION = ("dropped_connection", "silence", "cut_stream")


def _change_function(field: str, change: Callable[[str], object]) -> Callable[[Reply], None]:
    def spoil(reply: Reply) -> None:
        function = reply.message["tool_calls"][0]["function"]
        function[field] = change(function[field])

    return spoil


def _set_ids(call_id: str) -> Callable[[Reply], None]:
    def spoil(reply: Reply) -> None:
        for call in reply.message["tool_calls"]:
            call["id"] = call_id

    return spoil


def _cut_arguments(reply: Reply) -> None:
    _change_function("arguments", lambda text: text[: len(text) // 2])(reply)
    reply.finish_reason = "length"


# The model spoils its next tool call.
CALLS: dict[str, Callable[[Reply], None]] = {
    "unknown_tool": _change_function("name", lambda name: "no_such_tool"),
    "bad_arguments": _change_function("arguments", lambda text: text.replace('"', "") + ","),
    "wrong_arguments": _change_function("arguments", lambda text: '{"no_such_parameter": 1}'),
    "object_arguments": _change_function("arguments", json.loads),
    "cut_arguments": _cut_arguments,
    "missing_ids": _set_ids(""),
    "repeated_ids": _set_ids("call_0"),
}

# The model makes its last tool call again, instead of using the result.
REPEAT = "repeated_call"

FAULTS = (*RESPONSES, *CONNECTION, *CALLS, REPEAT)


def spoiled(reply: Reply, fault: str) -> Reply:
    reply = deepcopy(reply)
    CALLS[fault](reply)
    return reply
