"""Stand-ins for a model: a strict server that answers by rules, and recordings of a real one."""

from .cassettes import cassette
from .rules import Call, Reply, Request, Rule
from .server import Mock
from .strict import Refusal

__all__ = ["Call", "Mock", "Refusal", "Reply", "Request", "Rule", "cassette"]
