"""Taking back what a change did to the marks, without letting that prove or break anything."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import fields

from featledger.gate.undo_items import Side
from featledger.model.items import State
from featledger.model.runs import Proof, Verdict
from featledger.snapshot.observe import Reading
from featledger.snapshot.outside import lost_edits
from featledger.snapshot.proofs import Knowledge
from featledger.store.memory import Mark, Memory

# The others describe the state that the item is in, and go back with it.
_OF_THE_STATE = [field.name for field in fields(Mark) if field.name not in ("retired", "ours", "blame")]


def revert_marks(memory: Memory, before: Side, after: Side, now: Side, clashes: list[str]) -> None:
    """`memory` is changed. `now` is how it stood when the undo began."""
    keys = {*before.items, *after.items, *before.memory.marks, *after.memory.marks}
    for key in sorted(keys):
        old, ours = before.memory.peek(key), after.memory.peek(key)
        was, became, stands = (side.state(key) for side in (before, after, now))
        was_held = key in before.memory.held
        if (old, was, was_held) == (ours, became, key in after.memory.held):
            continue
        mark, name = memory.mark(key), (now if stands else after if became else before).id(key)
        _revert_wording_marks(mark, old, ours)
        moved = was is not became
        if stands is not became and not (moved and stands is was):
            if moved or old.removed != ours.removed:
                clashes.append(f"{name} is now {stands or 'removed'}")
            continue
        if old.note != ours.note and mark.note not in (old.note, ours.note):
            clashes.append(f"the note of {name} has changed")
        # A check that failed after our change is not ours to take back.
        broke_since = mark.regressed == "check" and ours.regressed != "check" and mark.since != ours.since
        for field in _OF_THE_STATE:
            if moved or getattr(mark, field) == getattr(ours, field):
                setattr(mark, field, deepcopy(getattr(old, field)))
        if broke_since:
            mark.regressed = "check"
        elif moved or was_held != (key in after.memory.held):
            (memory.held.add if was_held else memory.held.discard)(key)
    for field in ("dropped", "former"):
        if getattr(memory, field) == getattr(after.memory, field):
            setattr(memory, field, getattr(before.memory, field))


def _revert_wording_marks(mark: Mark, old: Mark, ours: Mark) -> None:
    back = [exam for exam in old.retired if exam not in ours.retired and exam not in mark.retired]
    mark.retired = [exam for exam in mark.retired if exam in old.retired or exam not in ours.retired] + back
    for name in {*old.ours, *ours.ours}:
        if mark.ours.get(name) == ours.ours.get(name):
            mark.ours.pop(name, None)
            mark.ours |= {name: old.ours[name]} if name in old.ours else {}
    if mark.blame == ours.blame:
        mark.blame = old.blame


def forget_undone_edits(reading: Reading, before: Side, now: Side) -> None:
    """A value that we put back ourselves was not overwritten from a stale copy."""
    for key, item in reading.items().items():
        for name in lost_edits(reading.memory.peek(key), item):
            sides = (side for side in (before, now) if key in side.items)
            if not any(name in lost_edits(side.memory.peek(key), side.items[key]) for side in sides):
                del reading.memory.mark(key).ours[name]


def second_active(result: Side, now: Side) -> Iterable[str]:
    active = [key for key in result.items if result.state(key) is State.ACTIVE]
    woken = [key for key in active if now.state(key) is not State.ACTIVE]
    if woken and len(active) > 1:
        other = next(key for key in active if key != woken[0])
        yield f"{result.id(woken[0])} would be active beside {result.id(other)}"


def keep_failures(knowledge: Knowledge, now: Side) -> None:
    """An item that is called passing again has not passed again: an older pass must not make it green."""
    reading = knowledge.reading
    runs = reading.project.runs(reading.db)
    for key, item in reading.items().items():
        if item.state is not State.PASSING or now.state(key) is State.PASSING:
            continue
        if knowledge.entry(key, item).proof in (Proof.CLAIMED, Proof.REGRESSED):
            continue
        verdicts = (run.verdict for run in runs.of(key) if run.exam in (item.exam, item.walk_exam))
        if next((each for each in verdicts if each in (Verdict.PASS, Verdict.FAIL)), None) is Verdict.FAIL:
            reading.memory.mark(key).regressed = "check"
