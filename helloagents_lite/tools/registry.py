"""The tools that an agent has, by name."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from ..errors import ToolError
from ..messages import Json
from ..parsing.react import CallInput
from .arguments import split_arguments
from .base import Tool
from .base import tool as make_tool


class ToolRegistry:
    """Holds tools, describes them to a model, and runs the one that it names.

    Args:
        tools: Functions, `async` functions, `@tool`s or `BaseTool`s.
    """

    def __init__(self, tools: Iterable[Any] = ()) -> None:
        self._tools: dict[str, Tool] = {}
        for each in map(make_tool, tools):
            if each.name in self._tools:
                raise _name_taken(each.name)
            self._tools[each.name] = each

    def register_tool(
        self, tool: Any = None, func: Any = None, description: str = "", *, name: str = ""
    ) -> None:
        """Add a tool: `register_tool(tool)`, or `register_tool(name, func, description)`.

        A new version of the same function replaces the old, so that a cell can be run again.
        """
        if isinstance(tool, str):
            name, tool = tool, None
        new = make_tool(tool or func or name, name=name, description=description)
        old = self._tools.get(new.name, new)
        if getattr(old, "__qualname__", None) != getattr(new, "__qualname__", None):
            raise _name_taken(new.name)
        self._tools[new.name] = new

    def list_tools(self) -> list[str]:
        """Return the tools' names."""
        return list(self._tools)

    def schemas(self) -> list[Json]:
        """Return the tools in the form that `HelloAgentsLLM.chat` takes."""
        return [each.schema for each in self]

    def execute_tool(self, name: str, text_or_dict: str | Json = "") -> str:
        """Check the arguments, run the tool, and return its result as text.

        Text is read as a JSON object of arguments, or as the inside of a call: `Xi'an, day=2`.

        Raises:
            ToolError: There is no such tool, the arguments are wrong, or the tool failed.
        """
        return self.prepare(name, self.read_arguments(name, text_or_dict))()

    def is_safe(self, name: str) -> bool:
        """Can a call by this name go ahead with nobody's approval?"""
        return not any(each.risky and each.name.lower() == name.lower() for each in self)

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __getitem__(self, name: str) -> Tool:
        alike = [each for each in self if each.name.lower() == str(name).lower()]
        if name not in self._tools and len(alike) != 1:  # Models often change a name's case.
            names = ", ".join(self._tools) or "none"
            raise ToolError(f"Unknown tool {name!r:.80}. The tools are: {names}.")
        return self._tools.get(name, alike[0])

    def prepare(self, name: str, arguments: Json) -> partial[str]:
        """Check the arguments, and return the call, ready to be run."""
        args, kwargs = self[name].parameters.bind(arguments)
        return partial(self[name].call_for_model, *args, **kwargs)

    def read_arguments(self, name: str, given: str | Json) -> Json:
        """Turn the text of an action such as `trains[Beijing, Xi'an]` into named arguments."""
        if isinstance(given, dict):
            return given
        text = given.written if isinstance(given, CallInput) else str(given)
        return split_arguments(text.strip(), self[name].schema["function"])


def _name_taken(name: str) -> ToolError:
    return ToolError(f"Two tools are called {name!r}. Rename one with tool(function, name=...).")
