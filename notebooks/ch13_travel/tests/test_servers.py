"""The MCP servers, and the Open-Meteo client on a loopback stand-in. No test calls the service.

The stand-in follows `openapi/forecast.yml` and `WeatherCode.swift` in Open-Meteo's repository.
"""

import os
import signal
import sys
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from travel_app.exports import to_markdown
from travel_app.models import Trip, TripError
from travel_app.servers import Server
from travel_app.team import plan_trip
from travel_app.weather_server import sky_of

from helloagents_lite import course
from helloagents_lite.course import switches

pytestmark = pytest.mark.usefixtures("no_provider", "past_the_proxy")
CHAPTER = Path(__file__).parents[1]
TODAY = date(2027, 4, 10)
TRIP = Trip(city="Chengdu", start=TODAY, days=3, budget=2000)
PARAMETERS = {"latitude", "longitude", "daily", "timezone", "start_date", "end_date"}
DAILY = {"weather_code": [1, 61, 73], "temperature_2m_max": [24.6, 18.2, -0.6]}


def open_meteo(address):
    """The status and the body. Like the service, it sends only what was asked for."""
    query = dict(parse_qsl(urlsplit(address).query))
    assert urlsplit(address).path == "/v1/forecast" and query.keys() == PARAMETERS
    where = query["latitude"], query["longitude"], query["timezone"]
    assert where == ("30.7", "104.1", "Asia/Shanghai")
    start, end = (date.fromisoformat(query[name]) for name in ("start_date", "end_date"))
    if end > (last := TODAY + timedelta(15)):
        reason = f"Parameter 'end_date' is out of allowed range from 2027-01-07 to {last}"
        return {"error": True, "reason": reason}, 400
    daily = {name: DAILY[name] for name in query["daily"].split(",")}
    daily["time"] = [str(start + timedelta(n)) for n in range((end - start).days + 1)]
    return {"latitude": 30.75, "utc_offset_seconds": 28800, "daily": daily}, 200


@pytest.fixture
def live(servers, provider, monkeypatch):
    """The servers, with a weather process that asks the stand-in."""

    class Forecasts(provider.RequestHandlerClass):
        def do_GET(self):
            if not provider.responses:
                provider.responds(*open_meteo(self.path))
            super().do_GET()

    provider.RequestHandlerClass = Forecasts
    monkeypatch.setattr(servers, "weather", Server("weather", f"--url={provider.url}/forecast"))
    servers.revive()
    yield servers
    servers.weather.close()


def test_live_weather_reaches_the_plan(live):
    facts = live.facts(TRIP)
    assert [(w.sky, w.celsius) for w in facts.weather] == [
        ("sunny", 25),
        ("rain", 18),
        ("snow", -1),
    ]
    with course.Mock(course.load(CHAPTER / "script.py").RULES) as mock:
        plan = plan_trip(mock.llm, TRIP, facts)
    assert "Panda Base" in [stop.place for stop in plan.itinerary.days[0].stops]
    assert plan.problems == [] and "Weather: Open-Meteo" in to_markdown(plan)


def test_live_weather_that_fails_is_explained_and_never_invented(live, provider, monkeypatch):
    monkeypatch.chdir(CHAPTER)
    days = ["2027-04-10", "2027-04-11", "2027-04-12"]
    for response, english, chinese in [
        (None, "^Open-Meteo forecasts only the next 16 days", "^Open-Meteo 只能预报"),
        (("busy", 503), "HTTP 503", "稍后"),
        (("<html>", 200), "no forecast", "没有"),
        (
            ({"daily": DAILY | {"time": days, "weather_code": [None] * 3}}, 200),
            "no forecast",
            "没有",
        ),
        (({"daily": DAILY | {"time": ["2001-01-01"] * 3}}, 200), "no forecast", "没有"),
    ]:
        trip = TRIP if response else TRIP.model_copy(update={"start": TODAY + timedelta(14)})
        provider.responses.clear()
        if response:
            provider.responds(*response)
        for language, words in [("en", english), ("zh", chinese)]:
            monkeypatch.setenv(switches.LANGUAGE, language)
            with pytest.raises(TripError, match=words):
                live.facts(trip)


def test_every_weather_code_has_its_sky():
    codes = {
        "sunny": [0, 1],
        "cloudy": [2, 3, 45, 48],
        "rain": [51, 53, 55, 56, 57, 61, 63, 65, 66, 67, 80, 81, 82, 95, 96, 99],
        "snow": [71, 73, 75, 77, 85, 86],
    }
    assert all(sky_of(code) == sky for sky in codes for code in codes[sky])


def test_a_server_that_has_died_is_started_again(servers):
    os.kill(int(servers.weather.tools["process_id"]()), signal.SIGTERM)
    with pytest.raises(TripError, match="stopped answering"):
        servers.facts(TRIP)
    assert servers.revive() == ["weather"] and len(servers.facts(TRIP).weather) == 3


def test_a_server_that_will_not_start_is_named(caplog):
    dead = Server("city")
    dead.command = [sys.executable, "-c", "raise SystemExit('no data')"]
    with pytest.raises(TripError, match="The city server will not start"):
        dead.revive()
    assert "no data" in caplog.text
