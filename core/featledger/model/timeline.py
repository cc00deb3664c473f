"""What happened to the list over time: the ledger's commits and what the store saw, as one story."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from featledger.model.events import ERRORS, Event, EventKind, Source
from featledger.model.findings import Severity
from featledger.model.history import History, Revision
from featledger.model.items import Item
from featledger.model.notes import Journal, JournalEntry
from featledger.model.records import record
from featledger.model.text import plural

SHALLOW_NOTE = "This clone is shallow, so earlier history is missing. `git fetch --unshallow` brings it."


# What a summary names, in this order. The rest repeats these, or is too small for one sentence.
_SUMMED_UP = (
    EventKind.PASSED,
    EventKind.VERIFIED,
    EventKind.ATTESTED,
    EventKind.HELD_BACK,
    *ERRORS,
    EventKind.BORN_PASSING,
    EventKind.REWORDED,
    EventKind.BLOCKED,
    EventKind.FLAKY,
    EventKind.DEPRECATED,
    EventKind.ADDED,
    EventKind.STARTED,
    EventKind.FIRST_VERSION,
    EventKind.REPLACED,
    EventKind.UNPARSABLE,
    EventKind.DELETED,
)


@record
class Point:
    """The counts from this time on."""

    time: float
    total: int
    claimed: int  # marked passing, the proven ones included
    proven: int
    regressions: int = 0  # that happened at this time
    commit: str | None = None
    not_rechecked: int = 0  # of the proven; known for the last point only


@record
class Summary:
    counts: Mapping[EventKind, int]  # by kind; an item counts once for each
    sentence: str  # such as "5 passed, 1 regressed."
    severity: Severity  # of the worst event


@record
class Size:
    """What a commit changed against its first parent."""

    files: int = 0
    added: int = 0  # lines
    removed: int = 0

    def __str__(self) -> str:
        return f"{plural(self.files, 'file')}, +{self.added} -{self.removed}"


@record
class Step:
    """One commit, with what it was for and what came of it."""

    commit: str
    time: float
    author: str
    subject: str
    size: Size | None = None  # None for the oldest commits of a long history
    keys: tuple[str, ...] = ()  # of the items that it names, passes or leads up to
    ids: tuple[str, ...] = ()  # of the same items
    journal: tuple[JournalEntry, ...] = ()  # the entries that it added, with their bodies cut short
    events: tuple[Event, ...] = ()  # its results: what it did to the list, and the checks run on it
    broke: tuple[str, ...] = ()  # the ids of the items whose regression is blamed on it


@record
class LeftBehind:
    """The work that went on after the ledger's last change, and is about none of its items."""

    commits: int
    since: Revision  # the ledger's last change

    @property
    def sentence(self) -> str:
        return (
            f"Work has left the list behind: {plural(self.commits, 'commit')} since the ledger last changed."
        )


@record
class Timeline:
    history: History = History()
    events: tuple[Event, ...] = ()  # newest first
    points: tuple[Point, ...] = ()  # oldest first
    looked: float | None = None  # when a person last closed the workbench
    problem: str | None = None  # why a part is missing
    commits: tuple[Step, ...] = ()  # newest first
    older: int = 0  # how many earlier commits are left out
    left_behind: LeftBehind | None = None
    after_ledger: int = 0  # how many commits followed the ledger's last change
    basis: str = ""  # a digest of what the commits were worked out from
    journal: str | None = None  # the path in git of the journal that the commits' entries are from

    @property
    def shallow(self) -> bool:
        return self.history.shallow

    def life(self, key: str) -> list[Event]:
        """One item's events, newest first, with the whole-list events that name it."""
        return [each for each in self.events if key == each.key or key in each.members]

    def since(self, time: float | None) -> list[Event]:
        return [each for each in self.events if time is None or each.time > time]

    def summary(self, since: float | None) -> Summary:
        return summarise(self.since(since))

    def revision(self, commit: str | None) -> Revision | None:
        """The ledger's revision at this commit, if the commit changed it."""
        return next((each for each in self.history.revisions if each.commit == commit), None)


def summarise(events: Iterable[Event]) -> Summary:
    """Count the events by kind, and say so in one sentence."""
    distinct = {(each.kind, each.key or (each.id, each.title)): each for each in events}
    counts = Counter(kind for kind, _ in distinct)
    # A count is called "passed" only if a run is behind all of it.
    named = {each.kind: each for each in sorted(distinct.values(), key=lambda e: e.source is not Source.RUN)}
    parts = [_counted(named[kind], counts[kind]) for kind in _SUMMED_UP if kind in named]
    sentence = ", ".join(parts) or (plural(len(distinct), "small change") if distinct else "nothing changed")
    worst = min(
        (each.severity for each in distinct.values()), key=list(Severity).index, default=Severity.HINT
    )
    return Summary(dict(counts), f"{sentence[0].upper()}{sentence[1:]}.", worst)


def _counted(example: Event, count: int) -> str:
    if example.kind in (EventKind.UNPARSABLE, EventKind.DELETED):
        return f"{example.phrase} at some point"
    if example.id is None:
        return example.phrase
    return (
        plural(count, example.phrase)
        if example.kind == EventKind.FALSE_CLAIM
        else f"{count} {example.phrase}"
    )


def journal_about(journal: Journal, item: Item) -> list[JournalEntry]:
    """The entries that name the item by its whole id, or by its title where it has none. Newest first."""
    name = re.escape(item.own_id or item.title)
    # A bare number or a single letter is more often a count or a word than an id.
    if item.own_id and (item.own_id.isdigit() or len(item.own_id) == 1):
        name = rf"(?:#|(?:feature|item|task|story|id)s?[ :#-]*){name}"
    # ASCII, since Chinese and Japanese put no space around an id.
    naming = re.compile(rf"(?<!\w)(?<!\w-){name}(?!\w|[.-]\d|-[a-z])", re.IGNORECASE | re.ASCII)
    return [entry for entry in journal.entries if name and naming.search(f"{entry.title}\n{entry.body}")]
