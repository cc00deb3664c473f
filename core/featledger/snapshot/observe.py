"""Reading the ledger and bringing this branch's memory up to date with it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from featledger.ledger import Ledger, match_items
from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.items import Item, State
from featledger.model.reviews import CONFIG_KEY
from featledger.model.view import Head
from featledger.snapshot.outside import carry_keys, forget_intact_edits, note_outside_edits, note_take_backs
from featledger.snapshot.project import Project
from featledger.snapshot.settings import parse_config
from featledger.store.accepted import add_accepted
from featledger.store.database import Connection, decoding
from featledger.store.memory import Memory, load_memory, load_memory_of, other_memories, save_memory


@dataclass
class Reading:
    """The ledger and its memory, in step: `memory.keys` names `ledger.items`."""

    project: Project
    db: Connection
    head: Head
    config: Config
    ledger: Ledger
    memory: Memory

    def items(self) -> dict[str, Item]:
        return dict(zip(self.memory.keys, self.ledger.items, strict=True))

    def save(self) -> None:
        save_memory(self.db, self.project.name, self.project.branch_name(self.head), self.memory)


def observe_unchanged(project: Project, db: Connection, config: Config) -> Reading | None:
    """None if the ledger or HEAD is news to the store."""
    head, ledger = project.head(), project.read_ledger()
    memory = load_memory_of(db, project.name, project.branch_name(head), ledger.data)
    if memory and memory.commit == head.commit:
        return Reading(project, db, head, config, ledger, memory)
    return None


def observe(project: Project, db: Connection, config: Config, *, seed: bool) -> Reading | None:
    """None if this ledger is new to the store and `seed`, which writes, is not allowed."""
    head, ledger = project.head(), project.read_ledger()
    branch = project.branch_name(head)
    memory = load_memory(db, project.name, branch)
    if memory and memory.data == ledger.data and memory.commit == head.commit:
        return Reading(project, db, head, config, ledger, memory)
    # A checkout between the two reads would pair one branch's file with another's memory.
    if project.head() != head:
        return observe(project, db, config, seed=seed)
    others = partial(other_memories, db, project.name, branch)
    memory = _carried_on(project, memory or _inherited(project, db, head, seed), ledger)
    jumped = memory is not None and _jumped(project, memory.commit, head.commit)
    if memory is None or (jumped and head.branch is None):
        latest = memory or next(others(), None)
        if latest is None and not seed:
            return None
        base = _at_head(project, head) or ledger
        memory, jumped = _first_memory(project, base, latest), False
        if latest is None:
            versions: list[tuple[str, Item | Config]] = [*zip(memory.keys, base.items, strict=True)]
            add_accepted(
                db, project.name, [*versions, (CONFIG_KEY, _config_at_head(project, head) or config)]
            )
    if jumped:
        _forget_old_history(memory)
    seen = Memory(memory.data, list(memory.keys), memory.commit)
    if memory.data != ledger.data:
        old = _last_seen(project, memory)
        common = _in_common_history(project, memory, head) if jumped else None
        note_outside_edits(memory, old, ledger.items, time.time(), common)
        memory.data = ledger.data
        if memory.commit != head.commit:
            _drop_merged_flips(project, memory, ledger, others())
    committed = None
    if memory.commit != head.commit:
        committed = _at_head(project, head)
        memory.held |= _committed_as_passing(committed, ledger, memory)
        if not jumped:
            memory.held |= _passed_in_between(project, memory, head, ledger)
        memory.commit = head.commit
        forget_intact_edits(memory, ledger.items)
    note_take_backs(memory, ledger.items)
    if seed and (committed or seen).data != ledger.data and (committed or not jumped):
        _record(project, db, head, seen, memory, committed)
    return Reading(project, db, head, config, ledger, memory)


def _record(
    project: Project, db: Connection, head: Head, seen: Memory, memory: Memory, committed: Ledger | None
) -> None:
    # Late, since it loads the replay, which `status` seldom needs.
    from featledger.snapshot.timeline.recording import record_outside_edits

    earlier = committed and _at_head(project, Head(commit=seen.commit))
    moved = (earlier.items if earlier else None, committed.items) if committed else None
    last_seen = dict(zip(seen.keys, _last_seen(project, seen), strict=True))
    record_outside_edits(project, db, head, memory, last_seen, moved)


@decoding()
def _last_seen(project: Project, memory: Memory) -> tuple[Item, ...]:
    return project.parse(memory.data).items


def _inherited(project: Project, db: Connection, head: Head, seed: bool) -> Memory | None:
    """A branch made here carries on from its parent's marks, as it does from its uncommitted files."""
    parent = project.repository and head.branch and project.repository.forked_from(head.branch)
    if not parent:
        return None
    name = project.branch_name(Head(parent))
    if seed:
        project.events(db, head).inherit(name)
    return load_memory(db, project.name, name)


def _carried_on(project: Project, memory: Memory | None, ledger: Ledger) -> Memory | None:
    """A list that was replaced and has come back takes up its past."""
    former = memory and memory.former_memory()
    return (
        former if former and not match_items(_last_seen(project, former), ledger.items).replaced else memory
    )


def _in_common_history(project: Project, memory: Memory, head: Head) -> set[str]:
    """The keys of the items that stood before the old history and the new one parted."""
    assert project.repository and memory.commit and head.commit
    base = _at_head(project, Head(commit=project.repository.merge_base(memory.commit, head.commit)))
    standing = [item for item in base.items if item.state is not State.DEPRECATED] if base else []
    match = match_items(standing, _last_seen(project, memory))
    return {key for key, index in zip(memory.keys, match.old_of, strict=True) if index is not None}


def _jumped(project: Project, old: str | None, new: str | None) -> bool:
    return bool(
        project.repository and old and new and old != new and not project.repository.continues(old, new)
    )


def _first_memory(project: Project, base: Ledger, other_branch: Memory | None) -> Memory:
    """Items keep the keys that they have on other branches."""
    known: list[str | None] = [None] * len(base.items)
    if other_branch:
        match = match_items(_last_seen(project, other_branch), base.items)
        known = [None if index is None else other_branch.keys[index] for index in match.old_of]
    return Memory(base.data, carry_keys(base.items, known, set()))


def _drop_merged_flips(project: Project, memory: Memory, ledger: Ledger, others: Iterable[Memory]) -> None:
    """What was settled on another branch and has been merged is no new claim."""
    flipped = {
        key: item.exam for key, item in zip(memory.keys, ledger.items, strict=True) if memory.peek(key).flip
    }
    for other in others if flipped else ():
        if settled := {key for key in flipped if key in other.held and not other.peek(key).flip}:
            for key, item in zip(other.keys, _last_seen(project, other), strict=True):
                if key in settled and item.state is State.PASSING and item.exam == flipped[key]:
                    memory.mark(key).flip = []


def _forget_old_history(memory: Memory) -> None:
    memory.held.clear()
    for mark in memory.marks.values():
        mark.ours = {}
        if mark.regressed == "edit":
            mark.regressed = None


def _committed_as_passing(committed: Ledger | None, ledger: Ledger, memory: Memory) -> set[str]:
    if committed is None:
        return set()
    match = match_items(committed.items, ledger.items)
    return {
        key
        for key, item, index in zip(memory.keys, ledger.items, match.old_of, strict=True)
        if index is not None
        and committed.items[index].state is State.PASSING
        and item.state is not State.DEPRECATED
    }


def _passed_in_between(project: Project, memory: Memory, head: Head, ledger: Ledger) -> set[str]:
    """Items that one commit passed and a later one took back, while nobody was looking."""
    repository, since = project.repository, memory.commit
    if not (repository and since and head.commit) or repository.edits(project.name, since, head.commit) < 2:
        return set()
    from featledger.history import lineages_of, replay

    history = replay(repository, project.name, project.store.folder, head=head.commit, base=since)
    fallen = {event.lineage for _, event in history.events() if event.kind == "regression"}
    return {
        memory.keys[position - 1]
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
