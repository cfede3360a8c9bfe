"""Arguments bound with `functools.partial`, such as a key, which the model must not see."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..errors import ToolError
from .results import as_text


class Bound:
    """A function's layers of partials and decorators, outermost first, and what they bind."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.layers: list[Any] = [function]
        while (inner := _inside(self.layers[-1])) is not None:
            self.layers.append(inner)
        partials = [each for each in reversed(self.layers) if isinstance(each, partial)]
        self.args = [value for each in partials for value in each.args]
        self.keywords = {name: value for each in partials for name, value in each.keywords.items()}

    def call(self, /, *args: Any, **kwargs: Any) -> Any:
        """Call the function, and return its result as text, or an awaitable of that."""
        with self._kept_from_errors():
            value = self.layers[0](*args, **kwargs)
            is_async = inspect.isawaitable(value) or inspect.isasyncgen(value)
            return self._finish(value) if is_async else as_text(value)

    async def _finish(self, work: Any) -> str:
        with self._kept_from_errors():
            return as_text(await work if inspect.isawaitable(work) else [x async for x in work])

    @contextmanager
    def _kept_from_errors(self) -> Iterator[None]:
        """An error may quote a bound value, as an HTTP client's does with a key in the URL."""
        try:
            yield
        except Exception as error:
            text = f"{type(error).__name__}: {error}".removeprefix("ToolError: ")
            if (clean := without([*self.args, *self.keywords.values()], text)) == text:
                raise
            raise ToolError(clean) from None


def _inside(layer: Any) -> Any:
    if isinstance(layer, partial):
        return layer.func
    has_own_signature = inspect.ismethod(layer) or hasattr(layer, "__signature__")
    return None if has_own_signature else getattr(layer, "__wrapped__", None)


def without(secrets: Iterable[object], text: str) -> str:
    """Replace each secret with `***`. A very short one may be an ordinary word, and stays."""
    for word in sorted([s for s in secrets if isinstance(s, str)], key=len, reverse=True):
        text = text.replace(word, "***") if len(word) >= 8 else text
    return text
