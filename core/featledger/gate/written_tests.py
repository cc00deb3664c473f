"""Keeping what came of a turn that was to write an item's test."""

from featledger.gate.transaction import Draft, change
from featledger.project import Project
from featledger.store.agent_marks import read_agent_marks, save_agent_marks


def note_agent_test(draft: Draft, key: str, command: str) -> None:
    """Notes that an agent wrote the test that this command runs."""
    db, name = draft.reading.db, draft.reading.project.name
    marks = read_agent_marks(db, name)
    marks.written[key] = command
    save_agent_marks(db, name, marks)


def note_needs_eye(project: Project, key: str, why: str) -> None:
    """Puts the item in the walk-through queue, where it stays until it is proven, reworded or bound."""

    def apply(draft: Draft) -> None:
        for entry in draft.snapshot.entries:
            if entry.key == key:
                draft.branch_state.meta(key).needs_eye = [entry.item.spec_hash, why]

    change(project, apply, undoable=False)
