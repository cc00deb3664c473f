"""A person's changes to the list itself: split, merge, reorder, deprecate, reopen and revive."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from featledger.gate.approvals import GIVING_UP, approve
from featledger.gate.dependencies import refuse_cycles
from featledger.gate.edits import add_in, allowed_all
from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.gate.transitions import stop_tracking
from featledger.ledger.structure import reorder_items
from featledger.ledger.wording_edit import set_successors, set_wording
from featledger.model.errors import Refused, UsageError
from featledger.model.findings import FindingKind
from featledger.model.items import State
from featledger.model.snapshot import Entry, Snapshot, list_ids
from featledger.model.wording import Wording
from featledger.project import Project


def split(project: Project, key: str, parts: Sequence[Wording]) -> list[Entry]:
    require_person("split an item")
    if len(parts) < 2:
        raise UsageError("A split needs at least two parts. To reword the item, edit it.")
    return _supersede(project, "split", [key], parts)


def merge(project: Project, keys: Sequence[str], into: Wording) -> Entry:
    require_person("merge items")
    if len(set(keys)) < 2:
        raise UsageError("A merge needs at least two items.")
    return _supersede(project, "merge", keys, [into])[0]


def _supersede(project: Project, verb: str, keys: Sequence[str], wordings: Sequence[Wording]) -> list[Entry]:
    added: list[str] = []

    def apply(draft: Draft) -> None:
        originals = allowed_all(draft, verb, keys)
        draft.label = f"{verb} {list_ids(originals)}"
        gone = {entry.id for entry in originals}
        added.clear()
        for wording in wordings:
            needs = tuple(name for name in wording.dependencies if name not in gone)
            after = added[-1] if added else originals[-1].key
            added.append(add_in(draft, replace(wording, dependencies=needs), True, after))
        successors = [draft.item(key) for key in added]
        ids = [item.id for item in successors]
        note = f"{'Split' if verb == 'split' else 'Merged'} into {', '.join(ids)}"
        for entry in originals:
            _give_up(draft, entry.key, note)
            draft.rewrite(entry.key, partial(set_successors, successors=successors))
        _repoint(draft, gone, ids)
        refuse_cycles(draft, added)
        approve(draft, [entry.key for entry in originals], *GIVING_UP)

    snapshot = change(project, apply)
    return [snapshot.find(key) for key in added]


def _repoint(draft: Draft, gone: set[str], successors: list[str]) -> None:
    for key, item in draft.reading.items().items():
        if item.state is not State.DEPRECATED and gone.intersection(item.dependencies):
            needs = (new for name in item.dependencies for new in (successors if name in gone else [name]))
            wanted = replace(Wording.of(item), dependencies=tuple(dict.fromkeys(needs)))
            draft.rewrite(key, partial(set_wording, wanted=wanted))


def _give_up(draft: Draft, key: str, note: str) -> None:
    draft.move(key, State.DEPRECATED, note=note)
    stop_tracking(draft, key)


def reorder(project: Project, keys: Sequence[str], steps: int) -> Snapshot:
    """Moves items `steps` down the list, or up if negative. An item stops at the end of its group."""
    require_person("reorder items")

    def apply(draft: Draft) -> None:
        entries = [draft.snapshot.find(key) for key in keys]
        draft.label = f"move {list_ids(entries)}"
        moved = {entry.item.position - 1 for entry in entries}
        draft.reading.ledger, order = reorder_items(draft.reading.ledger, moved, steps)
        draft.branch_state.keys[:] = [draft.branch_state.keys[index] for index in order]

    return change(project, apply)


def deprecate_many(project: Project, keys: Sequence[str], reason: str = "") -> Snapshot:
    require_person("deprecate an item")

    def apply(draft: Draft) -> None:
        entries = allowed_all(draft, "deprecate", keys)
        draft.label = f"deprecate {list_ids(entries)}"
        with draft.moving_together():
            for entry in entries:
                _give_up(draft, entry.key, reason.strip())
        approve(draft, [entry.key for entry in entries], *GIVING_UP)

    return change(project, apply)


def reopen(project: Project, keys: Sequence[str]) -> Snapshot:
    """Puts claims back among the items that wait, as if they had never passed."""
    require_person("reopen an item")
    return change(project, lambda draft: reopen_in(draft, keys))


def reopen_in(draft: Draft, keys: Sequence[str]) -> None:
    entries = allowed_all(draft, "reopen", keys)
    draft.label = f"reopen {list_ids(entries)}"
    with draft.moving_together():
        for entry in entries:
            draft.move(entry.key, State.NOT_STARTED)
            stop_tracking(draft, entry.key)
            meta = draft.branch_state.meta(entry.key)
            meta.reopened, meta.blame = True, None
            meta.ours.pop("state", None)  # flipping it back is a new claim
    approve(draft, [entry.key for entry in entries], FindingKind.REGRESSION)


def revive(project: Project, keys: Sequence[str]) -> Snapshot:
    """Returns deprecated items to not started, so each has to earn its pass again."""
    require_person("revive an item")

    def apply(draft: Draft) -> None:
        entries = [draft.snapshot.find(key) for key in keys]
        draft.label = f"revive {list_ids(entries)}"
        for entry in entries:
            if entry.state is not State.DEPRECATED:
                raise Refused(f"{entry.id} is not deprecated, so there is nothing to revive.")
            draft.move(entry.key, State.NOT_STARTED)
            draft.rewrite(entry.key, partial(set_successors, successors=[]))
            stop_tracking(draft, entry.key)
        approve(draft, [entry.key for entry in entries], FindingKind.REGRESSION)

    return change(project, apply)
