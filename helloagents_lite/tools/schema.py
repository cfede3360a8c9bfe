"""What a tool takes: as a JSON Schema for the model, and as a check on what the model sends."""

import inspect
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Annotated, Any, get_args, get_type_hints

from pydantic import ConfigDict, Field, ValidationError, create_model

from ..errors import ToolError
from ..messages import Json
from .conversion import fit
from .json_schema import for_providers


class Parameters:
    """Parameters that a schema describes, as an MCP server's do, less those that are bound."""

    def __init__(self, schema: Json, args: Sequence[Any], keywords: Json) -> None:
        self.schema = for_providers(schema)
        self.bound = {*list(self.schema["properties"])[: len(args)], *keywords}
        for name in self.bound:
            self.schema["properties"].pop(name, None)
        if required := self.schema.get("required"):
            self.schema["required"] = [name for name in required if name not in self.bound]

    def bind(self, arguments: Json) -> tuple[list[Any], Json]:
        """Check and convert the arguments, and return them as `*args` and `**kwargs`."""
        self.check_names(arguments)
        return [], fit(arguments, self.schema, strict=True)

    def check_names(self, arguments: Json) -> None:
        if unknown := sorted(self.bound & arguments.keys()):
            raise self.refusal(f"Unknown: {', '.join(unknown)}")
        if missing := [name for name in self.schema.get("required", []) if name not in arguments]:
            raise self.refusal(f"Missing: {', '.join(missing)}")

    def refusal(self, problem: str) -> ToolError:
        names = ", ".join(self.schema["properties"]) or "none"
        return ToolError(f"Wrong arguments. {problem}. The parameters are: {names}.")


class FunctionParameters(Parameters):
    """A function's parameters, which pydantic describes and checks by their annotations."""

    def __init__(
        self, function: Callable[..., Any], args: Sequence[Any], keywords: Json, meanings: Json
    ) -> None:
        signature = inspect.signature(function)
        bound = {*signature.bind_partial(*args, **keywords).arguments, *keywords}
        every = signature.parameters.values()
        starred = {p.name for p in every if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
        self.named = [p for p in every if p.name not in bound | starred]
        more = next((p for p in every if p.kind == p.VAR_KEYWORD), None)
        config = ConfigDict(extra="allow" if more else "forbid", coerce_numbers_to_str=True)
        # The fields go by number, since pydantic keeps names such as "json" for itself.
        fields = {f"p{n}": _field(p, function, meanings) for n, p in enumerate(self.named)}
        if more and more.annotation is not more.empty:
            fields["__pydantic_extra__"] = dict[str, _annotation(more, function)]  # type: ignore[misc]
        self.model = create_model("Arguments", __config__=config, **fields)
        super().__init__(self.model.model_json_schema(), (), dict.fromkeys(bound - starred))

    def bind(self, arguments: Json) -> tuple[list[Any], Json]:
        if self.bound & arguments.keys():  # **kwargs would let them in
            self.check_names(arguments)
        try:
            checked = self.model.model_validate(fit(arguments, self.schema))
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
            raise self.refusal("; ".join(problems)) from None
        values = {p.name: getattr(checked, f"p{n}") for n, p in enumerate(self.named)}
        positional = [values.pop(p.name) for p in self.named if p.kind == p.POSITIONAL_ONLY]
        return positional, values | (checked.model_extra or {})


def _annotation(parameter: inspect.Parameter, function: Any) -> Any:
    if parameter.annotation is parameter.empty:
        return type(parameter.default) if isinstance(parameter.default, str | bool) else Any
    # An annotation may be text, which only the function's own module can explain.
    home = inspect.unwrap(function if inspect.isroutine(function) else function.__call__)
    hints = SimpleNamespace(__annotations__={"kind": parameter.annotation})
    return get_type_hints(hints, getattr(home, "__globals__", {}), include_extras=True)["kind"]


def _field(parameter: inspect.Parameter, function: Any, meanings: Json) -> Any:
    kind = _annotation(parameter, function)
    notes = [note for part in (kind, *get_args(kind)) for note in getattr(part, "__metadata__", ())]
    if meaning := meanings.get(parameter.name) or " ".join(n for n in notes if isinstance(n, str)):
        kind = Annotated[kind, Field(description=meaning)]
    default = ... if parameter.default is parameter.empty else parameter.default
    return Annotated[kind, Field(alias=parameter.name)], default
