"""Reading a saved export of either tracker, and adding the issues that are new as one change."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import BinaryIO

from featledger.gate import backlog
from featledger.gate.transaction import require_writable
from featledger.model.notes import BacklogEntry
from featledger.notes.backlog.outline import TableRow
from featledger.notes.backlog.reader import BACKLOG_BYTES, parse_for_editing
from featledger.notes.find import find_backlog
from featledger.notes.source import read_end
from featledger.project import Project
from featledger.store.locks import exclusively
from featledger.trackers import github, jira
from featledger.trackers.entries import Known, entry_text
from featledger.trackers.issue import MAX_ISSUES, Issue, TrackerError

MAX_BYTES = 50_000_000

_JSON = re.compile(r"\s*(?:\{|\[\s*(?:[\[\]{]|$))")  # a title above a CSV header may start with "[" too
_SAVE_AGAIN = 'Save it as UTF-8 ("CSV UTF-8" in Excel).'


class Skip(StrEnum):
    KNOWN = "known"
    CLOSED = "closed"
    PULL_REQUEST = "pull_request"


@dataclass(frozen=True, slots=True)
class Outcome:
    added: list[tuple[Issue, BacklogEntry]]
    skipped: list[tuple[Issue, Skip]]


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


def import_issues(project: Project, issues: Sequence[Issue], *, closed: bool = False) -> Outcome:
    with one_at_a_time(project):
        return _add_new(project, issues, closed)


@contextmanager
def one_at_a_time(project: Project) -> Iterator[None]:
    """Two imports or syncs at once would each find the same issues new."""
    require_writable(project)
    with exclusively(project.store.folder / "import.lock"):
        yield


def known_issues(project: Project) -> Known:
    return Known(_written(project))


def _add_new(project: Project, issues: Sequence[Issue], closed: bool) -> Outcome:
    known = known_issues(project)
    new, skipped = [], []
    for issue in issues:
        if issue.pull_request:
            skipped.append((issue, Skip.PULL_REQUEST))
        elif issue in known:
            skipped.append((issue, Skip.KNOWN))
        elif issue.closed and not closed:
            skipped.append((issue, Skip.CLOSED))
        else:
            new.append(issue)
            known.learn(entry_text(issue))
    entries = backlog.add(project, [entry_text(issue) for issue in new])
    return Outcome(list(zip(new, entries, strict=True)), skipped)


def _written(project: Project) -> Iterator[str]:
    """Every text that may hold a tag. Entries also come one by one, to show where each title starts."""
    for item in project.read_ledger().items:
        yield from (item.title, item.description)
    if path := find_backlog(project.root, project.ledger):
        text = "\n".join(read_end(path, BACKLOG_BYTES).lines)
        for found in parse_for_editing(text.encode(), path.name).found:
            yield from found.origin.cells if isinstance(found.origin, TableRow) else [found.text]
        yield text
