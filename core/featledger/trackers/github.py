"""GitHub's issues, from `gh` or from JSON that it or the REST API gave."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from featledger.git.gh import is_logged_out, outdated, run_gh
from featledger.model.text import shorten
from featledger.trackers.issue import GITHUB, MAX_ISSUES, Issue, TrackerError

_GH_SECONDS = 600
_EXPORT = "Save them with `gh issue list --limit 1000 --json number,title,url,state`."

_SPACE = re.compile(r"[\s\ufeff]*")  # each of several joined files may have a byte order mark
_LINK = re.compile(r"(https?://[\w.:-]+(?:/[\w.-]+)+/(issues|pulls?)/([0-9]{1,12}))/?(?:[#?].*)?", re.ASCII)
_API = re.compile(r"(?<=://)api\.([^/]+)/repos/|/api/v3/repos/")


def fetch_issues(folder: Path, repository: str, *, closed: bool) -> list[Issue]:
    """With no repository, gh takes the one that `folder` belongs to. It pages until it has `--limit`."""
    command = ["issue", "list", "--state", "all" if closed else "open", "--limit", str(MAX_ISSUES + 1)]
    command += ["--json", "number,title,url,state", *(["--repo", repository] if repository else [])]
    try:
        done = run_gh(folder, command, _GH_SECONDS)
    except FileNotFoundError as error:
        raise TrackerError("`gh`, the GitHub CLI, is not on PATH. Install it, or import a file.") from error
    except subprocess.TimeoutExpired as error:
        raise TrackerError(f"`gh` did not finish in {_GH_SECONDS // 60} minutes.") from error
    if is_logged_out(done):
        raise TrackerError("`gh` is not logged in. Run `gh auth login`.")
    if done.returncode:
        raise TrackerError(
            outdated(folder)
            or f"`gh` failed with exit {done.returncode}: {shorten(done.stderr, 400).rstrip('.')}."
        )
    issues = list(parse_issues(done.stdout, "The output of `gh`"))
    if len(issues) > MAX_ISSUES:
        raise TrackerError(f"The repository has over {MAX_ISSUES:,} issues. Import a file with some of them.")
    return issues


def parse_issues(text: str, name: str) -> Iterator[Issue]:
    records = (record for page in _pages(text) for record in _records(page))
    try:
        for place, record in enumerate(records, 1):
            yield read_issue(record, f"{name}, issue {place}")
    except json.JSONDecodeError as error:
        raise TrackerError(f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise TrackerError(f"{name} is nested too deeply, or has an endless number. {_EXPORT}") from error


def _pages(text: str) -> Iterator[object]:
    decoder, end = json.JSONDecoder(), 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        page, end = decoder.raw_decode(text, space.end())
        yield page


def _records(page: object) -> Iterator[object]:
    if isinstance(page, dict) and isinstance(page.get("items"), list):  # a search's result
        page = page["items"]
    if isinstance(page, list):
        for inner in page:
            yield from _records(inner)
    else:
        yield page


def read_issue(record: object, where: str) -> Issue:
    if not isinstance(record, dict):
        raise TrackerError(f"{where} is not an object. {_EXPORT}")
    title = _text(record, "title", where) or _text(record, "body", where).partition("\n")[0].strip()
    address = _text(record, "html_url", where) or _text(record, "url", where)
    link = _LINK.fullmatch(_API.sub(lambda api: f"{api[1] or ''}/", address))
    if address and not link:
        raise TrackerError(f"{where}: {shorten(address, 80)} is not the address of a GitHub issue.")
    number = link[3] if link else record.get("number")
    if number is not None and not re.fullmatch(r"[0-9]{1,12}", str(number)):
        raise TrackerError(f"{where}: its number is not a whole number.")
    if not title and number is None:
        if message := _text(record, "message", where):
            raise TrackerError(f"{where} is an error from GitHub: {shorten(message, 200).rstrip('.')}.")
        raise TrackerError(f"{where} has no title, number or url. {_EXPORT}")
    state = _text(record, "state", where).lower()
    ended = any(record.get(field) for field in ("closed", "closedAt", "closed_at"))
    return Issue(
        GITHUB,
        title or f"Issue {number}",
        key="" if number is None else f"#{number}",
        link=link[1] if link else "",
        closed=state == "closed" if state else ended,
        pull_request=record.get("pull_request") is not None or bool(link and link[2] != "issues"),
    )


def _text(record: dict[str, Any], field: str, where: str) -> str:
    value = record.get(field)
    if not isinstance(value, str | None):
        raise TrackerError(f"{where}: its {field} is not text.")
    return (value or "").strip()
