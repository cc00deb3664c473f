"""The date and time in a journal's line."""

import re

from featledger.model.regex import Regex

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>20\d\d)"
_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?(?: ?(?P<half>[ap])m\b)?"
_THEN_CLOCK = rf"(?:(?:T|,? | at | [-–—] ){_CLOCK})?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_FORMS = tuple(
    Regex(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR}[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?!\d)日?{_THEN_CLOCK}",
        rf"\b{_WEEKDAY}{_MONTH}  ?{_DAY} {_CLOCK} (?:[\w+-]{{1,6}} )?{_YEAR}",  # as `date` prints it
        rf"\b{_WEEKDAY}{_MONTH} {_DAY},? {_YEAR}{_THEN_CLOCK}",
        rf"\b{_WEEKDAY}{_DAY} {_MONTH},? {_YEAR}{_THEN_CLOCK}",
    )
)


def find_date(text: str) -> tuple[str, int]:
    """A date in the text, as "2026-02-06" or "2026-02-06 02:14", and its offset; or ("", -1)."""
    for form in _FORMS if "20" in text else ():
        if found := form.search(text):
            name = found["month"].lower()
            month, day = int(name) if name.isdigit() else _MONTHS.index(name) + 1, int(found["day"])
            if 1 <= month <= 12 and 1 <= day <= 31:
                return f"{found['year']}-{month:02}-{day:02}{_clock(found)}", found.start()
    return "", -1


def _clock(found: re.Match[str]) -> str:
    if not found["hour"]:
        return ""
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "pP" else 0)
    return f" {hour:02}:{found['minute']}"
