"""What happened to the list over time: the ledger's commits and what the store saw, as one story."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum

from featledger.model.findings import Change, Severity
from featledger.model.history import EventKind, History, Revision
from featledger.model.items import Item
from featledger.model.notes import Journal, JournalEntry
from featledger.model.records import record
from featledger.model.text import plural

SHALLOW_NOTE = "This clone is shallow, so earlier history is missing. `git fetch --unshallow` brings it."


class Source(StrEnum):
    COMMIT = "commit"
    RUN = "run"  # a check's verdict, or a person's walk-through
    OUTSIDE = "outside"  # an edit by someone else that no commit holds
    OURS = "ours"  # one of featledger's verbs


class SeenKind(StrEnum):
    """What only the store can see. It records the kinds of `EventKind` too."""

    VERIFIED = "verified"
    ATTESTED = "attested"
    FLAKY = "flaky"
    FALSE_CLAIM = "false_claim"
    WITHDRAWN = "withdrawn"  # a claim taken back before it was proven or committed
    UNBLOCKED = "unblocked"
    ACCEPTED = "accepted"


_PHRASES: dict[str, str] = {
    EventKind.BORN_PASSING: "added as passing",
    EventKind.REGRESSION: "regressed",
    EventKind.REWORDED_ON_PASS: "reworded as it passed",
    EventKind.FIRST_VERSION: "list created",
    EventKind.REPLACED: "list replaced",
    EventKind.MASS_PASS: "{count} passed at once",
    EventKind.MULTI_ACTIVE: "{count} active at once",
    EventKind.UNPARSABLE: "ledger unreadable",
    EventKind.RENAMED: "ledger renamed",
    EventKind.DELETED: "ledger deleted",
    SeenKind.FALSE_CLAIM: "false claim",
    SeenKind.WITHDRAWN: "claim withdrawn",
}
_ERRORS = (EventKind.REGRESSION, EventKind.REWORDED_ON_PASS, EventKind.REMOVED, SeenKind.FALSE_CLAIM)
_WARNINGS = (
    EventKind.MASS_PASS,
    EventKind.BORN_PASSING,
    EventKind.REPLACED,
    EventKind.UNPARSABLE,
    EventKind.DELETED,
    EventKind.REWORDED,
    EventKind.BLOCKED,
    EventKind.MULTI_ACTIVE,
    SeenKind.FLAKY,
)
# What a summary names, in this order. The rest repeats these, or is too small for one sentence.
_SUMMED_UP = (
    EventKind.PASSED,
    SeenKind.VERIFIED,
    SeenKind.ATTESTED,
    *_ERRORS,
    EventKind.BORN_PASSING,
    EventKind.REWORDED,
    EventKind.BLOCKED,
    SeenKind.FLAKY,
    EventKind.DEPRECATED,
    EventKind.ADDED,
    EventKind.STARTED,
    EventKind.FIRST_VERSION,
    EventKind.REPLACED,
    EventKind.UNPARSABLE,
    EventKind.DELETED,
)


@record
class Happening:
    kind: str  # an `EventKind` or a `SeenKind`
    time: float
    source: Source
    key: str | None = None  # None for the whole list, and for a lost item that the store never saw
    id: str | None = None  # as it was then; None for the whole list
    title: str = ""  # for `unparsable`, the cause
    commit: str | None = None  # in full: the one that holds it
    subject: str | None = None
    changes: tuple[Change, ...] = ()
    count: int = 1  # of the items that it is about
    members: tuple[str, ...] = ()  # the keys of those, for the whole list
    note: str = ""  # a run's summary, or the reason given

    @property
    def severity(self) -> Severity:
        if self.source is Source.OURS and self.kind not in (EventKind.BLOCKED, EventKind.REGRESSION):
            return Severity.HINT
        if self.kind in _ERRORS:
            return Severity.ERROR
        return Severity.WARNING if self.kind in _WARNINGS else Severity.HINT

    @property
    def phrase(self) -> str:
        """What happened, in a few words and without the item's name."""
        return _PHRASES.get(self.kind, self.kind).format(count=self.count)


@record
class Point:
    """The counts from this time on."""

    time: float
    total: int
    claimed: int  # marked passing, the proven ones included
    proven: int
    regressions: int = 0  # that happened at this time
    commit: str | None = None


@record
class Summary:
    counts: Mapping[str, int]  # by kind; an item counts once for each
    sentence: str  # such as "5 passed, 1 regressed."
    severity: Severity  # of the worst happening


@record
class Timeline:
    history: History = History()
    happenings: tuple[Happening, ...] = ()  # newest first
    points: tuple[Point, ...] = ()  # oldest first
    looked: float | None = None  # when a person last closed the workbench
    problem: str | None = None  # why a part is missing

    @property
    def shallow(self) -> bool:
        return self.history.shallow

    def life(self, key: str) -> list[Happening]:
        """Newest first, with the whole-list happenings that name the item."""
        return [each for each in self.happenings if key == each.key or key in each.members]

    def since(self, time: float | None) -> list[Happening]:
        return [each for each in self.happenings if time is None or each.time > time]

    def summary(self, since: float | None) -> Summary:
        return summarise(self.since(since))

    def revision(self, commit: str | None) -> Revision | None:
        """For `featledger.history.ledger_diff` and `items_at`."""
        return next((each for each in self.history.revisions if each.commit == commit), None)


def summarise(happenings: Iterable[Happening]) -> Summary:
    distinct = {(each.kind, each.key or (each.id, each.title)): each for each in happenings}
    counts = Counter(kind for kind, _ in distinct)
    named = {each.kind: each for each in distinct.values()}
    parts = [_counted(named[kind], counts[kind]) for kind in _SUMMED_UP if kind in named]
    sentence = ", ".join(parts) or (plural(len(distinct), "small change") if distinct else "nothing changed")
    worst = min(
        (each.severity for each in distinct.values()), key=list(Severity).index, default=Severity.HINT
    )
    return Summary(dict(counts), f"{sentence[0].upper()}{sentence[1:]}.", worst)


def _counted(example: Happening, count: int) -> str:
    if example.kind in (EventKind.UNPARSABLE, EventKind.DELETED):
        return f"{example.phrase} at some point"
    if example.id is None:
        return example.phrase
    return (
        plural(count, example.phrase) if example.kind == SeenKind.FALSE_CLAIM else f"{count} {example.phrase}"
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
