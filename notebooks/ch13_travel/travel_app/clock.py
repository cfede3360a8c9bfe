"""Dates and times. Every trip is in China, wherever the computer is."""

from datetime import date, datetime, timedelta, timezone

CHINA = timezone(timedelta(hours=8))
FIRST_HOUR = 9  # of a day's first visit
# strftime would give these in the computer's language.
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def now_in_china() -> datetime:
    return datetime.now(CHINA)


def first_free_day(now: datetime) -> date:
    """A plan fills whole days, so it can start today only if the first visit is still to come."""
    return now.date() + timedelta(days=now.hour >= FIRST_HOUR)


def weekday(day: date) -> str:
    return WEEKDAYS[day.weekday()]


def to_minutes(time: str) -> int:
    hours, minutes = time.split(":")
    return int(hours) * 60 + int(minutes)


def to_time(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
