"""Recording a person's approval of a change that `audit` would fail."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial

from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.gate.undo.recorder import naming
from featledger.gate.writes import read_if_there
from featledger.git.repository import user_name
from featledger.model.approvals import Approval, added_approvals, change_hash, with_approvals
from featledger.model.config import APPROVALS_ATTRIBUTES, APPROVALS_NAME
from featledger.model.errors import UsageError
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.grounds import OBJECTIONS
from featledger.model.items import Item
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import shorten
from featledger.project import Project
from featledger.store.undo_steps import Steps

# A ledger with no word for "deprecated" shows one as a demotion.
GIVING_UP = (FindingKind.DEPRECATED, FindingKind.REGRESSION)
# Only a walk-through settles a claim that has nothing to run.
_WALKED = (FindingKind.NO_COMMAND, FindingKind.RERUN_FAILED)
_UNION_MERGE = f"/{APPROVALS_NAME.rpartition('/')[2]} merge=union\n".encode()


def approve(draft: Draft, keys: Collection[str], *kinds: FindingKind) -> None:
    """Approves what `audit` would fail these items for, as they now stand, if it is of one of the kinds."""
    items = draft.reading.items()
    positions = {items[key].position for key in keys if key in items}
    if positions:
        found = _objections_to(draft)
        record_approvals(draft, (each for each in found if each.position in positions and each.kind in kinds))


def approve_held_back(draft: Draft, entry: Entry) -> None:
    """Approves what the controls hold against the item's pass, for the very tests that passed."""
    for kind in entry.objections if draft.reading.project.repository else ():
        hash = change_hash(kind, entry.item, entry.grounds.tests)
        found = Finding(kind, Severity.ERROR, "", position=entry.item.position, change_hash=hash)
        record_approvals(draft, [found])


def approve_config(draft: Draft) -> None:
    record_approvals(
        draft, (each for each in _objections_to(draft) if each.kind is FindingKind.CHECK_CHANGED)
    )


def approve_removals(draft: Draft, hashes: Collection[str], whole_list: bool) -> None:
    """Approves the removals that have these change hashes; with `whole_list`, what a new list dropped too."""
    if hashes or whole_list:
        found = _objections_to(draft)
        record_approvals(
            draft, (each for each in found if each.change_hash in hashes or (whole_list and each.members))
        )


def record_approvals(draft: Draft, findings: Iterable[Finding]) -> None:
    """Adds a line to the approvals file for each finding. Every approval is written here."""
    root, items = draft.reading.project.root, draft.reading.ledger.items
    if not (chosen := list(findings)):
        return
    require_person("approve a change")
    import getpass

    who, today = user_name(root) or getpass.getuser(), date.today().isoformat()
    approvals = [Approval(_name(each, items), each.kind, who, today, each.change_hash) for each in chosen]
    draft.rewrite_file(root / APPROVALS_NAME, partial(with_approvals, approvals))
    draft.rewrite_file(root / APPROVALS_ATTRIBUTES, lambda data: data or _UNION_MERGE)


def awaiting_approval(project: Project, reference: str, snapshot: Snapshot) -> list[Finding]:
    """What `audit` fails now for the named item, or for a removed one that had this id."""
    items, position = [entry.item for entry in snapshot.entries], None
    approvals = read_if_there(project.root / APPROVALS_NAME)
    with suppress(UsageError):
        position = snapshot.find(reference).item.position
    certain = [
        each
        for each in _objections(project, items, approvals)
        if each.is_error and each.kind not in _WALKED
        if (
            each.position == position
            if each.position
            else _name(each, items).casefold() == reference.casefold()
        )
    ]
    # One decision at a time: approving a rewording must not let a weakened test through with it.
    return certain or _of_controls(project, items, {position} if position else (), approvals)


def approve_shown(project: Project, shown: Sequence[Finding]) -> Snapshot:
    """Approves those findings of `awaiting_approval` that still stand. A change made since is left out."""
    hashes = {each.change_hash for each in shown}

    def apply(draft: Draft) -> None:
        draft.label = naming("accept", dict.fromkeys(each.id or each.key or "list" for each in shown))
        positions = {each.position for each in shown if each.position and each.kind in OBJECTIONS}
        found = _of_controls(project, draft.reading.ledger.items, positions, _approvals_in(draft))
        found = found or _objections_to(draft)
        record_approvals(draft, (each for each in found if each.change_hash in hashes))

    return change(project, apply)


def approvals_by_people(project: Project) -> set[Approval]:
    """The lines that this branch's recent changes through the gate wrote."""
    with project.store.reading() as db:
        steps = Steps(db, project.name, project.branch_name(project.head()), "undo").all()
        texts = [step.files[APPROVALS_NAME] for step in steps if APPROVALS_NAME in step.files]
    return {
        approval
        for pair in texts
        for approval in added_approvals(*((text or "").encode(errors="surrogateescape") for text in pair))
    }


def _objections(project: Project, items: Sequence[Item], approvals: bytes | None) -> list[Finding]:
    # Late, since most verbs never need the replay.
    from featledger.comparison.objections import objections

    return objections(project, items, approvals)


def _of_controls(
    project: Project, items: Sequence[Item], positions: Collection[int], approvals: bytes | None
) -> list[Finding]:
    from featledger.gate.control_approvals import possible_objections

    chosen = (item for item in items if item.position in positions)
    return [each for item in chosen for each in possible_objections(project, items, item, approvals)]


def _objections_to(draft: Draft) -> list[Finding]:
    return _objections(draft.reading.project, draft.reading.ledger.items, _approvals_in(draft))


def _approvals_in(draft: Draft) -> bytes | None:
    path = draft.reading.project.root / APPROVALS_NAME
    return draft.files[path].after if path in draft.files else read_if_there(path)


def _name(finding: Finding, items: Sequence[Item]) -> str:
    if finding.position is None:
        return finding.id or finding.key or "list"
    item = items[finding.position - 1]
    return f'{item.id} "{shorten(item.title, 60)}"'
