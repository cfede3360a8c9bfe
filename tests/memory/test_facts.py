from fractions import Fraction

import pytest

from helloagents_lite import Agent, HelloAgentsError
from helloagents_lite.course import Call, Mock
from helloagents_lite.memory import Memory

DAY = 24 * 3600


def texts(facts):
    return [fact.text for fact in facts]


def test_it_finds_facts_in_english_and_chinese():
    memory = Memory()
    for text in ["The user is allergic to peanuts.", "用户不吃辣", "The user lives in Beijing."]:
        memory.add(text)
    assert texts(memory.search("any peanut?")) == ["The user is allergic to peanuts."]
    assert texts(memory.search("这个菜很辣", 1)) == ["用户不吃辣"]
    assert memory.search("Where is the station?") == memory.search("") == []
    assert len(memory) == 3


def test_a_repeat_is_merged_but_a_different_sign_is_not():
    memory = Memory(clock=iter(range(9)).__next__)
    first = memory.add("Likes  tea.", importance=0.9)
    assert memory.add("likes tea", importance=0.1) == first
    assert [fact[1:4] for fact in memory] == [("Likes  tea.", 0.9, 1)]
    for text in ["It is -5", "It is 5", "Knows C++", "Knows C#"]:
        memory.add(text)
    assert len(memory) == 5


def test_replacing_is_all_or_nothing():
    memory = Memory()
    old = memory.add("Lives in Beijing")
    memory.add("Lives in Chengdu", replaces=old)
    with pytest.raises(HelloAgentsError, match="no fact 1"):
        memory.add("Lives in Xi'an", replaces=old)
    assert texts(memory) == texts(memory.search("lives Beijing")) == ["Lives in Chengdu"]


def test_a_fact_keeps_its_importance_unless_a_new_one_is_given():
    memory = Memory()
    remember = memory.tools()[0]
    memory.add("Allergic to peanuts", importance=1)
    memory.add("Allergic to nuts", replaces=1)
    remember(fact="Allergic to nuts and shrimp", replaces=2)
    memory.add("Owns a cat", importance=0)
    memory.add("Owns a dog", replaces=4)
    memory.add("owns a dog")
    memory.add("Likes tea")
    assert [fact.importance for fact in memory] == [1, 0, 0.5]
    memory.add("Was never allergic", importance=0, replaces=3)
    memory.add("Owns a dog", replaces=6)  # one that is known already
    assert [fact[1:3] for fact in memory] == [("Owns a dog", 0.5), ("Was never allergic", 0)]


def test_recency_and_importance_decide_between_equal_matches_only():
    now = [0]
    memory = Memory(clock=lambda: now[0])
    memory.add("hotel red", importance=1)
    memory.add("hotel green", importance=0)
    memory.add("hotel blue", importance=0.2)
    now[0] = 90 * DAY
    memory.add("hotel white", importance=0)
    assert [t.split()[1] for t in texts(memory.search("hotel"))] == [
        "red",
        "white",
        "blue",
        "green",
    ]
    assert texts(memory.search("green hotel", 1)) == ["hotel green"]


def test_forget_takes_a_hit_an_id_or_the_text_and_ids_are_not_reused():
    memory = Memory()
    ids = [memory.add(text) for text in ["tea", "rice", "duck"]]
    assert memory.forget(memory.search("tea")[0]) and memory.forget("Rice.")
    assert memory.forget(ids[2]) and not memory.forget(ids[2]) and not memory.forget("%")
    assert len(memory) == 0 and memory.search("tea rice duck") == []
    assert memory.add("pear") not in ids


def test_the_context_has_important_facts_that_share_no_word():
    memory = Memory()
    memory.add("Allergic to\npeanuts", importance=1)
    memory.add("Has dinner early", importance=0.1)
    memory.add("Owns a cat")
    assert (
        memory.context("Dinner? " * 9_000, k=1) == "[2] Has dinner early\n[1] Allergic to peanuts"
    )


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda memory: memory.add("  "), HelloAgentsError),
        (lambda memory: memory.add("x" * 10_001), HelloAgentsError),
        (lambda memory: memory.add(b"tea"), TypeError),
        (lambda memory: memory.add("tea", importance=float("nan")), ValueError),
        (lambda memory: memory.add("tea", importance=Fraction(1), replaces=1), HelloAgentsError),
        (lambda memory: memory.search("x" * 5_001), HelloAgentsError),
        (lambda memory: memory.search("tea", -1), ValueError),
    ],
)
def test_bad_input_is_refused_and_loses_nothing(call, error):
    memory = Memory()
    memory.add("kept")
    with pytest.raises(error):
        call(memory)
    assert texts(memory) == ["kept"]


def test_one_agent_saves_and_another_recalls_and_forgets(tmp_path):
    def rule(request):
        if request.results:
            return request.results[-1][1]
        if request.user == "save":  # side by side, so on several threads
            return [Call("remember", fact=f"Likes dish {n}", replaces=0) for n in range(8)]
        return Call("recall", query="7") if request.user == "ask" else Call("forget", number=1)

    with Mock([rule]) as mock:
        with Memory(tmp_path / "m.sqlite") as memory:
            Agent(mock.llm, tools=memory.tools()).run("save")
        with Memory(tmp_path / "m.sqlite") as memory:
            agent = Agent(mock.llm, tools=memory.tools())
            assert agent.run("ask").splitlines()[0].endswith("Likes dish 7")
            assert agent.run("drop") == "Forgotten."
            assert len(memory) == 7
