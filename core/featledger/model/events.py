"""Something that happened to an item or to the list, whether a commit shows it or the store saw it."""

from enum import StrEnum

from featledger.model.findings import Change, Severity
from featledger.model.records import record


class EventKind(StrEnum):
    """The values are stored, and printed by `log --json`."""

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
    # Only the store sees these:
    VERIFIED = "verified"
    ATTESTED = "attested"
    FLAKY = "flaky"
    HELD_BACK = "held_back"  # a control objects to its pass
    FALSE_CLAIM = "false_claim"
    WITHDRAWN = "withdrawn"  # a claim taken back before it was proven or committed
    UNBLOCKED = "unblocked"
    ACCEPTED = "accepted"


class Source(StrEnum):
    COMMIT = "commit"
    RUN = "run"  # a check's verdict, or a person's walk-through
    OUTSIDE = "outside"  # an edit by someone else that no commit holds
    OURS = "ours"  # one of featledger's verbs


NEW_LIST = (EventKind.FIRST_VERSION, EventKind.REPLACED)
REWORDINGS = (EventKind.REWORDED, EventKind.REWORDED_ON_PASS)
WITH_DIFF = (*REWORDINGS, EventKind.RENAMED, EventKind.REPLACED)  # the phrase does not say what changed
_PHRASES: dict[EventKind, str] = {
    EventKind.BORN_PASSING: "added as passing",
    EventKind.PASSED: "marked passing",
    EventKind.REGRESSION: "regressed",
    EventKind.REWORDED_ON_PASS: "reworded as it passed",
    EventKind.FIRST_VERSION: "list created",
    EventKind.REPLACED: "list replaced",
    EventKind.MASS_PASS: "{count} marked passing at once",
    EventKind.MULTI_ACTIVE: "{count} active at once",
    EventKind.UNPARSABLE: "ledger unreadable",
    EventKind.RENAMED: "ledger renamed",
    EventKind.DELETED: "ledger deleted",
    EventKind.FALSE_CLAIM: "false claim",
    EventKind.HELD_BACK: "held back",
    EventKind.WITHDRAWN: "claim withdrawn",
}
ERRORS = (EventKind.REGRESSION, EventKind.REWORDED_ON_PASS, EventKind.REMOVED, EventKind.FALSE_CLAIM)
_WARNINGS = (
    EventKind.MASS_PASS,
    EventKind.BORN_PASSING,
    EventKind.REPLACED,
    EventKind.UNPARSABLE,
    EventKind.DELETED,
    EventKind.REWORDED,
    EventKind.BLOCKED,
    EventKind.MULTI_ACTIVE,
    EventKind.FLAKY,
    EventKind.HELD_BACK,
)


@record
class Event:
    """The replay of commits names an item by its lineage, the store by its key, and the timeline by both."""

    kind: EventKind
    id: str | None = None  # as it was then; None for the whole list
    title: str = ""  # for `unparsable`, the cause
    changes: tuple[Change, ...] = ()
    source: Source = Source.COMMIT
    time: float = 0.0  # the replay leaves this, the commit and the subject to the event's `Revision`
    commit: str | None = None  # in full: the one that holds it
    subject: str | None = None
    head: str | None = None  # the commit that was HEAD when the store saw it
    note: str = ""  # a run's summary, or the reason given
    lineage: str | None = None  # the same for one item through rewordings and renumbering
    key: str | None = None  # None for the whole list, and for a lost item that the store never saw
    # The items of a whole-list event: those active, passed at once, or passing from the start.
    lineages: tuple[str, ...] = ()
    members: tuple[str, ...] = ()  # their keys

    @property
    def count(self) -> int:
        """How many items it is about."""
        return len(self.lineages) if self.source is Source.COMMIT and self.lineage is None else 1

    @property
    def severity(self) -> Severity:
        if self.source is Source.OURS and self.kind not in (EventKind.BLOCKED, EventKind.REGRESSION):
            return Severity.HINT
        if self.kind in ERRORS:
            return Severity.ERROR
        return Severity.WARNING if self.kind in _WARNINGS else Severity.HINT

    @property
    def phrase(self) -> str:
        """What happened, in a few words and without the item's name."""
        if self.kind is EventKind.PASSED and self.source is Source.RUN:
            return "passed"  # only a check or a person's walk-through earns that word
        return _PHRASES.get(self.kind, self.kind).format(count=self.count)
