"""Answer matching and tool-call matching."""

import itertools
import random

import pytest

from helloagents_lite.evaluation import answers_match, last_number, match_calls


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("$1,234.50", 1234.5),
        ("1234", "1,234"),
        (" ４２。", "42"),
        ("42.", 42),
        ("¥ 55", "55 元"),
        ("−3", -3),
        ("0.00001", 1e-5),
        ("Sea gull.", "seagull"),
        ("“成都”。", "成都"),
        ("xian；成都", "Xi'an, 成都"),
        ("1.0, 2", [1, 2]),
        ("007", "007"),
        ("true", True),
        ("?", "?"),
        *((dressed, "18") for dressed in ["**18**.", "`18`", "[18]", "18!", "“18”", "_18_"]),
        *((latex, "18") for latex in [r"$\boxed{18}$", r"\(18\)", r"\$18", "```\n18\n```"]),
        ("<think>Is it 17?</think>\n18", "18"),
        ("18", "(18)"),
        ("**18** km", "18km"),
        ("**Xi'an**, **Wuhan**", "Xian, Wuhan"),
        ("Xi'an\nWuhan", ["Xi'an", "Wuhan"]),
        ("100,200", "100, 200"),
        ("1,000 km, 2,000 km", "1000 km, 2000 km"),
        ("St Louis MO", "St. Louis, M.O."),
        ("May 1 2025", "May 1, 2025"),
        ("2025年3月4日", "2025-03-04"),
        ("《红楼梦》", "红楼梦"),
        ("马可·波罗", "马可波罗"),
        ("Wuhan (Hubei)", "Wuhan, Hubei"),
        ("covid 19", "COVID-19"),
        ("2 – 4 天", "2-4天"),
        ("0.75", "3/4"),
        (r"\frac{3}{4}", "¾"),
        ("2.5万元", "25000"),
        ("$1.5 million", 1_500_000),
        ("x²", "x^2"),
        ("H₂O", "H2O"),
        ("40%", "40"),
        ("0.5", "50%"),
        ("3.50 kg", "3.5kg"),
        ("3万米", "30000米"),
        ("60 km/h.", "60km/h"),
        ("README.MD", "readme.md"),
        ("St.Louis", "St. Louis"),
        ("约翰•史密斯", "约翰·史密斯"),
        ("1. Wuhan\n2. Xi'an", "Wuhan, Xian"),
        *((dressed, "18") for dressed in ["## 18", "<b>18</b>", "«18»", r"\boxed{\text{18}}"]),
        (r"\boxed{1{,}200}", "1200"),
        (r"$2\sqrt{3}$", "2√3"),
        (r"45^\circ", "45°"),
        ("B)", "B"),
        ("- Wuhan\n- Xi'an", "Wuhan, Xian"),
        ("{18}", "18"),
        ("18\u200b", "18"),
    ],
)
def test_these_answers_match(answer, reference):
    assert answers_match(answer, reference)


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("It is 42", "42"),
        ("4,2", "42"),
        ("7", "007"),
        ("5°C", "-5°C"),
        ("15 hours", "1.5 hours"),
        ("b, a", "a, b"),
        ("a", "a, b"),
        ("1, 23", "12, 3"),
        ("C", "C#"),
        ("", "?"),
        ("", 0),
        *(
            (a, "18")
            for a in [">18", "≈18", "-18", "1/8", "1:8", "1 8", "1-8", "18万", "1⁸", "√18"]
        ),
        *(("18", b) for b in ["1/8", "1:8", "1 8", "1*8", "1_8", "18!", "18'", "18+", "1(8)"]),
        ("€5", "5元"),
        ("5%", "$5"),
        ("0.5%", "0.5"),
        ("0.5", "0.5%"),
        ("5 km", "5"),
        ("5 km", "5 kg"),
        ("0.33...", "0.33"),
        ("xy-1", "xy1"),
        ("y'", "y"),
        ("5000米", "5千克"),
        ("11/2", "1½"),
        ("2/4", "1/2"),
        ("B", "B+"),
        ("102", "10₂"),
        ("ab", "a-b"),
        ("x", "-x"),
        ("1+2*3", "(1+2)*3"),
        ("2**3**4", "234"),
        ("(0, 1)", "[0, 1]"),
        ("f(x)", "f'(x)"),
        ("a = b", "a != b"),
        ("Python 3.1", "Python 3.10"),
        ("10.0.11.1", "10.0.1.11"),
        ("气温5度", "气温-5度"),
        ("5 km", ".5 km"),
        ("<think>18", "18"),
        ("9007199254740993", "9007199254740992"),
    ],
)
def test_these_do_not(answer, reference):
    assert not answers_match(answer, reference)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("So 3 tickets cost $1,250.50.", 1250.5),
        ("It fell to -4", -4),
        ("10-4", 4),
        ("答案是-３。", -3),
        ("1,2345", 2345),
        ("about .5", 0.5),
        ("Done.5", 5),
        ("none", None),
        ("It covers 40 km²", 40),
        ("9.8 m/s^2", 9.8),
        ("3 kg of CO2", 3),
        ("We lost −¥2,500", -2500),
        ("$-7", -7),
        ("6 millionaires", 6),
        ("RMB100", 100),
        ("2.5E-3 seconds", 0.0025),
        ("一共 1.2 亿人", 120_000_000),
        ("走了5千米", 5),
        ("$4 million.", 4_000_000),
        ("零点是负3", -3),
        ("so **-3/4**", -0.75),
        (r"\boxed{\frac{1}{4}}", 0.25),
        (r"-\frac{1}{4}", -0.25),
        (r"\boxed{12{,}500}", 12500),
        ("全程3万米", 30000),
        ("放出5千焦", 5),
        ("2 hundred thousand", 200_000),
        ("零下5度", -5),
        ("so 3 / 4", 0.75),
        *((text, None) for text in ["3,5 kg", "1 200 km", "$2.5B", "3分之1", "2025年3月4日"]),
        *((text, None) for text in [r"3\sqrt{2}", r"2\pi"]),
        ("8<think>or 9</think>", 8),
        *((text, None) for text in ["at 12:30", "on 2025-03-04", "2¹⁰", "3×10^8", "v 1.2.3"]),
        *((text, None) for text in ["1万2", "2½", "√2", "1/0", "$5k", "2**10"]),
    ],
)
def test_the_last_number(text, number):
    assert last_number(text) == number


def test_any_number_is_read_back_and_any_text_matches_itself():
    chance = random.Random(0)
    for _ in range(500):
        number = round(chance.uniform(-1e7, 1e7), chance.randint(0, 3))
        assert last_number(f"3 steps give {number:,}.") == number
        assert answers_match(f"${number:,}", number) and not answers_match(number + 1, number)
        junk = "".join(chance.choices("01-.,;$e元 a?٣²", k=chance.randint(0, 9)))
        assert answers_match(junk, junk)
        assert isinstance(last_number(junk), float | None)


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


WEATHER = [{"weather": {"city": ["New York", "纽约"], "days": [1, ""]}}]
BOOK = [{"book": {"who": [[{"name": ["Li"], "meal": ["", "none"]}]]}}]


@pytest.mark.parametrize(
    ("calls", "expected", "tools", "reason"),
    [
        ([call("weather", city="new-york")], WEATHER, True, ""),
        ([call("weather", city="纽约", days=1.0)], WEATHER, True, ""),
        ([call("weather", city="Paris")], WEATHER, True, "weather: city is 'Paris', not one of"),
        ([call("weather", city="纽约", days=True)], WEATHER, True, "weather: days is True"),
        ([call("weather", city="纽约", days="1")], WEATHER, True, "weather: days is '1'"),
        ([call("weather")], WEATHER, True, "weather: city is missing"),
        ([call("weather", city="纽约", unit="C")], WEATHER, True, "weather: unit was not expected"),
        ([], WEATHER, False, "missing a call to weather"),
        ([call("weather", city="纽约")] * 2, WEATHER, False, "an extra call to weather"),
        ([], [], True, ""),
        ([call("book", who=[{"name": "LI"}])], BOOK, True, ""),
        ([call("book", who=[{"name": "Li", "meal": "fish"}])], BOOK, True, "book: who is"),
        ([call("weather", city="C")], [{"weather": {"city": "Chengdu"}}], True, "weather: city"),
    ],
)
def test_calls(calls, expected, tools, reason):
    match = match_calls(calls, expected)
    assert (match.tools, match.arguments, bool(match)) == (tools, not reason, not reason)
    assert match.reason.startswith(reason) and bool(match.reason) == bool(reason)


@pytest.mark.parametrize(
    ("given", "wanted", "same"),
    [
        ("3*190", "3 * 190", True),
        ("May 1 2025", "May 1, 2025", True),
        ("3 - 190", "3 * 190", False),
        ("2^3", "23", False),
        ("-33.9, 18.4", "33.9, 18.4", False),
        ("../notes", "./notes", False),
        ("/a/bc", "/ab/c", False),
        ("*.py", "py", False),
        ("li.na@example.com", "lina@example.com", False),
        ("user_id", "userid", False),
        ("li-na@example.com", "lina@example.com", False),
        ("my-notes.txt", "mynotes.txt", False),
        ("my notes.txt", "mynotes.txt", False),
        ("main.c", "main c", False),
        ("a[1]=b", "a(1)=b", False),
        ("What is 3*4?", "what is 3 * 4", True),
        ("rm rf", "rm -rf", False),
        (",", "", False),
    ],
)
def test_in_an_arguments_text_only_dress_is_ignored(given, wanted, same):
    assert bool(match_calls([call("f", x=[given])], [{"f": {"x": [[wanted]]}}])) == same


def test_a_mark_between_digits_always_counts():
    chance = random.Random(0)
    for _ in range(300):
        left, right = chance.randint(10, 99), chance.randint(10, 99)
        texts = [f"{left}{mark}{right}" for mark in chance.sample([*"/:-*^.+_ ~x", ""], 2)]
        assert not answers_match(*texts), texts
        assert answers_match(chance.choice(["**{}**", "({}).", "`{}`"]).format(texts[0]), texts[0])


def test_the_pairing_agrees_with_trying_every_order():
    chance = random.Random(0)
    for _ in range(400):
        allowed = [chance.sample(range(4), chance.randint(1, 3)) for _ in range(4)]
        given = chance.choices(range(4), k=4)
        possible = any(
            all(value in values for value, values in zip(order, allowed, strict=True))
            for order in itertools.permutations(given)
        )
        match = match_calls([call("f", x=x) for x in given], [{"f": {"x": x}} for x in allowed])
        assert bool(match) == possible and match.reason != "f: "


@pytest.mark.parametrize("expected", ["[]", {"f": {}}, [call("f", x=1)], ["f"]])
def test_expected_calls_in_another_form_are_refused(expected):
    with pytest.raises(ValueError, match="as a list, such as"):
        match_calls([], expected)
