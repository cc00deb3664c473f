"""The slow parts of a snapshot: the timeline and the findings about the work."""

from dataclasses import replace
from typing import NamedTuple

from featledger.history.timeline import take_timeline
from featledger.model.findings import Finding, worst_first
from featledger.model.snapshot import Snapshot
from featledger.model.timeline import Timeline
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog, find_journal
from featledger.notes.journal.reader import read_journal
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.findings.work import work_findings


class Past(NamedTuple):
    branch: str | None
    timeline: Timeline
    findings: tuple[Finding, ...]

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        """It may be a moment older than the snapshot, but never of another branch."""
        if snapshot.head.branch != self.branch:
            return snapshot
        findings = worst_first([*snapshot.findings, *self.findings])
        return replace(snapshot, timeline=self.timeline, findings=findings)


def take_past(project: Project, snapshot: Snapshot, earlier: Past | None = None) -> Past:
    timeline = take_timeline(project, snapshot, earlier.timeline if earlier else None)
    return Past(snapshot.head.branch, timeline, work_findings(project, snapshot, timeline.history))


def take_full_snapshot(project: Project) -> Snapshot:
    """What the watcher arrives at, for a headless verb that can afford it."""
    snapshot = replace(
        take_snapshot(project),
        notes_read=True,
        backlog=read_backlog(find_backlog(project.root, project.ledger)),
        journal=read_journal(find_journal(project.root, project.ledger)),
    )
    return take_past(project, snapshot).added_to(snapshot)
