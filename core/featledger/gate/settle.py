"""Applying verdicts to a fresh read of the ledger: any number of them, in one write."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from featledger.gate.attempt import Attempt
from featledger.gate.checks import Checker
from featledger.gate.effects import demote, grant
from featledger.gate.transaction import Draft, change
from featledger.gate.undo.recorder import naming
from featledger.ledger.rewording import is_first_check
from featledger.model.errors import FeatledgerError, StoreError
from featledger.model.grounds import Strength
from featledger.model.items import State
from featledger.model.runs import Result, Verdict
from featledger.model.snapshot import Entry
from featledger.store.folders import write_private
from featledger.store.runs import Runs

Tried = tuple[Entry, Attempt]


def settle(checker: Checker, tried: Sequence[Tried]) -> list[Result]:
    """Saves verdicts and applies their effects in one transaction, so a failed write is never a pass."""
    results: list[Result] = []

    def apply(draft: Draft) -> None:
        results[:] = settle_in(draft, checker, tried, {entry.key: entry for entry in draft.snapshot.entries})
        draft.label, draft.series = naming("verify", [old.id for old, _ in tried]), checker.series

    try:
        change(checker.project, apply, tried[-1][1].code_after, undoable=not checker.unattended)
    except FeatledgerError as error:
        abandon(checker, tried, error.message)
        raise
    return results


def settle_in(
    draft: Draft, checker: Checker, tried: Sequence[Tried], entries: Mapping[str, Entry]
) -> list[Result]:
    """Settles in the draft. `entries` are by key, as they stand there."""
    results, finals = [], []
    with draft.moving_together():
        for old, attempt in tried:
            final, effect = _apply(checker, draft, old, entries.get(old.key), attempt)
            finals.append((old, final))
            results.append(
                Result(
                    old.key,
                    old.id,
                    final.verdict,
                    final.summary,
                    effect,
                    final.seconds,
                    final.log,
                    final.reason,
                    final.control,
                    final.grounds,
                    draft.assessment.objections(old.item, final.grounds),
                )
            )
    _record(checker, checker.project.runs(draft.reading.db), finals)
    return results


def abandon(checker: Checker, tried: Sequence[Tried], why: str) -> None:
    lost = [
        (entry, replace(attempt, verdict=Verdict.INCONCLUSIVE, summary=why, reason=""))
        for entry, attempt in tried
    ]
    with suppress(StoreError), checker.project.store.writing() as db:
        _record(checker, checker.project.runs(db), lost)


def _apply(
    checker: Checker, draft: Draft, old: Entry, entry: Entry | None, attempt: Attempt
) -> tuple[Attempt, str]:
    if attempt.verdict in (Verdict.PASS, Verdict.FAIL):
        if reason := _moved_on(checker, draft, old, entry):
            return replace(
                attempt, verdict=Verdict.INCONCLUSIVE, summary=f"{reason} during the run", reason=""
            ), ""
        if entry and attempt.verdict is Verdict.PASS:
            evidence = f"{checker.commit}: {attempt.summary}".removeprefix(": ")
            held_back = bool(draft.assessment.objections(entry.item, attempt.grounds))
            if not held_back and _earns_acceptance(draft, entry, attempt):
                draft.accept(entry.key, entry.item)
                entry = replace(entry, accepted=True)
            return attempt, grant(draft, entry, evidence, held_back=held_back)
        if entry and entry.state is State.PASSING and attempt.confirmed:
            return attempt, demote(draft, entry)
    return attempt, ""


def _earns_acceptance(draft: Draft, entry: Entry, passed: Attempt) -> bool:
    """Whether this is an item's first check, and was seen to need the feature. Then no person is needed."""
    return (
        not entry.accepted
        and passed.grounds.strength is Strength.STRONG
        and draft.assessment.config_accepted
        and is_first_check(draft.assessment.accepted_item(entry.key), entry.item)
    )


def _moved_on(checker: Checker, draft: Draft, tried: Entry, entry: Entry | None) -> str | None:
    if draft.snapshot.head.branch != checker.head.branch:
        return "the branch was switched"
    if entry is None or entry.state is State.DEPRECATED:
        return f"the item was taken out of {checker.project.name}"
    if entry.item.spec_hash != tried.item.spec_hash:
        return f"the item's wording or command in {checker.project.name} changed"
    return None


def _record(checker: Checker, runs: Runs, tried: Sequence[Tried]) -> None:
    numbers, settings = {}, checker.config.spec_hash
    for entry, attempt in tried:
        spec_hash, command = entry.item.spec_hash, entry.item.command or ""
        numbers[entry.key] = attempt.number or runs.begin(
            entry.key, entry.id, spec_hash, command, attempt.code, settings, checker.commit, attempt.log
        )
        runs.finish(
            numbers[entry.key],
            attempt.verdict,
            attempt.summary,
            attempt.seconds,
            attempt.code_after,
            attempt.reason,
            attempt.control,
            attempt.grounds,
        )
        # Written under the store's lock, or another process could prune it as a log of no run.
        if attempt.log_text:
            with suppress(OSError):
                write_private(attempt.log, attempt.log_text.encode(errors="replace"))
    runs.prune_each(numbers)
