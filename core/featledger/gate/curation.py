"""The ledger as a person has accepted it, and laying that over a job's tree."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from featledger.gate.job_records import keys_after, pairs, state_of
from featledger.gate.review import restored_settings
from featledger.gate.writes import Rewrite, read_if_there, write_all
from featledger.ledger.match import match_items
from featledger.ledger.merge import Take, merge_ledgers
from featledger.ledger.reader import Ledger
from featledger.ledger.structure import insert_item, remove_item, restore_wording
from featledger.ledger.writer import StateEdits
from featledger.model.config import CONFIG_NAME, Config
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.items import Item, State
from featledger.model.snapshot import Head
from featledger.project import Project
from featledger.snapshot.build import observe_for_writing
from featledger.snapshot.git_moves import birth_of, forget_undone_failures
from featledger.snapshot.observation import Observation, observe
from featledger.snapshot.proofs import Assessment
from featledger.store.branches import NO_META, BranchState, ItemMeta, load_branch_state, save_branch_state
from featledger.store.codec import to_item
from featledger.store.database import Connection


class Curated(NamedTuple):
    ledger: Ledger
    state: BranchState  # in step with the ledger
    unshared: set[str]  # the keys whose state may rest on code that only the person's tree has


def read_home(home: Project, db: Connection, branch: str) -> Assessment:
    """The person's ledger on that branch. While it is broken, or they are elsewhere, it is as last seen."""
    config = Config()
    with suppress(ConfigError):
        config = home.read_config()
    stored = load_branch_state(db, home.name, branch)
    if stored is None:
        reading = observe_for_writing(home, db, config)
        reading.save()
        return Assessment(reading, "")
    with suppress(LedgerError):
        seen = observe(home, db, config, seed=False)
        if seen and home.branch_name(seen.head) == branch:
            return Assessment(seen, "")
    last = Observation(home, db, Head(None, stored.commit), config, home.parse(stored.data), stored)
    return Assessment(last, "")


def accepted_settings(home: Assessment) -> bytes | None:
    """The config file without the edits that wait for review. Raises ConfigError if it is broken."""
    data = read_if_there(home.reading.project.root / CONFIG_NAME)
    return data if home.config_accepted else restored_settings(home.accepted_config(), data or b"")


def curated(home: Assessment, committed: Ledger | None) -> Curated:
    """The ledger without the edits that wait for review. Those in `committed` are the job's to deal with."""
    state, ledger = home.reading.branch_state, home.reading.ledger
    former = state.former_state() if state.dropped is not None else None
    if former and (committed is None or match_items(committed.items, ledger.items).replaced):
        state, ledger = former, home.reading.project.parse(former.data)
    state = deepcopy(state)
    ledger = _without_unaccepted(
        home, ledger, state, {item.spec_hash for item in committed.items} if committed else None
    )
    known = match_items(committed.items if committed else (), ledger.items).old_of
    unshared, edits = set(), StateEdits(ledger)
    for (key, item), index in zip(pairs(state, ledger), known, strict=True):
        meta, now = state.peek(key), state_of(state, key, item)
        ran = now is State.FAILING or (now is State.PASSING and bool(item.command))
        if now is State.ACTIVE or meta.deprecated_from or (committed and ran):
            unshared.add(key)
            if index is None and item.state is not State.NOT_STARTED:
                back = (
                    State.PASSING
                    if meta.deprecated_from == State.PASSING and not committed
                    else State.NOT_STARTED
                )
                edits.set(item, back, evidence=None, reason=None, word=meta.word)
    return Curated(edits.finish(), state, unshared if committed else set())


def _without_unaccepted(
    home: Assessment, ledger: Ledger, state: BranchState, committed: set[str] | None
) -> Ledger:
    for index, (key, item) in reversed([*enumerate(pairs(state, ledger))]):
        if home.is_accepted(key, item.spec_hash) or item.spec_hash in (committed or ()):
            continue
        if standard := home.accepted_item(key):
            ledger = restore_wording(ledger, item, standard)
        else:
            ledger = remove_item(ledger, item)
            del state.keys[index]
    removed = [(key, to_item(meta.removed)) for key, meta in state.metadata.items() if meta.removed]
    for key, item in sorted(removed, key=lambda pair: pair[1].position):
        standard = home.accepted_item(key)
        if standard and (committed is None or {item.spec_hash, standard.spec_hash} & committed):
            ledger, placed = insert_item(ledger, item)
            ledger = (
                ledger if item.spec_hash == standard.spec_hash else restore_wording(ledger, placed, standard)
            )
            state.keys.insert(placed.position - 1, key)
    return ledger


def lay_ledger(tree: Project, db: Connection, home: Curated, base: Ledger | None, own: Ledger) -> bytes:
    """Writes the tree's ledger as `own` with the person's edits since `base`, and marks it to match.

    None of that is a claim, a loss or an edit to review, so the tree is not observed first.
    """
    head = tree.head()
    former = load_branch_state(db, tree.name, tree.branch_name(head)) or BranchState(own.data, [])

    def take(ours: Item | None, _theirs: Item) -> Take | None:
        if ours is None:
            return None
        key = home.state.keys[ours.position - 1]
        waits = ours.state is State.NOT_STARTED and former.peek(key).worked > home.state.peek(key).worked
        return Take.STATE if waits or key in home.unshared else None

    def are_one(ours: Item, theirs: Item) -> bool:
        return ours.own_id is not None and home.state.keys[ours.position - 1] == last_keys.get(
            theirs.position
        )

    last = tree.parse(former.data).items if former.keys else ()
    last_keys = dict(enumerate(keys_after(own.items, (former.keys, last)), 1))
    ledger = merge_ledgers(base, home.ledger, own, take=take, are_one=are_one).ledger
    keys = keys_after(ledger.items, (home.state.keys, home.ledger.items), (former.keys, last))
    state = BranchState(ledger.data, keys, head.commit, birth=birth_of(tree, head, None)[0])
    at_home = dict(pairs(home.state, home.ledger))
    for key, item in pairs(state, ledger):
        state.metadata[key] = meta = _marks(item, former.peek(key), at_home.get(key), home.state.peek(key))
        if meta.regressed or (item.state is State.PASSING and not meta.flip):
            state.held.add(key)
    forget_undone_failures(tree, db, tree.read_config(), state, dict(pairs(state, ledger)))
    state.data = _demoted_again(ledger, state).data
    write_all([Rewrite(tree.root / tree.name, read_if_there(tree.root / tree.name), state.data)])
    save_branch_state(db, tree.name, tree.branch_name(head), state)
    return state.data


def _marks(item: Item, own: ItemMeta, at_home: Item | None, theirs: ItemMeta) -> ItemMeta:
    """The job's marks of an item where they are news to the person's tree, and else that tree's."""
    has_news = (own.regressed == "check" or own.state == State.BLOCKED) and (own.since or 0) > (
        theirs.since or 0
    )
    stopped = State.BLOCKED in (theirs.state, item.state) and (theirs.since or 0) > (own.since or 0)
    is_own = (has_news or own.worked > theirs.worked) and not (stopped and theirs.note)
    if at_home and at_home.state is item.state and not is_own:
        meta = replace(theirs, state=None if theirs.state == State.ACTIVE else theirs.state)
        meta.worked = max(own.worked, theirs.worked)  # work that a block overrules may still wait
    else:
        meta = replace(own if is_own or not at_home else NO_META, flip=[], worked=own.worked)
        meta.regressed = None if meta.regressed == "edit" else meta.regressed
    meta = replace(meta, ours={}, removed=None, deprecated_from=None, retired=theirs.retired)
    return deepcopy(meta)


def _demoted_again(ledger: Ledger, state: BranchState) -> Ledger:
    """A regression that the job found stands until it is mended, though no commit holds the demotion."""
    edits = StateEdits(ledger)
    for key, item in pairs(state, ledger):
        if item.state is State.PASSING and state.peek(key).regressed == "check":
            written = edits.set(item, State.FAILING, evidence=None, reason=None, word=None)
            state.meta(key).state = None if written.state is State.FAILING else State.FAILING
        elif item.state is State.PASSING:
            state.meta(key).state = None
    return edits.finish()


def copy_marks(source: Project, tree: Project, db: Connection) -> bytes:
    """Gives a tree the very ledger and marks of another, at the same commit. Returns the ledger."""
    reading, head = observe_for_writing(source, db, source.read_config()), tree.head()
    reading.save()
    state = replace(reading.branch_state, commit=head.commit, birth=birth_of(tree, head, None)[0])
    write_all([Rewrite(tree.root / tree.name, read_if_there(tree.root / tree.name), state.data)])
    save_branch_state(db, tree.name, tree.branch_name(head), state)
    return state.data
