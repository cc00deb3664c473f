"""Findings about the work. They read git, so no snapshot waits for them. One row for each kind."""

from contextlib import suppress

from featledger.ledger import Ledger
from featledger.model.errors import StoreError
from featledger.model.history import History
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.view import Entry, Finding, Snapshot
from featledger.repo.git import Repository
from featledger.snapshot.project import Project
from featledger.snapshot.soundness import ledger_findings, worst_first
from featledger.snapshot.work.bound_tests import touched_tests
from featledger.snapshot.work.diffs import large_diffs, outside_scope
from featledger.snapshot.work.evidence import unknown_commits
from featledger.snapshot.work.pace import long_active
from featledger.snapshot.work.record import Work
from featledger.snapshot.work.replayed import doubtful_passes, standing_regressions, standing_removals
from featledger.store.accepted import accepted_exams

__all__ = ["committed_findings", "work_findings"]


def work_findings(project: Project, snapshot: Snapshot, history: History) -> tuple[Finding, ...]:
    """Worst first, and none that the snapshot has already. `history` is the whole replay."""
    if project.repository is None or history.head is None:
        return ()
    work = Work(
        project.repository,
        project.name,
        history,
        snapshot.entries,
        snapshot.config.ignore,
        with_uncommitted=True,
        parse=project.parse,
    )
    told = {finding.key for finding in snapshot.findings if finding.kind in ("regression", "false_claim")}
    return worst_first(
        [
            *touched_tests(work),
            *standing_regressions(work, told),
            *doubtful_passes(work),
            *standing_removals(work, snapshot.reviews, _known_exams(project)),
            *outside_scope(work),
            *large_diffs(work),
            *long_active(work),
            *unknown_commits(work),
        ]
    )


def committed_findings(
    repository: Repository, ledger: Ledger, history: History, base: str | None = None
) -> tuple[Finding, ...]:
    """From the ledger and the commits alone: no store, working tree or clock. `members` are ids.

    The replay's own events are left to the caller. Where `history` was cut at a base, give that too:
    the tests of items that passed earlier are then compared with the base's.
    """
    entries = [
        Entry(item, item.id, item.state, Proof.CLAIMED if item.state is State.PASSING else Proof.NONE)
        for item in ledger.items
    ]
    findings = ledger_findings(ledger, entries)
    if history.head:
        work = Work(
            repository, history.latest.path if history.latest else ledger.name, history, entries, base=base
        )
        findings += [*touched_tests(work), *outside_scope(work), *large_diffs(work), *unknown_commits(work)]
    return worst_first(findings)


def _known_exams(project: Project) -> set[str]:
    with suppress(StoreError), project.store.reading() as db:
        return {exam for _, exam in accepted_exams(db, project.name)}
    return set()
