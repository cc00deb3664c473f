"""The words that explain one item."""

from featledger.model.changed_tests import first_lines, is_about_tests
from featledger.model.findings import Change, Finding, FindingKind
from featledger.model.grounds import Strength
from featledger.model.items import State
from featledger.model.runs import PROVEN, Proof
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import one_line, shorten

_MOST_FILES = 5
_NOTE_NAMES = {State.BLOCKED: "Blocker", State.DEPRECATED: "Reason", State.PASSING: "Claim"}
_CAUSES = (FindingKind.REGRESSION, FindingKind.FALSE_CLAIM, FindingKind.UNCONFIRMED, FindingKind.CLAIM)
_SAID_BY_ITS_PROOF = (FindingKind.NOT_BUILT, FindingKind.UNCHECKED, FindingKind.UNBOUND, FindingKind.STALE)


def findings_of(entry: Entry, snapshot: Snapshot) -> list[Finding]:
    """The item's own findings, and those that it shares with others."""
    return [
        each
        for each in snapshot.findings
        if each.key == entry.key or (entry.key in each.members and each.kind not in _SAID_BY_ITS_PROOF)
    ]


def cause_of(entry: Entry, snapshot: Snapshot) -> Finding | None:
    """The finding that says why the item stands as it does."""
    return next((each for each in snapshot.findings if each.key == entry.key and each.kind in _CAUSES), None)


def belief(entry: Entry) -> str:
    """Why the item is believed, as in "passes now; fails without 47e722a". Empty if no check backs it."""
    why = "; ".join(filter(None, (entry.grounds.why, entry.grounds.untried)))
    if entry.proof not in (Proof.VERIFIED, Proof.STALE) or entry.unconfirmed or not why:
        return ""
    passes = "passes now" if entry.proof is Proof.VERIFIED else "passed earlier"
    overruled = ", which a person accepted" if entry.strength is Strength.HOLLOW else ""
    return f"{passes}; {why}{overruled}" + "; an agent wrote the test" * entry.agent_wrote


def note_name(entry: Entry) -> str:
    seen = entry.state is State.PASSING and entry.last_run and entry.last_run.by_person
    return "Seen" if seen else _NOTE_NAMES.get(entry.state, "Note")


def evidence_caveat(entry: Entry) -> str:
    """What goes before the ledger's own evidence, unless the item is proven."""
    if entry.objections:
        return "held back: "
    if entry.unconfirmed:
        return "not confirmed since: "
    if entry.proof in PROVEN:
        return ""
    return "no longer holds: " if entry.standing == Proof.REGRESSED else "only a claim: "


def change_lines(finding: Finding) -> list[str]:
    """What a finding's changes come to, in a few lines."""
    if is_about_tests(finding):
        return [line for change in finding.changes[:_MOST_FILES] for line in first_lines(change)]
    return list(map(_change_line, finding.changes))


def _change_line(change: Change) -> str:
    old, new = (shorten(value, 200) or "(none)" for value in (change.old, change.new))
    return f"{one_line(change.field)}: {old} → {new}"
