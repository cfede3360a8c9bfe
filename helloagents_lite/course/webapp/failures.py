"""Say what went wrong in a plain sentence, in the page's language."""

import logging
import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from ...errors import HelloAgentsError, LLMError
from .. import language
from ..catalogue import say
from ..error_text import say_error

log = logging.getLogger(__name__)
MOST_PROBLEMS = 3
Problem = Mapping[str, Any]  # one of pydantic's errors


async def refusal(request: Request, error: Exception) -> JSONResponse:
    """The response to any failure: `{"error": reason}`, with a status that fits."""
    match error:
        case HTTPException():
            return JSONResponse({"error": _refused(error)}, error.status_code, error.headers)
        case RequestValidationError():
            problems = dict.fromkeys(_problem(request, problem) for problem in error.errors())
            return JSONResponse({"error": " ".join(list(problems)[:MOST_PROBLEMS])}, 422)
    status = 400 if isinstance(error, HelloAgentsError) else 500
    return JSONResponse({"error": explain(error)}, 502 if isinstance(error, LLMError) else status)


def explain(error: Exception) -> str:
    """Return what a page should show for this error, in the page's language.

    What a provider sent, and the details of a bug, are left for the terminal.
    """
    if not isinstance(error, HelloAgentsError):
        return say("The app failed. The terminal or notebook that started it shows why.")
    page, ours = language.PAGE.get(), _without_quotations(str(error))
    if ours == str(error) or not (page and page.language):  # A program gets all of it.
        return say_error(error)
    log.warning("%s", say_error(error))
    return say_error(HelloAgentsError(ours))


def _without_quotations(message: str) -> str:
    """Leave out a provider's JSON, a model's bad reply and the system's words. Still in English."""
    more = "The terminal or notebook that started the app shows more."
    if "The last reply was: " in message:
        return f"The model's replies could not be used. Try again, or use a stronger model. {more}"
    if re.search(r"The connection to \S+ failed: ", message):
        return f"The model's server cannot be reached. Check LLM_BASE_URL and the network. {more}"
    return re.sub(r"The server said \(HTTP .*", more, message, flags=re.DOTALL)


def _refused(error: HTTPException) -> str:
    match error.detail:  # The cases are FastAPI's own words.
        case "Not Found":
            return say("There is nothing at this address.")
        case "Method Not Allowed":
            return say("This address does not take that kind of request.")
        case "Unauthorized" | "Not authenticated" | "Forbidden":
            return say("You do not have access to this.")
        case "There was an error parsing the body":
            return say("The request is not in the form that the app expects.")
    return say_error(HelloAgentsError(error.detail))


def _problem(request: Request, problem: Problem) -> str:
    kind = problem["type"]
    limits = {name: _plain(value) for name, value in problem.get("ctx", {}).items()}
    if kind in ("value_error", "assertion_error") and "error" in limits:  # the app's own words
        return say_error(limits["error"])
    if kind == "json_invalid":
        return say("The request is not valid JSON.")
    if not (field := _title(request, problem["loc"])):
        return say("The request is not in the form that the app expects.")
    return _over_a_limit(field, kind, limits) or _of_the_wrong_kind(field, kind)


def _plain(limit: Any) -> Any:
    return int(limit) if isinstance(limit, float) and limit.is_integer() else limit


def _over_a_limit(field: str, kind: str, limits: Problem) -> str | None:
    match kind, limits:
        case "string_too_short" | "too_short", {"min_length": 1}:
            return say(f'"{field}" cannot be empty.')
        case "string_too_short", {"min_length": least}:
            return say(f'"{field}" needs at least {least:,} characters.')
        case "string_too_long", {"max_length": most}:
            return say(f'"{field}" can have at most {most:,} characters.')
        case "too_short", {"min_length": least}:
            return say(f'"{field}" needs at least {least:,} items.')
        case "too_long", {"max_length": most}:
            return say(f'"{field}" can have at most {most:,} items.')
        case _, {"ge": least}:
            return say(f'"{field}" must be at least {least}.')
        case _, {"gt": least}:
            return say(f'"{field}" must be more than {least}.')
        case _, {"le": most}:
            return say(f'"{field}" must be at most {most}.')
        case _, {"lt": most}:
            return say(f'"{field}" must be less than {most}.')
        case _, {"multiple_of": step}:
            return say(f'"{field}" must be a multiple of {step}.')
        case "enum" | "literal_error", {"expected": expected}:
            choices = re.sub(r"(?<=['\d]) or (?=['\d-])", ", ", expected)
            return say(f'"{field}" must be one of these: {choices}.')
    return None


def _of_the_wrong_kind(field: str, kind: str) -> str:
    match kind.split("_"):
        case ["missing"]:
            return say(f'"{field}" is missing.')
        case ["extra", "forbidden"]:
            return say(f'"{field}" is not something that the app asks for.')
        case ["string", "type"]:
            return say(f'"{field}" must be text.')
        case ["int", *_]:
            return say(f'"{field}" must be a whole number.')
        case ["float" | "finite", *_] | ["decimal", "type" | "parsing"]:
            return say(f'"{field}" must be a number.')
        case ["bool", *_]:
            return say(f'"{field}" must be true or false.')
        case ["date" | "datetime", "future"]:
            return say(f'"{field}" must be in the future.')
        case ["date" | "datetime", "past"]:
            return say(f'"{field}" must be in the past.')
        case ["date", *_]:
            return say(f'"{field}" must be a date, such as 2030-03-05.')
        case ["datetime", *_]:
            return say(f'"{field}" must be a date and a time, such as 2030-03-05 18:00.')
        case ["time", "type" | "parsing"]:
            return say(f'"{field}" must be a time, such as 18:00.')
    return say(f'"{field}" is not in the form that the app expects.')


def _title(request: Request, location: tuple[str | int, ...]) -> str:
    """What the page calls the field: its `title`, or else its name. The whole body has none."""
    route, (source, *path) = request.scope["route"], location
    parameters = [*route.dependant.path_params, *route.dependant.query_params]
    fields: dict[str, FieldInfo] = {each.alias: each.field_info for each in parameters}
    if source == "body":
        fields = dict(_fields_in(route.body_field and route.body_field.field_info.annotation))
    title = ""
    for name in (part for part in path if isinstance(part, str)):  # not a place in a list
        if field := fields.get(name):
            title, fields = field.title or name, dict(_fields_in(field.annotation))
    return title or next((f"{part:.80}" for part in path if isinstance(part, str)), "")


def _fields_in(annotation: Any) -> Iterator[tuple[str, FieldInfo]]:
    """The fields of a model, also where it is optional or in a list."""
    for inner in get_args(annotation):
        yield from _fields_in(inner)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield from ((field.alias or name, field) for name, field in annotation.model_fields.items())
