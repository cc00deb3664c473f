"""Reading the ledger and bringing this branch's stored state up to date with it."""

import time
from collections.abc import Iterable
from functools import partial

from featledger.config.loader import parse_config
from featledger.ledger.match import match_items
from featledger.ledger.reader import Ledger
from featledger.model.config import APPROVALS_NAME, CONFIG_NAME, Config
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.findings import FindingKind
from featledger.model.items import Item, State
from featledger.model.records import mutable_record
from featledger.model.snapshot import Head
from featledger.project import Project
from featledger.snapshot.first_opening import accept_at_first_sight
from featledger.snapshot.git_moves import birth_of, forget_undone_failures, note_put_back, note_stash_applied
from featledger.snapshot.outside_edits import (
    carry_keys,
    forget_intact_edits,
    note_outside_edits,
    note_take_backs,
)
from featledger.snapshot.sightings import checks_of, new_checks, note_sighting
from featledger.store.branches import (
    BranchState,
    forget_branch,
    load_branch_state,
    load_branch_state_of,
    other_branch_states,
    save_branch_state,
)
from featledger.store.database import Connection, decoding


@mutable_record
class Observation:
    """The ledger and its branch state, in step: `branch_state.keys` names `ledger.items`."""

    project: Project
    db: Connection
    head: Head
    config: Config
    ledger: Ledger
    branch_state: BranchState

    def items(self) -> dict[str, Item]:
        return dict(zip(self.branch_state.keys, self.ledger.items, strict=True))

    def save(self) -> None:
        if self.project.awaits_ledger and not self.ledger.items:
            return  # the first opening is that of the ledger to come
        save_branch_state(self.db, self.project.name, self.project.branch_name(self.head), self.branch_state)


def observe_unchanged(project: Project, db: Connection, config: Config) -> Observation | None:
    """Pair the ledger with its stored state. None if the ledger or HEAD has changed since that was saved."""
    head, ledger = project.head(), project.read_ledger()
    branch_state = load_branch_state_of(db, project.name, project.branch_name(head), ledger.data)
    if branch_state and branch_state.commit == head.commit:
        return Observation(project, db, head, config, ledger, branch_state)
    return None


def observe(project: Project, db: Connection, config: Config, *, seed: bool) -> Observation | None:
    """Read the ledger, and bring its stored state up to date in memory.

    With `seed` it also writes events and first accepted versions. Without, it writes nothing, and returns
    None for a ledger that is new to the store.
    """
    head, ledger = project.head(), project.read_ledger()
    branch = project.branch_name(head)
    branch_state = load_branch_state(db, project.name, branch)
    if branch_state and branch_state.data == ledger.data and branch_state.commit == head.commit:
        return Observation(project, db, head, config, ledger, branch_state)
    # A checkout between the two reads would pair one branch's file with another's branch state.
    if project.head() != head:
        return observe(project, db, config, seed=seed)
    others = partial(other_branch_states, db, project.name, branch)
    birth, is_namesake = birth_of(project, head, branch_state)
    deleted, branch_state = (branch_state, None) if is_namesake else (None, branch_state)
    if deleted and seed:
        forget_branch(db, project.name, branch)
    branch_state = _carried_on(project, branch_state or _inherited(project, db, head, seed), ledger)
    jumped = branch_state is not None and _jumped(project, branch_state.commit, head.commit)
    is_first = branch_state is None
    if branch_state is None or (jumped and head.branch is None):
        latest = branch_state or next(others(), deleted)
        if latest is None and not seed:
            return None
        base = _at_head(project, head)
        branch_state, jumped = _first_state(project, base or ledger, latest), False
        if latest is None:
            commit, settings = head.commit if base else None, _config_at_head(project, head) or config
            accept_at_first_sight(project, db, commit, base or ledger, branch_state.keys, settings)
    branch_state.birth = birth
    arrived = checks_of(branch_state.keys, _last_seen(project, branch_state)) if is_first else set()
    if jumped:
        _forget_old_history(branch_state)
    seen = BranchState(branch_state.data, list(branch_state.keys), branch_state.commit)
    common = None
    if branch_state.data != ledger.data:
        old = _last_seen(project, branch_state)
        if jumped:
            common = _in_common_history(project, branch_state, head)
        else:
            common = note_put_back(project, branch_state, head)
        note_outside_edits(branch_state, old, ledger.items, time.time(), common)
        arrived |= new_checks(branch_state.keys, ledger.items, seen.keys, old)
        branch_state.data = ledger.data
        note_stash_applied(project, branch_state)
        if common is not None:
            items = dict(zip(branch_state.keys, ledger.items, strict=True))
            forget_undone_failures(project, db, config, branch_state, items)
            if not jumped:
                branch_state.held |= _still_held(ledger, branch_state)
        if branch_state.commit != head.commit:
            _drop_merged_flips(project, branch_state, ledger, others())
    committed = None
    if branch_state.commit != head.commit:
        committed = _at_head(project, head)
        branch_state.held |= _committed_as_passing(committed, ledger, branch_state)
        if not jumped:
            branch_state.held |= _passed_in_between(project, branch_state, head, ledger)
        _note_reopened(project, branch_state, head, ledger)
        branch_state.commit = head.commit
        forget_intact_edits(branch_state, ledger.items)
    note_take_backs(branch_state, ledger.items)
    if seed:
        note_sighting(project, db, config, head, arrived)
    if seed and (committed or seen).data != ledger.data and (committed or not jumped):
        _record(project, db, head, seen, branch_state, committed)
    return Observation(project, db, head, config, ledger, branch_state)


def _record(
    project: Project,
    db: Connection,
    head: Head,
    seen: BranchState,
    branch_state: BranchState,
    committed: Ledger | None,
) -> None:
    # Late, since it loads the replay, which `status` seldom needs.
    from featledger.history.recorder import record_outside_edits

    earlier = committed and _at_head(project, Head(commit=seen.commit))
    moved = (earlier.items if earlier else None, committed.items) if committed else None
    last_seen = dict(zip(seen.keys, _last_seen(project, seen), strict=True))
    record_outside_edits(project, db, head, branch_state, last_seen, moved)


@decoding()
def _last_seen(project: Project, branch_state: BranchState) -> tuple[Item, ...]:
    return project.parse(branch_state.data).items


def _inherited(project: Project, db: Connection, head: Head, seed: bool) -> BranchState | None:
    """The state of the branch that this one was made from, which it inherits like uncommitted files."""
    parent = project.repository and head.branch and project.repository.forked_from(head.branch)
    if not parent:
        return None
    name = project.branch_name(Head(parent))
    if seed:
        project.events(db, head).inherit(name)
    return load_branch_state(db, project.name, name)


def _carried_on(project: Project, branch_state: BranchState | None, ledger: Ledger) -> BranchState | None:
    """The state to go on from: the former one, if a list that was replaced has come back."""
    former = branch_state and branch_state.former_state()
    return (
        former
        if former and not match_items(_last_seen(project, former), ledger.items).replaced
        else branch_state
    )


def _in_common_history(project: Project, branch_state: BranchState, head: Head) -> set[str]:
    """The keys of the items that stood before the old history and the new one parted."""
    assert project.repository and branch_state.commit and head.commit
    base = _at_head(project, Head(commit=project.repository.merge_base(branch_state.commit, head.commit)))
    standing = [item for item in base.items if item.state is not State.DEPRECATED] if base else []
    match = match_items(standing, _last_seen(project, branch_state))
    return {key for key, index in zip(branch_state.keys, match.old_of, strict=True) if index is not None}


def _jumped(project: Project, old: str | None, new: str | None) -> bool:
    return bool(
        project.repository and old and new and old != new and not project.repository.continues(old, new)
    )


def _first_state(project: Project, base: Ledger, other_branch: BranchState | None) -> BranchState:
    """A branch's first state, in which items keep the keys that they have on other branches."""
    known: list[str | None] = [None] * len(base.items)
    if other_branch:
        match = match_items(_last_seen(project, other_branch), base.items)
        known = [None if index is None else other_branch.keys[index] for index in match.old_of]
    return BranchState(base.data, carry_keys(base.items, known, set()))


def _drop_merged_flips(
    project: Project, branch_state: BranchState, ledger: Ledger, others: Iterable[BranchState]
) -> None:
    """Clear the flips that were settled on another branch and merged: they are no new claims."""
    flipped = {
        key: item.spec_hash
        for key, item in zip(branch_state.keys, ledger.items, strict=True)
        if branch_state.peek(key).flip
    }
    for other in others if flipped else ():
        if settled := {key for key in flipped if key in other.held and not other.peek(key).flip}:
            for key, item in zip(other.keys, _last_seen(project, other), strict=True):
                if key in settled and item.state is State.PASSING and item.spec_hash == flipped[key]:
                    branch_state.meta(key).flip = []


def _note_reopened(project: Project, branch_state: BranchState, head: Head, ledger: Ledger) -> None:
    """Mark the items whose demotion came in with a person's approval, as through a merge or a pull."""
    if not (branch_state.commit and (project.root / APPROVALS_NAME).exists()):
        return
    from featledger.model.approvals import added_approvals, change_hash

    old, new = (project.committed(each, APPROVALS_NAME) for each in (Head(None, branch_state.commit), head))
    approved = {approval.change_hash for approval in added_approvals(old, new)}
    for key, item in zip(branch_state.keys, ledger.items, strict=True) if approved else ():
        waits = item.state is State.NOT_STARTED and not branch_state.peek(key).regressed
        if waits and change_hash(FindingKind.REGRESSION, item) in approved:
            branch_state.meta(key).reopened = True


def _forget_old_history(branch_state: BranchState) -> None:
    branch_state.held.clear()
    for meta in branch_state.metadata.values():
        meta.ours = {}
        if meta.regressed == "edit":
            meta.regressed = None


def _still_held(committed: Ledger, branch_state: BranchState) -> set[str]:
    """The keys that can regress in a ledger that is HEAD's own."""
    items = zip(branch_state.keys, committed.items, strict=True)
    return {key for key, item in items if item.state is State.PASSING or branch_state.peek(key).regressed}


def _committed_as_passing(committed: Ledger | None, ledger: Ledger, branch_state: BranchState) -> set[str]:
    if committed is None:
        return set()
    match = match_items(committed.items, ledger.items)
    return {
        key
        for key, item, index in zip(branch_state.keys, ledger.items, match.old_of, strict=True)
        if index is not None
        and committed.items[index].state is State.PASSING
        and item.state is not State.DEPRECATED
    }


def _passed_in_between(project: Project, branch_state: BranchState, head: Head, ledger: Ledger) -> set[str]:
    """The keys of items that one commit passed and a later one took back, since the last reading."""
    repository, since = project.repository, branch_state.commit
    if not (repository and since and head.commit) or repository.edits(project.name, since, head.commit) < 2:
        return set()
    from featledger.history.queries import lineages_of
    from featledger.history.replay import replay
    from featledger.model.events import EventKind

    history = replay(repository, project.name, project.store.cache_folder, head=head.commit, base=since)
    fallen = {event.lineage for _, event in history.events() if event.kind is EventKind.REGRESSION}
    return {
        branch_state.keys[position - 1]
        for position, lineage in lineages_of(repository, history, ledger.items).items()
        if lineage in fallen and ledger.items[position - 1].state is not State.DEPRECATED
    }


def _at_head(project: Project, head: Head) -> Ledger | None:
    data = project.committed(head, project.name)
    try:
        return None if data is None else project.parse(data)
    except LedgerError:
        return None


def _config_at_head(project: Project, head: Head) -> Config | None:
    data = project.committed(head, CONFIG_NAME)
    try:
        return None if data is None else parse_config(data)
    except ConfigError:
        return None
