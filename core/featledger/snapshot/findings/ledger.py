"""Findings that need only the ledger. Every snapshot pays for them, so each is linear."""

from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from featledger.ledger.counts import wrong_counts
from featledger.ledger.reader import Ledger
from featledger.ledger.vocabulary import roles_of
from featledger.model.findings import Change, Finding, Severity
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, in_state, list_ids, with_proof
from featledger.model.text import plural, shorten

_FINISHED = (State.PASSING, State.DEPRECATED)
_MOST_SHOWN = 20


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    order = list(Severity)
    return tuple(sorted(findings, key=lambda finding: order.index(finding.severity)))


def ledger_findings(ledger: Ledger, entries: Sequence[Entry]) -> list[Finding]:
    return [*_cycle(entries), *_without_evidence(entries), *_wrong_counts(ledger)]


def _cycle(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Among unfinished items: a cycle through a finished one holds nothing up."""
    waiting = {
        entry.id: entry for entry in entries if entry.item.dependencies and entry.state not in _FINISHED
    }
    try:
        TopologicalSorter({id: entry.item.dependencies for id, entry in waiting.items()}).prepare()
    except CycleError as error:
        ids = error.args[1][::-1]
        shown = ids if len(ids) <= 6 else [*ids[:4], f"{len(ids) - 5} more", ids[-1]]
        yield Finding(
            "dependency_cycle",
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
            "no_evidence",
            Severity.HINT,
            f"{plural(len(bare), 'item')} passing with no evidence: {list_ids(bare)}",
            "This ledger keeps evidence. Verify them, which writes it.",
            actions=("verify_all",) if any(entry.item.command for entry in bare) else ("bind",),
            members=tuple(entry.key for entry in bare),
        )


def _wrong_counts(ledger: Ledger) -> Iterator[Finding]:
    if wrong := wrong_counts(ledger):
        name, written, actual = wrong[0]
        yield Finding(
            "wrong_counts",
            Severity.HINT,
            f"{plural(len(wrong), 'wrong count')} in the header: "
            f"{shorten(name, 60)} says {shorten(written, 20)}, the items say {actual}",
            "Correct the header. Our writes keep a right count right, and leave a wrong one alone.",
            changes=tuple(Change(*count) for count in wrong[:_MOST_SHOWN]),
        )
