"""Building a finding about one item, or one that stands for several."""

from collections.abc import Iterable

from featledger.model.findings import Change, Finding, FindingKind, Remedy, Severity
from featledger.model.snapshot import Entry


def about(
    entry: Entry,
    kind: FindingKind,
    severity: Severity,
    message: str,
    advice: str,
    actions: tuple[Remedy, ...],
    changes: tuple[Change, ...] = (),
) -> Finding:
    commit = entry.blame.commit if entry.blame and kind is FindingKind.REGRESSION else None
    return Finding(kind, severity, message, advice, entry.key, entry.id, changes, actions, commit=commit)


def about_all(
    entries: Iterable[Entry],
    kind: FindingKind,
    severity: Severity,
    message: str,
    advice: str,
    *actions: Remedy,
) -> Finding:
    return Finding(kind, severity, message, advice, actions=actions, members=keys(entries))


def keys(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(entry.key for entry in entries))
