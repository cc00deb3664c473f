"""Undo and redo. Each takes back the newest step of one stack, and puts what it did on the other."""

from contextlib import suppress

from featledger.gate.draft import Draft, change
from featledger.gate.person import require_person
from featledger.gate.undo_items import Side, revert_items
from featledger.gate.undo_lines import revert_lines
from featledger.gate.undo_marks import forget_undone_edits, keep_failures, revert_marks, second_active
from featledger.gate.undo_record import Recorder, stack_of
from featledger.gate.writes import Rewrite, read_if_there
from featledger.model.errors import Refused, StoreError
from featledger.snapshot.project import Project
from featledger.snapshot.proofs import Knowledge
from featledger.store.memory import other_memories, unpack_memory
from featledger.store.steps import Stack, Step, Steps, Words, give, take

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
    """Returns the change's name, which must be `shown` if given. `skip` only drops it from the stack."""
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


def _revert(draft: Draft, step: Step, verb: Stack) -> Words:
    """Returns the rows that it took out of the store."""
    reading = draft.reading
    before, after, now = (
        Side(reading.project, unpack_memory(packed))
        for packed in (step.before, step.after, reading.memory.packed())
    )
    clashes: list[str] = []
    revert_marks(reading.memory, before, after, now, clashes)
    revert_items(reading, before, after, now, clashes)
    for name, texts in step.files.items():
        _revert_file(draft, name, texts, clashes)
    reading.memory.data = reading.ledger.data
    if clashes := clashes or [*second_active(Side(reading.project, reading.memory), now)]:
        raise UndoClash(verb, step.label, list(dict.fromkeys(clashes)))
    give(reading.db, step.taken)
    taken = _take_words(draft, step.given)
    forget_undone_edits(reading, before, now)
    keep_failures(Knowledge(reading, draft.knowledge.code), now)
    return taken


def _revert_file(draft: Draft, name: str, texts: list[str | None], clashes: list[str]) -> None:
    path = draft.reading.project.root / name
    before, after = (None if text is None else text.encode(errors="surrogateescape") for text in texts)
    now = read_if_there(path)
    if now not in (before, after):
        before = revert_lines(before or b"", after or b"", now or b"", path.name, clashes)
    draft.files[path] = Rewrite(path, now, before)


def _take_words(draft: Draft, given: Words) -> Words:
    """A wording that another branch has taken up stays accepted there, and is retired here."""
    reading, taken = draft.reading, Words(walks=given.walks)
    project = reading.project
    others = other_memories(reading.db, project.name, project.branch_name(reading.head))
    sides = [Side(project, memory) for memory in others] if given.accepted else []
    for row in given.accepted:
        _, key, exam, *_ = row
        if any(side.relies_on(key, exam) for side in sides):
            reading.memory.mark(key).retired.append(exam)
        else:
            taken.accepted.append(row)
    take(reading.db, taken)
    return taken
