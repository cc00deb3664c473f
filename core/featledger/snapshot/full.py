"""Reading the slow part of a snapshot: the timeline and the findings about the work."""

from featledger.history.timeline import take_timeline
from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.snapshot.build import take_snapshot_for_review
from featledger.snapshot.findings.work import work_findings
from featledger.snapshot.not_built import not_built
from featledger.snapshot.parts import HistoryPart, assemble, read_notes


def read_history(
    project: Project, core: Snapshot, earlier: HistoryPart | None = None, *, commits: bool = True
) -> HistoryPart:
    """Replay the history behind a snapshot. The `earlier` part saves replaying the commits that it holds."""
    timeline = take_timeline(project, core, earlier.timeline if earlier else None, commits=commits)
    findings = work_findings(project, core, timeline.history)
    unbuilt = not_built(project, core.entries, timeline.history, core.config)
    return HistoryPart(core.head.branch, timeline, findings, unbuilt)


def take_full_snapshot(project: Project) -> Snapshot:
    """Take a snapshot with the notes and all the findings that the workbench shows."""
    core = take_snapshot_for_review(project)
    return assemble(core, read_notes(project), read_history(project, core))
