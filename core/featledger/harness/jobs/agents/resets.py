"""When a usage limit lifts, from the client's message."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
# A time of day that has only just gone by is not tomorrow's.
_JUST_PAST = timedelta(minutes=10)

_EPOCH = re.compile(r"(?:limit reached\||resets_?at\W{1,4})(\d{10})", re.IGNORECASE)
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[dhms])(?![a-z])"
_WAIT = re.compile(
    rf"(?:try again|retry|resets?) (?:in|after) ~?((?:{_AMOUNT}(?:,? and |,? )?)+)", re.IGNORECASE
)
_CLOCK = re.compile(
    rf"""(?:resets?|try\ again)\ (?:at\ |on\ )?
    (?:(?P<month>{"|".join(_MONTHS)})[a-z]*\ (?P<day>\d\d?)(?:st|nd|rd|th)?,?[ ]
       (?:(?P<year>\d{{4}}),?\ )?(?:at\ )?)?
    (?P<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?P<minute>\d\d))?\s?(?P<half>[ap]m)?
    (?:\ ?\((?P<zone>[\w/+-]+)\))?""",
    re.IGNORECASE | re.VERBOSE,
)


def reset_time(message: str, now: float) -> float | None:
    if found := _EPOCH.search(message):
        return float(found[1])
    if found := _WAIT.search(message):
        parts = re.findall(_AMOUNT, found[1].lower())
        return now + sum(float(count) * _UNITS.get(unit, _UNITS[unit[0]]) for count, unit in parts)
    if found := _CLOCK.search(message):
        try:
            return _next_time(found, now).timestamp()
        except (ValueError, OSError, ZoneInfoNotFoundError):  # no such day or zone
            return None
    return None


def _next_time(found: re.Match[str], now: float) -> datetime:
    today = datetime.fromtimestamp(now, ZoneInfo(found["zone"]) if found["zone"] else None)
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "pm")
    moment = today.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    if not found["month"]:
        return moment if moment > today - _JUST_PAST else moment + timedelta(days=1)
    month = _MONTHS.index(found["month"].lower()) + 1
    year = int(found["year"] or today.year + (today.month - month > len(_MONTHS) // 2))
    return moment.replace(year=year, month=month, day=int(found["day"]))
