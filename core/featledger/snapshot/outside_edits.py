"""Turning the difference between the ledger as last seen and as it is now into metadata."""

from collections.abc import Sequence

from featledger.ledger.match import match_items
from featledger.model.items import Item, State, digest
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.store.branches import BranchState, ItemMeta
from featledger.store.codec import to_body, to_item

_FINISHED = (State.PASSING, State.DEPRECATED)


def carry_keys(items: Sequence[Item], known: Sequence[str | None], taken: set[str]) -> list[str]:
    """Fills in a fresh key wherever `known` has none. The same item gets the same one in any store."""
    if None not in known:
        return list(filter(None, known))
    taken = taken | {key for key in known if key}
    keys = []
    for item, key in zip(items, known, strict=True):
        if key is None:
            key = "k" + digest(item.own_id or "", item.title)[:8]
            while key in taken:
                key = "k" + digest(key, str(item.position))[:8]
            taken.add(key)
        keys.append(key)
    return keys


def note_outside_edits(
    branch_state: BranchState, old: Sequence[Item], new: Sequence[Item], now: float, common: set[str] | None
) -> None:
    """Carry the keys over to the new items, and note what was removed or changed state.

    `common` is given after a reset, rebase or stash, where nobody claimed anything. It holds the items that
    both histories had: their loss is still somebody's doing, and a squash must not hide it.
    """
    quietly = common is not None
    match = match_items(old, new)
    before = dict(zip(branch_state.keys, old, strict=True))
    known = [None if index is None else branch_state.keys[index] for index in match.old_of]
    gone = [branch_state.keys[index] for index in match.removed]
    if match.replaced:
        _start_new_list(branch_state, [before[key] for key in gone], set(known), quietly)
    else:
        before |= _recall_removed(branch_state, new, known)
        for key in gone:
            _note_removal(branch_state, key, before[key], common is not None and key not in common)
    branch_state.keys = carry_keys(new, known, set(branch_state.metadata))
    for key, item in zip(branch_state.keys, new, strict=True):
        was = before.get(key)
        if was is None or was.state is not item.state:
            given_up = item.state is State.DEPRECATED and key in (common or ())
            _note_new_state(branch_state.meta(key), was, item, now, quietly and not given_up)
        if was is not None and key in branch_state.metadata:
            _forget_superseded_edits(branch_state.metadata[key], item)


def _start_new_list(
    branch_state: BranchState, gone: list[Item], kept: set[str | None], quietly: bool
) -> None:
    if not quietly:
        branch_state.keep_as_former()
    branch_state.metadata = {
        key: meta
        for key, meta in branch_state.metadata.items()
        if key in kept or key not in branch_state.keys
    }
    branch_state.metadata = {key: meta for key, meta in branch_state.metadata.items() if not meta.removed}
    branch_state.held &= kept
    unfinished = [f"{item.id} {shorten(item.title, 60)}" for item in gone if item.state not in _FINISHED]
    branch_state.dropped = None if quietly else [*(branch_state.dropped or []), *unfinished]


def _recall_removed(
    branch_state: BranchState, new: Sequence[Item], known: list[str | None]
) -> dict[str, Item]:
    """Give each item that comes back its old key, and with it its past. Returns all removed items."""
    removed = [(key, to_item(meta.removed)) for key, meta in branch_state.metadata.items() if meta.removed]
    strangers = [index for index, key in enumerate(known) if key is None]
    if not (removed and strangers):
        return {}
    match = match_items([item for _, item in removed], [new[index] for index in strangers])
    for index, found in zip(strangers, match.old_of, strict=True):
        if found is not None:
            known[index] = removed[found][0]
            branch_state.metadata[removed[found][0]].removed = None
    return dict(removed)


def _note_removal(branch_state: BranchState, key: str, item: Item, quietly: bool) -> None:
    if quietly:
        branch_state.metadata.pop(key, None)
    else:
        branch_state.meta(key).removed = to_body(item)


def _note_new_state(meta: ItemMeta, was: Item | None, item: Item, now: float, quietly: bool) -> None:
    old_state = State(meta.state) if meta.state else was.state if was else State.NOT_STARTED
    meta.started |= State.ACTIVE in (old_state, item.state)
    meta.reopened &= item.state is not State.PASSING
    meta.enter(None, now)
    outside_deprecation = item.state is State.DEPRECATED and was is not None and not quietly
    meta.deprecated_from = old_state if outside_deprecation else None
    if item.state is State.PASSING and not quietly:
        meta.flip = [["status", was.status_word if was else "", item.status_word]]
        if item.evidence != (was.evidence if was else ""):
            meta.flip.append(["evidence", was.evidence if was else "", item.evidence])
        meta.flipped_in_flight = meta.started


def field_values(item: Item) -> dict[str, str]:
    """The fields whose edits by us are remembered in `ItemMeta.ours`."""
    return {"state": item.state, **Wording.of(item).as_texts()}


def _forget_superseded_edits(meta: ItemMeta, item: Item) -> None:
    """Forget our edits of fields that now hold a third value, which no stale copy would write."""
    values = field_values(item)
    meta.ours = {name: edit for name, edit in meta.ours.items() if values[name] in edit}


def lost_edits(meta: ItemMeta, item: Item) -> dict[str, list[str]]:
    """Our edits of fields that are back at the very value that we replaced."""
    return {name: edit for name, edit in meta.ours.items() if field_values(item)[name] == edit[0]}


def forget_intact_edits(branch_state: BranchState, items: Sequence[Item]) -> None:
    """Forget our edits that lasted until a commit: taking one back then is no accident of a stale copy."""
    for key, item in zip(branch_state.keys, items, strict=True):
        if branch_state.peek(key).ours:
            branch_state.meta(key).ours = lost_edits(branch_state.peek(key), item)


def note_take_backs(branch_state: BranchState, items: Sequence[Item]) -> None:
    """Mark as regressed each item that was proven, or committed as passing, and no longer passes."""
    if reopened := {key for key, meta in branch_state.metadata.items() if meta.reopened}:
        branch_state.held -= reopened.intersection(branch_state.keys)
    for key, item in zip(branch_state.keys, items, strict=True):
        if item.state not in _FINISHED and key in branch_state.held and not branch_state.peek(key).regressed:
            meta = branch_state.meta(key)
            meta.regressed, meta.regressed_at, meta.started = "edit", branch_state.commit, True
