"""ReAct: think, act and observe, in plain text."""

import json

from ..errors import ParseError
from ..messages import Message, answered, says
from ..parsing import Action, Finish, parse_react
from ..parsing.react import NoStepError
from ..tools.base import Tool
from .base import BaseAgent

# Small models keep to a format far better after seeing one example of it.
INSTRUCTIONS = """Answer the question, using these tools:
{tools}

Reply with one Thought and one Action, then stop. You will be given the Observation.
When the Observations give you the answer, write Action: Finish[the answer].

An example of the format, with a tool that you do not have:

Who wrote Emma?
Thought: I need to look the book up.
Action: library[Emma]
Observation: Emma, a novel by Jane Austen
Thought: That answers it.
Action: Finish[Jane Austen]"""
STOP_WORDS = ["\nObservation:"]  # or the model goes on to make the observation up


class ReActAgent(BaseAgent):
    """Thinks, acts and observes in text, so the model needs no native tool calling."""

    streams_text = False

    def solve(self, task: str) -> str:
        return self._react(task, prose_is_answer=False)

    def _react(self, task: str, prose_is_answer: bool) -> str:
        menu = "\n".join(map(_usage, self.tools)) or "(none)"
        work = [says("system", INSTRUCTIONS.format(tools=menu)), says("user", task)]
        while True:
            reply = self.ask(work, stop=STOP_WORDS)
            try:
                may_be_typed = bool(self._output) and "{" in reply.content  # as `output=` asks
                move = _read(reply, prose_is_answer or may_be_typed)
                if isinstance(move, Finish):
                    return move.answer
                text = self.act(move.tool, move.input)
            except ParseError as error:
                text = f"Error: {error}"
            work += answered(reply, f"Observation: {text}")

    def attempt(self, request: str) -> str:
        """Get one piece of a larger task done, with the tools if there are any."""
        if self.tools.list_tools():
            return self._react(request, prose_is_answer=True)
        return self.ask([says("user", request)]).content.strip()


def _usage(tool: Tool) -> str:
    properties = tool.parameters.schema["properties"]
    required = tool.parameters.schema.get("required", [])
    lines = [f"- {tool.name}[{', '.join(required)}]: {tool.description}"]
    for name, schema in properties.items():
        if schema.keys() - {"type", "default"} or schema.get("type") in ("array", "object"):
            lines.append(f"  {name}: {json.dumps(schema, ensure_ascii=False)}")
    if optional := [name for name in properties if name not in required]:
        example = json.dumps(dict.fromkeys(properties, "..."))
        lines.append(f"  To set {', '.join(optional)}, write {tool.name}[{example}]")
    return "\n".join(lines)


def _read(reply: Message, prose_is_answer: bool) -> Action | Finish:
    if reply.finish_reason == "length":
        raise ParseError("The reply was cut off, so nothing was run. Write a shorter one.")
    try:
        return parse_react(reply.content)
    except NoStepError:
        if not prose_is_answer:
            raise
        return Finish(reply.content.strip())
