"""`<think>` in a reply's text is kept apart from the answer."""

import random
from itertools import pairwise

import pytest

from helloagents_lite import LLMError, Message

THOUGHTS = [
    ("<think>\nNot 56.\n</think>\n\n54", "Not 56.", "54"),
    ("\n<think></think>五十四", "", "五十四"),
    ("<think>a</think>Write </think> to close it.", "a", "Write </think> to close it."),
]
UNOPENED = [
    ("Not 56.\n</think>\n\n54", "Not 56.", "54"),
    ("不是56。</think>54", "不是56。", "54"),
    ("</think>54", "", "54"),
]
MENTIONS = [
    "Models write <think>this</think> first.",
    "It ends with </think>, and then the answer comes.",
    "模型用</think>结束思考。",
    "Like so:\n```\n</think>\n```",
    '{"text": "done.</think>"}',
    "<thin ice> 1 < 2 <",
]


def in_pieces(provider, text, rng):
    cuts = sorted({0, len(text), *rng.choices(range(len(text) + 1), k=len(text) // 2)})
    provider.responses.clear()
    provider.streams(*({"content": text[a:b]} for a, b in pairwise(cuts)))


@pytest.mark.parametrize(
    ("text", "thought", "answer"), THOUGHTS + UNOPENED + [(text, "", text) for text in MENTIONS]
)
def test_the_thought_and_the_answer_are_told_apart(provider, text, thought, answer):
    reply = provider.replies(text).llm().chat("Hello")
    assert (reply.reasoning, reply.content) == (thought, answer)


def test_a_stream_shows_the_answer_alone_however_it_is_split(provider):
    llm, rng = provider.llm(), random.Random(0)
    for text, *_, answer in (THOUGHTS + [(text, text) for text in MENTIONS]) * 5:
        in_pieces(provider, text, rng)
        assert "".join(llm.stream("Hello")) == answer


def test_the_answer_still_comes_piece_by_piece(provider):
    provider.streams(*({"content": text} for text in ["<th", "ink>a</th", "ink>\n", "5", "4"]))
    assert list(provider.llm().stream("Hello")) == ["5", "4"]


def test_a_client_learns_that_its_server_opens_the_thought(provider):
    llm = provider.streams(*({"content": t} for t in ["Not 56.", "</th", "ink>", "5", "4"])).llm()
    pieces = []
    assert llm.chat("Hello", on_text=pieces.append).content == "54"
    assert pieces == ["Not 56.", "\n\n54"]
    assert list(llm.stream("Hello")) == ["5", "4"]
    assert llm.invoke("Hello", stop=["56", "4"]) == "5" and "stop" not in provider.bodies[-1]
    provider.responses.clear()
    provider.streams({"content": "No thought"})
    assert list(llm.stream("Hello")) == ["No thought"]


@pytest.mark.parametrize("finish", ["stop", "length"])
def test_an_unclosed_thought_is_no_answer(provider, finish):
    llm = provider.replies("<think>Is it 56", finish).llm()
    reply = llm.chat("Hello")
    assert (reply.reasoning, reply.content, reply.finish_reason) == ("Is it 56", "", "length")
    with pytest.raises(LLMError, match="before its answer"):
        next(llm.stream("Hello"))


def test_a_stop_word_applies_to_the_answer_only(provider):
    provider.replies("<think>Next comes ")  # The server stopped inside the thought.
    provider.replies("<think>Next comes END.</think>Go END on")
    assert "".join(provider.llm().stream("Hello", stop="END")) == "Go "
    assert ["stop" in body for body in provider.bodies] == [True, False]


def test_a_thought_goes_back_only_with_its_tool_calls(provider):
    text, calls = (
        "<think>\nLook it up.\n</think>\n\nWait.",
        [{"id": "a", "function": {"name": "f"}}],
    )
    llm = provider.replies(text, tool_calls=calls).replies(text).llm()
    calling, answering = llm.chat("Hello"), llm.chat("Hello")
    assert (calling.to_dict()["content"], answering.to_dict()["content"]) == (text, "Wait.")
    loaded = Message.from_dict(calling.to_dict())
    assert (loaded.reasoning, loaded.content) == ("Look it up.", "Wait.")
