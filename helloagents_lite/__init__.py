"""The small package that the course builds, one chapter at a time."""

from .agents.base import BaseAgent
from .agents.limits import Stop
from .agents.plan_and_solve import PlanAndSolveAgent
from .agents.react import ReActAgent
from .agents.reflection import ReflectionAgent
from .agents.result import Result, Step
from .agents.tool_calling import Agent, SimpleAgent
from .config import Config
from .context import ContextManager
from .errors import ConfigError, HelloAgentsError, LLMError, ParseError, ToolError
from .llm import HelloAgentsLLM
from .messages import Message
from .tools.base import BaseTool, tool
from .tools.registry import ToolRegistry

__all__ = [
    "Agent",
    "BaseAgent",
    "BaseTool",
    "Config",
    "ConfigError",
    "ContextManager",
    "HelloAgentsError",
    "HelloAgentsLLM",
    "LLMError",
    "Message",
    "ParseError",
    "PlanAndSolveAgent",
    "ReActAgent",
    "ReflectionAgent",
    "Result",
    "SimpleAgent",
    "Step",
    "Stop",
    "ToolError",
    "ToolRegistry",
    "tool",
]
