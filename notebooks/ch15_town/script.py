"""The mock's replies for chapter 15.

Each rule answers one of the prompts in `town_app/mind.py`, and reads only that request. So a
resident can say only what was recalled. The script passes news on word for word, between quotation
marks. A real model rewords it.
"""

import json
import re
import zlib
from collections import Counter

from town_app import mind
from town_app.memory import is_chinese
from town_app.people import cast

from helloagents_lite import Config, HelloAgentsLLM, Message
from helloagents_lite.course import Request
from helloagents_lite.memory.text import STOP_WORDS, words

PLACES = {
    "bakery": "bakery|面包房|面包店",
    "library": "library|图书馆",
    "teahouse": "tea ?house|茶馆",
    "garden": "garden|花园",
    "square": "square|广场",
    "pier": "pier|码头",
}
NUMERALS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split()  # noqa: SIM905
NAMES = "|".join(name for persona in cast() for name in persona.name.values())
MEMORY = re.compile(rf"^\d+\. (?:((?:{NAMES})\d*|Visitor|访客): )?(.*)$", re.M)
SIGHTING = re.compile(r"I saw (.+) at the \w+\.|我在.+见到(.+)。")
CLAUSE = re.compile(r".+?(?:[.!?,;]+(?:\s+|$)|[。！？，；]+|$)")
RUDE = re.compile(
    r"i hate you|shut up|you('re| are) (so )?(stupid|boring)|讨厌你|闭嘴|你真笨", re.I
)
THANKS = re.compile(r"\b(thanks|thank you|i like you)\b|谢谢|喜欢你", re.I)
MANNERS = re.compile(
    r"\b(?:hi|hello|hey|good (?:morning|afternoon|evening)|(?:good)?bye|thanks|thank you|ok|yes"
    r"|(?:nice|good) to (?:meet|see) you|see you|how are you|i like you|guess what)\b"
    r"|(?:[你您]|大家|早上|下午|晚上)好吗?|早安|再见|回头见|好久不见|谢谢你?|喜欢你|好的"
    rf"|(?<![a-z])(?:{NAMES})(?![a-z])",
    re.I,
)
LEAD_IN = re.compile(
    r"^(?:(?:did you (?:know|hear)|have you heard)(?! about| of| any)(?: that)?"
    r"|你知道吗|你?听说了吗)[\s,:?!，：？！]*",
    re.I,
)
QUESTION = re.compile(
    r"[?？]\s*$|[吗呢]\W*$|^(?:tell me|what|who|where|when|why|how|any)\b|什么|哪|谁|怎么", re.I
)
ASKING = re.compile(
    r"\b(?:have|has|heard?|know|about|tell|news?|anything|there|up|happen\w*|going|will|time)\b"
    r"|什么|时候|哪里|哪儿|知道|听说|怎么样?|新鲜事|新闻|消息|最近|几点|没有|[你有吗呢的了在是谁事]",
    re.I,
)
ABOUT_YOU = re.compile(r"\b(?:who are you|your name|about yourself)\b|你是谁|你叫什么", re.I)
SAYINGS = {
    "news": (
        ["Have you heard? “{}”", "Listen to this: “{}”", "Between us: “{}”"],
        ["听说了吗？“{}”", "跟你说：“{}”", "悄悄告诉你：“{}”"],
    ),
    "chat": (["Good to see you."], ["见到你真好。"]),
    "self": (["I am {}."], ["我是{}。"]),
    "noted": (["“{}” That is news to tell."], ["“{}”这事得跟大家说说。"]),
    "answer": (["This is what I know: “{}”"], ["我知道的是：“{}”"]),
    "hearsay": (["I had it from {1}: “{0}”"], ["我是听{1}说的：“{0}”"]),
    "unknown": (["I have heard nothing about that."], ["这事我没听说过。"]),
    "hurt": (["That was unkind. Good day."], ["这话真伤人。不聊了。"]),
    "insight": (
        ["{0} is good company, and I can look for {0} at the {1} tomorrow at 16:00."],
        ["和{0}很聊得来，明天下午四点可以去{1}找{0}。"],
    ),
}


def answers(prompt):
    """Make a rule of a function from the last message to the reply's fields."""

    def make_rule(reply_to):
        def rule(request: Request) -> str | None:
            if request.body["messages"][:-1] == prompt:
                return json.dumps(reply_to(request.user), ensure_ascii=False)
            return None

        return rule

    return make_rule


def phrase(text: str, kind: str, *values: str) -> str:
    """One of the ways to say something. The same prompt always gets the same one."""
    choices = SAYINGS[kind][bool(re.search("^你是.*请说中文。$", text, re.M))]
    return choices[zlib.crc32(text.encode()) % len(choices)].format(*(v[:250] for v in values))


def is_statement(clause: str) -> bool:
    """Take away greetings and names. What is left must say something, and not ask it."""
    rest = MANNERS.sub(" ", clause).strip()
    size = len(re.findall(r"\w", rest)) // 2 if is_chinese(rest) else len(topic(rest))
    is_about_someone = rest == clause.strip() or not MANNERS.search(re.sub(NAMES, "", clause))
    return size >= (1 if is_about_someone else 2) and not QUESTION.search(rest)


def news_in(line: str) -> str:
    """From the player, any statement counts."""
    clauses = [
        LEAD_IN.sub("", clause).rstrip("?？") if LEAD_IN.match(clause) else clause
        for clause in CLAUSE.findall(line)
    ]
    return "".join(c for c in clauses if is_statement(c) and not RUDE.search(c)).strip(" ,，")


def gist(teller: str, text: str) -> str:
    """The news in a memory. A resident has put it between quotation marks."""
    if teller in ("Visitor", "访客"):
        return news_in(text) or text
    return text.partition("“")[2].rpartition("”")[0] or text


def place_in(text: str) -> str | None:
    return next((place for place, names in PLACES.items() if re.search(names, text, re.I)), None)


def hour_in(text: str) -> int | None:
    """18:00, 6 pm, at 6, 六点 and tonight. In the town's day, 1 to 6 can only be afternoon."""
    text = re.sub(
        r"十[一二]?(?=点)|[一二三四五六七八九](?=点)", _digits, text.replace("两点", "2点")
    )
    found = re.search(r"(?<![\d:])(\d\d?)(?::\d\d|\s*[ap]m\b|点)|\bat (\d\d?)\b", text, re.I)
    is_late = re.search(r"\d\s*pm\b|tonight|evening|晚|下午", text, re.I)
    if not found:
        return 18 if is_late else 12 if re.search(r"\bnoon|中午", text) else None
    hour = int(found[1] or found[2])
    hour += 12 if hour < 7 or (is_late and hour < 12) else 0
    return hour if hour <= 20 else None


def _digits(numeral: re.Match[str]) -> str:
    return str(NUMERALS.index(numeral[0]) + 1)


def topic(text: str) -> set[str]:
    """The words that a question is about."""
    return set(words(ASKING.sub(" ", text), singles=False)) - STOP_WORDS


def kind_of(line: str) -> str:
    if news := news_in(line):
        return "event" if place_in(news) and hour_in(news) else "news"
    if RUDE.search(line):
        return "insult"
    clauses = (MANNERS.sub(" ", clause).strip() for clause in CLAUSE.findall(line))
    if any(QUESTION.search(clause) and words(clause) for clause in clauses):
        return "question"
    return "thanks" if THANKS.search(line) else "greeting"


@answers(mind.LISTEN)
def listen(text):
    return {"kind": kind_of(text)}


def reply_to_visitor(text):
    """Answer a question from the memory that shares most words with it."""
    heard = text.rpartition("\nVisitor: ")[2]
    kind, memories = kind_of(heard), MEMORY.findall(text)
    if kind in ("news", "event"):
        return {"say": phrase(text, "noted", news_in(heard))}
    if ABOUT_YOU.search(heard):
        return {"say": phrase(text, "self", re.search(r"^(?:You are |你是)(\w+)", text, re.M)[1])}
    if kind != "question":
        return {"say": phrase(text, "hurt" if kind == "insult" else "chat")}
    if asked := topic(re.sub(rf"^(?:\W|{MANNERS.pattern})*", "", heard, flags=re.I)):
        shared = {memory: len(asked & set(words(gist(*memory)))) for memory in memories}
        memories = sorted(filter(shared.get, shared), key=lambda memory: -shared[memory])
    if not memories:
        return {"say": phrase(text, "unknown")}
    teller, memory = memories[0]
    return {"say": phrase(text, "hearsay" if teller else "answer", gist(teller, memory), teller)}


def bare_persona(request: Request) -> str | None:
    """The lesson's first try, which has no examples and no memories."""
    if re.fullmatch(r"(?:You are |你是).*\nVisitor: .*", request.text):
        return reply_to_visitor(request.text)["say"]
    return None


@answers(mind.RETELL)
def retell(text):
    return {"memory": 1, "say": phrase(text, "news", gist(*MEMORY.findall(text)[0]))}


@answers(mind.PLAN)
def plan(text):
    place, hour = place_in(text), hour_in(text)
    day = "tomorrow" if re.search(r"tomorrow|明[天晚早]", text, re.I) else "today"
    return {"place": place if place and hour else "elsewhere", "day": day, "hour": hour or 0}


@answers(mind.REFLECT)
def reflect(text):
    """Think well of whoever appears in the most memories, and note where they were last seen."""
    about, last_seen = {}, {}
    for number, (teller, memory) in enumerate(MEMORY.findall(text), 1):
        if teller:
            about[number] = teller
        elif found := SIGHTING.fullmatch(memory):
            about[number] = found[1] or found[2]
            last_seen[about[number]] = place_in(memory) or "square"
    for name, _ in Counter(about.values()).most_common():
        if place := last_seen.get(name):
            place = PLACES[place].split("|")[1] if is_chinese(name) else place
            evidence = [number for number in about if about[number] == name]
            return {"evidence": evidence, "insight": phrase(text, "insight", name, place)}
    return {"evidence": [], "insight": ""}


@answers(mind.COMPARE)
def compare(text):
    """The script knows no synonyms: the same news has the same key words."""
    first, second = (set(words(news_in(line[3:]))) - STOP_WORDS for line in text.split("\n"))
    return {"same": first == second}


RULES = [
    listen,
    answers(mind.ANSWER)(reply_to_visitor),
    retell,
    plan,
    reflect,
    compare,
    bare_persona,
]


class Direct(HelloAgentsLLM):
    """The same replies with no HTTP server in between, which makes a whole day much quicker."""

    def __init__(self, *rules):
        super().__init__(config=Config(model="script", base_url="http://127.0.0.1", api_key="none"))
        self.rules, self.prompts = [*rules, *RULES], []

    def chat(self, messages, tools=None, **options):
        request = Request({"messages": list(messages), **options})
        self.prompts.append(request.user)
        replies = (reply for rule in self.rules if (reply := rule(request)) is not None)
        return Message("assistant", next(replies, "[mock] No rule covers this."))
