"""The pre-commit hook: the staged ledger may claim nothing that the gate or a person has not granted."""

import shlex
from collections.abc import Iterator, Sequence

from featledger.agents.held_back import why_held
from featledger.agents.hooks.advice import listed, way_to
from featledger.agents.hooks.ledger_state import LedgerState, incoming, items_at, read_ledger_state
from featledger.git.objects import Blobs
from featledger.git.trees import staged_tree
from featledger.ledger.match import match_items
from featledger.ledger.rewording import rewordings
from featledger.model.errors import LedgerError
from featledger.model.items import Item, State
from featledger.model.reviews import LIST_KEY
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.store.codec import to_item


def refuse_commit(project: Project) -> str | None:
    return listed(f"This commit was refused for what it does to {project.name}:", _objections(project))


def _objections(project: Project) -> list[str]:
    head = project.head()
    committed = project.committed(head, project.name)
    with Blobs(project.root) as blobs:
        tree = staged_tree(project.root, blobs)
        if not tree.real_name(project.name):
            return [] if committed is None else ["It removes the ledger from git. Stage the file again."]
        try:
            data = tree.read(project.name)
            if data == committed:
                return []
            staged = project.parse(data).items
        except LedgerError as error:
            return [f"{error.message} Mend it, and stage it again."]
    parents = [items_at(project, commit) or () for commit in (head.commit, *incoming(project))]
    with read_ledger_state(project) as current:
        return [*_losses(current, parents, staged), *_passes(current, parents, staged)]


def _earlier(old: Sequence[Item], new: Sequence[Item]) -> list[int | None]:
    return match_items(old, new).old_of


def _losses(current: LedgerState, parents: Sequence[Sequence[Item]], staged: Sequence[Item]) -> Iterator[str]:
    waiting = {review.key for review in current.snapshot.reviews}
    match = match_items(parents[0], staged)
    lost = [parents[0][at] for at in match.removed]
    for other in parents[1:]:  # what the other side of a merge removed is not this commit's doing
        lost = [item for item, at in zip(lost, _earlier(other, lost), strict=True) if at is not None]
    if lost and match.replaced and LIST_KEY in waiting:
        yield f"The list is replaced. {_settle(LIST_KEY)}"
        return
    removed = {
        key: to_item(meta.removed)
        for key, meta in current.branch_state.metadata.items()
        if meta.removed and key in waiting
    }
    unaccepted, in_file = (
        _earlier(list(removed.values()), lost),
        _earlier(current.reading.ledger.items, lost),
    )
    for item, review, kept in zip(lost, unaccepted, in_file, strict=True):
        if review is not None:
            name = item.own_id or list(removed)[review]
            yield f"{item.id} is removed. {_settle(name)}"
        elif kept is not None:
            yield f"{item.id} is in the file, but not in what is staged. Stage the ledger again."


def _passes(current: LedgerState, parents: Sequence[Sequence[Item]], staged: Sequence[Item]) -> Iterator[str]:
    entries = current.snapshot.entries
    in_file = _earlier([entry.item for entry in entries], staged)
    lineages = [[None if at is None else old[at] for at in _earlier(old, staged)] for old in parents]
    for item, at, *versions in zip(staged, in_file, *lineages, strict=True):
        earlier = list(filter(None, versions))
        if any((old.state, old.spec_hash) == (item.state, item.spec_hash) for old in earlier):
            continue
        entry = None if at is None else entries[at]
        if item.state is State.DEPRECATED and entry and current.meta(entry).deprecated_from:
            yield f"{item.id} is deprecated by hand. {_settle(item.id)}"
        if item.state is not State.PASSING:
            continue
        has_command = any(each.command for each in (item, *earlier))
        is_new_pass = not any(old.state is State.PASSING for old in earlier)
        is_accepted = entry and current.assessment.is_accepted(entry.key, item.spec_hash)
        if has_command and is_new_pass and not _is_granted(entry, item):
            yield f"{item.id} is marked passing without a pass. {way_to(State.PASSING, item)} Then stage it."
        elif is_new_pass and entry and entry.objections:
            yield f"{why_held(entry)}. Earn the pass, block the item, or have a person accept it."
        elif earlier and all(rewordings(old, item) for old in earlier) and not is_accepted:
            yield f"{item.id} passes with a new wording or command. {_settle(item.id)}"


def _is_granted(entry: Entry | None, staged: Item) -> bool:
    """Whether the gate wrote the pass, or a run backed it. The store knows only the file on disk."""
    return entry is not None and entry.item.state is staged.state and not entry.flipped


def _settle(name: str) -> str:
    return f"Put it back as it was, or have a person run `featledger accept {shlex.quote(name)}`."
