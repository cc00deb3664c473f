"""Taking a snapshot."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from featledger.model import rules
from featledger.model.config import Config
from featledger.model.errors import StoreError
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.gc_pause import collector_paused
from featledger.model.items import State
from featledger.model.runs import PROVEN, Proof, Run
from featledger.model.snapshot import Snapshot, Vcr
from featledger.project import Project
from featledger.snapshot.findings.items import list_findings
from featledger.snapshot.findings.reviews import list_reviews
from featledger.snapshot.observation import Observation, observe, observe_unchanged
from featledger.snapshot.proofs import Assessment, is_activated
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
            snapshot = build_snapshot(Assessment(observe_for_writing(project, db, config), ""))
        trouble = Finding(
            FindingKind.STORE, Severity.ERROR, error.message, "Until then, no proof is shown or saved."
        )
        return replace(snapshot, findings=(trouble, *snapshot.findings), store_problem=error.message)


def _with_store(project: Project, config: Config) -> Snapshot:
    code = fingerprint_if_needed(project, config)
    with project.store.reading() as db:
        if reading := observe_unchanged(project, db, config):
            return build_snapshot(Assessment(reading, code))
    # The change may be one of ours, seen just before its commit: only a look under the lock can tell.
    if not (project.repository and project.repository.busy):
        with suppress(StoreError):
            return _remember(project, config, code, wait=False)
    with project.store.reading() as db:
        if reading := observe(project, db, config, seed=False):
            return build_snapshot(Assessment(reading, code))
    return _remember(project, config, code, wait=True)


def _remember(project: Project, config: Config, code: str, wait: bool) -> Snapshot:
    with project.store.writing(wait) as db:
        assessment = Assessment(observe_for_writing(project, db, config), code)
        snapshot = build_snapshot(assessment)
        clear_settled_flags(assessment.reading, snapshot)
        assessment.reading.save()
        return snapshot


def observe_for_writing(project: Project, db: Connection, config: Config) -> Observation:
    reading = observe(project, db, config, seed=True)
    assert reading is not None
    return reading


def clear_settled_flags(reading: Observation, snapshot: Snapshot) -> None:
    """Saves what only holds on this code, so that the next edit does not reopen it."""
    metadata = reading.branch_state.metadata
    for entry in snapshot.entries:
        if meta := metadata.get(entry.key):
            meta.provisional &= entry.proof not in PROVEN
            if not entry.flipped:
                meta.flip = []
            if meta.regressed and entry.proof is not Proof.REGRESSED:
                meta.regressed, meta.flipped_in_flight = None, False


def fingerprint_if_needed(project: Project, config: Config) -> str:
    """Until something has run there is nothing to compare with, so no code is read."""
    with project.store.reading() as db:
        needed = project.runs(db).exist()
    return project.code(config).fingerprint if needed else ""


def build_snapshot(assessment: Assessment) -> Snapshot:
    reading = assessment.reading
    entries = tuple(map(assessment.entry, reading.branch_state.keys, reading.ledger.items))
    states = Counter([entry.state for entry in entries])
    proofs = Counter([entry.proof for entry in entries])
    removed = sum(
        is_activated(State(meta.state or meta.removed["state"]), meta)
        for meta in reading.branch_state.metadata.values()
        if meta.removed
    )
    vcr = Vcr(sum(proofs[proof] for proof in PROVEN), sum(entry.activated for entry in entries) + removed)
    gate = rules.gate_status(entries, vcr, reading.config)
    reviews = list_reviews(assessment, entries)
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
        findings=list_findings(assessment, entries, reviews),
        checked=any(entry.last_run for entry in entries),
        reviews=reviews,
        config_accepted=assessment.config_accepted,
        auto_check=read_auto_check(reading.db),
        code=assessment.code,
        latest_run=assessment.latest_run,
    )


def runs_of(project: Project, key: str) -> list[Run]:
    """Newest first. Without a usable store there are none, and the snapshot says why."""
    with suppress(StoreError), project.store.reading() as db:
        return project.runs(db).of(key)
    return []
