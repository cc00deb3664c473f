"""Adding a planner's items, in one step."""

from collections.abc import Sequence
from dataclasses import replace

from featledger.gate.dependencies import resolved
from featledger.gate.edits import insert_in
from featledger.gate.transaction import Draft, change
from featledger.ledger.writer import set_note
from featledger.model.plans import Proposed, Remark
from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger.project import Project


def add_planned(
    project: Project, items: Sequence[Proposed], *, confirmed: bool, note: str = ""
) -> tuple[dict[int, Entry], list[Remark]]:
    """Gives the new entries by their places in the plan, and what the ledger could not hold.

    A planned item needs no command, since its test is yet to be written.
    """
    keys: dict[int, str] = {}
    remarks: list[Remark] = []

    def apply(draft: Draft) -> None:
        keys.clear()
        remarks.clear()
        for place, wording, after in items:
            ids = [draft.item(keys[other]).own_id for other in after]
            if None in ids:
                message = "comes after what it needs, but has no dependencies: this ledger has no ids."
                remarks.append(Remark("dependency", wording.description, message))
            needs = (*resolved(draft, wording).dependencies, *filter(None, ids))
            keys[place] = insert_in(draft, replace(wording, dependencies=needs), confirmed)
            if note:
                draft.reading.ledger = set_note(draft.reading.ledger, draft.item(keys[place]), note)
        draft.label = f"plan {plural(len(keys), 'item')}"

    entries = {entry.key: entry for entry in change(project, apply).entries}
    return {place: entries[key] for place, key in keys.items()}, remarks
