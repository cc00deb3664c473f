"""A saved export of either tracker."""

import re
from itertools import islice
from typing import BinaryIO

from featledger.trackers import github, jira
from featledger.trackers.issue import MAX_ISSUES, Issue, TrackerError

MAX_BYTES = 50_000_000

_JSON = re.compile(r"\s*(?:\{|\[\s*(?:[\[\]{]|$))")  # a title above a CSV header may start with "[" too
_SAVE_AGAIN = 'Save it as UTF-8 ("CSV UTF-8" in Excel).'


def read_export(file: BinaryIO, name: str, jira_url: str | None = None) -> list[Issue]:
    site = "" if jira_url is None else jira.parse_site(jira_url)
    text = _decode(file.read(MAX_BYTES + 1), name)
    if not text.strip():
        raise TrackerError(f"{name} is empty.")
    found = github.parse_issues(text, name) if _JSON.match(text) else jira.parse_issues(text, name, site)
    issues = list(islice(found, MAX_ISSUES + 1))
    if len(issues) > MAX_ISSUES:
        raise TrackerError(f"{name} has over {MAX_ISSUES:,} issues. Export fewer.")
    return issues


def _decode(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        raise TrackerError(f"{name} is over {MAX_BYTES // 1_000_000} MB. Export fewer issues or fields.")
    if b"\0" in data:
        raise TrackerError(
            f"{name} is not UTF-8 text: it has NUL bytes, as UTF-16 and .xlsx do. {_SAVE_AGAIN}"
        )
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TrackerError(f"{name}, line {line}: the encoding is not UTF-8. {_SAVE_AGAIN}") from error
