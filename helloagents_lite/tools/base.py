"""A tool: a function, with a name and a description that tell a model when to use it."""

import functools
import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, overload

from pydantic import PydanticUserError

from ..errors import ToolError
from ..messages import Json
from ..threads import awaited
from .calling import call_here
from .docstrings import read_docstring
from .results import without
from .schema import FunctionParameters, Parameters

Approve = Callable[[str, Json], bool | Awaitable[bool]]  # takes a tool's name and arguments
GOOD_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class BaseTool(ABC):
    """A tool as a class, for one that has settings or state. Write `run`, with annotations.

    Attributes:
        name: What the model calls it: up to 64 letters, digits, `_` or `-`.
        description: What it does, and when to use it.
        risky: If true, an agent runs it only after its `approve` function says yes.
    """

    name: str = ""
    description: str = ""
    risky: bool = False

    def __init__(self, name: str = "", description: str = "") -> None:
        self.name, self.description = name or self.name, description or self.description

    @abstractmethod
    def run(self, *args: Any, **kwargs: Any) -> Any:
        """Do the work. Its signature becomes the schema, and it may be `async`."""


class Tool:
    """The one form in which a registry keeps every kind of tool. It can still be called."""

    has_own_limits = False  # If so, an agent's `tool_timeout` does not apply.

    def __init__(
        self,
        function: Callable[..., Any],
        name: str = "",
        description: str = "",
        risky: bool = False,
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function, layers = function, list(_layers(function))
        partials = [each for each in reversed(layers) if isinstance(each, functools.partial)]
        self._bound_args = [value for each in partials for value in each.args]
        self._bound_keywords = {k: v for each in partials for k, v in each.keywords.items()}
        older = next((each for each in layers if isinstance(each, Tool)), None)
        named = next((each for each in layers if hasattr(each, "__name__")), None)
        written = [each.__doc__ for each in layers if each.__doc__ != functools.partial.__doc__]
        purpose, meanings = read_docstring(written[0])
        self.name: str = name or (older.name if older else getattr(named, "__name__", ""))
        self.description: str = description or (older.description if older else purpose)
        self.risky: bool = risky or bool(older and older.risky)
        if not GOOD_NAME.fullmatch(self.name):
            raise ToolError(
                f"{self.name!r} cannot be a tool's name. Providers allow 1 to 64 English letters, "
                "digits, _ and -. Give it one with tool(function, name=...)."
            )
        self.parameters = self._parameters(layers[-1], meanings)
        about = {"name": self.name, "description": self.description}
        self.schema: Json = {
            "type": "function",
            "function": about | {"parameters": self.parameters.schema},
        }

    def _parameters(self, inner: Any, meanings: Json) -> Parameters:
        args, keywords = self._bound_args, self._bound_keywords  # such as a key: never shown
        if hasattr(inner, "mcp_schema"):  # An MCP tool brings its own.
            return Parameters(inner.mcp_schema, args, keywords)
        try:
            return FunctionParameters(inner, args, keywords, meanings)
        except (NameError, TypeError, ValueError, PydanticUserError) as error:
            raise ToolError(
                f"Cannot describe the parameters of {self.name}. Annotate them with types that "
                f"JSON can carry, such as str, int, list[str] or a pydantic model. ({error!s:.200})"
            ) from None

    def call_for_model(self, /, *args: Any, **kwargs: Any) -> str:
        """Return the result as text, or raise a `ToolError` that quotes no bound value."""
        try:
            return call_here(functools.partial(self.function, *args, **kwargs))
        except ToolError as error:
            clean = without([*self._bound_args, *self._bound_keywords.values()], str(error))
            if clean == str(error):
                raise
            raise ToolError(clean) from None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Tool":
        """On a method, `@tool` gives a tool without the `self` parameter."""
        if instance is None or not inspect.isfunction(self.function):
            return self
        return Tool(self.function.__get__(instance), self.name, self.description, self.risky)

    def __repr__(self) -> str:
        return f"<tool {self.name}({', '.join(self.parameters.schema['properties'])})>"


def _layers(function: Any) -> Iterator[Any]:
    """Yield a function, and then what is inside each of its partials and decorators."""
    yield function
    has_own_signature = inspect.ismethod(function) or hasattr(function, "__signature__")
    if isinstance(function, functools.partial):
        yield from _layers(function.func)
    elif hasattr(function, "__wrapped__") and not has_own_signature:
        yield from _layers(function.__wrapped__)


def may_run(tool: Tool, arguments: Json, approve: Approve | None) -> bool:
    """Only True is a yes. The text "no", typed at a prompt, would pass a plain `if`."""
    return not tool.risky or bool(approve and awaited(approve(tool.name, arguments)) is True)


@overload
def tool(function: Any, *, name: str = "", description: str = "", risky: bool = False) -> Tool: ...
@overload
def tool(
    *, name: str = "", description: str = "", risky: bool = False
) -> Callable[[Any], Tool]: ...
def tool(
    function: Any = None, *, name: str = "", description: str = "", risky: bool = False
) -> Any:
    """Make a function a tool: `@tool`, or `@tool(risky=True)`. It may be `async`.

    The function stays callable, and gains `.name`, `.description` and `.schema`.

    Args:
        function: A function, or an object with `name`, `description` and `run`. An argument
            bound with `functools.partial` is kept from the model.
        name: By default, the function's own.
        description: By default, its docstring. Its list of parameters goes into the schema.
        risky: If true, an agent runs it only after its `approve` function says yes.
    """
    if function is None:
        return functools.partial(tool, name=name, description=description, risky=risky)
    if isinstance(function, Tool) and not (name or description or risky):
        return function
    if isinstance(function, type) or not callable(work := getattr(function, "run", function)):
        given = getattr(function, "__name__", type(function).__name__)
        raise ToolError(f"{given} is not a tool. Give a function, or an instance of a tool class.")
    if work is not function and not (name or getattr(function, "name", "")):
        raise ToolError(f"{type(function).__name__} needs a `name` to be a tool.")
    return Tool(
        work.function if isinstance(work, Tool) else work,
        name or getattr(function, "name", ""),
        description or getattr(function, "description", ""),
        risky or getattr(function, "risky", False),
    )
