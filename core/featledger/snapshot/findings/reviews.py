"""Every outside edit that waits for a person, with its diff."""

from collections.abc import Iterator, Sequence

from featledger.ledger.rewording import is_first_check, spec_changes
from featledger.model.config import CONFIG_NAME
from featledger.model.findings import Change, Finding, FindingKind, Remedy, Severity, changes_between
from featledger.model.items import State
from featledger.model.reviews import CONFIG_KEY, LIST_KEY, STORE_KEY
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry
from featledger.model.text import plural, shorten
from featledger.snapshot.findings.builders import about
from featledger.snapshot.findings.controls import held_back
from featledger.snapshot.outside_edits import lost_edits
from featledger.snapshot.proofs import Assessment, is_activated
from featledger.store.choices import read_recreation
from featledger.store.codec import to_item

_BOTH = (Remedy.ACCEPT, Remedy.RESTORE)
_UNTIL_THEN = "Until then a pass is unreviewed."


def list_reviews(assessment: Assessment, entries: Sequence[Entry]) -> tuple[Finding, ...]:
    metadata = assessment.reading.branch_state.metadata
    touched = (entry for entry in entries if not entry.accepted or entry.key in metadata or entry.objections)
    return (
        *_recreated_store(assessment),
        *_config(assessment),
        *_replaced_list(assessment),
        *_removed(assessment),
        *(review for entry in touched for review in (_edited(assessment, entry), held_back(entry)) if review),
    )


def _names(changes: Sequence[Change]) -> str:
    *first, last = [change.field for change in changes] or ["wording"]
    return f"{', '.join(first)} and {last}" if first else last


def _config(assessment: Assessment) -> Iterator[Finding]:
    if not assessment.config_accepted:
        changes = changes_between(
            assessment.accepted_config().reviewed_texts, assessment.reading.config.reviewed_texts
        )
        message = f"{CONFIG_NAME} was edited: {_names(changes)}"
        advice = f"Accept the settings, or restore the accepted ones. {_UNTIL_THEN}"
        kind, key = FindingKind.CONFIG_CHANGED, CONFIG_KEY
        yield Finding(kind, Severity.WARNING, message, advice, key, key, changes, _BOTH)


def _recreated_store(assessment: Assessment) -> Iterator[Finding]:
    if when := read_recreation(assessment.reading.db):
        yield Finding(
            FindingKind.STORE,
            Severity.WARNING,
            f"The store was lost and created again on {when}: "
            "its proofs are gone, and the wording in HEAD was accepted afresh",
            "Search the ledger's history for edits that nobody reviewed, accept this, and verify all.",
            STORE_KEY,
            STORE_KEY,
            actions=(Remedy.ACCEPT,),
        )


def _replaced_list(assessment: Assessment) -> Iterator[Finding]:
    dropped = assessment.reading.branch_state.dropped
    if dropped is not None:
        lost = f"dropping {plural(len(dropped), 'unfinished item')}" if dropped else "with nothing unfinished"
        yield Finding(
            FindingKind.REPLACED,
            Severity.WARNING if dropped else Severity.HINT,
            f"The list was replaced as a whole, {lost}",
            "Accept the new list, or get the old one back from git.",
            LIST_KEY,
            LIST_KEY,
            (Change("unfinished", "\n".join(dropped), ""),) if dropped else (),
            (Remedy.ACCEPT,),
        )


def _removed(assessment: Assessment) -> Iterator[Finding]:
    for key, meta in assessment.reading.branch_state.metadata.items():
        if meta.removed is None:
            continue
        item = to_item(meta.removed)
        activated = is_activated(State(meta.state or item.state), meta)
        # An agent may take back an item of its own that nobody has accepted or worked on.
        if activated or assessment.accepted_item(key):
            advice = "Accept that, or restore it." + (
                " Until then it counts as started and not proven." if activated else ""
            )
            changes = (*spec_changes(item, None), Change("status", item.status_word, ""))
            message = f"Was removed: {shorten(item.title, 80)}"
            yield Finding(
                FindingKind.REMOVED, Severity.WARNING, message, advice, key, item.id, changes, _BOTH
            )


def _edited(assessment: Assessment, entry: Entry) -> Finding | None:
    meta, item = assessment.reading.branch_state.peek(entry.key), entry.item
    if entry.accepted and not (meta.ours or meta.deprecated_from):
        return None
    standard = item if entry.accepted else assessment.accepted_item(entry.key)
    wording = () if entry.accepted else spec_changes(standard, item)
    if item.state is State.DEPRECATED:
        if meta.deprecated_from is None:
            return None
        changes = (Change("status", meta.deprecated_from, item.state), *wording)
        advice = "Only a person may give an item up. Accept that, or restore it."
        message = "Was deprecated outside"
        return about(entry, FindingKind.DEPRECATED, Severity.WARNING, message, advice, _BOTH, changes)
    if lost := lost_edits(meta, item):
        undone = [Change("status" if name == "state" else name, *edit[::-1]) for name, edit in lost.items()]
        changes = (*undone, *(change for change in wording if change.field not in lost))
        message = f"Our edit of its {_names(undone)} was overwritten"
        advice = "It was probably saved from a stale copy. Restore our edit, or accept the file as it is."
        return about(entry, FindingKind.LOST_EDIT, Severity.WARNING, message, advice, _BOTH[::-1], changes)
    if entry.accepted:
        return None
    if standard is None:
        severity = Severity.WARNING if entry.state is State.PASSING else Severity.HINT
        advice = f"Accept it, or restore the list without it. {_UNTIL_THEN}"
        message = f"Was added: {shorten(item.title, 80)}"
        return about(entry, FindingKind.ADDED, severity, message, advice, _BOTH, wording)
    if entry.proof is Proof.UNREVIEWED and is_first_check(standard, item):
        return _first_check(entry, wording)
    passed = ", and it passed that way" if entry.proof is Proof.UNREVIEWED else ""
    message = f"Its {_names(wording)} changed{passed}"
    advice = f"Accept the new wording, or restore the accepted one. {_UNTIL_THEN}"
    return about(entry, FindingKind.REWORDED, Severity.WARNING, message, advice, _BOTH, wording)


def _first_check(entry: Entry, wording: tuple[Change, ...]) -> Finding:
    """The review of a first check that passed, but not in a way that counts without a person."""
    message = "No person chose its check, which passes now" + f"; {entry.grounds.why}" * bool(
        entry.grounds.why
    )
    advice = f"Accept the check if it proves the item, or restore the item without it. {_UNTIL_THEN}"
    return about(entry, FindingKind.REWORDED, Severity.WARNING, message, advice, _BOTH, wording)
