"""Sorting every claim that has no proof. Nothing here writes to the ledger."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from threading import Event

from featledger.controls.scratch import Scratch
from featledger.gate.listener import Listener
from featledger.gate.transaction import require_writable
from featledger.model import rules
from featledger.model.errors import Refused, StoreError
from featledger.model.proving import Judged, Outcome, Proving
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.proving.guilt import find_guilty
from featledger.proving.inquiry import Inquiry, Stopped, judged
from featledger.proving.matches import Matches
from featledger.proving.readiness import Readiness, try_runner
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.not_built import not_built

OnUpdate = Callable[[Sequence[Judged]], None]


def prove(
    project: Project,
    references: Sequence[str] = (),
    *,
    listener: Listener | None = None,
    cancel: Event | None = None,
    on_update: OnUpdate = lambda _: None,
    unattended: bool = False,
    timeout: float | None = None,
    blame: bool = True,
    stop_for_setup: bool = False,
) -> Proving:
    """Judges these claims, or all that lack proof.

    `on_update` gets every item each time: first after one shared run, then as controls and blame refine them.
    With `stop_for_setup` it judges nothing while the tests lack something that a known command installs.
    """
    require_writable(project)
    listener, cancel, snapshot = listener or Listener(), cancel or Event(), take_snapshot(project)
    if snapshot.store_problem:
        raise StoreError(snapshot.store_problem)
    claims = _claims(snapshot, references, unattended)
    unbuilt = not_built(project, snapshot.entries, config=snapshot.config) if claims else {}
    items = {e.key: judged(e, Outcome.NOT_BUILT, unbuilt[e.key]) for e in claims if e.key in unbuilt}
    due = [entry for entry in claims if entry.key not in unbuilt]

    def update(changed: Sequence[Judged]) -> None:
        # A failing item has one more thing to come.
        items.update({e.key: replace(e, settled=False) if blame and e.lacks_blame else e for e in changed})
        listener.advanced(sum(items[entry.key].settled for entry in due))
        on_update([items[entry.key] for entry in claims])

    readiness = Readiness(True)
    if due:
        project.remember_python(snapshot.config)
        if any(not entry.item.command for entry in due):
            readiness = try_runner(project, listener=listener, cancel=cancel)
        if stop_for_setup and readiness.setup_command:
            return Proving((), cancel.is_set(), readiness.message, readiness.setup_command)
        readiness = _inquire(project, snapshot, due, readiness, listener, cancel, timeout, update)
    elif claims:
        update(())
    if blame and not cancel.is_set():
        for each in find_guilty(project, list(items.values()), listener, cancel):
            update([each])
    settled = tuple(replace(items[entry.key], settled=True) for entry in claims)
    return Proving(settled, cancel.is_set(), readiness.message, readiness.setup_command)


def _inquire(
    project: Project,
    snapshot: Snapshot,
    due: Sequence[Entry],
    readiness: Readiness,
    listener: Listener,
    cancel: Event,
    timeout: float | None,
    update: OnUpdate,
) -> Readiness:
    """Judges the claims by their tests. Returns `readiness`, with what else came in the way."""
    listener.planned(len(due))
    with closing(Scratch(project, snapshot.config, cancel, listener.started, listener.output)) as scratch:
        inquiry = Inquiry(scratch, Matches(project, snapshot), due, listener, timeout, update)
        try:
            inquiry.run(readiness)
        except Stopped as stopped:
            return readiness._replace(message=stopped.args[0])
    return readiness


def _claims(snapshot: Snapshot, references: Sequence[str], unattended: bool) -> list[Entry]:
    named = {entry.key: entry for entry in map(snapshot.find, references)}
    for entry in () if unattended else named.values():
        if not rules.is_swept(entry):
            raise Refused(f"{entry.id} does not claim to pass, so there is nothing to prove.")
    lacking = filter(rules.lacks_proof, snapshot.entries)
    claims = [entry for entry in snapshot.entries if entry.key in named] if named else list(lacking)
    if not unattended:
        return claims
    # Only what a person accepted may reach the shell.
    return [
        entry
        for entry in claims
        if rules.is_swept(entry)
        and snapshot.config_accepted
        and (not entry.item.command or rules.may_run_unattended(entry, snapshot))
    ]
