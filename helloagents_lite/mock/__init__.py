"""A strict OpenAI-compatible server whose replies come from rules, or from a recording."""

from .rules import Call, Reply, Request, Rule
from .server import Mock
from .strict import Refusal

__all__ = ["Call", "Mock", "Refusal", "Reply", "Request", "Rule"]
