"""Undo and redo. Each takes back the newest step of one stack, and puts what it did on the other."""

import codecs
from contextlib import suppress
from difflib import SequenceMatcher

from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.gate.undo.items import Side, revert_items
from featledger.gate.undo.metadata import forget_undone_edits, keep_failures, revert_metadata, second_active
from featledger.gate.undo.recorder import Recorder, stack_of
from featledger.gate.writes import Rewrite, read_if_there
from featledger.model.errors import Refused, StoreError
from featledger.model.text import shorten
from featledger.project import Project
from featledger.snapshot.proofs import Assessment
from featledger.store.branches import other_branch_states, unpack_branch_state
from featledger.store.undo_steps import Approvals, Stack, Step, Steps, delete_approvals, insert_approvals

_CLASHES_NAMED = 3


class NothingToUndo(Refused):
    code = "nothing_to_undo"

    def __init__(self, verb: Stack) -> None:
        super().__init__(f"There is nothing to {verb} on this branch.")


class UndoClash(Refused):
    """Someone changed the same thing since. `skip=True` gets past the step."""

    code = "undo_clash"

    def __init__(self, verb: Stack, label: str, clashes: list[str]) -> None:
        more = len(clashes) - _CLASHES_NAMED
        named = "; ".join(clashes[:_CLASHES_NAMED]) + (f"; and {more} more" if more > 0 else "")
        super().__init__(
            f"Cannot {verb} “{label}”: {named}. Nothing was changed. "
            f"To leave that as it is and reach the next change: featledger {verb} --skip"
        )


def undo(project: Project, *, skip: bool = False, shown: str | None = None) -> str:
    """Undoes the last change and returns its name, which must be `shown` if given. `skip` only drops it."""
    return _step_back(project, "undo", "redo", skip, shown)


def redo(project: Project, *, skip: bool = False, shown: str | None = None) -> str:
    return _step_back(project, "redo", "undo", skip, shown)


def undoable(project: Project) -> str | None:
    return _label(project, "undo")


def redoable(project: Project) -> str | None:
    return _label(project, "redo")


def _label(project: Project, stack: Stack) -> str | None:
    with suppress(StoreError), project.store.reading() as db:
        return Steps(db, project.name, project.branch_name(project.head()), stack).label()
    return None


def _step_back(project: Project, verb: Stack, other: Stack, skip: bool, shown: str | None) -> str:
    require_person(f"{verb} a change")
    labels = []

    def apply(draft: Draft) -> None:
        steps = stack_of(draft.reading, verb)
        if (label := steps.label()) is None:
            raise NothingToUndo(verb)
        if shown not in (None, label):
            raise Refused(f"The next to {verb} is now “{label}”, so nothing was done. Look again.")
        labels.append(label)
        if not skip and (step := steps.top()):
            recorder = Recorder(draft.reading)
            taken = _revert(draft, step, verb)
            reverse = recorder.step(label, draft.files.values())
            reverse.given.walks, reverse.taken = step.taken.walks, taken
            stack_of(draft.reading, other).push(reverse)
        steps.pop()

    change(project, apply, undoable=False)
    return labels[-1]


def _revert(draft: Draft, step: Step, verb: Stack) -> Approvals:
    """Reverts one step in the draft, and returns the approvals that it took out of the store."""
    reading = draft.reading
    before, after, now = (
        Side(reading.project, unpack_branch_state(packed))
        for packed in (step.before, step.after, reading.branch_state.packed())
    )
    clashes: list[str] = []
    revert_metadata(reading.branch_state, before, after, now, clashes)
    revert_items(reading, before, after, now, clashes)
    for name, texts in step.files.items():
        _revert_file(draft, name, texts, clashes)
    reading.branch_state.data = reading.ledger.data
    if clashes := clashes or [*second_active(Side(reading.project, reading.branch_state), now)]:
        raise UndoClash(verb, step.label, list(dict.fromkeys(clashes)))
    insert_approvals(reading.db, step.taken)
    taken = _withdraw_approvals(draft, step.given)
    forget_undone_edits(reading, before, now)
    keep_failures(Assessment(reading, draft.assessment.code), now)
    return taken


def _revert_file(draft: Draft, name: str, texts: list[str | None], clashes: list[str]) -> None:
    path = draft.reading.project.root / name
    before, after = (None if text is None else text.encode(errors="surrogateescape") for text in texts)
    now = read_if_there(path)
    if now not in (before, after):
        before = revert_lines(before or b"", after or b"", now or b"", path.name, clashes)
    draft.files[path] = Rewrite(path, now, before)


def _withdraw_approvals(draft: Draft, given: Approvals) -> Approvals:
    """Deletes a step's approvals. A wording that another branch relies on is only retired here."""
    reading, taken = draft.reading, Approvals(walks=given.walks)
    project = reading.project
    others = other_branch_states(reading.db, project.name, project.branch_name(reading.head))
    sides = [Side(project, branch_state) for branch_state in others] if given.accepted else []
    for row in given.accepted:
        _, key, spec_hash, *_ = row
        if any(side.relies_on(key, spec_hash) for side in sides):
            reading.branch_state.meta(key).retired.append(spec_hash)
        else:
            taken.accepted.append(row)
    delete_approvals(reading.db, taken)
    return taken


def revert_lines(before: bytes, after: bytes, now: bytes, name: str, clashes: list[str]) -> bytes:
    was, ours, lines = (_lines(data) for data in (before, after, now))
    kept, places = _places(ours, was), _places(ours, lines)
    result = [[line] for line in lines] + [[]]
    done = restored = 0
    for at, origin in [*kept.items(), (len(ours), len(was))]:
        for index in range(done, at):
            if index in places:
                result[places[index]].pop()
            elif text := ours[index].decode(errors="replace").strip():
                clashes.append(f"the line “{shorten(text, 50)}” of {name} has changed")
        if restored < origin:
            # Where our line was, or else after the nearest one above that is still there.
            above = next((places[index] + 1 for index in range(done - 1, -1, -1) if index in places), 0)
            spot = result[places.get(done, above) if done < at else above]
            spot[:0] = was[restored:origin]
        done, restored = at + 1, origin + 1
    flat = [line for group in result for line in group]
    ending = b"\r\n" if b"\r\n" in now else b"\n"
    ended = [line if line.endswith((b"\n", b"\r")) else line + ending for line in flat[:-1]]
    return codecs.BOM_UTF8 * now.startswith(codecs.BOM_UTF8) + b"".join([*ended, *flat[-1:]])


def _lines(data: bytes) -> list[bytes]:
    return data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)


def _places(old: list[bytes], new: list[bytes]) -> dict[int, int]:
    """For each line that both have, in order: its index in `new`, by its index in `old`."""
    old, new = ([line.rstrip(b"\r\n") for line in lines] for lines in (old, new))
    # These files grow at the end, so of two equal lines the first is the old one.
    differing = (index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    same = next(differing, min(len(old), len(new)))
    blocks = SequenceMatcher(None, old[same:], new[same:]).get_matching_blocks()
    return {index: index for index in range(same)} | {
        same + a + offset: same + b + offset for a, b, size in blocks for offset in range(size)
    }
