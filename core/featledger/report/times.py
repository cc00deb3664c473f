"""Times as people write them. Git's own date parser is no help: it takes any nonsense for the present."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import product

from featledger.model.errors import UsageError

_UNITS = {
    1: "s sec second",
    60: "m min minute",
    3600: "h hr hour",
    86400: "d day",
    7 * 86400: "w wk week",
    30 * 86400: "mo month",
    365 * 86400: "y yr year",
}
_SECONDS = {word + end: size for size, words in _UNITS.items() for word in words.split() for end in ("", "s")}
del _SECONDS["ms"]
_SPAN = re.compile(r"(\d{1,4}(?:\.\d+)?|an? |last )[ .]?([a-z]+)(?:[ .]ago)?")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I%p", "%I %p", "%I:%M%p", "%I:%M %p")
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_STAMPS = ("%a %b %d %H:%M:%S %Y %z", "%a %d %b %Y %H:%M:%S %z", "%Y-%m-%d %H:%M:%S %z")  # as git prints them
_EITHER_WAY = ("%d/%m/%Y", "%m/%d/%Y")


def read_time(when: str, now: datetime) -> float | None:
    """The time that the text names, if any. Without a zone it is local, and a day begins at midnight."""
    text = " ".join(when.lower().replace(",", " ").split())
    with suppress(ValueError, OverflowError):
        if (span := _SPAN.fullmatch(text)) and span[2] in _SECONDS:
            count = float(span[1]) if span[1][0].isdigit() else 1
            return max(0.0, now.timestamp() - count * _SECONDS[span[2]])
        if moment := _recent(text, now) or _dated(text, now):
            return moment.timestamp()
    return None


def _recent(text: str, now: datetime) -> datetime | None:
    day, _, clock = text.removeprefix("last ").partition(" ")
    back = {name: (now.weekday() - number) % 7 or 7 for number, name in enumerate(_WEEKDAYS)}
    back |= {"today": 0, "yesterday": 1}
    if day in back and (at := _parsed(clock.removeprefix("at ") or "0:00", _CLOCKS)):
        return datetime.combine(now.date() - timedelta(back[day]), at[0].time())
    if at := _parsed(text, _CLOCKS):
        today = datetime.combine(now.date(), at[0].time())
        return today if today <= now else today - timedelta(1)
    return None


def _dated(text: str, now: datetime) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    timed = (f"{date} {clock}" for date, clock in product(_DATES, _CLOCKS))
    if found := _parsed(text, (*_DATES, *_STAMPS, *_EITHER_WAY, *timed)):
        if found[0] != found[-1]:
            raise UsageError(
                f"{text} could be either of two days. Write it as {found[0]:%Y-%m-%d}, year first."
            )
        return found[0]
    yearless = (each for year in (now.year, now.year - 1) for each in _parsed(f"{text} {year}", _DATES[4:]))
    return next((each for each in yearless if each <= now), None)


def _parsed(text: str, formats: tuple[str, ...]) -> list[datetime]:
    found = []
    for each in formats:
        with suppress(ValueError):
            found.append(datetime.strptime(text, each))
    return found
