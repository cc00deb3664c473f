"""What the ledger's commits did."""

from dataclasses import field
from enum import StrEnum

from featledger.model.findings import Change
from featledger.model.records import record


class EventKind(StrEnum):
    ADDED = "added"
    BORN_PASSING = "born_passing"
    STARTED = "started"
    BLOCKED = "blocked"
    DEPRECATED = "deprecated"
    PASSED = "passed"
    REGRESSION = "regression"
    REWORDED = "reworded"
    REWORDED_ON_PASS = "reworded_on_pass"
    REMOVED = "removed"
    # Of the whole list:
    FIRST_VERSION = "first_version"
    REPLACED = "replaced"
    MASS_PASS = "mass_pass"
    MULTI_ACTIVE = "multi_active"
    UNPARSABLE = "unparsable"
    RENAMED = "renamed"
    DELETED = "deleted"


@record
class Event:
    kind: EventKind
    id: str | None = None  # as it was at that commit; None for the whole list
    title: str = ""  # for `unparsable`, the cause
    lineage: str | None = None  # the same for one item through rewordings and renumbering
    changes: tuple[Change, ...] = ()
    # The lineages that a whole-list event is about: those active, passed at once, or passing from the start.
    members: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return len(self.members) if self.lineage is None else 1


@record
class Revision:
    """A commit whose ledger differs from its first parent's."""

    commit: str
    parents: tuple[str, ...]
    time: float  # when it was committed
    author: str
    subject: str
    mainline: bool  # on the head's first-parent line
    path: str
    former_path: str  # in the first parent
    blob: str | None  # None where the ledger was deleted
    readable_blob: str | None = field(repr=False)  # this version, else the last one that parsed
    lineages: tuple[str, ...] = field(repr=False)  # of that version's items, in file order
    total: int
    passing: int
    events: tuple[Event, ...]

    @property
    def readable(self) -> bool:
        return self.blob is not None and self.blob == self.readable_blob


@record
class History:
    revisions: tuple[Revision, ...] = ()  # oldest first; never a commit before its parent
    shallow: bool = False  # the clone lacks earlier commits
    head: str | None = None  # None before the first commit
    latest: Revision | None = None  # the one in force at the head, even where `base` leaves it out

    @property
    def mainline(self) -> list[Revision]:
        """The revisions whose counts make a chart. Others' counts are those of a side branch."""
        return [revision for revision in self.revisions if revision.mainline]

    def events(self) -> list[tuple[Revision, Event]]:
        return [(revision, event) for revision in self.revisions for event in revision.events]

    def life(self, lineage: str) -> list[tuple[Revision, Event]]:
        """One item's events, with the whole-list events that name it."""
        return [pair for pair in self.events() if lineage == pair[1].lineage or lineage in pair[1].members]
