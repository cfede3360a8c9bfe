"""The sums behind a request. The model names the parts, and these work out dates and amounts."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from .clock import WEEKDAYS, first_free_day

MONTHS = ["January", "February", "March", "April", "May", "June", "July", "August", "September"]
MONTHS += ["October", "November", "December"]
DAYS_AHEAD = {"today": 0, "tomorrow": 1, "day after tomorrow": 2}
DIGITS = str.maketrans("零一二两三四五六七八九", "01223456789", ",")
UNITS = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10_000}

# The forms in which the model may answer. The server holds it to them.
_DAY = rf"({'|'.join(WEEKDAYS)})|({'|'.join(MONTHS)}) [1-9][0-9]?"
START = rf"^({'|'.join(DAYS_AHEAD)}|in [0-9]{{1,3}} days|next ({'|'.join(WEEKDAYS)})|{_DAY})$"
LENGTH = "^[0-9]{1,3} (days|nights)$"
END = f"^({_DAY})$"
AMOUNT = "^[0-9.,k零一二两三四五六七八九十百千万]{1,12}$"


def next_such_day(name: str, earliest: date) -> date | None:
    """The first "Friday" or "March 5" from `earliest` on. There is no "February 30"."""
    for day in (earliest + timedelta(ahead) for ahead in range(366)):
        if name in (WEEKDAYS[day.weekday()], f"{MONTHS[day.month - 1]} {day.day}"):
            return day
    return None


def start_date(start: str | None, now: datetime) -> date | None:
    today = now.date()
    match (start or "").split():
        case []:
            return first_free_day(now)
        case ["in", number, "days"]:
            return today + timedelta(int(number))
        case ["next", weekday]:  # That day of next week, as 下周五 is.
            return next_such_day(weekday, today + timedelta(7 - today.weekday()))
        case [weekday] if weekday in WEEKDAYS:
            return next_such_day(weekday, first_free_day(now))
        case [month, number] if month in MONTHS:
            return next_such_day(f"{month} {number}", today)
    return today + timedelta(DAYS_AHEAD[str(start)])


def number_of_days(
    length: str | None, start: date | None, end: str | None, text: str
) -> int | None:
    """A model may work out the part that was not said, and wrongly. What was said wins."""
    last = next_such_day(end, start) if start and end else None
    if start and last and (not length or (last != start and is_mentioned(last, text))):
        return (last - start).days + 1
    number, _, unit = (length or "").partition(" ")
    return int(number) + (unit == "nights") if length else None


def is_mentioned(day: date, text: str) -> bool:
    weekday = f"{WEEKDAYS[day.weekday()]}|(周|星期){'一二三四五六日'[day.weekday()]}"
    number = rf"(?<!\d){day.day}(?!\d| ?(day|night|天|晚))"
    return bool(re.search(f"{weekday}|{number}", text, re.IGNORECASE))


def total_budget(amount: str | None, per: str, people: int, days: int | None) -> int | None:
    shares, times = people if "person" in per else 1, days if "day" in per else 1
    one = yuan(amount) if amount else None
    return None if one is None or times is None else one * shares * times


def yuan(amount: str) -> int | None:
    """Read "2,500", "2.5k", "两千五" and "1万5". A lone last digit is a tenth of its unit."""
    total, last_unit = 0.0, 1
    with suppress(ValueError):
        for number, unit in re.findall(r"([\d.]*)(\D?)", amount.translate(DIGITS))[:-1]:
            size = UNITS.get(unit, 1)
            if not unit and len(number) == 1:
                total += float(number) * max(1, last_unit / 10)
            elif size > last_unit > 1:  # 十二万
                total = (total + float(number or 0)) * size
            else:
                total += float(number or 1) * size
            last_unit = size
        return round(total)
    return None
