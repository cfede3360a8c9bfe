"""ReAct: think, act and observe, in plain text."""

import json

from ..errors import ParseError, ToolError
from ..messages import Message, ToolCall
from ..parsing import Action, Finish, parse_react
from ..parsing.react import NoStepError
from ..parsing.reply import visible_text
from ..tools.base import Tool
from ..tools.registry import ToolRegistry
from .base import LoopAgent
from .conversation import Conversation
from .run import Events, Run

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


class ReActAgent(LoopAgent):
    """Thinks, acts and observes in text, so the model needs no native tool calling."""

    _streams_text = False

    def _loop(self, run: Run) -> Events[str]:
        run.main = run.aside(run.main.task, instructions(self.tools))
        return (yield from react(run, run.main))


def react(run: Run, conversation: Conversation, *, prose_is_answer: bool = False) -> Events[str]:
    """The ReAct loop. With `prose_is_answer`, a reply that has no action ends it too."""
    while True:
        reply = yield from run.ask(conversation, stop=STOP_WORDS)
        try:
            move = _read(reply, prose_is_answer)
        except ParseError as error:
            conversation.answer(reply, f"Observation: Error: {error}")
            continue
        if isinstance(move, Finish):
            return move.answer
        [step] = run.use_tools([_as_call(move, run.agent.tools)])
        conversation.answer(reply, f"Observation: {step.content}", gist=str(step))
        yield step


def instructions(tools: ToolRegistry) -> str:
    return INSTRUCTIONS.format(tools="\n".join(map(_usage, tools)) or "(none)")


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
    try:
        move = parse_react(reply.content)
    except NoStepError:
        move = Finish(visible_text(reply.content).strip())
        if not (prose_is_answer and move.answer):
            raise
    if reply.finish_reason == "length":
        raise ParseError("The reply was cut off, so nothing was run. Write a shorter one.")
    return move


def _as_call(action: Action, tools: ToolRegistry) -> ToolCall:
    try:
        return ToolCall("", action.tool, tools.read_arguments(action.tool, action.input))
    except ToolError as error:
        return ToolCall("", action.tool, {}, problem=str(error))
