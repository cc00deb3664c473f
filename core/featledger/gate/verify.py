"""Verifying items, and applying each verdict to a fresh read of the ledger."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Event

from featledger.gate.checks import Checker, Listener, Trial
from featledger.gate.draft import Draft, change, require_writable
from featledger.gate.effects import demote, grant
from featledger.model import rules
from featledger.model.errors import FeatledgerError, NothingToRun, StoreError
from featledger.model.items import State
from featledger.model.runs import Proof, Report, Result, Skipped, Verdict
from featledger.model.view import Entry, Snapshot
from featledger.snapshot import Project, take_snapshot


def verify(
    project: Project,
    reference: str,
    *,
    listener: Listener | None = None,
    cancel: Event | None = None,
    timeout: float | None = None,
) -> Report:
    snapshot = take_snapshot(project)
    entry = snapshot.find(reference)
    if refusal := rules.refusal("verify", entry, snapshot):
        raise refusal
    return _verify_each(project, snapshot, [entry], listener or Listener(), cancel or Event(), timeout)


def verify_all(
    project: Project,
    *,
    force: bool = False,
    listener: Listener | None = None,
    cancel: Event | None = None,
    timeout: float | None = None,
) -> Report:
    """Rechecks what is passing or regressed. Without `force`, what is verified on this code is skipped."""
    snapshot = take_snapshot(project)
    candidates = [entry for entry in snapshot.entries if rules.is_swept(entry)]
    if not any(entry.item.command for entry in candidates):
        raise NothingToRun(
            "No passing or regressed item has a command, so there is nothing to run. Bind one first."
        )
    due, skipped = [], []
    for entry in candidates:
        if entry.item.command is None:
            skipped.append(Skipped(entry.id, "no command"))
        elif entry.proof is Proof.VERIFIED and not force:
            skipped.append(Skipped(entry.id, "already verified on this code"))
        else:
            due.append(entry)
    report = _verify_each(project, snapshot, due, listener or Listener(), cancel or Event(), timeout)
    return replace(report, skipped=(*skipped, *report.skipped))


def verify_unattended(project: Project, keys: Sequence[str], *, listener: Listener, cancel: Event) -> Report:
    """For auto-check. The rules are asked again, since the ledger may have changed while these waited."""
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
) -> Report:
    require_writable(project)
    if snapshot.store_problem:
        raise StoreError(snapshot.store_problem)
    listener.planned(len(due))
    checker = Checker(project, snapshot.config, snapshot.head, listener, cancel, timeout, unattended)
    results: list[Result] = []
    for entry in due:
        results.append(_settle(checker, entry, checker.try_item(entry)))
        listener.finished(results[-1])
        if results[-1].verdict is Verdict.CANCELLED:
            break
    return Report(tuple(results), tuple(Skipped(entry.id, "cancelled") for entry in due[len(results) :]))


def _settle(checker: Checker, tried: Entry, trial: Trial) -> Result:
    """The verdict and its effect are saved together or not at all, so a failed write is never a pass."""
    results = []

    def apply(draft: Draft) -> None:
        entry = next((entry for entry in draft.snapshot.entries if entry.key == tried.key), None)
        final, effect = trial, ""
        if trial.verdict in (Verdict.PASS, Verdict.FAIL):
            if reason := _moved_on(checker, draft, tried, entry):
                final = replace(trial, verdict=Verdict.INCONCLUSIVE, summary=f"{reason} during the run")
            elif entry and trial.verdict is Verdict.PASS:
                effect = grant(draft, entry, f"{checker.commit}: {trial.summary}".removeprefix(": "))
            elif entry and entry.state is State.PASSING and trial.confirmed:
                effect = demote(draft, entry)
        runs = checker.project.runs(draft.reading.db)
        runs.finish(final.number, final.verdict, final.summary, final.seconds, final.code_after)
        runs.prune(tried.key, final.number)
        results.append(
            Result(tried.key, tried.id, final.verdict, final.summary, effect, final.seconds, final.log)
        )

    try:
        change(checker.project, apply, trial.code_after)
    except FeatledgerError as error:
        with suppress(StoreError):
            checker.save(replace(trial, verdict=Verdict.INCONCLUSIVE, summary=error.message), tried.key)
        raise
    return results[-1]


def _moved_on(checker: Checker, draft: Draft, tried: Entry, entry: Entry | None) -> str | None:
    if draft.snapshot.head.branch != checker.head.branch:
        return "the branch was switched"
    if entry is None or entry.state is State.DEPRECATED:
        return f"the item was taken out of {checker.project.name}"
    if entry.item.exam != tried.item.exam:
        return f"the item's wording or command in {checker.project.name} changed"
    return None
