"""Which issues are new, and adding those as one change."""

import fcntl
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from featledger.gate import backlog
from featledger.gate.transaction import require_writable
from featledger.model.notes import BacklogEntry
from featledger.notes.backlog.outline import TableRow
from featledger.notes.backlog.reader import BACKLOG_BYTES, parse_for_editing
from featledger.notes.find import find_backlog
from featledger.notes.source import read_end
from featledger.project import Project
from featledger.store.folders import make_folder
from featledger.trackers.entries import Known, entry_text
from featledger.trackers.issue import Issue


class Skip(StrEnum):
    KNOWN = "known"
    CLOSED = "closed"
    PULL_REQUEST = "pull_request"


@dataclass(frozen=True, slots=True)
class Outcome:
    added: list[tuple[Issue, BacklogEntry]]
    skipped: list[tuple[Issue, Skip]]


def import_issues(project: Project, issues: Sequence[Issue], *, closed: bool = False) -> Outcome:
    require_writable(project)
    make_folder(project.store.folder)
    with (project.store.folder / "import.lock").open("w") as lock:
        # Two imports at once would each find the same issues new.
        fcntl.flock(lock, fcntl.LOCK_EX)
        return _add_new(project, issues, closed)


def _add_new(project: Project, issues: Sequence[Issue], closed: bool) -> Outcome:
    known = Known(_written(project))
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
