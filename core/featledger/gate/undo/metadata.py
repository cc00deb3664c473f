"""Taking back what a change did to the metadata, without letting that prove or break anything."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import fields

from featledger.gate.undo.items import Side
from featledger.model.items import State
from featledger.model.runs import Proof, Verdict
from featledger.snapshot.observation import Observation
from featledger.snapshot.outside_edits import lost_edits
from featledger.snapshot.proofs import Assessment
from featledger.store.branches import BranchState, ItemMeta

# The others describe the state that the item is in, and go back with it.
_OF_THE_STATE = [field.name for field in fields(ItemMeta) if field.name not in ("retired", "ours", "blame")]


def revert_metadata(
    branch_state: BranchState, before: Side, after: Side, now: Side, clashes: list[str]
) -> None:
    """Reverts a change's metadata in `branch_state`. `now` is how it stood when the undo began."""
    keys = {*before.items, *after.items, *before.branch_state.metadata, *after.branch_state.metadata}
    for key in sorted(keys):
        old, ours = before.branch_state.peek(key), after.branch_state.peek(key)
        was, became, stands = (side.state(key) for side in (before, after, now))
        was_held = key in before.branch_state.held
        if (old, was, was_held) == (ours, became, key in after.branch_state.held):
            continue
        meta, name = branch_state.meta(key), (now if stands else after if became else before).id(key)
        _revert_wording_metadata(meta, old, ours)
        moved = was is not became
        if stands is not became and not (moved and stands is was):
            if moved or old.removed != ours.removed:
                clashes.append(f"{name} is now {stands or 'removed'}")
            continue
        if old.note != ours.note and meta.note not in (old.note, ours.note):
            clashes.append(f"the note of {name} has changed")
        # A check that failed after our change is not ours to take back.
        broke_since = meta.regressed == "check" and ours.regressed != "check" and meta.since != ours.since
        for field in _OF_THE_STATE:
            if moved or getattr(meta, field) == getattr(ours, field):
                setattr(meta, field, deepcopy(getattr(old, field)))
        if broke_since:
            meta.regressed = "check"
        elif moved or was_held != (key in after.branch_state.held):
            (branch_state.held.add if was_held else branch_state.held.discard)(key)
    for field in ("dropped", "former"):
        if getattr(branch_state, field) == getattr(after.branch_state, field):
            setattr(branch_state, field, getattr(before.branch_state, field))


def _revert_wording_metadata(meta: ItemMeta, old: ItemMeta, ours: ItemMeta) -> None:
    back = [
        spec_hash
        for spec_hash in old.retired
        if spec_hash not in ours.retired and spec_hash not in meta.retired
    ]
    meta.retired = [
        spec_hash for spec_hash in meta.retired if spec_hash in old.retired or spec_hash not in ours.retired
    ] + back
    for name in {*old.ours, *ours.ours}:
        if meta.ours.get(name) == ours.ours.get(name):
            meta.ours.pop(name, None)
            meta.ours |= {name: old.ours[name]} if name in old.ours else {}
    if meta.blame == ours.blame:
        meta.blame = old.blame


def forget_undone_edits(reading: Observation, before: Side, now: Side) -> None:
    """Forgets our edits that the undo reverted, so they do not read as overwritten from a stale copy."""
    for key, item in reading.items().items():
        for name in lost_edits(reading.branch_state.peek(key), item):
            sides = (side for side in (before, now) if key in side.items)
            if not any(name in lost_edits(side.branch_state.peek(key), side.items[key]) for side in sides):
                del reading.branch_state.meta(key).ours[name]


def second_active(result: Side, now: Side) -> Iterable[str]:
    active = [key for key in result.items if result.state(key) is State.ACTIVE]
    woken = [key for key in active if now.state(key) is not State.ACTIVE]
    if woken and len(active) > 1:
        other = next(key for key in active if key != woken[0])
        yield f"{result.id(woken[0])} would be active beside {result.id(other)}"


def keep_failures(assessment: Assessment, now: Side) -> None:
    """Keeps the failure of an item that is called passing again, so no older pass makes it green."""
    reading = assessment.reading
    runs = reading.project.runs(reading.db)
    for key, item in reading.items().items():
        if item.state is not State.PASSING or now.state(key) is State.PASSING:
            continue
        if assessment.entry(key, item).proof in (Proof.CLAIMED, Proof.REGRESSED):
            continue
        verdicts = (run.verdict for run in runs.of(key) if run.spec_hash in (item.spec_hash, item.walk_hash))
        if next((each for each in verdicts if each in (Verdict.PASS, Verdict.FAIL)), None) is Verdict.FAIL:
            reading.branch_state.meta(key).regressed = "check"
