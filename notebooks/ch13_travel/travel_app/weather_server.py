"""An MCP server for forecasts: invented ones, or Open-Meteo's when it is given an address."""

import argparse
from datetime import date, timedelta

import httpx2
from mcp.server.mcpserver.exceptions import ToolError

from .atlas import Row, as_json, find_city, new_server
from .clock import now_in_china

TIMEOUT = 10  # seconds
FIRST_WET_CODE = 51  # Of the WMO's codes, Open-Meteo uses 51 and up for drizzle, rain and snow.
SNOW_CODES = (71, 73, 75, 77, 85, 86)


def invented(city: Row, dates: list[date], today: date) -> list[Row]:
    """The same week for ever, counted from today. Its first two days are `course.world`'s."""
    week = [day.split() for day in city["week"].split(";")]
    days = [week[(day - today).days % len(week)] for day in dates]
    return [
        {"date": str(day), "sky": sky, "celsius": int(celsius), "source": "invented"}
        for day, (sky, celsius) in zip(dates, days, strict=True)
    ]


def open_meteo(city: Row, dates: list[date], url: str) -> list[Row]:
    query = {
        "latitude": city["latitude"],
        "longitude": city["longitude"],
        "daily": "weather_code,temperature_2m_max",
        "timezone": "Asia/Shanghai",
        "start_date": str(dates[0]),
        "end_date": str(dates[-1]),
    }
    try:
        response = httpx2.get(url, params=query, timeout=TIMEOUT)
        if response.status_code == 400:
            if "out of allowed range" in (reason := str(response.json()["reason"])):
                raise ToolError("Open-Meteo forecasts only the next 16 days. Start sooner.")
            raise ToolError(f"Open-Meteo refused: {reason:.200}")
        daily = response.raise_for_status().json()["daily"]
        codes = dict(zip(daily["time"], daily["weather_code"], strict=True))
        highs = dict(zip(daily["time"], daily["temperature_2m_max"], strict=True))
        return [
            {"date": d, "sky": sky_of(codes[d]), "celsius": round(highs[d]), "source": "Open-Meteo"}
            for d in map(str, dates)
        ]
    # Falling back to invented weather would pass it off as real.
    except httpx2.HTTPStatusError as error:
        status = error.response.status_code
        raise ToolError(f"Open-Meteo answered HTTP {status}. Try again later.") from None
    except httpx2.HTTPError:
        raise ToolError("Open-Meteo cannot be reached. Check OPEN_METEO_URL.") from None
    except (ValueError, KeyError, TypeError):
        raise ToolError("Open-Meteo sent no forecast for these dates.") from None


def sky_of(code: int) -> str:
    if code in SNOW_CODES:
        return "snow"
    return "rain" if code >= FIRST_WET_CODE else "sunny" if code <= 1 else "cloudy"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="Open-Meteo's forecast address")
    parser.add_argument("--today", type=date.fromisoformat, help="a fixed date, for tests")
    options, server = parser.parse_args(), new_server("weather")

    @server.tool(structured_output=False)
    def forecast(city: str, start: str, days: int) -> str:
        """Get each day's sky and highest temperature. `start` is a date, such as 2027-04-10."""
        try:
            dates = [date.fromisoformat(start) + timedelta(n) for n in range(min(days, 17))]
        except (ValueError, OverflowError):
            dates = []
        if not 1 <= len(dates) <= 16:
            raise ToolError("Give start as YYYY-MM-DD, and from 1 to 16 days.")
        if options.url:
            return as_json(open_meteo(find_city(city), dates, options.url))
        return as_json(invented(find_city(city), dates, options.today or now_in_china().date()))

    server.run()


if __name__ == "__main__":
    main()
