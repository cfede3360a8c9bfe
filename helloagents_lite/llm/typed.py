"""Ask for a pydantic object, and read one from a reply."""

import json
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ..errors import ParseError
from ..parsing import parse_json

Shape = TypeVar("Shape", bound=BaseModel)
TRIES = 3
TRY_AGAIN = "That reply was not accepted: {problem}\nSend the corrected JSON object."


def typed_request(model: type[BaseModel]) -> str:
    schema = json.dumps(model.model_json_schema(), ensure_ascii=False)
    return f"Reply with one JSON object that fits this JSON Schema, and no more:\n{schema}"


def read_typed(text: str, model: type[Shape]) -> Shape:
    """Return the object in `text`, or raise a `ParseError` that a model can act on."""
    try:
        return model.model_validate(parse_json(text))
    except ValidationError as error:
        problems = [(".".join(map(str, e["loc"])), e["msg"]) for e in error.errors()]
        raise ParseError("; ".join(f"{at or 'the object'}: {p}" for at, p in problems)) from None
