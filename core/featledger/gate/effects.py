"""What a pass and a confirmed failure do to an item. Each returns that in a few words."""

from featledger.gate.transaction import Draft
from featledger.model.items import State
from featledger.model.runs import Proof, Verdict
from featledger.model.snapshot import Entry


def grant(
    draft: Draft, entry: Entry, evidence: str, proof: Proof = Proof.VERIFIED, held_back: bool = False
) -> str:
    if proof is Proof.VERIFIED and draft.assessment.found_broken(entry.item):
        return "unchanged: a person found it broken on this code"
    reviewed = entry.accepted and draft.assessment.config_accepted
    earned = entry.state is not State.PASSING or entry.proof in (Proof.CLAIMED, Proof.REGRESSED)
    if earned:
        draft.move(entry.key, State.PASSING, evidence=evidence)
    elif entry.flipped:
        draft.branch_state.meta(entry.key).flip = []
    if entry.blame:
        draft.branch_state.meta(entry.key).blame = None
    if held_back or not reviewed:
        if entry.state is not State.PASSING or entry.flipped:
            meta = draft.branch_state.meta(entry.key)
            meta.provisional, meta.flipped_in_flight = True, meta.started
        return "held back for review" if held_back else "unreviewed until a person accepts the changes"
    draft.branch_state.held.add(entry.key)
    if entry.proof is Proof.REGRESSED:
        draft.branch_state.meta(entry.key).regressed = None
        return f"mended and {proof}"
    return f"now {proof}" if entry.proof is not proof else ""


def demote(draft: Draft, entry: Entry, note: str = "") -> str:
    draft.move(entry.key, State.FAILING, note=note)
    meta = draft.branch_state.meta(entry.key)
    # Flipping it back is a new claim, not the loss of an edit of ours.
    meta.ours.pop("state", None)
    written = draft.item(entry.key)
    own_word = written.state is not State.FAILING and written.status_word != "false"
    demoted = "demoted to failing" + (f" (written as {written.status_word})" if own_word else "")
    if entry.key in draft.branch_state.held or meta.regressed:
        meta.regressed, meta.started = "check", True
        runs = draft.reading.project.runs(draft.reading.db).of(entry.key)
        passes = (run for run in runs if run.verdict in (Verdict.PASS, Verdict.FLAKY))
        meta.never_passed = all(run.objections for run in passes)  # a held-back pass showed nothing
        return f"{'false claim' if meta.never_worked else 'regressed'}: {demoted}"
    meta.false_claim = True
    return f"false claim: {demoted}"
