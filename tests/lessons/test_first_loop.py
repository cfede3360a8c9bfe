"""Chapter 1's hand-written loop, on scripted replies that the lesson's own script never gives."""

from pathlib import Path

import pytest

from helloagents_lite import course

LESSON = Path(__file__).parents[2] / "notebooks/ch01_agents/agents.ipynb"
definitions = course.load(Path(__file__).with_name("lesson_definitions.py")).definitions
CALL = '{"name": "weather", "arguments": {"city": "Chengdu", "day": "today"}}'


def run(*replies):
    def model(request):
        return replies[sum(message.role == "assistant" for message in request.messages)]

    town = dict.fromkeys(["TOWN", "SQUARES", "TOWNS", "COST"])
    with course.Mock([model]) as mock:
        return definitions(LESSON, "travel_agent", **town).travel_agent("Rain?", mock.llm)


@pytest.mark.parametrize("text", [CALL, f"Let me look.\n```json\n{CALL}\n```", CALL[:30]])
def test_a_call_written_as_text_is_asked_for_again(text):
    messages = run(text, course.Call("weather", city="Chengdu", day="today"), "Yes.")
    assert [message.get("content") for message in messages[2:]] == [
        text,
        "No tool ran. Call it as in the example.",
        None,
        "Chengdu today: rain, 17 °C",
        "Yes.",
    ]


def test_a_call_written_as_text_is_never_the_answer():
    assert run(*[CALL] * 5)[-1]["content"] == "Stopped after 5 steps."
