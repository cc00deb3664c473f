"""Putting a person's change on the undo stack, whichever verb made it."""

import os
from collections.abc import Iterable

from featledger.gate.writes import Rewrite
from featledger.model.snapshot import Snapshot
from featledger.snapshot.observation import Observation
from featledger.store.accepted import accepted_rows
from featledger.store.proof_inputs import edition
from featledger.store.undo_steps import Approvals, Stack, Step, Steps, approvals_since, last_run_number

_IDS_NAMED = 3


def stack_of(reading: Observation, stack: Stack) -> Steps:
    return Steps(reading.db, reading.project.name, reading.project.branch_name(reading.head), stack)


class Recorder:
    """Records a change as an undo step. Create it before the change, and call it afterwards."""

    def __init__(self, reading: Observation) -> None:
        self._reading = reading
        self._before = reading.branch_state.packed()
        self._accepted = accepted_rows(reading.db, reading.project.name)
        self._edition = edition(reading.db)
        self._run = last_run_number(reading.db)

    def step(self, label: str, files: Iterable[Rewrite]) -> Step:
        reading = self._reading
        texts = {
            os.path.relpath(path, reading.project.root): [_text(before), _text(after)]
            for path, before, after in files
            if before != after
        }
        given = Approvals()
        if edition(reading.db) != self._edition:
            given = approvals_since(reading.db, reading.project.name, self._accepted, self._run)
        return Step(label, self._before, reading.branch_state.packed(), texts, given, Approvals())

    def record(self, step: Step) -> None:
        if step.before == step.after and not (step.files or step.given):
            return
        done = stack_of(self._reading, "undo")
        last = done.top() if step.series else None
        if last and (last.series, last.after) == (step.series, step.before):
            done.pop()
            step.before, step.label = last.before, f"{last.label.split()[0]} of several items"
        elif step.series and step.before[1] == step.after[1]:
            return  # a verdict that left the ledger alone is a fact, not an edit
        done.push(step)
        stack_of(self._reading, "redo").clear()


def naming(verb: str, ids: Iterable[str]) -> str:
    names = list(ids)
    return f"{verb} {len(names)} items" if len(names) > _IDS_NAMED else f"{verb} {', '.join(names)}".strip()


def plain_label(before: Snapshot, after: Snapshot, files: Iterable[Rewrite]) -> str:
    """A name for a change whose verb gave it none."""
    old = {entry.key: (entry.state, entry.item.fields) for entry in before.entries}
    ids = [entry.id for entry in after.entries if old.get(entry.key) != (entry.state, entry.item.fields)]
    return naming("edit", [*ids, *(file.path.name for file in files)] or [after.ledger.name])


def _text(data: bytes | None) -> str | None:
    return None if data is None else data.decode(errors="surrogateescape")
