"""A rule answers only what it has read, and one general rule tries a learner's own tool."""

import re
from typing import Literal

import openai
import pytest
from pydantic import BaseModel

from helloagents_lite import Agent, LLMError, Message
from helloagents_lite.mock import Mock

PROMPT = "You sell tea. Be brief."


def seller(request):
    request.read(re.escape(PROMPT), "system")
    orders = request.read(r"I want (\d+) cups|我要 (\d+) 杯")
    return f"{sum(int(order[1] or order[2]) for order in orders)} cups." if orders else None


@pytest.fixture(scope="module")
def llm():
    with Mock([seller, lambda request: "Pong." if "Ping" in request.user else None]) as mock:
        yield mock.llm


@pytest.mark.parametrize(
    ("order", "reply"),
    [
        ("i want 2 cups", "2 cups."),
        ("Hello! I want 2 cups, please.", "2 cups."),
        ("I want 2 cups and I want 3 cups.", "5 cups."),
        ("你好，我要 2 杯。", "2 cups."),
    ],
)
def test_a_rule_that_has_read_everything_answers(llm, order, reply):
    assert llm.invoke([Message("system", PROMPT), Message("user", order)]) == reply


@pytest.mark.parametrize(
    ("messages", "quoted"),
    [
        ([("user", "I want 2 cups. No milk.")], "No milk."),
        ([("user", "I want 2 cups of coffee.")], "I want 2 cups of coffee."),
        ([("user", "Do not say I want 2 cups.")], "Do not say I want 2 cups."),
        ([("user", "I want 2 cups. 🚫🥛")], "🚫🥛"),
        ([("system", f"{PROMPT} Rhyme."), ("user", "I want 2 cups.")], "Rhyme."),
        ([("user", PROMPT), ("user", "I want 2 cups.")], PROMPT),
        ([("user", "No milk."), ("assistant", "Fine."), ("user", "I want 2 cups.")], "No milk."),
        ([("user", "I want 2 cups. " + "x" * 500)], "x" * 100 + "…"),
    ],
)
def test_what_is_left_unread_is_quoted_in_a_refusal(llm, messages, quoted):
    reply = llm.chat([Message(*message) for message in messages])
    assert reply.finish_reason == "refusal" and reply.content.startswith("[mock]")
    assert reply.content.endswith(f': "{quoted}"')


START = "You sell tea (green, black or white).\n" * 8
LONG = f"{START}Give each price in yuan. Be brief."
RUN_ON = "Sell " + "green tea, " * 20
CHINESE = "你是茶馆的店员。" * 20


@pytest.mark.parametrize(
    ("known", "sent", "quoted"),
    [
        (LONG, LONG.replace("Be brief", "Be rude"), "…Be rude."),
        (LONG, LONG.replace("yuan", "euros").upper(), "…GIVE EACH PRICE IN EUROS. BE BRIEF."),
        (LONG, LONG.replace("Give", "Rhyme. Give"), "…Rhyme. Give each price in yuan. Be brief."),
        (LONG, LONG.removesuffix(" Be brief."), "…Give each price in yuan."),
        (LONG, f"{START}{'x' * 500}", f"…{'x' * 99}…"),
        (LONG, "You sell coffee. Be brief.", "You sell coffee. Be brief."),
        (f"{RUN_ON}and cake.", f"{RUN_ON}and beer.", f"…{'green tea, ' * 5}and beer."),
        (f"{CHINESE}价格用元。", f"{CHINESE}价格用美元。", "…价格用美元。"),
    ],
    ids=["end", "word", "added", "removed", "long change", "start", "one sentence", "Chinese"],
)
def test_a_long_prompt_is_quoted_from_where_it_was_changed(known, sent, quoted):
    def instructed(request):
        return "Tea." if request.read(f"Be kind|{re.escape(known)}", "system") else None

    # This rule reads the order, and yet knows less of the request than the other one does.
    def order_taker(request):
        request.read(r"I want \d+ cups")

    with Mock([order_taker, instructed]) as mock:
        reply = mock.llm.invoke([Message("system", sent), Message("user", "I want 2 cups.")])
    assert reply.endswith(f'or not word for word: "{quoted}"')


def test_a_rule_that_never_calls_read_is_not_held_to_it(llm):
    assert llm.invoke("I want 2 cups. Ping, and more.") == "Pong."


def test_the_notice_survives_a_stream_and_a_stop_word(llm):
    pieces = []
    reply = llm.chat("No milk. STOP here", on_text=pieces.append, stop=["STOP"], max_tokens=2)
    assert reply.finish_reason == "refusal" and "".join(pieces) == reply.content
    assert reply.content.count("[mock]") == 1 and "refusal" not in reply.extra


def test_the_bare_sdk_gets_the_notice_as_text_and_as_a_refusal(llm):
    http = openai.DefaultHttpxClient(trust_env=False)
    sdk = openai.OpenAI(base_url=llm.config.base_url, api_key="mock", http_client=http)
    reply = sdk.chat.completions.create(model="m", messages=[{"role": "user", "content": "Who?"}])
    assert reply.choices[0].message.refusal == reply.choices[0].message.content
    assert "[mock]" in reply.choices[0].message.content


def test_extract_does_not_ask_again_after_a_refusal(llm):
    class Order(BaseModel):
        cups: int

    before = llm.usage["calls"]
    with pytest.raises(LLMError, match="No rule covers"):
        llm.extract("I want 2 cups.", Order)
    assert llm.usage["calls"] == before + 1


def add(a: int, b: int) -> int:
    """Add two integers."""
    return a + b


def to_dollars(yuan: float) -> float:
    """Convert a price from yuan to dollars."""
    return yuan / 8


def count_letters(word: str) -> int:
    """Count the letters of a word."""
    return len(word)


def flights(origin: str, destination: str, cabin: Literal["economy", "first"] = "economy") -> str:
    """List flights."""
    return f"{origin}>{destination} {cabin}"


def population(city: str) -> str:
    """查询城市的人口数量。"""
    return f"{city}: many"


OWN_TOOLS = [add, to_dollars, count_letters, flights, population]


@pytest.mark.parametrize(
    ("question", "call", "result"),
    [
        ("What is 2 + 3?", "add(a=2, b=3)", "5"),
        ("Add -2 and 1,000.", "add(a=-2, b=1000)", "998"),
        ("How many dollars is 100.4 yuan?", "to_dollars(yuan=100.4)", "12.55"),
        ("How many letters are in strawberry?", 'count_letters(word="strawberry")', "10"),
        ("Count the letters in 'not me'.", 'count_letters(word="not me")', "6"),
        (
            "Which flights go from Xi'an to New York in first class?",
            'flights(origin="Xi\'an", destination="New York", cabin="first")',
            "Xi'an>New York first",
        ),
        ("“成都”的人口数量是多少？", 'population(city="成都")', "成都: many"),
    ],
)
def test_the_tool_that_a_question_points_to_is_tried_and_labelled(llm, question, call, result):
    answer = Agent(llm, OWN_TOOLS, system_prompt="Be brief.").run(question)
    assert answer.startswith("[mock]") and f"the mock chose {call} by" in answer
    assert answer.endswith(f"returned: {result}") and answer.step_count == 2


@pytest.mark.parametrize(
    "question",
    [
        "What is 2 * 3?",
        "What is 2 + 3 + 4?",
        "What is 2 + 3 * 4?",
        "Add some numbers.",
        "Don't add 2 and 3.",
        "Add 2 and 3 if it rains.",
        "Add 2 and 3. Then double it.",
        "Which flights go to Paris?",
        "Tell me a joke.",
    ],
)
def test_no_tool_is_run_on_a_guess(llm, question):
    answer = Agent(llm, OWN_TOOLS).run(question)
    assert answer.stop_reason == "refusal" and len(answer.steps) == 1
