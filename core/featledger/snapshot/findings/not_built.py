"""Showing the claims that were never built: on their entries, and in one finding for all."""

from collections.abc import Mapping

from featledger.model.findings import FindingKind, Remedy, Severity, worst_first
from featledger.model.records import replace
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot, list_ids
from featledger.model.text import plural
from featledger.snapshot.findings.builders import about_all

_OF_UNCHECKED = (FindingKind.UNCHECKED, FindingKind.UNBOUND, FindingKind.STALE)


def mark_not_built(snapshot: Snapshot, reasons: Mapping[str, str]) -> Snapshot:
    """The snapshot with these reasons, by key. They may be a moment old, so only a bare claim takes one."""
    if not reasons:
        return snapshot
    entries = tuple(
        replace(entry, not_built=reasons[entry.key])
        if entry.key in reasons and entry.proof is Proof.CLAIMED
        else entry
        for entry in snapshot.entries
    )
    if not (marked := [entry for entry in entries if entry.not_built]):
        return snapshot
    finding = about_all(
        marked,
        FindingKind.NOT_BUILT,
        Severity.ERROR,
        f"{plural(len(marked), 'item')} marked passing but never built: {list_ids(marked)}",
        "Reopen them to put them back in line, or deprecate those that are not wanted.",
        Remedy.REOPEN,
    )
    from featledger.snapshot.findings.items import unchecked  # late: `list` seldom gets here

    # Nobody is asked to find a test for what is not there.
    others = [each for each in snapshot.findings if each.kind not in _OF_UNCHECKED]
    return replace(snapshot, entries=entries, findings=worst_first([finding, *others, *unchecked(entries)]))
