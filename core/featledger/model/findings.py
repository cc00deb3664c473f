"""Findings: what needs a person, and how badly."""

from collections.abc import Iterable, Mapping
from enum import StrEnum, auto

from featledger.model.records import record, replace
from featledger.model.text import name_some


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"


class FindingKind(StrEnum):
    """What a finding is about. The values are printed as JSON: rename none.

    The order matters: `audit --allow` takes only the kinds above `CANCELLED`.
    """

    # `audit` reports these, and its `--allow` takes them. Of a rerun:
    RERUN_FAILED = auto()
    CHECK_FAILED = auto()
    NO_COMMAND = auto()
    OWN_COMMAND = auto()
    # Of what commits did to the items:
    REWORDED = auto()
    REWORDED_ON_PASS = auto()
    REMOVED = auto()
    DEPRECATED = auto()
    REGRESSION = auto()
    BORN_PASSING = auto()
    MASS_PASS = auto()
    PUT_BACK = auto()
    # Of the ledger's file, the config and the clone:
    REPLACED = auto()
    RENAMED = auto()
    DELETED = auto()
    UNPARSABLE = auto()
    CHECK_CHANGED = auto()
    BAD_CONFIG = auto()
    NO_BASE = auto()
    SHALLOW = auto()
    UNCOMMITTED = auto()
    # Of one version of the ledger:
    MISSING_STATUS = auto()
    UNKNOWN_STATUS = auto()
    MISSING_ID = auto()
    DUPLICATE_ID = auto()
    WRONG_TYPE = auto()
    DANGLING_DEPENDENCY = auto()
    DEPENDENCY_CYCLE = auto()
    DISAGREEMENT = auto()
    MULTI_ACTIVE = auto()
    CANNOT_FAIL = auto()
    NO_EVIDENCE = auto()
    WRONG_COUNTS = auto()
    # Of the work:
    UNKNOWN_COMMIT = auto()
    OUT_OF_SCOPE = auto()
    LARGE_DIFF = auto()
    TEST_DELETED = auto()
    TEST_SKIPPED = auto()
    TEST_CHANGED = auto()
    HOLLOW = auto()
    CHEAT = auto()
    # `--allow` takes none from here on. An audit that was cancelled may not pass:
    CANCELLED = auto()
    # Of runs and proofs:
    FALSE_CLAIM = auto()
    UNCONFIRMED = auto()
    CLAIM = auto()
    FLAKY = auto()
    EMPTY = auto()
    ERROR = auto()
    TIMEOUT = auto()
    INCONCLUSIVE = auto()
    INTERRUPTED = auto()
    UNCHECKED = auto()
    UNBOUND = auto()
    UNSURE = auto()
    STALE = auto()
    TEST_BROKE = auto()
    SUITE_NOT_RUN = auto()
    # Of whatever else needs the store or the clock:
    ADDED = auto()
    LOST_EDIT = auto()
    CONFIG_CHANGED = auto()
    BLOCKED = auto()
    LONG_ACTIVE = auto()
    COMMITTED_REGRESSION = auto()
    COMMITTED_REMOVAL = auto()
    STORE = auto()
    NOT_BUILT = auto()
    WALK_THROUGH = auto()
    UNDELIVERED = auto()


class Remedy(StrEnum):
    """A verb of the gate that settles a finding."""

    VERIFY = auto()
    VERIFY_ALL = auto()
    BIND = auto()
    ATTEST = auto()
    START = auto()
    BLOCK = auto()
    UNBLOCK = auto()
    BLAME = auto()
    ACCEPT = auto()
    RESTORE = auto()
    REOPEN = auto()


@record
class Change:
    field: str
    old: str
    new: str


def changes_between(old: Mapping[str, str], new: Mapping[str, str]) -> tuple[Change, ...]:
    """The fields of `old` that have another text in `new`."""
    return tuple(
        Change(name, text, new.get(name, "")) for name, text in old.items() if text != new.get(name, "")
    )


@record
class Finding:
    """One row of the Findings tab, of `review` or of `audit`."""

    kind: FindingKind
    severity: Severity
    message: str  # what is wrong, without the item's id
    advice: str = ""  # what to do, in words that fit any front end
    key: str | None = None  # None for the whole project; a removed item's key matches no entry
    id: str | None = None
    changes: tuple[Change, ...] = ()
    actions: tuple[Remedy, ...] = ()  # best first
    members: tuple[str, ...] = ()  # the keys of the items that a summing-up row stands for
    commit: str | None = None  # in full; of several, the one to read first
    position: int | None = None  # in an audit: of its first item in the ledger
    line: int | None = None  # in an audit: where that item starts, or the line that is meant in `file`
    shared: bool = False  # its message quotes a failure, so items with the same message have one cause
    change_hash: str = ""  # in an audit: names the change, where a person can approve it
    reported: str = ""  # what the accepted tests said of today's code; the message quotes it
    file: str = ""  # in an audit: the test that it is about, from the root. Empty for the ledger

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR

    @property
    def is_test_review(self) -> bool:
        """Whether it asks a person about changed tests. Its changes are then whole files, by path."""
        return self.kind is FindingKind.TEST_CHANGED and Remedy.ACCEPT in self.actions


def changed_files(changes: Iterable[Change]) -> str:
    return name_some([change.field for change in changes], 2)


def one_row_per_cause(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The findings in their order, with those that have one cause summed up in one."""
    return tuple(_summed_up(group) if len(group) > 1 else group[0] for group in by_cause(findings))


def needing_a_person(findings: Iterable[Finding]) -> list[Finding]:
    """The rows that every count of findings on a screen stands for. A hint needs nobody."""
    return [row for row in one_row_per_cause(findings) if row.severity is not Severity.HINT]


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings in their order, grouped by the failure that they quote or the tests that changed."""
    groups: dict[object, list[Finding]] = {}
    for index, finding in enumerate(findings):
        cause = (finding.kind, finding.severity, finding.message) if finding.shared else index
        groups.setdefault(finding.changes if finding.is_test_review else cause, []).append(finding)
    return list(groups.values())


def _summed_up(group: list[Finding]) -> Finding:
    first = group[0]
    ids = name_some([finding.id or "" for finding in group], 3)
    members = tuple(finding.key or "" for finding in group)
    if first.is_test_review:
        message = f"{ids} pass only since {changed_files(first.changes)} changed"
        return replace(first, message=message, key=None, id=None, members=members, reported="")
    return Finding(
        first.kind,
        first.severity,
        f"{ids}: {first.message[0].lower()}{first.message[1:]}",
        f"These {len(group)} fail alike, so mend the one cause, and then verify them.",
        actions=(Remedy.VERIFY_ALL,),
        members=members,
        commit=first.commit,
    )


def warning(
    kind: FindingKind, message: str, commit: str | None = None, changes: tuple[Change, ...] = ()
) -> Finding:
    return Finding(kind, Severity.WARNING, message, changes=changes, commit=commit)


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    order = list(Severity)
    return tuple(sorted(findings, key=lambda finding: order.index(finding.severity)))
