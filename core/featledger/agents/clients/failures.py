"""What a client's complaint means: wait, give up, or try again."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from featledger.model.jobs import Ending
from featledger.model.secrets import mask

_NOT_RUNNABLE = (126, 127)
_LAST_LINES = 3
_PROBLEM_LENGTH = 4000

# The clients' own sentences, from the start of a line: in plain output, nothing looser can be trusted.
_PREFIX = r"[\W_]{0,4}(?:\[[\dT:.Z -]+\]\ )?(?:(?:API\ )?Error:\ )?"
_LIMIT_LINE = re.compile(
    _PREFIX
    + r"""(?: (?:Claude\ (?:AI\ )?|The\ )?(?:usage|weekly|session|\d+-hour|(?:Opus|Sonnet)\ weekly)
                \ limit\ (?:has\ been\ )?reached
            | You(?:['\u2019]ve|\ have)\ (?:hit|reached)\ your\ (?:[\w-]+\ ){0,3}limit
            | You['\u2019]re\ out\ of\ extra\ usage
            | (?:429|529)\ \{.*"(?:rate_limit|overloaded)_error"
            | Request\ rejected\ \(429\)
            | exceeded\ retry\ limit,\ last\ status:\ 429
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_LIMIT = re.compile(r"(?:Claude (?:AI )?)?usage limit reached\|\d+", re.IGNORECASE)
# Codex's and Claude Code's words for an account that is out of money.
_NO_CREDITS_LINE = re.compile(
    _PREFIX
    + r"""(?: (?:You['\u2019]re|Your\ (?:workspace|org\w*)\ is|The\ organization\ you['\u2019]re\ using\ is)
                \ out\ of\ (?:usage\ )?credits
            | You(?:['\u2019]ve)?\ hit\ your\ (?:[\w'\u2019-]+\ ){0,3}spend\ (?:cap|limit)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_UNUSABLE_LINE = re.compile(
    _PREFIX + r"(?:Not logged in|Invalid API key|No API key found|No models? (?:available|selected)"
    r"|Credit balance is too low|unknown option|unexpected argument|Not inside a trusted directory"
    r"|bash: -c: line \d+: )",
    re.IGNORECASE,
)

# For the error fields of a stream, where only the client speaks.
_NO_MONEY = re.compile(r"insufficient_quota|credit balance is too low|^Quota exceeded\. Check", re.IGNORECASE)
_NO_CREDITS = re.compile(
    r"out[ _]of[ _](?:usage )?credits|spend[ _](?:cap|limit)|(?:needs|requires) usage credits", re.IGNORECASE
)
_LIMIT = re.compile(
    r"(?:^|status:? |Error: |\()(?:429|529)\b|(?:usage|rate)[ _-]?limit|too many requests|overloaded"
    r"|resource.exhausted|at capacity",
    re.IGNORECASE,
)
_NO_ACCOUNT = re.compile(
    r"(?:^|status:? |Error: )401\b|authentication_error|run /login|No API key|(?:log|sign) ?in again",
    re.IGNORECASE,
)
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


class Failure(NamedTuple):
    ending: Ending
    problem: str
    resets_at: float | None = None


def is_bare_limit(text: str) -> bool:
    """Whether the text is only a usage limit, which older Claude Code gives even as a success."""
    return _BARE_LIMIT.fullmatch(text.strip()) is not None


def failure_in_error(problem: str, status: object = None) -> Failure:
    problem = mask(problem)[:_PROBLEM_LENGTH]
    if _NO_MONEY.search(problem):  # OpenAI sends it as a 429, but no wait ends it
        return Failure(Ending.CANNOT_RUN, problem)
    if _NO_CREDITS.search(problem):
        return _without_credits(problem)
    if status in (429, 529) or _LIMIT.search(problem) or _LIMIT_LINE.match(problem):
        return Failure(Ending.LIMITED, problem)
    if status == 401 or _NO_ACCOUNT.search(problem) or _UNUSABLE_LINE.match(problem):
        return Failure(Ending.CANNOT_RUN, problem)
    return Failure(Ending.FAILED, problem)


def failure_in_output(text: str, exit_code: int, *, has_stream: bool) -> Failure | None:
    """Finds a failure in plain output, where a stream is missing, or names none but did not end well."""
    lines = [line.strip()[:_PROBLEM_LENGTH] for line in mask(text).splitlines() if line.strip()]
    last = lines[-1] if lines else ""
    # After exit 0 it may be an agent's own account of its work, unless the client said nothing else.
    if is_bare_limit(last) or (len(lines) == 1 and _LIMIT_LINE.match(last) and _names_a_reset(last)):
        return Failure(Ending.LIMITED, last)
    if exit_code == 0:
        return Failure(Ending.FAILED, "Its stream broke off before the end.") if has_stream else None
    for line in reversed(lines[-_LAST_LINES:]):
        if _NO_CREDITS_LINE.match(line):
            return _without_credits(line)
        if _LIMIT_LINE.match(line):
            return Failure(Ending.LIMITED, line)
    # A client that cannot start says little else.
    for line in lines if len(lines) <= _LAST_LINES * 3 else ():
        if _UNUSABLE_LINE.match(line):
            return Failure(Ending.CANNOT_RUN, line)
    ending = Ending.CANNOT_RUN if exit_code in _NOT_RUNNABLE and not has_stream else Ending.FAILED
    return Failure(ending, f"Exit code {exit_code}" + (f": {last}" if last else "."))


def _without_credits(problem: str) -> Failure:
    """A wait helps only if the plan's own allowance comes back. Otherwise a person has to pay."""
    return Failure(Ending.LIMITED if _names_a_reset(problem) else Ending.CANNOT_RUN, problem)


def _names_a_reset(line: str) -> bool:
    return (
        re.search(r"(?:resets?|try again) (?:at |in )?(?:[A-Z][a-z]{2} )?~?\d", line, re.IGNORECASE)
        is not None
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
