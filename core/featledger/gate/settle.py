"""Applying verdicts to a fresh read of the ledger: any number of them, in one write."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from featledger.gate.checks import Checker, Trial
from featledger.gate.draft import Draft, change
from featledger.gate.effects import demote, grant
from featledger.gate.undo_record import naming
from featledger.model.errors import FeatledgerError, StoreError
from featledger.model.items import State
from featledger.model.runs import Result, Verdict
from featledger.model.view import Entry
from featledger.store.runs import Runs

Tried = tuple[Entry, Trial]


def settle(checker: Checker, tried: Sequence[Tried]) -> list[Result]:
    """Verdicts and their effects are saved together or not at all, so a failed write is never a pass."""
    results: list[Result] = []

    def apply(draft: Draft) -> None:
        results.clear()
        entries = {entry.key: entry for entry in draft.snapshot.entries}
        finals = []
        with draft.moving_together():
            for old, trial in tried:
                final, effect = _apply(checker, draft, old, entries.get(old.key), trial)
                finals.append((old, final))
                results.append(
                    Result(old.key, old.id, final.verdict, final.summary, effect, final.seconds, final.log)
                )
        _record(checker, checker.project.runs(draft.reading.db), finals)
        draft.label, draft.series = naming("verify", [old.id for old, _ in tried]), checker.series

    try:
        change(checker.project, apply, tried[-1][1].code_after, undoable=not checker.unattended)
    except FeatledgerError as error:
        abandon(checker, tried, error.message)
        raise
    return results


def abandon(checker: Checker, tried: Sequence[Tried], why: str) -> None:
    lost = [(entry, replace(trial, verdict=Verdict.INCONCLUSIVE, summary=why)) for entry, trial in tried]
    with suppress(StoreError), checker.project.store.writing() as db:
        _record(checker, checker.project.runs(db), lost)


def _apply(
    checker: Checker, draft: Draft, old: Entry, entry: Entry | None, trial: Trial
) -> tuple[Trial, str]:
    if trial.verdict in (Verdict.PASS, Verdict.FAIL):
        if reason := _moved_on(checker, draft, old, entry):
            return replace(trial, verdict=Verdict.INCONCLUSIVE, summary=f"{reason} during the run"), ""
        if entry and trial.verdict is Verdict.PASS:
            return trial, grant(draft, entry, f"{checker.commit}: {trial.summary}".removeprefix(": "))
        if entry and entry.state is State.PASSING and trial.confirmed:
            return trial, demote(draft, entry)
    return trial, ""


def _moved_on(checker: Checker, draft: Draft, tried: Entry, entry: Entry | None) -> str | None:
    if draft.snapshot.head.branch != checker.head.branch:
        return "the branch was switched"
    if entry is None or entry.state is State.DEPRECATED:
        return f"the item was taken out of {checker.project.name}"
    if entry.item.exam != tried.item.exam:
        return f"the item's wording or command in {checker.project.name} changed"
    return None


def _record(checker: Checker, runs: Runs, tried: Sequence[Tried]) -> None:
    numbers, settings = {}, checker.config.exam
    for entry, trial in tried:
        exam, command = entry.item.exam, entry.item.command or ""
        numbers[entry.key] = trial.number or runs.begin(
            entry.key, entry.id, exam, command, trial.code, settings, checker.commit, trial.log
        )
        runs.finish(numbers[entry.key], trial.verdict, trial.summary, trial.seconds, trial.code_after)
        # Written under the store's lock, or another process could prune it as a log of no run.
        if trial.log_text:
            with suppress(OSError):
                trial.log.write_text(trial.log_text, errors="replace")
    runs.prune_each(numbers)
