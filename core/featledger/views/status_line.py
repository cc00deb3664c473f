"""A snapshot in one short line, for Claude Code's status line, tmux or a prompt."""

from featledger.agents.brief import reference
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot
from featledger.model.text import plural


def status_line(snapshot: Snapshot) -> str:
    """The line. It holds no free text, which tmux or a prompt would expand."""
    parts = [
        f"{snapshot.counts[State.PASSING]}/{len(snapshot.entries)} passing",
        f"VCR {snapshot.vcr.ratio}{snapshot.vcr.caveat}",
    ]
    false = sum(entry.never_worked for entry in snapshot.entries) if snapshot.proofs[Proof.REGRESSED] else 0
    if regressed := snapshot.proofs[Proof.REGRESSED] - false:
        parts.append(f"{regressed} regressed")
    if false:
        parts.append(plural(false, "false claim"))
    for proof in (Proof.CLAIMED, Proof.UNREVIEWED):
        parts += [f"{snapshot.proofs[proof]} {proof}"] if snapshot.proofs[proof] else []
    if unconfirmed := snapshot.proofs[Proof.STALE] - snapshot.vcr.not_rechecked:
        parts.append(f"{unconfirmed} unconfirmed")
    if entry := snapshot.next:
        parts.append(f"{'active' if entry.state is State.ACTIVE else 'next'} {reference(entry, snapshot)}")
    elif not snapshot.gate.open:
        parts.append("gate closed")
    return " · ".join(parts)
