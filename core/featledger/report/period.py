"""What `--since` means: a time, a commit, or when you last looked."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from featledger.git.commits import list_commits, read_commit, resolve
from featledger.model.errors import UsageError
from featledger.model.events import Event
from featledger.model.text import shorten
from featledger.model.timeline import Step, Timeline
from featledger.project import Project
from featledger.report.times import read_time
from featledger.views.labels import stamp


@dataclass(frozen=True, slots=True)
class Period:
    label: str = "since the start"
    start: float | None = None
    commits: frozenset[str] | None = None  # those after a ref, whatever their dates

    def holds(self, event: Event | Step) -> bool:
        if self.commits is not None and event.commit:
            return event.commit in self.commits
        return self.start is None or event.time >= self.start


def read_period(when: str | None, project: Project, timeline: Timeline) -> Period:
    if when is None:
        return Period()
    if when.strip().lower() == "last":
        looked = timeline.looked
        return Period(f"since you last looked, {stamp(looked)}", looked) if looked else Period()
    if (start := read_time(when, datetime.now())) is not None:
        return Period(f"since {stamp(start)}", start)
    with suppress(UsageError):
        head = timeline.history.head
        if head and (commit := resolve(project.root, when.strip())):
            after = frozenset(list_commits(project.root, f"{commit}..{head}"))
            return Period(f"since {when.strip()}", read_commit(project.root, commit).time, after)
    raise UsageError(
        f"--since {shorten(when, 60)!r} names no commit and no time. "
        'Give a ref, a date such as 2026-02-06, "8h", "2 days ago", "yesterday" or "last".'
    )
