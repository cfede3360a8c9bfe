"""What the client sends, seen from a loopback stand-in."""

import pickle

import pytest
from pydantic import BaseModel

from helloagents_lite import Config, HelloAgentsLLM, LLMError, Message, ParseError
from helloagents_lite.course.lesson import CappedLLM

HELLO = [{"role": "user", "content": "Hello"}]


def test_only_the_model_and_messages_are_sent_by_default(provider):
    assert provider.replies("Hi").llm().chat("Hello", tools=[]).content == "Hi"
    assert provider.bodies == [{"model": "demo", "messages": HELLO}]
    assert provider.headers[0]["Authorization"] == f"Bearer {provider.key}"


def test_options_come_after_the_extra_body(provider):
    extra = {"enable_thinking": False, "temperature": 1}
    llm = HelloAgentsLLM(config=Config(model="demo", base_url=provider.url, extra_body=extra))
    provider.replies("Hi")
    llm.invoke([Message("user", "Hello")], temperature=0, seed=None, extra_body={"top_k": 5})
    options = {"enable_thinking": False, "temperature": 0, "top_k": 5}
    assert provider.bodies == [{"model": "demo", "messages": HELLO, **options}]


def test_with_options_makes_a_client_that_always_sends_them(provider):
    llm = provider.replies("Hi").llm()
    cold = llm.with_options(temperature=0, extra_body={"top_k": 5}).with_options(seed=1)
    assert (llm.options, cold.options) == ({}, {"temperature": 0, "top_k": 5, "seed": 1})
    list(cold.stream("Hello", temperature=1, seed=None, extra_body={"min_p": 0}))
    sent = provider.bodies[0]
    assert [sent.get(name) for name in ("temperature", "top_k", "seed", "min_p")] == [1, 5, None, 0]
    assert llm.usage["calls"] == 1
    pickle.loads(pickle.dumps(cold)).invoke("Hello")
    assert provider.bodies[1] == {"model": "demo", "messages": HELLO, **cold.options}


def test_a_lessons_cap_counts_retries_and_copies(provider):
    llm = CappedLLM(provider.responds({}, 500).replies("Hi").llm().config, 3)
    assert llm.invoke("Hello") == llm.with_options(seed=1).invoke("Hello") == "Hi"
    with pytest.raises(LLMError, match="cap of 3"):
        llm.with_options(seed=2).invoke("Hello")
    assert len(provider.bodies) == 3


def test_refused_options_are_renamed_or_left_out(provider, caplog):
    provider.responds({"error": "max_tokens is unsupported: use max_completion_tokens"}, 400)
    provider.responds({"error": "temperature: only the default is accepted"}, 400)
    provider.replies("Hi").llm().invoke("Hello", max_tokens=9, temperature=0, seed=1)
    kept = {"max_completion_tokens": 9, "seed": 1}
    assert provider.bodies[-1] == {"model": "demo", "messages": HELLO, **kept}
    assert "temperature" in caplog.text


def test_an_option_out_of_range_stays_an_error(provider):
    provider.responds({"error": "temperature must be at most 2"}, 400).replies("Hi")
    with pytest.raises(LLMError, match="at most 2"):
        provider.llm().invoke("Hello", temperature=20)


def test_half_an_emoji_in_a_prompt_is_replaced(provider):
    provider.replies("Hi").llm().invoke("a\ud83d b\ud83d\ude00")
    assert provider.bodies[0]["messages"][0]["content"] == "a\ufffd b😀"


def test_a_local_server_never_gets_the_openai_key_or_a_proxy(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer sk-for-openai")
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    assert HelloAgentsLLM("demo", base_url=provider.replies("Hi").url).invoke("Hello") == "Hi"
    assert "sk-for-openai" not in str(provider.headers[0])


def test_usage_adds_up(provider):
    llm = provider.replies("Hi", usage={"prompt_tokens": 7, "completion_tokens": 2}).llm()
    assert llm.chat("a").usage == {"prompt": 7, "completion": 2, "total": 9}
    llm.invoke("b")
    assert llm.usage == {"calls": 2, "prompt": 14, "completion": 4, "total": 18}


def test_usage_has_what_else_the_server_reports(provider):
    usage = {
        "prompt_tokens": 7,
        "completion_tokens": 2,
        "total_tokens": 50,
        "prompt_tokens_details": {"cached_tokens": 4},
        "completion_tokens_details": {"reasoning_tokens": 0},
    }
    counted = provider.replies("Hi", usage=usage).llm().chat("Hello").usage
    assert counted == {"prompt": 7, "completion": 2, "total": 50, "cached": 4, "reasoning": 0}


def test_a_refused_stop_word_is_applied_by_the_client(provider):
    provider.responds({"error": {"message": "Unsupported parameter: 'stop'"}}, 400)
    provider.replies("Action: a[b]\nObservation: invented")
    assert provider.llm().invoke("Hello", stop=["\nObservation"]) == "Action: a[b]"
    assert ["stop" in body for body in provider.bodies] == [True, False]


def test_refused_stream_options_are_dropped(provider):
    provider.responds({"detail": [{"loc": ["body", "stream_options"]}]}, 422)
    assert list(provider.streams({"content": "Hi"}).llm().stream("Hello")) == ["Hi"]
    assert ["stream_options" in body for body in provider.bodies] == [True, False]


def test_another_providers_field_is_dropped_when_refused(provider):
    history = [*HELLO, {"role": "assistant", "content": "Hi", "reasoning_content": "hm"}, *HELLO]
    provider.responds({"message": "property 'reasoning_content' is unsupported"}, 400)
    assert provider.replies("Again").llm().invoke(history) == "Again"
    assert provider.bodies[1]["messages"][1] == {"role": "assistant", "content": "Hi"}
    assert history[1]["reasoning_content"] == "hm"


def test_a_refusal_is_not_sent_again(provider):
    with pytest.raises(LLMError, match="stream_options"):
        provider.responds({"error": "stream_options"}, 400).llm().invoke("Hello")
    assert len(provider.bodies) == 1


def test_a_silently_cut_prompt_gets_a_warning(provider):
    llm = provider.replies("Hi", usage={"prompt_tokens": 4096}).llm()
    with pytest.warns(UserWarning, match="OLLAMA_CONTEXT_LENGTH"):
        llm.invoke("word " * 20_000)


class Trip(BaseModel):
    city: str
    days: int


def test_extract_sends_the_problem_back(provider):
    provider.replies('{"city": "成都", "days": "many"}').replies(
        'Sure: {"city": "成都", "days": 2}'
    )
    question = [dict(HELLO[0])]
    assert provider.llm().extract(question, Trip) == Trip(city="成都", days=2)
    assert '"days"' in provider.bodies[0]["messages"][0]["content"]
    assert "days: Input should be a valid integer" in provider.bodies[1]["messages"][-1]["content"]
    assert question == HELLO


def test_extract_gives_up_with_the_last_reply(provider):
    with pytest.raises(ParseError, match="No idea"):
        provider.replies("No idea").llm().extract("Hello", Trip)
    assert len(provider.bodies) == 3


def test_a_pydantic_object_inside_a_message_is_sent_as_json(provider):
    provider.replies("Hi").llm().invoke([HELLO[0] | {"trip": Trip(city="成都", days=2)}])
    assert provider.bodies[0]["messages"][0]["trip"] == {"city": "成都", "days": 2}
    assert provider.headers[0]["Content-Type"] == "application/json"


def test_a_redirect_is_followed(provider):
    provider.responds("", 307, {"Location": f"{provider.url}/moved"}).replies("Hi")
    assert provider.llm().invoke("Hello") == "Hi" and provider.bodies[0] == provider.bodies[1]
