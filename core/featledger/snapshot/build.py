"""Building the core of a snapshot from the ledger and the store, and saving outside edits beforehand."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from featledger.model import rules
from featledger.model.config import Config
from featledger.model.errors import StoreError
from featledger.model.findings import Finding, FindingKind, Severity, worst_first
from featledger.model.gc_pause import collector_paused
from featledger.model.items import State
from featledger.model.runs import PROVEN, Proof, Run
from featledger.model.snapshot import Entry, GateStatus, Snapshot, Vcr
from featledger.project import Project
from featledger.snapshot.first_opening import finish_first_opening
from featledger.snapshot.leased import mark_leased
from featledger.snapshot.observation import Observation, observe, observe_unchanged
from featledger.snapshot.proofs import Assessment, is_activated
from featledger.store.choices import read_consent
from featledger.store.database import Connection, blank_store


@collector_paused()
def take_snapshot(project: Project, *, findings: bool = True) -> Snapshot:
    """Save any outside edits in the store, and read a snapshot. It may lack `findings` if none are wanted."""
    config = project.read_config()
    if project.lacks_ledger():
        return read_snapshot(project, config, "")
    try:
        code = fingerprint_if_needed(project, config)
        with project.store.reading() as db:
            if reading := observe_unchanged(project, db, config):
                return build_snapshot(Assessment(reading, code), findings=findings)
        saved = _save_outside_edits(project, config, code)
    except StoreError as error:
        return _without_store(project, config, error.message)
    return saved or read_snapshot(project, config, code)


def take_snapshot_for_review(project: Project) -> Snapshot:
    """As `take_snapshot`, and with the reviews that the first opening of a long history put off."""
    snapshot = take_snapshot(project)
    with suppress(StoreError):  # the snapshot tells of that
        if project.store.path.exists() and finish_first_opening(project):
            return take_snapshot(project)
    return snapshot


def read_snapshot(project: Project, config: Config, code: str) -> Snapshot:
    """Build a snapshot without creating or changing the store. Unsaved outside edits show too."""
    try:
        if project.store.path.exists():
            with project.store.reading() as db:
                if reading := observe(project, db, config, seed=False):
                    return build_snapshot(Assessment(reading, code))
    except StoreError as error:
        return _without_store(project, config, error.message)
    return _without_store(project, config)


def _without_store(project: Project, config: Config, problem: str | None = None) -> Snapshot:
    with blank_store() as db:
        return build_snapshot(Assessment(observe_for_writing(project, db, config), ""), problem)


def _save_outside_edits(project: Project, config: Config, code: str) -> Snapshot | None:
    """Bring the store up to date with the ledger and HEAD, and return the snapshot of what was saved.

    While git or another writer is busy, that is left to the next call, unless the ledger is new to the store.
    """
    if not (project.repository and project.repository.busy):
        with suppress(StoreError):
            return _save(project, config, code, wait=False)
    with project.store.reading() as db:
        is_known = observe(project, db, config, seed=False) is not None
    return None if is_known else _save(project, config, code, wait=True)


def _save(project: Project, config: Config, code: str, wait: bool) -> Snapshot:
    # The change may be one of ours, seen just before its commit: only a reading under the lock can tell.
    with project.store.writing(wait) as db:
        reading = observe_for_writing(project, db, config)
        snapshot = build_snapshot(Assessment(reading, code))
        clear_settled_flags(reading, snapshot.entries)
        reading.save()
        return snapshot


def observe_for_writing(project: Project, db: Connection, config: Config) -> Observation:
    reading = observe(project, db, config, seed=True)
    assert reading is not None
    return reading


def clear_settled_flags(reading: Observation, entries: Iterable[Entry]) -> None:
    """Clear the flips and regressions that are settled on this code, so that no later edit reopens them."""
    metadata = reading.branch_state.metadata
    for entry in entries:
        if meta := metadata.get(entry.key):
            meta.provisional &= entry.proof not in PROVEN
            if meta.flip and entry.proof in (Proof.VERIFIED, Proof.ATTESTED):
                reading.branch_state.held.add(entry.key)
            if not entry.flipped:
                meta.flip = []
            if meta.regressed and entry.proof is not Proof.REGRESSED:
                meta.regressed, meta.flipped_in_flight = None, False


def fingerprint_if_needed(project: Project, config: Config) -> str:
    """The code's fingerprint, or "" while nothing has run and there is none to compare it with."""
    with project.store.reading() as db:
        needed = project.runs(db).exist()
    return project.code(config).fingerprint if needed else ""


def build_snapshot(
    assessment: Assessment, store_problem: str | None = None, *, findings: bool = True
) -> Snapshot:
    """Build the core of a snapshot. With a `store_problem`, the first finding says why it shows no proof.

    Without `findings` it has no reviews either, which suits a caller that shows only items.
    """
    reading = assessment.reading
    entries = assessment.entries()
    entries, undelivered = mark_leased(entries, reading)
    states = Counter([entry.state for entry in entries])
    proofs = Counter([entry.proof for entry in entries])
    removed = sum(
        is_activated(State(meta.state or meta.removed["state"]), meta)
        for meta in reading.branch_state.metadata.values()
        if meta.removed
    )
    unconfirmed = sum(entry.unconfirmed for entry in entries) if proofs[Proof.STALE] else 0
    vcr = Vcr(
        proven=sum(proofs[proof] for proof in PROVEN) - unconfirmed,
        activated=sum(entry.activated for entry in entries) + removed,
        not_rechecked=proofs[Proof.STALE] - unconfirmed,
    )
    gate = rules.gate_status(entries, vcr, reading.config)
    reviews, found = _reviews_and_findings(assessment, entries, undelivered) if findings else ((), ())
    if store_problem:
        advice = "Until then, no proof is shown or saved."
        found = (Finding(FindingKind.STORE, Severity.ERROR, store_problem, advice), *found)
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
        findings=found,
        checked=any(entry.last_run for entry in entries),
        reviews=reviews,
        config_accepted=assessment.config_accepted,
        auto_check=read_consent(reading.db, "auto_check"),
        auto_tests=read_consent(reading.db, "auto_tests"),
        code=assessment.code,
        store_problem=store_problem,
        latest_run=assessment.latest_run,
    )


def _reviews_and_findings(
    assessment: Assessment, entries: tuple[Entry, ...], undelivered: list[Finding]
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    from featledger.snapshot.findings.items import list_findings  # late: `list` and `start` show none
    from featledger.snapshot.findings.reviews import list_reviews

    reviews = list_reviews(assessment, entries)
    findings = list_findings(assessment, entries, reviews)
    return reviews, worst_first([*undelivered, *findings]) if undelivered else findings


def blank_snapshot(project: Project) -> Snapshot:
    """The snapshot of a project whose ledger does not exist yet."""
    return Snapshot(
        root=project.root,
        ledger=project.ledger,
        other_ledgers=(),
        head=project.head(),
        config=project.read_config(),
        entries=(),
        counts=dict.fromkeys(State, 0),
        proofs=dict.fromkeys(Proof, 0),
        vcr=Vcr(0, 0),
        gate=GateStatus(open=True),
        next=None,
        findings=(),
        checked=False,
    )


def runs_of(project: Project, key: str) -> list[Run]:
    """An item's runs, newest first. Without a usable store there are none, and the snapshot says why."""
    with suppress(StoreError), project.store.reading() as db:
        return project.runs(db).of(key)
    return []
