"""Accepting outside edits, or restoring what was there before them."""

import codecs
import json
from collections.abc import Sequence
from functools import partial

from featledger.config.loader import parse_config
from featledger.gate.accepted_tests import accept_shown_tests, restore_tests
from featledger.gate.approvals import GIVING_UP, approve, approve_config, approve_held_back, approve_removals
from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.gate.transitions import stop_tracking
from featledger.gate.undo.recorder import naming
from featledger.ledger.structure import restore_wording
from featledger.ledger.wording_edit import set_wording
from featledger.model.approvals import removal_hash
from featledger.model.config import CONFIG_NAME, REVIEWED, Config, setting_name
from featledger.model.errors import Refused
from featledger.model.findings import Finding, FindingKind
from featledger.model.grounds import OBJECTIONS
from featledger.model.items import State
from featledger.model.reviews import CONFIG_KEY, LIST_KEY, STORE_KEY
from featledger.model.runs import PROVEN
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.wording import Wording
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.outside_edits import lost_edits
from featledger.snapshot.proofs import Assessment
from featledger.store.accepted import add_waivers
from featledger.store.choices import forget_recreation
from featledger.store.codec import to_item
from featledger.store.folders import open_private


def accept(project: Project, shown: Sequence[Finding]) -> Snapshot:
    """Accepts the reviews `shown` to the person. A pass that waited on them counts, with no rerun."""
    require_person("accept an edit")

    def apply(draft: Draft) -> None:
        keys = _still_as_shown(draft, shown)
        draft.label = naming("accept", [review.id or "" for review in shown])
        items = draft.reading.items()
        edited = _edited(shown)
        for review in shown:
            if review.key and review.kind in OBJECTIONS:
                _overrule(draft, review.key)
        _approve(draft, edited)
        for key in edited:
            if key == CONFIG_KEY:
                draft.accept(key, draft.reading.config)
            elif key == STORE_KEY:
                forget_recreation(draft.reading.db)
            elif key == LIST_KEY:
                draft.branch_state.dropped = draft.branch_state.former = None
            elif key not in items or items[key].state is State.DEPRECATED:
                stop_tracking(draft, key)
            else:
                draft.branch_state.meta(key).ours = {}
                # Tests that a control objects to have a review of their own.
                entry = draft.snapshot.find(key)
                is_disputed = FindingKind.TEST_CHANGED in entry.objections
                draft.accept(key, items[key], with_tests=not (entry.accepted or is_disputed))
        _honour_passes(draft, list(items) if CONFIG_KEY in keys else keys)

    return change(project, apply)


def dismiss_cheats(project: Project, shown: Entry) -> Snapshot:
    """Ends the warnings about the lines that the person was shown for this item."""
    require_person("dismiss a warning")

    def apply(draft: Draft) -> None:
        draft.label = naming("accept", [shown.id])
        add_waivers(draft.reading.db, project.name, (cheat.waiver for cheat in shown.grounds.cheats))

    return change(project, apply)


def restore(project: Project, shown: Sequence[Finding]) -> Snapshot:
    require_person("restore an edit")

    def apply(draft: Draft) -> None:
        draft.label = naming("restore", [review.id or "" for review in shown])
        _still_as_shown(draft, shown)
        if changed := [
            review.key for review in shown if review.key and review.kind is FindingKind.TEST_CHANGED
        ]:
            restore_tests(draft, [draft.snapshot.find(key) for key in changed])
        for key in _edited(shown):
            if key == CONFIG_KEY:
                accepted = draft.assessment.accepted_config()
                draft.rewrite_file(project.root / CONFIG_NAME, partial(restored_settings, accepted))
            else:
                restore_item(draft, key)

    snapshot = change(project, apply)
    return take_snapshot(project) if any(review.key == CONFIG_KEY for review in shown) else snapshot


def _still_as_shown(draft: Draft, shown: Sequence[Finding]) -> list[str]:
    """The reviews' keys. Raises if an agent edited one again while the person read the diff."""
    current = {(review.key, review.kind in OBJECTIONS): review.changes for review in draft.snapshot.reviews}
    for review in shown:
        if current.get((review.key, review.kind in OBJECTIONS)) != review.changes:
            raise Refused(f"{review.id} changed again after it was shown, so nothing was done. Look again.")
    return [review.key for review in shown if review.key]


def _edited(shown: Sequence[Finding]) -> list[str]:
    """The keys of the reviews that are about an outside edit, and not about what a control found."""
    return [review.key for review in shown if review.key and review.kind not in OBJECTIONS]


def _approve(draft: Draft, keys: Sequence[str]) -> None:
    """Approves the accepted edits for `audit`. A demotion counts only where it is the edit."""
    items = draft.reading.items()
    given_up = {key for key in keys if key in items and items[key].state is State.DEPRECATED}
    gone = [to_item(body) for key in keys if (body := draft.branch_state.peek(key).removed)]
    demoted = {
        key
        for key in keys
        if key in items and "state" in lost_edits(draft.branch_state.peek(key), items[key])
    }
    approve(draft, given_up | demoted, *GIVING_UP)
    approve(draft, set(keys) - given_up, FindingKind.REWORDED_ON_PASS)
    approve_removals(draft, {removal_hash(item.own_id, item.description) for item in gone}, LIST_KEY in keys)
    if CONFIG_KEY in keys:
        approve_config(draft)


def _overrule(draft: Draft, key: str) -> None:
    entry = draft.snapshot.find(key)
    waivers = entry.grounds.objections(entry.item.spec_hash).values()
    add_waivers(draft.reading.db, draft.reading.project.name, waivers)
    approve_held_back(draft, entry)
    if FindingKind.TEST_CHANGED in entry.objections:
        accept_shown_tests(draft, entry)


def _honour_passes(draft: Draft, keys: Sequence[str]) -> None:
    assessment, items = Assessment(draft.reading, draft.assessment.code), draft.reading.items()
    for key in filter(items.__contains__, keys):
        if assessment.entry(key, items[key]).proof in PROVEN:
            draft.branch_state.held.add(key)
        elif assessment.is_proven_now(key, items[key]):
            draft.branch_state.held.add(key)
            draft.branch_state.meta(key).regressed = None


def restore_item(draft: Draft, key: str) -> None:
    meta, standard = draft.branch_state.meta(key), draft.assessment.accepted_item(key)
    if meta.removed:
        draft.insert(key, to_item(meta.removed))
        meta.removed = None
        if State(meta.state or draft.item(key).state) is State.ACTIVE:
            _put_in(draft, key, State.ACTIVE)
    elif meta.deprecated_from:
        state, meta.deprecated_from = State(meta.deprecated_from), None
        _put_in(draft, key, state)
    elif lost := lost_edits(meta, draft.item(key)):
        if texts := {name: edit[1] for name, edit in lost.items() if name != "state"}:
            draft.rewrite(key, partial(set_wording, wanted=Wording.of(draft.item(key)).with_texts(texts)))
        if "state" in lost:
            _put_in(draft, key, State(lost["state"][1]), meta.our_note)
    elif standard is None:
        _keep_a_copy(draft, key)
        return draft.remove(key)
    if standard and not draft.assessment.is_accepted(key, draft.item(key).spec_hash):
        draft.rewrite(key, partial(restore_wording, earlier=standard))
    return None


def _keep_a_copy(draft: Draft, key: str) -> None:
    """Saves an item that is about to be deleted, since it may never have been committed."""
    with open(draft.reading.project.store.deleted_items, "a", opener=open_private) as file:
        file.write(json.dumps(draft.item(key).fields) + "\n")


def _put_in(draft: Draft, key: str, state: State, note: str = "") -> None:
    """Moves the item to `state`, or to not started if that would make a second item active."""
    states = {
        other: State(draft.branch_state.peek(other).state or item.state)
        for other, item in draft.reading.items().items()
        if other != key
    }
    if state is State.UNKNOWN or (state is State.ACTIVE and State.ACTIVE in states.values()):
        state = State.NOT_STARTED
    draft.move(key, state, note=note)
    if state is State.DEPRECATED:
        stop_tracking(draft, key)


def restored_settings(accepted: Config, before: bytes) -> bytes:
    import tomlkit

    current, document = parse_config(before), tomlkit.parse(before.decode("utf-8-sig"))
    spelled = {name.lower(): name for name in document}
    for name in REVIEWED:
        value = getattr(accepted, name)
        if value == getattr(current, name):
            continue
        if name == "server" and value:
            document.pop(spelled.get(name, name), None)
            document[name] = [server.settings for server in value]
        elif value:
            document[spelled.get(name, name)] = list(value) if isinstance(value, tuple) else value
        else:
            del document[spelled[name]]
    for name, command in accepted.run_commands.items():
        if command != current.run_commands[name]:
            table = document.setdefault(spelled.get("run", "run"), tomlkit.table())
            key = next((key for key in table if setting_name(key) == name), name)
            if command:
                table[key] = command
            else:
                del table[key]
    return tomlkit.dumps(document).encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
