"""The mock's replies for chapter 8.

Each rule works from the text that it is sent. A fact or a passage that is missing from the request
is missing from the reply too. A message in Chinese is answered in Chinese. The mock sends a rule's
answer only if the rule has `read` the whole request, so it knows only the lessons' own prompts.
The milestone's rule, in guidebook/milestone.py, accepts any system prompt.
"""

import json
import re
from typing import NamedTuple

from guidebook.milestone import help_desk

from helloagents_lite.course import Call, Request, world

CHINESE = re.compile(r"[\u4e00-\u9fff]")

# Lesson 8.1

EXTRACT_PROMPT = """List the lasting facts about the user in this message, if there are any.
Write each as one sentence that starts with "The user".
Importance is from 0 (trivia) to 1 (health or safety)."""
EXAMPLES = [
    "Hello!",
    '{"facts": []}',
    "I have a dog.",
    '{"facts": [{"text": "The user has a dog.", "importance": 0.4}]}',
]
JUDGE_PROMPT = """Compare two facts. Reply with one word.
same: they mean the same.
replaces: the new fact makes the old one untrue.
different: both can be true.

Old: The user is 30 years old.
New: The user is 31 years old.
Relation: replaces

Old: The user has a dog.
New: The user has a piano.
Relation: different

Old: The user cannot swim.
New: The user is unable to swim.
Relation: same"""
TOOLS_PROMPT = "Save lasting facts about the user with remember. Use recall before you give advice."
DISHES = {  # the usual dish, which we say has peanuts, and another
    "Beijing": ("cold noodles with peanut sauce", "roast duck"),
    "Shanghai": ("peanut rice balls", "soup dumplings"),
    "Chengdu": ("kung pao chicken with peanuts", "mushroom hot pot"),
    "Xi'an": ("peanut cakes", "hand-pulled noodles"),
    "Hangzhou": ("peanut brittle", "steamed fish"),
    "Guangzhou": ("peanut congee", "shrimp dumplings"),
}
CHINESE_DISHES = {
    "Beijing": ("花生酱凉面", "烤鸭"),
    "Shanghai": ("花生汤圆", "小笼包"),
    "Chengdu": ("放了花生的宫保鸡丁", "菌汤火锅"),
    "Xi'an": ("花生糕", "扯面"),
    "Hangzhou": ("花生酥", "清蒸鱼"),
    "Guangzhou": ("花生粥", "虾饺"),
}
FORMS = [  # the kind of fact, how the user says it, and how it is stored
    ("avoids", "I(?: am|['’]m) allergic to {}", "The user is allergic to {}."),
    ("avoids", "I (?:can['’]t|cannot) eat {}", "The user cannot eat {}."),
    ("eats", "I(?: am|['’]m) (?:not|no longer) allergic to {}", "The user is not allergic to {}."),
    ("home", "I (?:live in|(?:have )?moved to) {}", "The user lives in {}."),
    ("likes", "I (?:like|love) {}", "The user likes {}."),
    ("dislikes", "I (?:hate|don['’]t like|do not like) {}", "The user does not like {}."),
    ("avoids", "我对{}过敏", "用户对{}过敏。"),
    ("avoids", "我不能吃{}", "用户不能吃{}。"),
    ("eats", "我对{}不过敏", "用户对{}不过敏。"),
    ("home", "我(?:住在|搬到了?){}了?", "用户住在{}。"),
    ("likes", "我喜欢{}", "用户喜欢{}。"),
    ("dislikes", "我不喜欢{}", "用户不喜欢{}。"),
]
IMPORTANCE = {"avoids": 1.0, "eats": 1.0, "home": 0.6, "likes": 0.4, "dislikes": 0.4}
THING = (  # one or two words, or a few characters
    r"(?!(?:it|that|this|you|my|our|to|much|no\w*)\b)[a-z']+"
    r"(?: (?!(?:and|or|not|too|now|anymore)\b)[a-z]+)?"
    r"|(?:(?![什哪不了吗呢和])[一-鿿]){1,4}"
)
DINNER = rf"What should I eat(?: in {world.CITY})?|我?(?:在{world.CITY})?我?(?:应?该)?吃点?什么好?"
HOME = "Where do I live|我住在哪[里儿]?"


class Fact(NamedTuple):
    kind: str
    thing: str
    text: str


def read_facts(request: Request, kinds: str = "", thing: str = THING) -> list[Fact]:
    """Read facts of these kinds, or of all, as the user says them or as a memory recalls them."""
    request.read("Big news|As I said|That is all for today")
    facts = []
    for kind, said, stored in FORMS:
        if not kinds or kind in kinds.split():
            form = rf"{said}(?![?？])|(?:\[\d+\] )?{stored[:-1]}".replace("{}", f"({thing})")
            things = [found[1] or found[2] for found in request.read(form)]
            facts += [Fact(kind, each, stored.format(each)) for each in things]
    return facts


def extractor(request: Request) -> str | None:
    if not request.read(re.escape(EXTRACT_PROMPT), "system"):
        return None
    if [message.content for message in request.messages[1:-1]] != EXAMPLES:
        return None
    request.read(rf"\A{re.escape(EXAMPLES[2])}\Z", "user")
    request.read(r'Reply with one JSON object .*\n.*"required": \["text", "importance"\].*')
    request.read(f"{DINNER}|{HOME}")  # A question states no fact.
    facts = [{"text": f.text, "importance": IMPORTANCE[f.kind]} for f in read_facts(request)]
    return json.dumps({"facts": facts}, ensure_ascii=False)


def judge(request: Request) -> str | None:
    if not (request.read(re.escape(JUDGE_PROMPT)) and request.read("Old:|New:|Relation:")):
        return None
    if len(facts := read_facts(request)) != 2:
        return None
    (old, new), kinds = facts, {fact.kind for fact in facts}
    if old.text == new.text:
        return "same"
    if old.thing == new.thing and kinds in ({"avoids", "eats"}, {"likes", "dislikes"}):
        return "replaces"
    if kinds == {"home"}:
        return "replaces" if len(world.cities_in(f"{old.thing} {new.thing}")) == 2 else None
    stems = [set(re.findall(r"\b[a-z]{3}|[一-鿿]", fact.thing.lower())) for fact in facts]
    overlap = stems[0] & stems[1] or old.thing in new.thing or new.thing in old.thing
    return None if overlap else "different"


def tell_home(request: Request, chinese: bool) -> str | None:
    homes = dict.fromkeys(fact.thing for fact in read_facts(request) if fact.kind == "home")
    if len(homes) > 1 and re.search("moved|搬", request.text):
        return None
    if chinese:
        named = dict.fromkeys(world.CITIES.get(home, home) for home in homes)
        return f"你住在{'或'.join(named)}。" if homes else "我不知道。"
    return f"You live in {' or '.join(homes)}." if homes else "I do not know."


def suggest_a_dish(request: Request, question: str, chinese: bool) -> str | None:
    """Of all that may bear on a meal, the script can weigh only peanuts."""
    peanuts = {fact.kind for fact in read_facts(request, "avoids eats", "peanuts|花生")}
    notes = " ".join(found[0] for found in request.read(rf"city: {world.CITY}|nights: \d+"))
    homes = " ".join(fact.thing for fact in read_facts(request, "home"))
    cities = world.cities_in(question) or world.cities_in(notes) or world.cities_in(homes)
    if len(peanuts) > 1:
        return None
    if len(cities) != 1:
        return "你在哪座城市？" if chinese else "Which city are you in?"
    usual, other = (CHINESE_DISHES if chinese else DISHES)[cities[0]]
    if "avoids" not in peanuts:
        return f"尝尝{usual}吧。" if chinese else f"Try the {usual}."
    if chinese:
        return f"尝尝{other}吧，记得告诉服务员你对花生过敏。"
    return f"Try the {other}, and tell the waiter about your peanut allergy."


def assistant(request: Request) -> str | Call | list[Call] | None:
    request.read(re.escape(TOOLS_PROMPT), "system")
    request.read(r"Saved as fact \d+|Nothing has been saved yet", "tool")
    request.read(f"Context:|{DINNER}|{HOME}", "user")
    task = request.user.rpartition("\n")[2]
    latest = Request({"messages": [{"role": "user", "content": task}]})
    questions, news = latest.read(f"{DINNER}|{HOME}"), read_facts(latest)
    called, chinese = {call.name for call, _ in request.results}, bool(CHINESE.search(task))
    if len(questions) == 1:
        is_on_home = re.fullmatch(f"(?:{HOME})\\W*", question := questions[0][0], re.IGNORECASE)
        reply = (
            tell_home(request, chinese)
            if is_on_home
            else suggest_a_dish(request, question, chinese)
        )
    elif news and not questions:
        reply = read_facts(request) and ("记下了。" if chinese else "Noted.")
    else:
        return None
    if news and "remember" in set(request.tools) - called:
        return [Call("remember", fact=fact.text, importance=IMPORTANCE[fact.kind]) for fact in news]
    if questions and "recall" in set(request.tools) - called:
        return Call("recall", query=task)
    return reply or None


# Lessons 8.2 and 8.3

UNKNOWN = "The sources do not tell."
ANSWER_PROMPT = f"""Answer in one sentence, from the sources only.
End with the number of the source that you used, like this: The park opens at 8:00 [2].
If the sources do not hold the answer, reply: {UNKNOWN}"""
SEARCH_PROMPT = (
    "Answer from the documents, and cite the [source]. If a search fails, try other words."
)
# For these we have checked that a passage holds the answer just when it holds the keywords.
CHECKED = [
    "How big is the deposit for a bicycle on the City Wall?",
    "Is there wifi on train D41?",
    "Are there any thieves?",
    *[
        "酒店几点退房？",
        "自来水能直接喝吗？",
        "有小偷吗？",
        "哪里可以租自行车？",
        "火车上有无线网吗？",
    ],
]
UNCHECKED = (
    "[mock] This passage has the question's words. The script cannot tell if it answers it: "
)
UNCHECKED_IN_CHINESE = "[mock] 这段话含有问题里的词，但脚本无法判断它是否回答了问题："
SMALL_WORDS = re.compile(
    r"\b(?:a|an|and|any|are|at|can|do|does|for|how|i|in|is|it|much|my|of|on|the|there|to|what|when"
    r"|where|which)\b|什么|多少钱?|哪里|可以|[几吗呢的能有是要带我]"
)
IN_ENGLISH = {"租": "rent", "自行车": "bicycle", "猫": "pets", "小偷": "pickpockets"}
OTHER_WORDS = {"hire": "rent", "bike": "bicycle", "cat": "pets", "thieves": "pickpockets"}


def keywords(text: str) -> set[str]:
    for chinese, english in IN_ENGLISH.items():  # most of the guide is in English
        text = text.replace(chinese, f" {english} ")
    found = re.findall(r"[a-z0-9]+|[\u4e00-\u9fff]", SMALL_WORDS.sub(" ", text.lower()))
    return {OTHER_WORDS.get(word, word).removesuffix("s") for word in found}


def quote(question: str, sources: list[tuple[str, str]]) -> str | None:
    """The first paragraph that holds three quarters of the question's keywords."""
    wanted, chinese = keywords(question), CHINESE.search(question)
    opening = "资料里写道：" if chinese else ""
    if question not in CHECKED:
        opening = UNCHECKED_IN_CHINESE if chinese else UNCHECKED
    for label, text in sources:
        for paragraph in text.split("\n\n"):
            if wanted and len(wanted & keywords(paragraph)) >= 0.75 * len(wanted):
                return f"{opening}{paragraph.strip()} [{label}]"
    # It is in English for every question, because the lesson's prompt asks for these exact words.
    return UNKNOWN if question in CHECKED else None


def reader(request: Request) -> str | None:
    if not request.read(re.escape(ANSWER_PROMPT), "system"):
        return None
    if not (asked := request.read(r"Sources:\n((?s:\[1\] .*))\n\nQuestion: (.*)")):
        return None
    return quote(asked[0][2], re.findall(r"^\[(\d+)\] (.*)", asked[0][1], re.MULTILINE))


def searcher(request: Request) -> str | Call | None:
    """Searches with the question. If that gives no answer, tries once more with other words."""
    if "search_documents" not in request.tools:
        return None
    request.read(re.escape(SEARCH_PROMPT), "system")
    request.read("(?s:.+)", "tool")
    request.read(r"\A[^.。\n]+[?？]\Z", "user")  # A statement or an order is no query.
    if not request.results:
        return Call("search_documents", query=request.user)
    _, result = request.results[-1]
    answer = quote(request.user, re.findall(r"^\[(.+?)\] ([^\[]*)", result, re.MULTILINE))
    if answer in (UNKNOWN, None) and len(request.results) == 1:
        return Call("search_documents", query=" ".join(sorted(keywords(request.user))))
    return "资料里没有提到。" if answer == UNKNOWN and CHINESE.search(request.user) else answer


RULES = [help_desk, extractor, judge, reader, searcher, assistant]
