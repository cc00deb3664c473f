"""Adding items and rewording them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from featledger.gate.approvals import approve
from featledger.gate.dependencies import refuse_cycles, resolved
from featledger.gate.permissions import require_confirmation, require_person
from featledger.gate.transaction import Draft, change, require_writable
from featledger.ledger.find import NAMES
from featledger.ledger.new_item import add_item
from featledger.ledger.reader import parse_ledger
from featledger.ledger.structure import insert_item, remove_item
from featledger.ledger.vocabulary import roles_of
from featledger.ledger.wording_edit import set_wording
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import Clash, Refused, UsageError, WriteError
from featledger.model.events import EventKind
from featledger.model.findings import FindingKind
from featledger.model.items import Item
from featledger.model.rules import needs_command
from featledger.model.snapshot import Entry, Snapshot, list_ids
from featledger.model.wording import SPEC_FIELDS, Wording
from featledger.project import EMPTY_LEDGER, Project
from featledger.snapshot.outside_edits import carry_keys
from featledger.store.accepted import accepted_ids


def add(project: Project, wording: Wording, *, confirmed: bool, after: str | None = None) -> Entry:
    """Adds an item. Anyone may, but it counts as accepted only when a person confirmed it."""
    require_writable(project)
    _removed_in_git(project)  # a first replay is slow, so its cache is filled before others must wait for us
    keys: list[str] = []

    def apply(draft: Draft) -> None:
        keys[:] = [add_in(draft, wording, confirmed, after and draft.snapshot.find(after).key)]
        draft.label = f"add {draft.item(keys[0]).id}"

    return change(project, apply).find(keys[0])


def add_in(
    draft: Draft,
    wording: Wording,
    confirmed: bool,
    after: str | None = None,
    *,
    may_lack_command: bool = False,
) -> str:
    """Adds an item to the draft, after the item with the key `after`, and returns its key.

    In a ledger whose items have commands it needs one too, unless it `may_lack_command`.
    """
    wording = resolved(draft, _described(wording.tidied()))
    require_confirmation(wording.command, confirmed)
    if not wording.command and not may_lack_command and needs_command(draft.snapshot):
        raise Refused(
            f"The items of {draft.reading.ledger.name} have commands, so a new one needs a command too. "
            "Give the one that will prove it, even if its test is not written yet."
        )
    return insert_in(draft, wording, confirmed, after)


def insert_in(draft: Draft, wording: Wording, confirmed: bool, after: str | None = None) -> str:
    """As `add_in`, for a wording that has been checked."""
    if draft.retired_ids is None:
        draft.retired_ids = _retired_ids(draft)
    branch_state, neighbour = draft.branch_state, draft.item(after) if after else None
    draft.reading.ledger, item = add_item(draft.reading.ledger, wording, neighbour, draft.retired_ids)
    (key,) = carry_keys([item], [None], {*branch_state.keys, *branch_state.metadata})
    branch_state.keys.insert(item.position - 1, key)
    if confirmed and not agent_marker():
        draft.accept(key, item)
    return key


def _retired_ids(draft: Draft) -> set[str]:
    removed = {meta.removed["own_id"] for meta in draft.branch_state.metadata.values() if meta.removed}
    project = draft.reading.project
    return set(
        filter(None, removed | accepted_ids(draft.reading.db, project.name) | _removed_in_git(project))
    )


def _removed_in_git(project: Project) -> set[str | None]:
    # Late, since most verbs never need the replay.
    from featledger.history.replay import replay

    if project.repository is None:
        return set()
    events = replay(project.repository, project.name, project.store.cache_folder).events()
    return {event.id for _, event in events if event.kind is EventKind.REMOVED}


def _described(wording: Wording) -> Wording:
    if not wording.description:
        raise UsageError("The description is empty. Say what a user can do once the item is built.")
    return wording


def edit(project: Project, key: str, shown: Wording, wanted: Wording) -> Entry:
    """Saves the fields that the person changed from `shown`. Others keep what the file says by now."""
    require_person("edit an item")
    shown, wanted = shown.tidied(), _described(wanted.tidied())

    def apply(draft: Draft) -> None:
        entry = draft.allowed("edit", key)
        current, mine = Wording.of(entry.item), shown.differences(wanted)
        disputed = set(current.tidied().differences(shown)) & set(current.tidied().differences(wanted))
        if clashing := tuple(name for name in mine if name in disputed):
            raise Clash(clashing, current)
        draft.label = f"edit {entry.id}"
        _edit_in(draft, entry, wanted, mine)

    return change(project, apply).find(key)


def edit_many(project: Project, keys: Sequence[str], **fields: Any) -> Snapshot:
    """Gives every item the same values for the named fields of `Wording`."""
    require_person("edit an item")
    wanted = Wording(**fields).tidied()

    def apply(draft: Draft) -> None:
        entries = allowed_all(draft, "edit", keys)
        draft.label = f"edit {list_ids(entries)}"
        for entry in entries:
            _edit_in(draft, entry, wanted, tuple(fields))

    return change(project, apply)


def allowed_all(draft: Draft, verb: str, references: Iterable[str]) -> list[Entry]:
    """The entries named, each once and in file order. Raises if `verb` is refused for any of them."""
    entries = {entry.key: entry for entry in (draft.allowed(verb, reference) for reference in references)}
    return sorted(entries.values(), key=lambda entry: entry.item.position)


def _edit_in(draft: Draft, entry: Entry, values: Wording, names: tuple[str, ...]) -> None:
    key, current = entry.key, Wording.of(entry.item)
    wanted = resolved(draft, _described(current.taking(values, names)), current.dependencies)
    _move_to_group(draft, key, wanted.category)
    edited = draft.rewrite(key, partial(set_wording, wanted=wanted))
    if set(wanted.dependencies) - set(current.dependencies):
        refuse_cycles(draft, [key])
    if written := tuple(name for name in names if name in SPEC_FIELDS):
        _accept_fields(draft, entry, edited, written)


def _move_to_group(draft: Draft, key: str, category: str) -> None:
    """Moves the item to its new category's list, in a ledger that keeps one list per category."""
    ledger, item = draft.reading.ledger, draft.item(key)
    is_group = category and any(place.group == category for place in ledger.places)
    if is_group and category != item.category and "category" not in roles_of(item.fields):
        moved = replace(item, category=category, position=len(ledger.items))
        draft.reading.ledger, placed = insert_item(remove_item(ledger, item), moved)
        draft.branch_state.keys.remove(key)
        draft.branch_state.keys.insert(placed.position - 1, key)


def _accept_fields(draft: Draft, entry: Entry, edited: Item, written: tuple[str, ...]) -> None:
    """Accepts the fields that the person wrote. An agent's rewording of the others still needs review."""
    standard = entry.item if entry.accepted else draft.assessment.accepted_item(entry.key)
    accepted = Wording.of(standard) if standard else Wording()
    pending = set(accepted.differences(Wording.of(entry.item))).intersection(SPEC_FIELDS)
    pending |= {"cwd"} if standard and standard.command and standard.cwd != entry.item.cwd else set()
    if pending <= set(written):
        draft.accept(entry.key, edited)
        approve(draft, [entry.key], FindingKind.REWORDED_ON_PASS)
    elif standard:
        # The review then shows the agent's part alone, and restoring it keeps the person's.
        alone = parse_ledger(json.dumps([standard.fields]).encode(), draft.reading.ledger.name)
        wanted = Wording.of(alone.items[0]).taking(Wording.of(edited), written)
        draft.accept(entry.key, set_wording(alone, alone.items[0], wanted).items[0])


def create_ledger(folder: Path) -> Path:
    """Creates an empty ledger under the usual name. One that has appeared meanwhile is left as it is."""
    path = folder / NAMES[0]
    try:
        with path.open("xb") as file:
            file.write(EMPTY_LEDGER)
    except OSError as error:
        if not (isinstance(error, FileExistsError) and path.is_file()):
            raise WriteError(f"Could not create {path}: {error.strerror}.") from error
    return path
