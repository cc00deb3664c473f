"""The rows of a report's sections, but for those on commits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from featledger.model.changed_tests import first_words
from featledger.model.events import Event, EventKind
from featledger.model.findings import Finding, FindingKind, Severity, one_row_per_cause
from featledger.model.items import State
from featledger.model.runs import Proof, with_reason
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import changed_words, plural, shorten
from featledger.model.timeline import Timeline
from featledger.report.content import Row
from featledger.report.standing import standing

_TITLE = 100
_BROKEN = (
    FindingKind.REGRESSION,
    FindingKind.FALSE_CLAIM,
    FindingKind.UNCONFIRMED,
    FindingKind.CHECK_FAILED,
    FindingKind.TEST_BROKE,
)
# Findings that sum up what the report tells row by row.
_TOLD_ELSEWHERE = (
    *_BROKEN,
    FindingKind.NOT_BUILT,
    FindingKind.COMMITTED_REGRESSION,
    FindingKind.COMMITTED_REMOVAL,
    FindingKind.MASS_PASS,
    FindingKind.BORN_PASSING,
    FindingKind.REWORDED_ON_PASS,
)
_FINISHING = (EventKind.PASSED, EventKind.BORN_PASSING, EventKind.VERIFIED, EventKind.ATTESTED)
_BACKING = {
    Proof.VERIFIED: "Proven by its check",
    Proof.ATTESTED: "Tried by a person",
    Proof.STALE: "Proven earlier, and not verified since",
    Proof.FLAKY: "Its check is unsteady",
    Proof.UNREVIEWED: "Passed a check that nobody has accepted",
}


def _row(kind: str, entry: Entry, detail: str, event: Event | None = None) -> Row:
    row = Row(kind, shorten(entry.item.title, _TITLE), entry.id, detail)
    return replace(row, commit=event.commit, subject=event.subject, time=event.time) if event else row


def _finding_row(finding: Finding, entries: Mapping[str, Entry]) -> Row:
    message = shorten(finding.message, 240)
    if finding.is_test_review:
        message += f" ({first_words(finding.changes[0])})"
    elif finding.changes and finding.changes[0].old and finding.changes[0].new:
        change = finding.changes[0]
        message += f" ({changed_words(change.field, change.old, change.new)})"
    if finding.key and finding.key in entries:
        return _row(finding.kind, entries[finding.key], message)
    return Row(finding.kind, message, finding.id, finding.advice)


def broken_now(snapshot: Snapshot, timeline: Timeline, entries: Mapping[str, Entry]) -> list[Row]:
    """What is broken now, with what a commit took back before the store first saw the project."""
    falls = {each.key: each for each in reversed(timeline.events) if each.kind == EventKind.REGRESSION}
    rows, told = [], set()
    for finding in one_row_per_cause(snapshot.findings):
        if finding.kind not in _BROKEN or finding.severity is Severity.HINT:
            continue
        told |= {finding.key, *finding.members}
        row, entry = _finding_row(finding, entries), entries.get(finding.key or "")
        if entry and entry.blame and entry.blame.commit:
            blame = entry.blame
            reason = entry.last_run.reason if entry.last_run else ""
            detail = with_reason("Its check first fails at this commit", reason)
            row = replace(
                row, detail=detail, commit=blame.commit, subject=blame.subject, time=blame.committed
            )
        elif entry and finding.kind is FindingKind.REGRESSION and (fall := falls.get(entry.key)):
            row = _row(row.kind, entry, row.detail, fall)
            # The commit that wrote down a failed check is seldom the one that broke it.
            if fall.note:
                advice = f". To find the commit: featledger blame {entry.id}" if entry.item.command else ""
                row = replace(row, detail=row.detail + advice, commit=None, subject=None)
        rows.append(row)
    for key, fall in reversed(falls.items()):
        entry = entries.get(key or "")
        if entry and key not in told and entry.state not in (State.PASSING, State.DEPRECATED):
            rows.append(_row(EventKind.REGRESSION, entry, _taken_back(fall), fall))
    return rows


def _taken_back(fall: Event) -> str:
    word = fall.changes[0].new if fall.changes else ""
    return "Was passing, and was taken back" + ("" if word in ("", "false") else f" to “{word}”")


def broken_before(
    events: Sequence[Event], entries: Mapping[str, Entry], broken: Sequence[Row]
) -> Iterator[Row]:
    told = {row.id for row in broken}
    for each in events:
        entry = entries.get(each.key or "")
        id = entry.id if entry else each.id
        mended = entry is None or entry.state in (State.PASSING, State.DEPRECATED)
        if each.kind == EventKind.REGRESSION and id not in told and mended:
            told.add(id)
            now = "is passing again" if entry and entry.state is State.PASSING else "has since been dropped"
            title, detail = shorten(each.title, _TITLE), f"Regressed, and {now}"
            yield Row("past_regression", title, id, detail, each.commit, each.subject, each.time)


def for_a_person(snapshot: Snapshot, entries: Mapping[str, Entry]) -> Iterator[Row]:
    findings = [
        each
        for each in one_row_per_cause(snapshot.findings)
        if each.kind not in _TOLD_ELSEWHERE and each.severity is not Severity.HINT
    ]
    claims = [each for each in snapshot.findings if each.kind is FindingKind.CLAIM]
    yield from (_finding_row(each, entries) for each in findings if each.kind is not FindingKind.CLAIM)
    if any(each.kind is FindingKind.CLAIM for each in findings):
        text = f"{plural(len(claims), 'item')} marked passing without a check"
        yield Row("claim", text, detail="Verify all to see which hold.")


def never_built(snapshot: Snapshot) -> list[Row]:
    return [_row(FindingKind.NOT_BUILT, each, each.not_built) for each in snapshot.entries if each.not_built]


def finished(events: Sequence[Event], entries: Mapping[str, Entry]) -> Iterator[Row]:
    latest = {each.key: each for each in reversed(events) if each.kind in _FINISHING}
    passes = {each.key: each for each in reversed(events) if each.kind in _FINISHING[:2]}
    for each in events:
        entry = entries.get(each.key or "")
        if entry and (entry.objections or entry.not_built):
            continue  # another section tells of it
        if entry and entry.state is State.PASSING and each is passes.get(each.key, latest.get(each.key)):
            backing = "Its last check gave no pass" if entry.unconfirmed else _BACKING.get(entry.proof, "")
            yield _row(entry.proof, entry, backing, each)


def claimed_before(snapshot: Snapshot, told: Sequence[Row]) -> Iterator[Row]:
    """The claims that no event tells of, such as those that came with the list."""
    ids = {row.id for row in told}
    for entry in snapshot.entries:
        if standing(entry) == "claimed" and entry.id not in ids:
            yield _row(entry.proof, entry, "")


def next_up(snapshot: Snapshot) -> Iterator[Row]:
    if entry := snapshot.next:
        yield _row("next", entry, "In progress" if entry.state is State.ACTIVE else "")
    gate = snapshot.gate
    if not gate.open and not (entry and entry.key == gate.key):
        yield Row("gate", f"No new work may start: {gate.reason}", detail=gate.advice)
    left = [each for each in snapshot.entries if each.state not in (State.PASSING, State.DEPRECATED)]
    if rest := [each for each in left if each is not entry]:
        yield Row("left", f"{plural(len(rest), 'more item' if entry else 'item')} not yet passing")
