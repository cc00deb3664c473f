"""What the ledger's commits did."""

from featledger.model.commit import Commit
from featledger.model.events import Event
from featledger.model.records import field, record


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
    commits: tuple[Commit, ...] = field(default=(), repr=False, compare=False)  # all, in the same order

    @property
    def mainline(self) -> list[Revision]:
        """The revisions whose counts make a chart. Others' counts are those of a side branch."""
        return [revision for revision in self.revisions if revision.mainline]

    def events(self) -> list[tuple[Revision, Event]]:
        return [(revision, event) for revision in self.revisions for event in revision.events]

    def life(self, lineage: str) -> list[tuple[Revision, Event]]:
        """One item's events, with the whole-list events that name it."""
        return [pair for pair in self.events() if lineage == pair[1].lineage or lineage in pair[1].lineages]
