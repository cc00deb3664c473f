"""The findings. What touches many items alike is one row, so an honest run shows nearly nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence

from featledger.model.config import CONFIG_NAME
from featledger.model.findings import (
    Change,
    Finding,
    FindingKind,
    Remedy,
    Severity,
    one_row_per_cause,
    worst_first,
)
from featledger.model.items import State
from featledger.model.records import replace
from featledger.model.runs import PROJECT_CHECK, Proof, Verdict
from featledger.model.snapshot import Entry, in_state, list_ids, with_proof
from featledger.model.text import plural, shorten
from featledger.snapshot.findings.builders import about, about_all
from featledger.snapshot.findings.controls import cheats
from featledger.snapshot.findings.ledger import ledger_findings
from featledger.snapshot.findings.suite import suite_findings
from featledger.snapshot.proofs import Assessment
from featledger.store.branches import BranchState, ItemMeta

_NEVER = "Never seen to work"
_UNSETTLED = {
    Verdict.EMPTY: "Its check proves nothing",
    Verdict.TIMEOUT: "Its check did not finish",
    Verdict.INCONCLUSIVE: "Its check was inconclusive",
}


def list_findings(
    assessment: Assessment, entries: Sequence[Entry], reviews: Sequence[Finding]
) -> tuple[Finding, ...]:
    """The findings of a snapshot, worst first."""
    branch_state = assessment.reading.branch_state
    notable = (_worst_of(entry, branch_state.peek(entry.key)) for entry in _notable(entries, branch_state))
    of_items = list(filter(None, notable))
    findings = [
        *_project_check(assessment),
        # One row stands for all the items of a new list.
        *(
            review
            for review in reviews
            if review.kind is not FindingKind.ADDED or branch_state.dropped is None
        ),
        # Each regression raises its own alarm. A fault of the machine is one fact, however many it stops.
        *(each for each in of_items if each.kind is not FindingKind.ERROR),
        *one_row_per_cause(each for each in of_items if each.kind is FindingKind.ERROR),
        *suite_findings(assessment.reading),
        *cheats(entries),
        *_ledger_faults(entries),
        *ledger_findings(assessment.reading.ledger, entries),
        *_unsure(entries),
        *unchecked(entries),
    ]
    return worst_first(findings)


def _project_check(assessment: Assessment) -> Iterator[Finding]:
    run = assessment.last_runs.get(PROJECT_CHECK)
    if run and run.command == assessment.reading.config.check and run.verdict is Verdict.CHECK_FAILED:
        red_now = run.ran_on(assessment.code)
        yield Finding(
            FindingKind.CHECK_FAILED,
            Severity.ERROR if red_now else Severity.WARNING,
            f"The project check {'is red' if red_now else 'was red before the last edit'}: {run.line}",
            f"No item can be verified until `{run.command}` passes. It is set in {CONFIG_NAME}.",
            actions=(Remedy.VERIFY_ALL,),
        )


def _notable(entries: Sequence[Entry], branch_state: BranchState) -> list[Entry]:
    """The items that may have a finding: most have no metadata, and their last run, if any, passed."""
    blocked, flaky, passed = State.BLOCKED, Proof.FLAKY, Verdict.PASS
    return [
        entry
        for entry in entries
        if entry.key in branch_state.metadata
        or entry.state is blocked
        or entry.proof is flaky
        or entry.awaits_walk
        or (entry.last_run and entry.last_run.verdict is not passed)
    ]


def _worst_of(entry: Entry, meta: ItemMeta) -> Finding | None:
    if entry.state is State.DEPRECATED:
        return None
    if entry.awaits_walk:
        message = f"Built, and waits to be attested: {entry.awaits_walk}"
        advice = "No test can prove it. Go through its steps, and attest it if it works."
        return about(entry, FindingKind.WALK_THROUGH, Severity.WARNING, message, advice, (Remedy.ATTEST,))
    run = entry.last_run if entry.last_run and entry.last_run.spec_hash == entry.item.spec_hash else None
    if entry.needs_eye and entry.proof is Proof.CLAIMED and not (run or entry.flipped):
        message = f"Needs an eye, says the agent that was to write its test: {entry.needs_eye}"
        advice = "Go through its steps, and attest it if it works."
        return about(entry, FindingKind.WALK_THROUGH, Severity.WARNING, message, advice, (Remedy.ATTEST,))
    verify = (Remedy.VERIFY,)
    flip = tuple(Change(*change) for change in meta.flip)
    quoted = bool(run and run.verdict is Verdict.FAIL and run.reason and not run.by_person)
    if entry.proof is Proof.REGRESSED:
        severity = Severity.WARNING if entry.state is State.BLOCKED else Severity.ERROR
        advice = "Mend it and verify it, or block it with a reason."
        check = (Remedy.VERIFY, Remedy.BLAME) if entry.item.command else (Remedy.ATTEST,)
        actions: tuple[Remedy, ...] = (*check, Remedy.START, Remedy.BLOCK)
        found = about(
            entry, FindingKind.REGRESSION, severity, _regression(entry, meta), advice, actions, flip
        )
        return replace(found, shared=quoted and meta.regressed != "edit" and entry.state is not State.BLOCKED)
    if meta.false_claim:
        message = _broke_in(entry) or f"{_NEVER}: {_failure(entry)}"
        actions = (Remedy.VERIFY if entry.item.command else Remedy.ATTEST, Remedy.START)
        advice = "It was claimed as passing. Build it, then verify it."
        found = about(entry, FindingKind.FALSE_CLAIM, Severity.ERROR, message, advice, actions)
        return replace(found, shared=quoted)
    if run and run.verdict is Verdict.FAIL and entry.proof in (Proof.CLAIMED, Proof.STALE):
        # Only auto-verify leaves a failure undemoted. Work in progress often breaks a test for a while.
        severity = Severity.ERROR if entry.proof is Proof.CLAIMED else Severity.HINT
        message = f"Marked passing, but fails: {_failure(entry)}"
        advice = "Auto-verify demotes only on committed code. Verify it to settle this now."
        found = about(entry, FindingKind.UNCONFIRMED, severity, message, advice, verify, flip)
        return replace(found, shared=quoted)
    if run and run.verdict is Verdict.ERROR:
        what = "The project check could" if run.summary.startswith(f"the {PROJECT_CHECK}") else "Could"
        message = f"{what} not run: {run.reason or run.summary}"
        advice = "That run granted nothing and demoted nothing. Mend the machine or the command, and verify."
        actions = (Remedy.VERIFY, Remedy.BIND)
        found = about(entry, FindingKind.ERROR, Severity.WARNING, message, advice, actions, flip)
        return replace(found, shared=True)
    if entry.proof is Proof.FLAKY:
        advice = "Find what makes it unsteady. A pass after an edit, or many in a row, clears this."
        return about(
            entry, FindingKind.FLAKY, Severity.WARNING, "Failed, then passed on the retry", advice, verify
        )
    if run and run.verdict in _UNSETTLED:
        message = f"{_UNSETTLED[run.verdict]}: {run.line}"
        advice = "That run granted nothing and demoted nothing."
        actions = (Remedy.VERIFY, Remedy.BIND)
        return about(entry, FindingKind(run.verdict), Severity.WARNING, message, advice, actions, flip)
    if entry.flipped:
        severity = Severity.WARNING if entry.item.command else Severity.HINT
        advice = "It is only a claim until its check passes."
        actions = verify if entry.item.command else (Remedy.BIND,)
        return about(
            entry, FindingKind.CLAIM, severity, "Marked passing without a check", advice, actions, flip
        )
    if run and run.interrupted:
        message = "Its last run was interrupted"
        return about(entry, FindingKind.INTERRUPTED, Severity.HINT, message, "Verify it again.", verify)
    if entry.is_aside_for_review:
        advice = "If the pass is not earned, unblock it to have it built again."
        return about(
            entry, FindingKind.BLOCKED, Severity.WARNING, entry.note or "", advice, (Remedy.UNBLOCK,)
        )
    if entry.state is State.BLOCKED:
        message = f"Blocked: {entry.note}" if entry.note else "Blocked"
        advice = "Clear the way, then unblock it."
        return about(entry, FindingKind.BLOCKED, Severity.WARNING, message, advice, (Remedy.UNBLOCK,))
    return None


def _regression(entry: Entry, meta: ItemMeta) -> str:
    if entry.state is State.BLOCKED:
        return f"{_NEVER if entry.never_worked else 'Regressed'}, and blocked: {entry.note}"
    if meta.regressed == "edit":
        return "Was passing, and an outside edit took that back"
    return _broke_in(entry) or f"{_NEVER if meta.never_passed else 'Broke'}: {_failure(entry)}"


def _broke_in(entry: Entry) -> str | None:
    if entry.blame and entry.blame.commit:
        return f"Broke in {entry.blame.commit[:7]} “{shorten(entry.blame.subject, 80)}”: {_failure(entry)}"
    return None


def _failure(entry: Entry) -> str:
    """Why it failed. A row has little room, so the check's own reason stands in for our counts."""
    run = entry.last_run
    if run is None or run.verdict is not Verdict.FAIL:
        return "its new pass is held back" if entry.objections else "its check failed"
    if run.by_person:
        return f"a person found it broken: {run.line}"
    return run.reason or f"its check failed: {run.summary}"


def _ledger_faults(entries: Sequence[Entry]) -> Iterator[Finding]:
    active = in_state(entries, State.ACTIVE)
    if len(active) > 1:
        message = f"{len(active)} items are active at once: {list_ids(active)}"
        yield about_all(
            active, FindingKind.MULTI_ACTIVE, Severity.WARNING, message, "Finish or block all but one."
        )
    if split := [entry for entry in entries if entry.item.disagreement]:
        message = f"The status fields of {list_ids(split)} disagree: {split[0].item.disagreement}"
        advice = "The word counts. The next pass or failure mends both."
        yield about_all(split, FindingKind.DISAGREEMENT, Severity.WARNING, message, advice)
    for name, count in Counter([entry.item.id for entry in entries]).items():
        if count > 1:
            advice = "Give each its own id. Until then, address them by position, as @N."
            yield Finding(
                FindingKind.DUPLICATE_ID, Severity.WARNING, f"{count} items have the id {name}", advice
            )
    if unknown := in_state(entries, State.UNKNOWN):
        words = dict.fromkeys(shorten(entry.item.status_word, 24) or "(none)" for entry in unknown)
        message = f"{plural(len(unknown), 'item')} with an unfamiliar status: {', '.join(list(words)[:5])}"
        advice = "They are shown as written and never guessed."
        yield about_all(unknown, FindingKind.UNKNOWN_STATUS, Severity.HINT, message, advice)


def _unsure(entries: Sequence[Entry]) -> Iterator[Finding]:
    if unsure := [entry for entry in entries if entry.item.unsure and entry.state is not State.DEPRECATED]:
        message = f"{plural(len(unsure), 'check')} could be a command or prose: {list_ids(unsure)}"
        advice = "Nothing is run. Confirm each that is a command, by binding or accepting it."
        yield about_all(unsure, FindingKind.UNSURE, Severity.WARNING, message, advice, Remedy.BIND)


def unchecked(entries: Sequence[Entry]) -> Iterator[Finding]:
    claimed = [
        entry for entry in with_proof(entries, Proof.CLAIMED) if not (entry.flipped or entry.not_built)
    ]
    if ready := [entry for entry in claimed if entry.item.command]:
        message = f"{plural(len(ready), 'claim')} not yet confirmed: {list_ids(ready)}"
        advice = "Verify all to see which hold."
        yield about_all(ready, FindingKind.UNCHECKED, Severity.HINT, message, advice, Remedy.VERIFY_ALL)
    if unbound := [entry for entry in claimed if not (entry.item.command or entry.needs_eye)]:
        message = f"{plural(len(unbound), 'claim')} with no command to run: {list_ids(unbound)}"
        advice = "Bind a command to each, so that it can be verified."
        yield about_all(unbound, FindingKind.UNBOUND, Severity.HINT, message, advice, Remedy.BIND)
    if stale := [entry for entry in with_proof(entries, Proof.STALE) if entry.item.command]:
        message = f"{plural(len(stale), 'item')} not confirmed on the code as it is now: {list_ids(stale)}"
        advice = "Verify all to prove them on this code."
        yield about_all(stale, FindingKind.STALE, Severity.HINT, message, advice, Remedy.VERIFY_ALL)
