"""Verifying items: choosing those that are due, and handing them to a sweep."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event

from featledger.gate.listener import Listener
from featledger.gate.shards import Shard
from featledger.gate.sweep import Sweep
from featledger.gate.transaction import require_writable
from featledger.model import rules
from featledger.model.errors import NothingToRun, StoreError
from featledger.model.items import UNSURE
from featledger.model.runs import Proof, Report, Skipped
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.snapshot.build import take_snapshot


def verify(
    project: Project,
    *references: str,
    force: bool = False,
    listener: Listener | None = None,
    cancel: Event | None = None,
    timeout: float | None = None,
) -> Report:
    """Runs these items' commands, each by itself. If one item is refused, none runs."""
    snapshot = take_snapshot(project)
    due = list({entry.key: entry for entry in map(snapshot.find, references)}.values())
    for entry in due:
        if refusal := rules.refusal("verify", entry, snapshot):
            raise refusal
    listener, cancel = listener or Listener(), cancel or Event()
    return _verify_each(project, snapshot, due, listener, cancel, timeout, batch=False, force=force)


def verify_all(
    project: Project,
    *,
    force: bool = False,
    skip_verified: bool = False,
    listener: Listener | None = None,
    cancel: Event | None = None,
    timeout: float | None = None,
    jobs: int = 1,
    batch: bool = True,
    shard: Shard | None = None,
) -> Report:
    """Rechecks what is passing or regressed. `force` also repeats the project check and the controls."""
    snapshot = take_snapshot(project)
    candidates = [entry for entry in snapshot.entries if rules.is_swept(entry)]
    if not any(entry.item.command for entry in candidates):
        unsure = (rules.refusal("verify", entry, snapshot) for entry in candidates if entry.item.unsure)
        if refusal := next(unsure, None):
            raise refusal
        raise NothingToRun("No passing or regressed item has a command, so there is nothing to run.")
    if shard:
        keys = shard.keys(snapshot.entries, project.root)
        candidates = [entry for entry in candidates if entry.key in keys]
    due, skipped = [], []
    for entry in candidates:
        if entry.item.command is None:
            skipped.append(Skipped(entry.id, UNSURE if entry.item.unsure else "no command"))
        elif entry.proof is Proof.VERIFIED and skip_verified:
            skipped.append(Skipped(entry.id, "already verified on this code"))
        else:
            due.append(entry)
    listener, cancel = listener or Listener(), cancel or Event()
    report = _verify_each(project, snapshot, due, listener, cancel, timeout, False, jobs, batch, force)
    return replace(report, skipped=(*skipped, *report.skipped))


def verify_unattended(project: Project, keys: Sequence[str], *, listener: Listener, cancel: Event) -> Report:
    """Verifies items for auto-verify, if the rules still allow it after their wait in the queue."""
    snapshot = take_snapshot(project)
    runnable = {
        entry.key: entry
        for entry in snapshot.entries
        if rules.may_run_unattended(entry, snapshot) and entry.proof is not Proof.VERIFIED
    }
    due = [runnable[key] for key in keys if key in runnable and snapshot.auto_check]
    return _verify_each(project, snapshot, due, listener, cancel, None, unattended=True) if due else Report()


def _verify_each(
    project: Project,
    snapshot: Snapshot,
    due: Sequence[Entry],
    listener: Listener,
    cancel: Event,
    timeout: float | None,
    unattended: bool = False,
    jobs: int = 1,
    batch: bool = True,
    force: bool = False,
) -> Report:
    require_writable(project)
    if snapshot.store_problem:
        raise StoreError(snapshot.store_problem)
    return Sweep(project, snapshot, listener, cancel, timeout, unattended, jobs, force).run(due, batch)
