"""Turn a model's text into an action, a plan or a JSON value, or say what is wrong with it."""

from .json_value import parse_json
from .plan import parse_plan
from .react import Action, Finish, parse_react
from .text_calls import parse_calls

__all__ = ["Action", "Finish", "parse_calls", "parse_json", "parse_plan", "parse_react"]
