"""Read native tool calls that a model wrote into its text, where the server did not find them."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ..errors import ParseError
from ..messages import Json, Message, ToolCall
from .json_value import fields, whole_value
from .literal import read_call, read_value
from .react import INPUT, TOOL
from .reply import visible_text

HOW = 'Reply with only the call, as {"name": "the_tool", "arguments": {"key": "value"}}.'
MARK = r"</?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>"
# Small models often close one brace too many.
BETWEEN_CALLS = re.compile(rf"(?:{MARK}|```(?:\w++(?=\s))?|<\|eo\w_id\|>|[\s,;`\[\]}}])++")
CALL_START = re.compile(r'"name": *"[\w.-]++",\s*+"arguments"')
NAME = re.compile(r"([\w.-]++)(?:\[ARGS\]|(?=[({]))")  # Mistral's f[ARGS]{...}, or f(a=1)
PARAMETER = re.compile(r"<parameter=([^<>]++)>\n?(.*?)\n?</parameter>\s*+", re.S)  # Qwen's
FUNCTION = re.compile(rf"<function=([^<>]++)>\s*+((?:{PARAMETER.pattern})*+)</function>", re.S)


def parse_calls(text: str, offered: Collection[str]) -> list[ToolCall]:
    """Return the calls that make up the whole reply, or none if it is an ordinary answer.

    A call that must not run raises `ParseError`: it is cut, among prose, or not to an offered tool.
    """
    if not offered:
        return []
    calls: list[ToolCall] = []
    with suppress(ParseError):
        calls = read_calls(visible_text(text), offered)
    if not calls and tries_to_call(text, offered):
        raise ParseError(f"The tool call is cut short, broken or among other text. {HOW}")
    if unknown := [call.name for call in calls if call.name not in offered]:
        raise ParseError(f"There is no tool {unknown[0][:40]!r}. Use one of: {', '.join(offered)}.")
    return calls


def read_calls(text: str, offered: Collection[str]) -> list[ToolCall]:
    calls, end, open_lists = [], 0, 0
    while end < len(text):
        if found := BETWEEN_CALLS.match(text, end):
            open_lists += found[0].count("[") - found[0].count("]")
            end = found.end()
            continue
        if found := FUNCTION.match(text, end):
            value = {"name": found[1], "arguments": dict(PARAMETER.findall(found[2]))}
            end = found.end()
        elif (found := NAME.match(text, end)) and found[1] in offered:
            read = read_call if text.startswith("(", found.end()) else read_value
            arguments, end = read(text, found.end())
            value = {"name": found[1], "arguments": arguments}
        else:
            value, end = read_value(text, end)
        calls.append(as_call(value, offered))
    are_merged = len(CALL_START.findall(text)) > len(calls)  # In one object, only the last counts.
    return [] if open_lists or are_merged else calls


def as_call(value: Any, offered: Collection[str]) -> ToolCall:
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    match fields(value, TOOL), fields(value, INPUT):
        # Ordinary data may have an "action" and an "input" too, but it names no tool of ours.
        case [str(name)], [given] if name in offered or ("name" in value and "input" not in value):
            arguments = whole_value(given or "{}") if isinstance(given, str) else given
            is_named = isinstance(arguments, dict) and 0 not in arguments  # 0 is a place
            if is_named and len(value.keys() - {"type", "id"}) == 2:
                return ToolCall("", name, arguments)
    raise ParseError("This is data, not a call.")


def tries_to_call(text: str, offered: Collection[str]) -> bool:
    name = "|".join(map(re.escape, offered))
    signs = [
        rf"(?<!`)(?:{MARK}|<function=|<invoke |<｜tool▁|^```tool_code)",  # but not in backticks
        rf'"(?:{TOOL})": *"(?:{name})"\s*+(?:,\s*+"(?:arg|param|{INPUT})|[^}}]{{0,20}}\Z)',
        r"""\A[\s\[]*+\{\s*+"name": *"[\w.-]++",\s*+"arguments": *\{[^}]*+\}?\Z""",
        rf"\A[\s`\[]*+(?:functions\.)?(?:{name})(?:\(\s*+\w*+(?:=|\Z)|[\s(]*+\{{)",
        rf"(?m:^|[:：])[ `\[]*+(?:{name})\((?:[^()]|\([^()]*+\))*+(?:\)[`\]]*+(?m:$)|\Z)",
    ]
    return any(re.search(sign, text.replace("'", '"')) for sign in signs)


def usable(reply: Message, schemas: Sequence[Json] | None, fresh_id: str) -> Message:
    """A copy of the reply, with calls in its text made real. Raise if it must be asked again."""
    if not (reply.tool_calls or reply.content.strip()):
        advice = "Call a tool, or answer." if schemas else "Write it again."
        raise ParseError(f"Your reply was empty. {advice}")
    found = [] if reply.tool_calls else parse_calls(reply.content, _names(schemas))
    calls = [replace(call, id=f"{fresh_id}_{n}") for n, call in enumerate(found)]
    return replace(reply, content="", tool_calls=calls) if calls else deepcopy(reply)


def may_be_call(start: str, schemas: Sequence[Json] | None) -> bool:
    """Could a reply that starts like this turn out to be a call?"""
    openings = [*"{[<`", *(f"{name}(" for name in _names(schemas))] if schemas else []
    return any(opening.startswith(start.lstrip()[: len(opening)]) for opening in openings)


def _names(schemas: Sequence[Json] | None) -> list[str]:
    return [schema["function"]["name"] for schema in schemas or ()]
