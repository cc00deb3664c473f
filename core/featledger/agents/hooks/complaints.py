"""What was done to the ledger past the gate, in words for the agent that did it."""

from featledger.agents.hooks.advice import ASK, call, way_to
from featledger.agents.hooks.ledger_state import LedgerState, read_ledger_state
from featledger.model.errors import LedgerError
from featledger.model.events import Event, Source
from featledger.model.findings import Finding, FindingKind
from featledger.model.items import State, digest
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.project import Project


def ledger_complaints(project: Project) -> dict[str, str]:
    """All that stands against the ledger now, each under a name that lasts as long as the change does."""
    try:
        project.read_ledger()
    except LedgerError as error:
        return {"unreadable": f"The ledger can no longer be read. Mend it first: {error.message}"}
    with read_ledger_state(project) as current:
        snapshot, reading = current.snapshot, current.reading
        seen = project.events(reading.db, reading.head).read()
        latest = {each.key: each for each in seen}
        # `bind` is open to an agent. It waits for review too, but it went through the gate.
        by_us = (each for each in seen if each.source is Source.OURS)
        ours = {(each.key, change.field, change.new) for each in by_us for change in each.changes}
        found = [
            *((review.key, *_about_review(review, ours)) for review in snapshot.reviews),
            *(
                (entry.key, _about_status(current, entry, latest.get(entry.key)), "")
                for entry in snapshot.entries
            ),
        ]
    return {digest(key or "", line, detail): line for key, line, detail in found if line}


def _about_review(review: Finding, ours: set[tuple[str | None, str, str]]) -> tuple[str | None, str]:
    """The complaint, if any, and what tells it from an earlier one in the same words."""
    if review.kind is FindingKind.REPLACED:
        return f"{review.message}. Put the old list back, and add to it with `featledger add`.", ""
    if review.kind in (FindingKind.REMOVED, FindingKind.DEPRECATED):
        return f"{review.id} was {review.kind}, which only a person may do. Put it back. {ASK}", ""
    # A first command takes nothing from the spec, and leaves no record of who bound it.
    changes = [
        change
        for change in review.changes
        if change.field != "status"
        and (change.old or change.field != "command")
        and (review.key, change.field, change.new) not in ours
    ]
    if review.kind not in (FindingKind.REWORDED, FindingKind.LOST_EDIT) or not changes:
        return None, ""
    was = "; ".join(f'{change.field}: "{shorten(change.old, 200)}"' for change in changes)
    return f"{review.id} was reworded, which only a person may do. Put back its {was}. {ASK}", repr(changes)


def _about_status(current: LedgerState, entry: Entry, latest: Event | None) -> str | None:
    item, meta = entry.item, current.meta(entry)
    to_pass = way_to(State.PASSING, item)
    if entry.flipped and meta.flip:
        return f"{item.id} was marked passing by hand, which is only a claim. {to_pass}"
    if entry.proof is Proof.REGRESSED and meta.regressed == "edit":
        return f"{item.id} was passing, and an edit took that back. Run {call('verify', item)}."
    if item.state in (State.PASSING, State.DEPRECATED):
        return None
    edited = [change.field for change in latest.changes] if latest and latest.source is Source.OUTSIDE else []
    if "status" in edited and item.state in (State.ACTIVE, State.BLOCKED):
        return f"{item.id} was made {item.state} by hand. Put its status back. {way_to(item.state, item)}"
    if "state" in meta.ours and item.state != meta.ours["state"][1] and not meta.state:
        return f"{item.id} was {meta.ours['state'][1]}, and an edit changed that. Put its status back."
    committed = current.committed.get(entry.key)
    if committed and item.disagreement and not committed.disagreement:
        return f"{item.id} was edited by hand: {item.disagreement}. Put it back. {to_pass}"
    if committed and item.evidence not in (committed.evidence, "") and not (entry.last_run or meta.ours):
        return f"{item.id} was given evidence by hand. Take it out. {to_pass}"
    return None
