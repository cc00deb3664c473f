"""What a pass and a confirmed failure do to an item. Each returns that in a few words."""

from featledger.gate.draft import Draft
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.view import Entry


def grant(draft: Draft, entry: Entry, evidence: str, proof: Proof = Proof.VERIFIED) -> str:
    if proof is Proof.VERIFIED and draft.knowledge.found_broken(entry.item):
        return "unchanged: a person found it broken on this code"
    reviewed = entry.accepted and draft.knowledge.config_accepted
    earned = entry.state is not State.PASSING or entry.proof in (Proof.CLAIMED, Proof.REGRESSED)
    if earned:
        draft.move(entry.key, State.PASSING, evidence=evidence)
    elif entry.flipped:
        draft.memory.mark(entry.key).flip = []
    if entry.blame:
        draft.memory.mark(entry.key).blame = None
    if not reviewed:
        if entry.state is not State.PASSING or entry.flipped:
            mark = draft.memory.mark(entry.key)
            mark.provisional, mark.flipped_in_flight = True, mark.started
        return "unreviewed until a person accepts the changes"
    draft.memory.held.add(entry.key)
    if entry.proof is Proof.REGRESSED:
        draft.memory.mark(entry.key).regressed = None
        return f"mended and {proof}"
    return f"now {proof}" if entry.proof is not proof else ""


def demote(draft: Draft, entry: Entry, note: str = "") -> str:
    draft.move(entry.key, State.FAILING, note=note)
    mark = draft.memory.mark(entry.key)
    # Flipping it back is a new claim, not the loss of an edit of ours.
    mark.ours.pop("state", None)
    written = draft.item(entry.key)
    own_word = written.state is not State.FAILING and written.status_word != "false"
    demoted = "demoted to failing" + (f" (written as {written.status_word})" if own_word else "")
    if entry.key in draft.memory.held or mark.regressed:
        mark.regressed, mark.started = "check", True
        return f"regressed: {demoted}"
    mark.false_claim = True
    return f"false claim: {demoted}"
