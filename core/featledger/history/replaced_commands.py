"""Commands that were replaced in or after the commit that passed their item, with nobody's approval."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from featledger.history.queries import items_at
from featledger.history.replay import replay
from featledger.ledger.vocabulary import roles_of
from featledger.model.approvals import change_hash, parse_approvals
from featledger.model.config import APPROVALS_NAME
from featledger.model.events import NEW_LIST, REWORDINGS, EventKind
from featledger.model.findings import FindingKind
from featledger.model.history import History
from featledger.model.items import Item, State
from featledger.project import Project

_PASSES = (EventKind.PASSED, EventKind.BORN_PASSING)


def replaced_commands(project: Project, commit: str) -> list[tuple[Item, Item]]:
    """Each such item as `commit` has it, and the same item with the last command that counts as accepted."""
    repository = project.repository
    if repository is None or (data := repository.committed(commit, project.name)) is None:
        return []
    history = replay(repository, project.name, project.store.cache_folder, head=commit)
    if not (history.latest and (replacements := _replacements(history))):
        return []
    approved = {each.change_hash for each in parse_approvals(repository.committed(commit, APPROVALS_NAME))}

    @lru_cache(maxsize=16)
    def version(index: int) -> dict[str, Item]:
        revision = history.revisions[index]
        return dict(zip(revision.lineages, items_at(repository, revision), strict=False))

    found = []
    for lineage, item in zip(history.latest.lineages, project.parse(data).items, strict=False):
        if lineage in replacements and item.command and item.state is not State.DEPRECATED:
            edits = replacements[lineage]
            accepted = _last_accepted(item, lineage, edits, history, version, approved)
            if accepted and _check(accepted) != _check(item):
                found.append((item, _worded_as(item, accepted)))
    return found


def _replacements(history: History) -> dict[str, list[int]]:
    """By lineage, the revisions that reworded an item, from the first that replaced a command that passed."""
    passed: set[str | None] = set()
    found = defaultdict(list)
    for index, revision in enumerate(history.revisions):
        for event in revision.events:
            if event.kind in _PASSES or event.kind in NEW_LIST:
                passed.update((event.lineage, *event.lineages))
            if event.kind not in REWORDINGS or event.lineage is None or event.lineage not in passed:
                continue
            if event.lineage in found or any(each.field in ("command", "cwd") for each in event.changes):
                found[event.lineage].append(index)
    return found


def _last_accepted(
    item: Item,
    lineage: str,
    edits: Sequence[int],
    history: History,
    version: Callable[[int], dict[str, Item]],
    approved: set[str],
) -> Item | None:
    """The latest version that a person approved, else the last before the first replacement."""
    if approved:
        for each in (item, *(version(index).get(lineage) for index in reversed(edits))):
            if each and change_hash(FindingKind.REWORDED_ON_PASS, each) in approved:
                return each
    first = history.revisions[edits[0]]
    old = {
        change.field: change.old
        for event in first.events
        if event.kind in REWORDINGS and event.lineage == lineage
        for change in event.changes
    }
    # The revision before it in time may be another branch's, so the event says which one is meant.
    earlier = (version(index).get(lineage) for index in reversed(range(edits[0])))
    return next(
        (
            each
            for each in earlier
            if each and old.get("command", each.command) == each.command
            if old.get("cwd", each.cwd) == each.cwd
        ),
        None,
    )


def _check(item: Item) -> tuple[str | None, str]:
    return item.command, item.cwd


def _worded_as(item: Item, earlier: Item) -> Item:
    """The earlier version with today's title and description, which are accepted as they stand."""
    then, now = (
        {key for role in ("title", "description") for key in roles_of(each.fields).get(role, ())}
        for each in (earlier, item)
    )
    fields = {key: value for key, value in earlier.fields.items() if key not in then - now}
    fields |= {key: item.fields[key] for key in now}
    return replace(
        earlier, position=item.position, title=item.title, description=item.description, fields=fields
    )
