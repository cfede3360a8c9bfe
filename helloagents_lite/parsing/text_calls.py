"""Read native tool calls that a model wrote into its text, where the server did not find them."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from ..errors import ParseError
from ..messages import ToolCall
from .json_value import whole_value
from .literal import Reader

HOW = 'Reply with only the call, as {"name": "the_tool", "arguments": {"key": "value"}}.'
MARK = r"</?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>"
BETWEEN_CALLS = re.compile(rf"(?:{MARK}|```(?:\w++(?=\s))?|<\|eo\w_id\|>|[\s,;`\[\]])*+")
NAME = re.compile(r"([\w.-]++)(?:\[ARGS\]|(?=[({]))")  # Mistral's f[ARGS]{...}, or f(a=1)
PARAMETER = re.compile(r"<parameter=([^<>]++)>\n?(.*?)\n?</parameter>\s*+", re.S)  # Qwen's
FUNCTION = re.compile(rf"<function=([^<>]++)>\s*+((?:{PARAMETER.pattern})*+)</function>", re.S)
CALL_KEYS = {"name", "arguments", "parameters", "type", "id"}


def parse_calls(text: str, offered: Collection[str]) -> list[ToolCall]:
    """Return the calls that make up the whole reply, or none if it is an ordinary answer.

    A call that must not run raises `ParseError`: it is cut, among prose, or not to an offered tool.
    """
    calls: list[ToolCall] = []
    with suppress(ParseError):
        calls = read_calls(text, offered)
    if offered and not calls and tries_to_call(text, offered):
        raise ParseError(f"The tool call is cut short, broken or among other text. {HOW}")
    if offered and (unknown := [call.name for call in calls if call.name not in offered]):
        raise ParseError(f"There is no tool {unknown[0][:40]!r}. Use one of: {', '.join(offered)}.")
    return calls if offered else []


def read_calls(text: str, offered: Collection[str]) -> list[ToolCall]:
    calls, reader = [], Reader(text)
    while reader.match(BETWEEN_CALLS) and reader.position < len(text):
        if found := reader.match(FUNCTION):
            calls.append(ToolCall("", found[1], dict(PARAMETER.findall(found[2]))))
        elif (found := reader.match(NAME)) and found[1] in offered:
            arguments = reader.members(")", "=") if reader.take("(") else reader.value()
            calls.append(as_call({"name": found[1], "arguments": arguments}))
        elif found:
            return []
        else:
            calls.append(as_call(reader.value()))
    return calls


def as_call(value: Any) -> ToolCall:
    if isinstance(value, dict):
        value = value.get("function", value)
    if isinstance(value, dict) and value.keys() <= CALL_KEYS and isinstance(value.get("name"), str):
        arguments = value.get("arguments", value.get("parameters"))
        arguments = whole_value(arguments or "{}") if isinstance(arguments, str) else arguments
        if isinstance(arguments, dict):
            return ToolCall("", value["name"], arguments)
    raise ParseError("This is data, not a call.")


def tries_to_call(text: str, offered: Collection[str]) -> bool:
    name = "|".join(map(re.escape, offered))
    signs = [
        rf"(?<!`)(?:{MARK}|<function=)",  # in backticks, a mark is being talked about
        rf"""["']name["']: *["'](?:{name})["']\s*+(?:,\s*+["'](?:arg|param)|[^}}]{{0,20}}\Z)""",
        rf"\A[\s`\[]*+(?:{name})\(\s*+\w*+(?:=|\Z)",
        rf"(?m:^|[:：])[ `\[]*+(?:{name})\((?:[^()]|\([^()]*+\))*+(?:\)[`\]]*+(?m:$)|\Z)",
    ]
    return any(re.search(sign, text) for sign in signs)
