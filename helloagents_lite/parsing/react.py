"""Read one step of a ReAct agent: the tool that it calls, or its final answer."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..errors import ParseError
from .json_value import Place, candidates, fields, whole_value
from .literal import STRING, read_call, read_value
from .reply import CutShortError, closing_bracket, unwrap, visible_text


@dataclass(frozen=True)
class Action:
    """The model asks for a tool to be run."""

    tool: str
    input: str


@dataclass(frozen=True)
class Finish:
    """The model gives its final answer."""

    answer: str


class CallInput(str):
    """The input of `f("a, b")` or `f(a=1, b=2)`. A registry reads it as it was `written`."""

    written: str

    @classmethod
    def of(cls, value: Any, written: str) -> "CallInput":
        text = cls(as_text(value))
        text.written = written
        return text


class NoStepError(ParseError):
    """The reply is only prose."""


HOW = "Write `Action: tool_name[input]` to use a tool, or `Action: Finish[answer]` to answer."

# The names of the labels, and of the keys in a call that is written as JSON.
ACTION = "action|行动|动作|行動|動作"
TOOL = f"{ACTION}|tool|tool[ _]name|name|function|工具"
INPUT = "action[ _]?input|tool[ _]?input|input|arguments|args|parameters|params"
INPUT += "|行动输入|动作输入|工具输入|输入|行动参数|动作参数|工具参数|参数"
FINAL = "final[ _]?answer|最终答案|最终回答|最终回复|最終答案|最后答案"
ANSWER = "answer|finish|答案|回答"
OBSERVATION = "observation|观察结果|观察|觀察"
TURN = f"{ACTION}|{FINAL}|{OBSERVATION}|thought|思考|想法"

LINE_START = r"^[ \t\u3000>#*_`+•-]*+(?:\d{1,3}[.)、] ?[*_]*+)?"
SENTENCE_END = r"(?:(?<=[。！？；])|(?<=[.!?] ))[ *]{0,4}"
MID_SENTENCE = r"(?<=[ ，])\*{0,2}(?-i:(?![a-z]))"  # "Action:" may be a label; "action:" is prose
# A server that stops at "Observation:" may send the start of that word first.
HALF_STOP_WORD = r"\n\**+(?:Obs(?:e|er|erv|erva|ervat|ervati|ervatio|ervation)?|观察?)\s*+\Z"


def label(names: str, after: str = LINE_START) -> str:
    """Match a label however it is dressed: `Action:`, `**action 2**：`, `【行动】`, `## Action`."""
    name = rf"(?:{names})(?: ?\d{{1,3}})?"
    ending = r"[*_`]{0,3} ?[:：](?:[*_`]{1,2}(?=\s))?"
    heading = rf"|(?:(?<=# )|(?<=\*\*)){name}\**+ *+$" if after == LINE_START else ""
    return rf"{after}(?:{name}{ending}|【{name}】[:：]?{heading})"


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


SURE_LABEL = any_of(label(f"{ACTION}|{FINAL}|{ANSWER}"), label(f"{ACTION}|{FINAL}", SENTENCE_END))
DOUBTFUL_LABEL = any_of(label(f"{ACTION}|{FINAL}", MID_SENTENCE), label(ANSWER, SENTENCE_END))
INPUT_LABEL = any_of(label(INPUT, after=r"[\s,，;；.。>#*_`-]*+(?:\d{1,3}[.)、] ?\**+)?"))
IMAGINED = any_of(label(OBSERVATION))
QUESTION = r"(?:^(?:Question:|问题[:：]).*+\s*+)?(?!\A)"  # the model may invent the next one too
AFTER_INPUT = any_of(QUESTION + label(TURN), label(OBSERVATION, MID_SENTENCE), HALF_STOP_WORD)
# An answer may well hold "- Action: call Bob", so only a label with no bullet ends one.
AFTER_ANSWER = any_of(QUESTION + label(TURN, after=r"^\*{0,2}"), HALF_STOP_WORD)

DRESSING = any_of(r"(?:\s|```(?:[a-z]++(?= *+[\n{]))?|[*`>]|- |(?:use|call) (?=[\w`])|[调使]用)*+")
TOOL_NAME = any_of(r"""["'“\[]?(final answer|\w[\w.-]*+)["'”\]*`]*+[ \t]*+""")
ASIDE = any_of(r"(?<= )[(（].*", r"[\[(（] *+[\])）].*")  # as in "search (the web)" or "search()"
FINISH = any_of(FINAL, ANSWER, "完成", "结束")
BARE_FINISH = any_of(rf"{LINE_START}(?=(?:finish|{FINAL})[\[【(（])")
NO_TOOL = any_of(r"[\s*`(（]*+(?:none|null|n/a|no action|无|无需\w*+|不需要\w*+)(?![\w\[-])")
NO_STEP = any_of(NO_TOOL.pattern, rf"[\s*`]*+(?:{FINISH.pattern})[ *`]*+\n{label(TURN)}")


def parse_react(text: str) -> Action | Finish:
    """Return the first action or final answer in a model's reply, or raise `ParseError`.

    Whatever follows it is dropped: no tool has run yet, so the model made that up.

    Examples:
        >>> parse_react("Thought: Look it up.\\nAction: weather[Quito]\\nObservation: sunny")
        Action(tool='weather', input='Quito')
    """
    text = visible_text(text)
    found = first_label(text)
    if found and NO_STEP.match(text, found.end()):  # such as `Action: None`, before the answer
        text = text[found.end() :]
        found = first_label(text)
    if call := unlabelled_json(text, before=found):
        return call
    if found and not re.search(ACTION, found[0], re.IGNORECASE):
        return finish(unwrap(body_of(found, until=AFTER_ANSWER)))
    if found := found or BARE_FINISH.search(text):
        return read_action(DRESSING.sub("", body_of(found), count=1))
    raise NoStepError(f"The reply has no action and no final answer. {HOW}")


def first_label(text: str) -> re.Match[str] | None:
    """Find the first step's label. One in mid-sentence counts only if its turn has no other."""
    sure, doubtful = SURE_LABEL.search(text), DOUBTFUL_LABEL.search(text)
    if sure and doubtful and IMAGINED.search(text, doubtful.end(), sure.start()):
        return doubtful
    return sure or doubtful


def body_of(found: re.Match[str], until: re.Pattern[str] | None = None) -> str:
    """Return the text after a label, without the end of a bold or fence that began before it."""
    body = found.string[found.end() :]
    if found[0].count("**") == 1:
        body = body.replace("**", "", 1)
    if found.string.count("```", 0, found.start()) % 2 and body.count("```") % 2:
        body = body.rpartition("```")[0]
    return until.split(body, maxsplit=1)[0] if until else body


def read_action(body: str) -> Action | Finish:
    """Read what follows `Action:`."""
    if re.match(r"\{|\[\s*+\{", body) and (call := json_step(read_value(body)[0])):
        return call
    if name := TOOL_NAME.match(body):
        tool, rest = name[1], body[name.end() :]
        if found := INPUT_LABEL.match(body, (ASIDE.match(body, name.end()) or name).end()):
            return step(tool, labelled_input(found))
        if rest.startswith(tuple("[【［(（")):
            return step(tool, bracketed_input(rest, is_answer=bool(FINISH.fullmatch(tool))))
        if (found := re.match("[:：]", rest)) and FINISH.fullmatch(tool):
            return finish(unwrap(body_of(found, until=AFTER_ANSWER)))
    raise ParseError(f"The action {body[:40].strip()!r} is not a tool's name with an input. {HOW}")


def bracketed_input(text: str, is_answer: bool) -> str:
    """Return what the bracket at the start of `text` encloses, with no argument lost or split."""
    end = closing_bracket(text, 0)
    try:
        arguments, after = read_call(text, 0) if text[0] in "(（" else ({}, 0)
    except CutShortError:
        raise  # a ) inside an unfinished string must not pass for the end of the call
    except ParseError:
        arguments = {}  # such as (2 + 3)
    if not (end := after - 1 if arguments else end):
        raise CutShortError(f"the {text[0]} after the tool's name")
    if text[0] not in "(（" and re.match(r"[^\[【［\n]*?[\]】］]", text[end + 1 :]):
        raise ParseError("The action has a ] too many. Put an input that holds one in quotes.")
    written = text[1:end].strip()
    only = next(iter(arguments.values())) if len(arguments) == 1 else None
    if len(arguments) > 1 and 0 not in arguments:
        return CallInput.of(arguments, written)
    if isinstance(only, str) and (is_answer or 0 in arguments):
        return CallInput.of(only, written)
    return written


def labelled_input(found: re.Match[str]) -> str:
    """Return the input that follows an `Action Input:` label, without any remarks below it."""
    text = body_of(found, until=AFTER_INPUT).strip()
    text = unwrap(fenced[0] if (fenced := re.match(r"(?s)```.*?\n```", text)) else text)
    end = closing_bracket(text, 0) if text.startswith(("{", "[")) else 0
    string = STRING.match(text)
    if end is None or not body_of(found).strip() or (text.startswith(('"', "“")) and not string):
        raise CutShortError("the action's input")
    if string and not text[string.end() :].partition("\n")[0]:
        return CallInput.of(read_value(text)[0], string[0])
    return text[: end + 1] if end and text.startswith("\n", end + 1) else text


def unlabelled_json(text: str, before: re.Match[str] | None) -> Action | Finish | None:
    """Read a JSON call that needs no label, because it starts ahead of the first one."""
    ahead = text[: before.start()] if before else text
    for place, start, value in candidates(text) if "{" in ahead else ():
        if start >= len(ahead):
            break
        if (not before or place >= Place.ON_ITS_OWN_LINES) and (call := json_step(value)):
            return call
        if not before and isinstance(value, CutShortError) and not BARE_FINISH.search(text):
            raise value
    return None


def json_step(value: Any) -> Action | Finish | None:
    """Return the step that `value` is, if it is a call in one of the usual spellings."""
    value = value[0] if isinstance(value, list) and value else value
    name, answer = fields(value, TOOL), fields(value, f"{FINAL}|{ANSWER}")
    tool, given = next(filter(None, name), None), fields(value, INPUT) + answer
    if isinstance(tool, str) and given:
        return step(tool.strip(), as_text(given[0]))
    if tool:
        return json_step(tool)
    return finish(as_text(answer[0])) if answer else None


def as_text(value: Any) -> str:
    return (value or "") if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def step(tool: str, given: str) -> Action | Finish:
    if NO_TOOL.fullmatch(tool) or not tool:
        raise ParseError(f"The action names no tool. {HOW}")
    if not FINISH.fullmatch(tool):
        return Action(tool, given)
    with suppress(ParseError):  # the answer may come as answer="..." or {"answer": "..."}
        value = whole_value(re.sub(r"(?s)\Aanswer ?=(.*)", r"{answer:\1}", given))
        answer = fields(value, FINISH.pattern)
        if answer and len(value) == 1 and isinstance(answer[0], str):
            return finish(answer[0])
    return finish(given.removeprefix("answer="))


def finish(answer: str) -> Finish:
    if not answer.strip():
        raise ParseError("The final answer is empty. Write `Action: Finish[your answer]`.")
    return Finish(answer.strip())
