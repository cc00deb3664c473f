"""The Attention list. What touches many items alike is one row, so an honest run shows nearly nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence

from featledger.model.config import CONFIG_NAME
from featledger.model.findings import Change, Finding, Severity
from featledger.model.items import State
from featledger.model.runs import PROJECT_CHECK, Proof, Verdict
from featledger.model.snapshot import Entry, about, in_state, list_ids, with_proof
from featledger.model.text import plural, shorten
from featledger.snapshot.findings.ledger import ledger_findings, worst_first
from featledger.snapshot.proofs import Assessment
from featledger.store.branches import BranchState, ItemMeta

_UNSETTLED = {
    Verdict.EMPTY: "Its check proves nothing",
    Verdict.ERROR: "Its check could not run",
    Verdict.TIMEOUT: "Its check did not finish",
    Verdict.INCONCLUSIVE: "Its check was inconclusive",
}


def list_findings(
    assessment: Assessment, entries: Sequence[Entry], reviews: Sequence[Finding]
) -> tuple[Finding, ...]:
    """Worst first."""
    branch_state = assessment.reading.branch_state
    findings = [
        *_project_check(assessment),
        # One row stands for all the items of a new list.
        *(review for review in reviews if review.kind != "added" or branch_state.dropped is None),
        *filter(
            None,
            (_worst_of(entry, branch_state.peek(entry.key)) for entry in _notable(entries, branch_state)),
        ),
        *_ledger_faults(entries),
        *ledger_findings(assessment.reading.ledger, entries),
        *_unchecked(entries),
    ]
    return worst_first(findings)


def _project_check(assessment: Assessment) -> Iterator[Finding]:
    run = assessment.last_runs.get(PROJECT_CHECK)
    if run and run.command == assessment.reading.config.check and run.verdict is Verdict.CHECK_FAILED:
        red_now = assessment.code in (run.code, run.code_after)
        yield Finding(
            "check_failed",
            Severity.ERROR if red_now else Severity.WARNING,
            f"The project check {'is red' if red_now else 'was red before the last edit'}: {run.summary}",
            f"No item can be verified until `{run.command}` passes. It is set in {CONFIG_NAME}.",
            actions=("verify_all",),
        )


def _notable(entries: Sequence[Entry], branch_state: BranchState) -> list[Entry]:
    """Spares `_worst_of` the many that have no metadata, and whose last run, if any, passed."""
    blocked, flaky, passed = State.BLOCKED, Proof.FLAKY, Verdict.PASS
    return [
        entry
        for entry in entries
        if entry.key in branch_state.metadata
        or entry.state is blocked
        or entry.proof is flaky
        or (entry.last_run and entry.last_run.verdict is not passed)
    ]


def _worst_of(entry: Entry, meta: ItemMeta) -> Finding | None:
    if entry.state is State.DEPRECATED:
        return None
    run = entry.last_run if entry.last_run and entry.last_run.spec_hash == entry.item.spec_hash else None
    settle = "verify" if entry.item.command else "bind"
    actions: tuple[str, ...]
    flip = tuple(Change(*change) for change in meta.flip)
    if entry.proof is Proof.REGRESSED:
        severity = Severity.WARNING if entry.state is State.BLOCKED else Severity.ERROR
        advice = "Mend it and verify it, or block it with a reason."
        actions = (
            ("verify", "blame", "start", "block") if entry.item.command else ("attest", "start", "block")
        )
        return about(entry, "regression", severity, _regression(entry, meta), advice, actions, flip)
    if meta.false_claim:
        message = f"Was claimed as passing, but {_failure(entry)}"
        actions = ("verify" if entry.item.command else "attest", "start")
        return about(entry, "false_claim", Severity.ERROR, message, "Build it, then verify it.", actions)
    if run and run.verdict is Verdict.FAIL and entry.proof in (Proof.CLAIMED, Proof.STALE):
        # Only auto-check leaves a failure undemoted. Work in progress often breaks a test for a while.
        severity = Severity.ERROR if entry.proof is Proof.CLAIMED else Severity.HINT
        message = f"Is marked passing, but its check failed: {run.summary}"
        advice = "Auto-check demotes only on committed code. Verify it to settle this now."
        return about(entry, "unconfirmed", severity, message, advice, ("verify",), flip)
    if entry.proof is Proof.FLAKY:
        advice = "Find what makes it unsteady. The next clean pass clears this."
        return about(
            entry, "flaky", Severity.WARNING, "Failed, then passed on the retry", advice, ("verify",)
        )
    if run and run.verdict in _UNSETTLED:
        message = f"{_UNSETTLED[run.verdict]}: {run.summary}"
        advice = "That run granted nothing and demoted nothing."
        return about(entry, run.verdict, Severity.WARNING, message, advice, ("verify", "bind"), flip)
    if entry.flipped:
        severity = Severity.WARNING if entry.item.command else Severity.HINT
        advice = "It is only a claim until its check passes."
        return about(entry, "claim", severity, "Marked passing without a check", advice, (settle,), flip)
    if run and run.interrupted:
        return about(
            entry,
            "interrupted",
            Severity.HINT,
            "Its last run was interrupted",
            "Verify it again.",
            ("verify",),
        )
    if entry.state is State.BLOCKED:
        message = f"Blocked: {entry.note}" if entry.note else "Blocked"
        return about(
            entry, "blocked", Severity.WARNING, message, "Clear the way, then unblock it.", ("unblock",)
        )
    return None


def _regression(entry: Entry, meta: ItemMeta) -> str:
    if entry.state is State.BLOCKED:
        return f"Regressed, and blocked: {entry.note}"
    if meta.regressed == "edit":
        return "Was passing, and an outside edit took that back"
    if entry.blame and entry.blame.commit:
        return f"Broke in {entry.blame.commit[:7]}: {shorten(entry.blame.subject, 80)}; {_failure(entry)}"
    return f"Was passing, and {_failure(entry)}"


def _failure(entry: Entry) -> str:
    run = entry.last_run
    return ("a person found it broken" if run and run.by_person else "its check failed") + (
        f": {run.summary}" if run and run.verdict is Verdict.FAIL else ""
    )


def _ledger_faults(entries: Sequence[Entry]) -> Iterator[Finding]:
    active = in_state(entries, State.ACTIVE)
    if len(active) > 1:
        message = f"{len(active)} items are active at once: {list_ids(active)}"
        yield Finding(
            "multi_active", Severity.WARNING, message, "Finish or block all but one.", members=_keys(active)
        )
    if split := [entry for entry in entries if entry.item.disagreement]:
        message = f"The status fields of {list_ids(split)} disagree: {split[0].item.disagreement}"
        yield Finding(
            "disagreement",
            Severity.WARNING,
            message,
            "The word counts. Our next write mends both.",
            members=_keys(split),
        )
    for name, count in Counter([entry.item.id for entry in entries]).items():
        if count > 1:
            advice = "Give each its own id. Until then, address them by position, as @N."
            yield Finding("duplicate_id", Severity.WARNING, f"{count} items have the id {name}", advice)
    if unknown := in_state(entries, State.UNKNOWN):
        words = dict.fromkeys(shorten(entry.item.status_word, 24) or "(none)" for entry in unknown)
        message = f"{plural(len(unknown), 'item')} with an unfamiliar status: {', '.join(list(words)[:5])}"
        yield Finding(
            "unknown_status",
            Severity.HINT,
            message,
            "They are shown as written and never guessed.",
            members=_keys(unknown),
        )


def _unchecked(entries: Sequence[Entry]) -> Iterator[Finding]:
    claimed = [entry for entry in with_proof(entries, Proof.CLAIMED) if not entry.flipped]
    if ready := [entry for entry in claimed if entry.item.command]:
        what = f"{plural(len(ready), 'claim')} not yet confirmed"
        yield _summed_up(ready, "unchecked", what, "Verify all to see which hold.", "verify_all")
    if unbound := [entry for entry in claimed if not entry.item.command]:
        what = f"{plural(len(unbound), 'claim')} with no command to run"
        yield _summed_up(
            unbound, "unbound", what, "Bind a command to each, so that it can be verified.", "bind"
        )
    if stale := [entry for entry in with_proof(entries, Proof.STALE) if entry.item.command]:
        what = f"{plural(len(stale), 'item')} not confirmed on the code as it is now"
        yield _summed_up(stale, "stale", what, "Verify all to recheck them.", "verify_all")


def _summed_up(members: Sequence[Entry], kind: str, what: str, advice: str, action: str) -> Finding:
    message = f"{what}: {list_ids(members)}"
    return Finding(kind, Severity.HINT, message, advice, actions=(action,), members=_keys(members))


def _keys(entries: Sequence[Entry]) -> tuple[str, ...]:
    return tuple(entry.key for entry in entries)
