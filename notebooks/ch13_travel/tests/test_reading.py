"""From the parts that the model names to the fields of a trip."""

from datetime import date

import pytest
from travel_app import phrases
from travel_app.grading import ASKED_AT
from travel_app.models import TripError
from travel_app.preferences import MAX_PREFERENCES, remember
from travel_app.reading import Request, to_fields, to_trip

from helloagents_lite.course import world
from helloagents_lite.memory import Memory

pytestmark = pytest.mark.usefixtures("no_provider")


def read(now=ASKED_AT, **parts):
    usual = {
        "city": "Chengdu",
        "start": None,
        "length": "3 days",
        "people": 1,
        "budget": "900",
    }
    unsaid = {"per": "group", "end": None, "avoid": None, "remember": None}
    request = Request(**usual | {"vegetarian": False} | unsaid | parts)
    return to_trip(to_fields(request, "", now, world.CITIES), now, world.CITIES)


@pytest.mark.parametrize(
    ("parts", "field", "value"),
    [
        ({"city": "Chengdu, China"}, "city", "Chengdu"),
        ({"city": "陕西省西安市"}, "city", "Xi'an"),
        ({"city": "xi’an"}, "city", "Xi'an"),
        ({"start": "March 5"}, "start", date(2028, 3, 5)),
        ({"start": "day after tomorrow"}, "start", date(2027, 4, 12)),
        ({"start": "in 10 days"}, "start", date(2027, 4, 20)),
        ({"start": "Saturday"}, "start", date(2027, 4, 17)),
        ({"start": "Sunday"}, "start", date(2027, 4, 11)),
        ({"start": "next Sunday"}, "start", date(2027, 4, 18)),
        ({"length": "2 nights"}, "days", 3),
        ({"start": "December 30", "length": None, "end": "January 2"}, "days", 4),
        ({"people": 2, "per": "person"}, "budget", 1800),
        ({"people": 2, "per": "person and day"}, "budget", 5400),
    ],
)
def test_code_does_the_sums(parts, field, value):
    assert getattr(read(**parts), field) == value


@pytest.mark.parametrize(
    ("text", "days"), [("May 1 to 4", 4), ("玩到周二", 4), ("3 days", 3), ("3天，400元", 3)]
)
def test_an_end_that_nobody_said_gives_way_to_the_length(text, days):
    assert phrases.number_of_days("3 days", date(2027, 5, 1), "May 4", text) == days


def test_amounts():
    amounts = {"1万5": 15_000, "1.5万": 15_000, "两千五": 2500, "一千零五": 1005, "十二万": 120_000}
    amounts |= {"2,500": 2500, "2.5k": 2500, "5": 5, "一万二千": 12_000, "1.2.3": None}
    assert {written: phrases.yuan(written) for written in amounts} == amounts


def test_a_trip_never_starts_in_the_past():
    assert read().start == date(2027, 4, 11)
    assert read(ASKED_AT.replace(hour=7)).start == date(2027, 4, 10)
    with pytest.raises(TripError, match="Start on 2027-04-11"):
        read(start="today")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"city": "Paris"}, "no data for Paris"),
        ({"city": "Xiangyang"}, "no data for Xiangyang"),
        ({"city": "Beijing and Chengdu"}, "no data for"),
        ({"city": None}, "Which city"),
        ({"length": "9 days"}, "from 1 to 5"),
        ({"length": None, "per": "day"}, "how many days"),
        ({"people": 0}, "how many people"),
        ({"budget": None}, "Give a budget"),
        ({"budget": "200万"}, "Give a budget"),
        ({"start": "February 30"}, "Start on"),
    ],
)
def test_a_request_out_of_range_is_refused_with_what_would_work(parts, words):
    with pytest.raises(TripError, match=words):
        read(**parts)


def test_only_the_travellers_own_words_are_remembered_and_only_so_many():
    with Memory() as memory:
        remember(memory, "I hate crowds.", "Two days in Xi'an.")
        assert len(memory) == 0
        for number in range(MAX_PREFERENCES + 1):
            remember(memory, f"I walk {number} km.", f"Two days in Xi'an, I walk {number} km")
        assert {f.text for f in memory} == {f"I walk {n} km." for n in range(1, 21)}
