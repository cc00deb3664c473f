"""The parts of a snapshot that most verbs do without, and the one place that joins them to its core."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from featledger.model.findings import Finding, worst_first
from featledger.model.notes import Backlog, Journal
from featledger.model.snapshot import Snapshot
from featledger.notes.find import find_backlog, find_journal
from featledger.project import Project
from featledger.snapshot.findings.not_built import mark_not_built

if TYPE_CHECKING:
    from featledger.model.activity import Activity
    from featledger.model.jobs import Insight, Job
    from featledger.model.timeline import Timeline


class NotesPart(NamedTuple):
    backlog: Backlog = Backlog()
    journal: Journal = Journal()


class HistoryPart(NamedTuple):
    """The timeline and the findings about the work, which take a replay of git's history."""

    branch: str | None
    timeline: "Timeline"
    findings: tuple[Finding, ...]
    not_built: Mapping[str, str] = {}  # why, by key


class ActivityPart(NamedTuple):
    """What agents and jobs are doing. `Snapshot` describes the fields."""

    activity: "tuple[Activity, ...]" = ()
    jobs: "tuple[Job, ...]" = ()
    feed: "tuple[Activity, ...]" = ()
    insights: "tuple[Insight, ...]" = ()
    last_activity: float | None = None
    code_changed: float = 0.0
    has_tests: bool = False
    feeds: "Mapping[int, tuple[Activity, ...]]" = MappingProxyType({})


def assemble(
    core: Snapshot,
    notes: NotesPart | None = None,
    history: HistoryPart | None = None,
    activity: ActivityPart | None = None,
    problem: str | None = None,
) -> Snapshot:
    """Join the parts that have been read. The history may be a moment old, but never of another branch."""
    history = history if history and history.branch == core.head.branch else None
    core = mark_not_built(core, history.not_built) if history else core
    return replace(
        core,
        notes_read=notes is not None,
        timeline=history.timeline if history else None,
        findings=worst_first([*core.findings, *history.findings]) if history else core.findings,
        problem=problem,
        **(notes or NotesPart())._asdict(),
        **(activity or ActivityPart())._asdict(),
    )


def read_notes(project: Project) -> NotesPart:
    from featledger.notes.backlog.reader import read_backlog
    from featledger.notes.journal.reader import read_journal  # late: the first rows need neither

    root, ledger = project.root, project.ledger
    return NotesPart(read_backlog(find_backlog(root, ledger)), read_journal(find_journal(root, ledger)))
