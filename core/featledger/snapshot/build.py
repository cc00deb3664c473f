"""Taking a snapshot."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from featledger.model import rules
from featledger.model.collector import collector_paused
from featledger.model.config import Config
from featledger.model.errors import StoreError
from featledger.model.items import State
from featledger.model.runs import PROVEN, Proof, Run
from featledger.model.view import Finding, Severity, Snapshot, Vcr
from featledger.snapshot.findings import list_findings
from featledger.snapshot.observe import Reading, observe, observe_unchanged
from featledger.snapshot.project import Project
from featledger.snapshot.proofs import Knowledge, is_activated
from featledger.snapshot.reviews import list_reviews
from featledger.store.choices import read_auto_check
from featledger.store.database import Connection, blank_store


@collector_paused()
def take_snapshot(project: Project) -> Snapshot:
    """Works without a usable store too: proofs then fall back to claims, and a finding says why."""
    config = project.read_config()
    try:
        return _with_store(project, config)
    except StoreError as error:
        with blank_store() as db:
            snapshot = build_snapshot(Knowledge(observe_for_writing(project, db, config), ""))
        trouble = Finding("store", Severity.ERROR, error.message, "Until then, no proof is shown or saved.")
        return replace(snapshot, findings=(trouble, *snapshot.findings), store_problem=error.message)


def _with_store(project: Project, config: Config) -> Snapshot:
    code = fingerprint_if_needed(project, config)
    with project.store.reading() as db:
        if reading := observe_unchanged(project, db, config):
            return build_snapshot(Knowledge(reading, code))
    # The change may be one of ours, seen just before its commit: only a look under the lock can tell.
    if not (project.repository and project.repository.busy):
        with suppress(StoreError):
            return _remember(project, config, code, wait=False)
    with project.store.reading() as db:
        if reading := observe(project, db, config, seed=False):
            return build_snapshot(Knowledge(reading, code))
    return _remember(project, config, code, wait=True)


def _remember(project: Project, config: Config, code: str, wait: bool) -> Snapshot:
    with project.store.writing(wait) as db:
        knowledge = Knowledge(observe_for_writing(project, db, config), code)
        snapshot = build_snapshot(knowledge)
        close_settled_marks(knowledge.reading, snapshot)
        knowledge.reading.save()
        return snapshot


def observe_for_writing(project: Project, db: Connection, config: Config) -> Reading:
    reading = observe(project, db, config, seed=True)
    assert reading is not None
    return reading


def close_settled_marks(reading: Reading, snapshot: Snapshot) -> None:
    """Saves what only holds on this code, so that the next edit does not reopen it."""
    marks = reading.memory.marks
    for entry in snapshot.entries:
        if mark := marks.get(entry.key):
            mark.provisional &= entry.proof not in PROVEN
            if not entry.flipped:
                mark.flip = []
            if mark.regressed and entry.proof is not Proof.REGRESSED:
                mark.regressed, mark.flipped_in_flight = None, False


def fingerprint_if_needed(project: Project, config: Config) -> str:
    """Until something has run there is nothing to compare with, so no code is read."""
    with project.store.reading() as db:
        needed = project.runs(db).exist()
    return project.code(config).fingerprint if needed else ""


def build_snapshot(knowledge: Knowledge) -> Snapshot:
    reading = knowledge.reading
    entries = tuple(map(knowledge.entry, reading.memory.keys, reading.ledger.items))
    states = Counter([entry.state for entry in entries])
    proofs = Counter([entry.proof for entry in entries])
    removed = sum(
        is_activated(State(mark.state or mark.removed["state"]), mark)
        for mark in reading.memory.marks.values()
        if mark.removed
    )
    vcr = Vcr(sum(proofs[proof] for proof in PROVEN), sum(entry.activated for entry in entries) + removed)
    gate = rules.gate_status(entries, vcr, reading.config)
    reviews = list_reviews(knowledge, entries)
    return Snapshot(
        root=reading.project.root,
        ledger=reading.project.ledger,
        other_ledgers=reading.project.other_ledgers,
        head=reading.head,
        config=reading.config,
        entries=entries,
        counts={state: states[state] for state in State},
        proofs={proof: proofs[proof] for proof in Proof},
        vcr=vcr,
        gate=gate,
        next=rules.next_entry(entries, gate),
        findings=list_findings(knowledge, entries, reviews),
        checked=any(entry.last_run for entry in entries),
        reviews=reviews,
        config_accepted=knowledge.config_accepted,
        auto_check=read_auto_check(reading.db),
        code=knowledge.code,
        latest_run=knowledge.latest_run,
    )


def runs_of(project: Project, key: str) -> list[Run]:
    """Newest first. Without a usable store there are none, and the snapshot says why."""
    with suppress(StoreError), project.store.reading() as db:
        return project.runs(db).of(key)
    return []
