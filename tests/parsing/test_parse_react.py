"""The invented replies here are model-labelled."""

import json
import random
import re

import pytest

from helloagents_lite import ToolRegistry, course
from helloagents_lite.errors import ParseError
from helloagents_lite.parsing import Action, Finish, parse_react


@pytest.mark.parametrize(
    "reply",
    [
        "Thought 2: Look.\nAction 2: search[tide]",
        "ACTION : search [ tide ]",
        "**Action**: `search[tide]`",
        "**Action: search[tide]**",
        "**Action:** **search**[tide]",
        "`Action: search[tide]`",
        "- Thought: Look.\n- Action: search[tide]",
        "2. **Action:** search[tide]",
        "### Action\nsearch[tide]",
        "Action:\n```text\nsearch[tide]\n```",
        "Action: ```search[tide]```",
        "```\nAction: search\nAction Input: tide\n```",
        "Thought: Look it up. Action: search[tide]",
        "Thought: look it up Action: search[tide]\nObservation: 2 m\nFinal Answer: 2 m",
        "Thought: My next action: look.\nAction: search[tide]",
        "Thought: The form is Action: tool[input].\nAction: search[tide]",
        "Thought: I lack the final answer: look.\nAction: search[tide]",
        "思考：先查。动作：search（tide）",
        "【思考】先查\n【行动】search［tide］",
        "Action: Finish[no]\n</think>\nAction: search[tide]",
        "Action: search[tide]\n<think>And then",
        "Action: search[tide] and then I will see [more].",
        "Action: search[tide], search[moon]",
        'Action: search("tide")',
        "行动：search（“tide”）",
        'Action: search\n\nAction Input: "tide"\nObservation:',
        "**Action:** search\n**Action Input:** `tide`",
        "Action: search, Action Input: tide Observation: 2 m",
        "Action: [search]\nAction Input: tide",
        "Action: search (the web)\nAction Input: tide",
        "行动：调用search[tide]",
        "Action: search()\nAction Input: tide",
        "Action: search\nAction Input:\n```\ntide\n```\nThat should do.",
        "动作：search\n动作输入：tide\n观",
        'Action: {"tool": "search", "tool_input": "tide"}',
        '```json\n{"thought": "Look. Action: now", "name": "search", "arguments": "tide"}\n```',
        '{"action": {"name": "search", "input": "tide"}}',
        '```json\n{"action": "search", "action_input": "tide"}\n```\nFinal Answer: 2 m',
    ],
)
def test_spellings_of_an_action(reply):
    assert parse_react(reply) == Action("search", "tide")


@pytest.mark.parametrize(
    "reply",
    [
        "final answer: 2 m",
        "**Final Answer:** 2 m",
        "**Final Answer: 2 m**",
        "Final Answer: **2 m**",
        "Final Answer:**2 m**",
        "## Final Answer\n2 m",
        "思考：够了。最终答案：2 m",
        "Action: None\nFinal Answer: 2 m",
        "Action: N/A\nAction Input: N/A\nFinal Answer: 2 m",
        "行动：无\n最终答案：2 m",
        "Action: Finish\nFinal Answer: 2 m",
        "Action: Finish\nAction Input: 2 m",
        'Action: Finish\nAction Input: {"answer": "2 m"}',
        "Action: Final Answer: 2 m",
        "Action: Final Answer[2 m]",
        'Action: final_answer("2 m")',
        'Action: Finish[answer="2 m"]',
        "Action: Finish(answer=2 m)",
        'Action: Finish(text="2 m")',
        "行动：完成【2 m】",
        "Thought: Done.\nFinish[2 m]",
        'Action:\n```\n{"action": "Final Answer", "action_input": "2 m"}\n```',
        '{"thought": "Done", "final_answer": "2 m"}',
        "Observation: 2 m\nThought: Done.\nAnswer: 2 m",
        "Final Answer: 2 m\nThought: More?\nAction: search[moon]",
        "Final Answer: 2 m\n\nQuestion: And the moon?\nThought: Look.",
    ],
)
def test_spellings_of_a_final_answer(reply):
    assert parse_react(reply) == Finish("2 m")


@pytest.mark.parametrize(
    ("action", "given"),
    [
        ("f[]", ""),
        ('f["exact phrase"]', '"exact phrase"'),
        ('f[print("]")]', 'print("]")'),
        ("f[it's a 5\" nail] isn't it", "it's a 5\" nail"),
        ("f((1 + 2) * 3)", "(1 + 2) * 3"),
        ('f("a)\nb")', "a)\nb"),
        ('f(text="a)\nb")', 'text="a)\nb"'),
        ("f(query=tide)", "query=tide"),
        ("f（query=“tide”）", "query=“tide”"),
        ('f("Washington, DC")', "Washington, DC"),
        ('f("a)\nb", 2) and so on', '"a)\nb", 2'),
        ('f("Quito", days=2)', '"Quito", days=2'),
        ("f(#tide)", "#tide"),
        ('f(city="成都", days=2)', '{"city": "成都", "days": 2}'),
        ('{"name": "f", "arguments": {"days": 2}}', '{"days": 2}'),
        ('f\nAction Input: {"days": 2}\nNow I wait.', '{"days": 2}'),
        ("f\nAction Input: x = 1\nprint(x)\nObservation: 1", "x = 1\nprint(x)"),
        ("f\nAction Input:\nObservation:", ""),
    ],
)
def test_inputs(action, given):
    assert parse_react(f"Action: {action}") == Action("f", given)


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ('route("Washington, DC", "Boston")', {"origin": "Washington, DC", "to": "Boston"}),
        ('route("Washington, DC")', {"origin": "Washington, DC"}),
        ('route\nAction Input: "Washington, DC"', {"origin": "Washington, DC"}),
        ('route(to="Boston")', {"to": "Boston"}),
        ('route(to="Boston", origin="a=b")', {"origin": "a=b", "to": "Boston"}),
        ("route[Xi'an, to=成都]", {"origin": "Xi'an", "to": "成都"}),
    ],
)
def test_the_registry_recovers_the_arguments(action, arguments):
    def route(origin: str, to: str):
        """Find a route."""

    step = parse_react(f"Action: {action}")
    assert ToolRegistry([route]).read_arguments(step.tool, step.input) == arguments


def test_an_answer_keeps_its_own_markdown():
    answer = "Run **this**:\n```sh\nls\n```\n- Action: call Bob"
    assert parse_react(f"**Final Answer:** {answer}") == Finish(answer)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "no action"),
        (None, "not text"),
        ("Thought: I am thinking.", "no action"),
        ("<think>Action: f[x]</think>", "no action"),
        ("Action: None", "no action"),
        ("Action: None\nAction Input: None", "no action"),
        ("Action: search", "with an input"),
        ("Action: I will search the web (soon)", "with an input"),
        ("Action: search\nObservation: 2 m\nFinal Answer: 2 m", "with an input"),
        ("Action: search\nAction Input:", "cut short"),
        ('Action: search\nAction Input: {"q": "ti', "cut short"),
        ('Action: search\nAction Input: "ti', "cut short"),
        ('Action: finish(answer="a) first, b', "cut short"),
        ("Action: search[tide\nObservation: [2 m]", "cut short"),
        ("Action: Finish[a ] b]", "too many"),
        ("Action: search(q='a) b", "cut short"),
        ("Action: Finish[]", "empty"),
        ("Final Answer:", "empty"),
    ],
)
def test_refusals_name_their_cause(reply, cause):
    with pytest.raises(ParseError, match=cause):
        parse_react(reply)


def test_actions_round_trip_and_their_prefixes_are_refused():
    rng = random.Random(0)
    words = ["tide", "成都", "[1]", "(a)", "it's", "x=1", "a\nb", "：", "3*4"]
    for _ in range(60):
        given = " ".join(rng.choices(words, k=rng.randint(1, 5)))
        quoted = json.dumps(given, ensure_ascii=False)
        for call in (f"f[{given}]", f"f({quoted})", f'{{"tool": "f", "input": {quoted}}}'):
            reply = f"Thought: Go.\nAction: {call}"
            assert parse_react(reply) == Action("f", given)
            for end in range(len(reply)):
                with pytest.raises(ParseError):
                    parse_react(reply[:end])


@pytest.mark.full
@pytest.mark.parametrize("log", ["react-base.txt", "react-reflexion.txt"])
def test_real_reflexion_steps(log):
    text = course.dataset(f"reflexion/{log}").read_text(encoding="utf-8")
    steps = re.findall(r"^(Thought \d+:.*\nAction \d+: (.*)\nObservation \d+: .*)", text, re.M)
    assert len(steps) == text.count("\nAction ") > 1_500
    for reply, call in steps:
        tool, _, rest = call.partition("[")
        given = rest.partition("]")[0].strip()  # no input in these logs holds a bracket
        assert parse_react(reply) == (Finish(given) if tool == "Finish" else Action(tool, given))
