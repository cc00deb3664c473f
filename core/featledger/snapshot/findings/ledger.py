"""Findings that need only the ledger. Every snapshot pays for them, so each is linear."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from featledger.ledger.counts import wrong_counts
from featledger.ledger.reader import Ledger
from featledger.ledger.vocabulary import roles_of
from featledger.model.findings import Change, Finding, FindingKind, Remedy, Severity
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, in_state, list_ids, with_proof
from featledger.model.text import plural, shorten

_FINISHED = (State.PASSING, State.DEPRECATED)
_MOST_SHOWN = 20


def ledger_findings(ledger: Ledger, entries: Sequence[Entry]) -> list[Finding]:
    return [*_cycle(entries), *_without_evidence(entries), *_wrong_counts(ledger)]


def _cycle(entries: Sequence[Entry]) -> Iterator[Finding]:
    """A dependency cycle among unfinished items. One through a finished item holds nothing up."""
    waiting = {
        entry.id: entry for entry in entries if entry.item.dependencies and entry.state not in _FINISHED
    }
    try:
        TopologicalSorter({id: entry.item.dependencies for id, entry in waiting.items()}).prepare()
    except CycleError as error:
        ids = error.args[1][::-1]
        shown = ids if len(ids) <= 6 else [*ids[:4], f"{len(ids) - 5} more", ids[-1]]
        yield Finding(
            FindingKind.DEPENDENCY_CYCLE,
            Severity.WARNING,
            f"The dependencies form a cycle: {' → '.join(shown)}",
            "Each waits for the next, so none can start. Take one dependency out.",
            members=tuple(waiting[id].key for id in ids[:-1]),
        )


def _without_evidence(entries: Sequence[Entry]) -> Iterator[Finding]:
    passing = in_state(entries, State.PASSING)
    # Our own first verify adds the field to one item, which makes no habit.
    claims = with_proof(passing, Proof.CLAIMED)
    is_habit = 2 * sum(bool(entry.item.evidence) for entry in claims) >= len(claims)
    bare = [
        entry
        for entry in claims
        if not (entry.item.evidence or entry.note) and (is_habit or "evidence" in roles_of(entry.item.fields))
    ]
    if bare:
        yield Finding(
            FindingKind.NO_EVIDENCE,
            Severity.HINT,
            f"{plural(len(bare), 'item')} passing with no evidence: {list_ids(bare)}",
            "This ledger keeps evidence. Verify them, which writes it.",
            actions=(Remedy.VERIFY_ALL,) if any(entry.item.command for entry in bare) else (Remedy.BIND,),
            members=tuple(entry.key for entry in bare),
        )


def _wrong_counts(ledger: Ledger) -> Iterator[Finding]:
    if wrong := wrong_counts(ledger):
        name, written, actual = wrong[0]
        yield Finding(
            FindingKind.WRONG_COUNTS,
            Severity.HINT,
            f"{plural(len(wrong), 'wrong count')} in the header: "
            f"{shorten(name, 60)} says {shorten(written, 20)}, the items say {actual}",
            "Correct the header. Our writes keep a right count right, and leave a wrong one alone.",
            changes=tuple(Change(*count) for count in wrong[:_MOST_SHOWN]),
        )
