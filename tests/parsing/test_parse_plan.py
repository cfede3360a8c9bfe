"""The invented replies here are model-labelled."""

import json
import random

import pytest

from helloagents_lite.errors import ParseError
from helloagents_lite.parsing import parse_plan


@pytest.mark.parametrize(
    "reply",
    [
        "Plan:\n1. look\n\n2. go\n\nShall I start?",
        "1) look\n2) go",
        "1. look\n1. go",
        "(1) look\n(2) go",
        "[1] look\n[2] go",
        "（一）look\n（二）go",
        "①look\n②go",
        "一、look\n二、go",
        "a) look\nb) go",
        "- look\n- go\n---",
        "**Plan**\n* look\n* go",
        "- [ ] look\n- [ ] go",
        "**Step 1:** look\n**Step 2:** go",
        "- **Step 1**: look\n- **Step 2**: go",
        "**1. look**\n**2. go**",
        "1. **look**\n2. **go**",
        "### Step 1\nlook\n\n### Step 2\ngo\n\nGood luck!",
        "第一步：look\n第二步，go",
        "计划：第1步 look；第2步 go",
        "第一步look\n第二步go",
        "1. look\n2. go\n[1] Atlas",
        "1. look 2. go",
        "```\n1. look\n2. go\n```",
        "1. look\n2. go\n\nNotes:\n- it may rain",
        'Tools: ["search"]\n1. look\n2. go',
        "1. guess\n</think>\n1. look\n2. go",
        "```python\nplan = [\n  'look',  # first\n  'go',\n]\n```",
        'I thought:\n- of rain\n- of cost\n```json\n["look", "go"]\n```',
        'I thought:\n- of rain\n- of cost\nPlan: ["look", "go"]',
        'As [1] says, ["look", "go"] will do.',
        '{"goal": "trip", "steps": ["look", "go"]}',
        '{"plan": {"step1": "look", "step2": "go"}}',
        '[{"step": 1, "description": "look"}, {"step": "2", "action": "go"}]',
        '{"计划": [{"序号": 1, "事项": "look"}, {"序号": 2, "事项": "go"}]}',
    ],
)
def test_spellings_of_a_plan(reply):
    assert parse_plan(reply) == ["look", "go"]


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ("1. look\n   - left\n2. go\n   - fast\nDone.", ["look\n- left", "go\n- fast"]),
        ("Step 1: look\n1. left\nStep 2: go\n1. fast", ["look\n1. left", "go\n1. fast"]),
        ('1. sort ["b", "a"]\n2. add 3.5 [1]', ['sort ["b", "a"]', "add 3.5 [1]"]),
        ("1. 2.5 times 4\n2. use step 1", ["2.5 times 4", "use step 1"]),
        ("1. just go", ["just go"]),
        ('[{"action": "look", "input": "成都"}]', ['{"action": "look", "input": "成都"}']),
    ],
)
def test_what_belongs_to_a_step(reply, steps):
    assert parse_plan(reply) == steps


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("3.5 hours is too short.", "no list"),
        ("第一步很难。", "no list"),
        ("Step 1 is hard.", "no list"),
        ("[]", "no list"),
        ('{"error": "no destination"}', "no list"),
        ("[1, 2]", "not text"),
        ('["look", ""]', "empty"),
        ('["look", "go', "cut short"),
        ("1. look\n2.", "cut short"),
        ("1. look\n2. go\n3", "cut short"),
        ("1. look\n2. go (by", "cut short"),
        ("1. 查询\n2. 比较，", "cut short"),
        ("```\n1. look\n2. g", "cut short"),
        ("A:\n1. look\n2. go\nB:\n1. stay\n2. rest", "several lists"),
    ],
)
def test_refusals_name_their_cause(reply, cause):
    with pytest.raises(ParseError, match=cause):
        parse_plan(reply)


def random_plans():
    rng = random.Random(0)
    words = ["find", "票价", "(a)", "[1]", "it's", "3.5", '"x"', "a,b"]
    for _ in range(50):
        yield ["do " + " ".join(rng.choices(words, k=3)) for _ in range(rng.randint(1, 12))]


@pytest.mark.parametrize("marker", ["{}. ", "{}、", "Step {}: ", "({}) ", "- "])
def test_written_lists_round_trip(marker):
    for steps in random_plans():
        lines = [marker.format(number) + step for number, step in enumerate(steps, 1)]
        assert parse_plan("\n".join(lines)) == steps


def test_json_plans_round_trip_and_their_prefixes_are_refused():
    for steps in random_plans():
        reply = json.dumps(steps[:4], ensure_ascii=False, indent=1)
        assert parse_plan(reply) == steps[:4]
        for end in range(len(reply)):
            with pytest.raises(ParseError):
                parse_plan(reply[:end])
