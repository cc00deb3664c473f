"""A new item in the ledger's own shape, with nothing of its neighbours' past."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from featledger.ledger.blanks import Fields, blank, put, sample
from featledger.ledger.checks import command_member, read_checks
from featledger.ledger.counts import regroup
from featledger.ledger.dialect import word_for
from featledger.ledger.editor import Editor
from featledger.ledger.fields import SLUG, as_text, read_item
from featledger.ledger.ids import advance_counters, new_id, slug
from featledger.ledger.item_edit import read_back
from featledger.ledger.reader import Ledger
from featledger.ledger.shape import Place, empty_list_path
from featledger.ledger.status import status_keys
from featledger.ledger.structure import insert_item
from featledger.ledger.task_master import OWN_FIELD, tags_of
from featledger.ledger.vocabulary import boolean_like, fold, roles_of
from featledger.ledger.wording_edit import Rewording, set_wording
from featledger.model.items import Item, State
from featledger.model.wording import Wording

_WRITTEN_ROLES = (
    "id",
    "title",
    "description",
    "steps",
    "category",
    "priority",
    "dependencies",
    "status",
    "passes",
)
_ASIDE = (State.DEPRECATED, State.UNKNOWN)


def add_item(
    ledger: Ledger, wording: Wording, after: Item | None = None, retired: Collection[str] = ()
) -> tuple[Ledger, Item]:
    """Adds an item after `after`, or last in its group. `retired` are ids that must not come back."""
    kin = _kin(ledger, wording.category, after)
    neighbour = after or kin[-1]
    fields = _skeleton(kin)
    _write_status(ledger, fields, kin)
    own_id = _write_names(ledger, fields, kin, neighbour, wording, retired)
    wording = _with_defaults(wording, fields, kin, after)
    _write_command(fields, kin, wording.command)
    # A category that names a group is said by where the item stands.
    has_field = "category" in roles_of(fields)
    unwritten = replace(Wording.of(_read(fields)), category="" if has_field else wording.category)
    Rewording(ledger, fields, _id_prefix(ledger, neighbour)).write(unwritten, wording)
    group = ledger.places[neighbour.position - 1].group if ledger.items else ""
    item = replace(
        _read(fields),
        own_id=own_id,
        position=neighbour.position + 1,
        category=group and (wording.category or group),
    )
    grown, placed = insert_item(ledger, item)
    editor = Editor(grown.document)
    advance_counters(editor, own_id or "")
    regroup(editor, ledger, grown)
    grown = read_back(grown, editor, [placed])
    grown = set_wording(grown, placed, replace(wording, category=wording.category or placed.category))
    return grown, grown.items[placed.position - 1]


def _read(fields: Fields) -> Item:
    return read_item(Place((0,), fields, ""), 0)


def _id_prefix(ledger: Ledger, item: Item) -> str:
    return ledger.places[item.position - 1].id_prefix if ledger.items else ""


def _kin(ledger: Ledger, category: str, after: Item | None) -> list[Item]:
    """The items that the new one should look like."""
    if not ledger.items:
        return [_first_model(ledger)]
    groups = [place.group for place in ledger.places]
    group = category if category and category in groups else groups[after.position - 1 if after else -1]
    return [item for item, own in zip(ledger.items, groups, strict=True) if own == group]


def _first_model(ledger: Ledger) -> Item:
    """A model for a ledger's first item, in the well-known shape that the list's name suggests."""
    name = "".join(fold(str(step)) for step in empty_list_path(ledger.document.value))
    if tags_of(ledger.document.value):
        texts = dict.fromkeys(("title", "description", "details", OWN_FIELD), "A")
        return _read({"id": 0, **texts, "status": "pending", "dependencies": [], "subtasks": []})
    if name == "userstories":
        return _read(
            {"id": "US-000", "title": "A", "description": "A", "acceptanceCriteria": [], "passes": False}
        )
    status = {"status": "not_started"} if name else {"passes": False}
    return _read({"id": "F00", "description": "A", "steps": [], **status})


def _skeleton(kin: Sequence[Item]) -> Fields:
    """The fields that most of `kin` have. One that work fills in is there only if they all start with it."""
    peers = [item.fields for item in kin]
    counts = Counter(key for peer in peers for key in peer)
    waiting = [item.fields for item in kin if item.state is State.NOT_STARTED] or peers
    fields: Fields = {}
    for peer in reversed(peers):
        roles = roles_of(peer)
        written = {key for role in _WRITTEN_ROLES for key in roles.get(role, ())}
        for key in [key for key in peer if counts[key]]:
            if 2 * counts.pop(key) > len(peers) and (key in written or all(key in one for one in waiting)):
                empty = [one[key] for one in (*waiting, *peers) if key in one and not one[key]]
                value = empty[0] if empty else peer[key]
                put(fields, key, value if key in roles.get("timeout", ()) else blank(value), [peer])
    return fields


def _write_status(ledger: Ledger, fields: Fields, kin: Sequence[Item]) -> None:
    model = _status_model(kin[::-1]) or _status_model(ledger.items)
    word_key, boolean_key = status_keys(model, roles_of(model))
    if word_key in roles_of(model).get("passes", ()) and _read(model).state in _ASIDE:
        word_key, boolean_key = None, word_key
    if word_key:
        states = Counter(item.state for item in ledger.items)
        # Some ledgers call everything failing until it passes.
        starts_failing = states[State.FAILING] > 1 and not states[State.NOT_STARTED]
        born = State.FAILING if starts_failing else State.NOT_STARTED
        put(fields, word_key, word_for(ledger, born), [model])
    if boolean_key:
        put(fields, boolean_key, boolean_like(model[boolean_key], False), [model])


def _status_model(items: Sequence[Item]) -> Fields:
    """The first item that says its status as most do. One that is set aside often says it another way."""
    saying = [item for item in items if item.status_word]
    usual = [item for item in saying if item.state not in _ASIDE] or saying
    ways = [status_keys(item.fields, roles_of(item.fields)) for item in usual]
    return dict(usual[ways.index(Counter(ways).most_common(1)[0][0])].fields) if ways else {}


def _write_names(
    ledger: Ledger,
    fields: Fields,
    kin: Sequence[Item],
    neighbour: Item,
    wording: Wording,
    retired: Collection[str],
) -> str | None:
    peers, roles, text = [item.fields for item in kin], roles_of(fields), wording.title or wording.description
    for index, key in enumerate(roles.get("title", ())):
        like = [as_text(peer.get(key)) for peer in peers]
        if 2 * sum(bool(SLUG.fullmatch(name)) for name in like) > len(like):
            fields[key] = name if SLUG.fullmatch(name := slug(text, like)) else ""
        elif not index or not as_text(fields[roles["title"][0]]):
            fields[key] = text
    if "description" in roles:
        fields[roles["description"][0]] = wording.description
    same_category = [item for item in kin if wording.category and item.category == wording.category]
    ids = [
        item.own_id for item in sorted(same_category or kin, key=lambda one: one is neighbour) if item.own_id
    ]
    if not ids or 2 * sum(item.own_id is not None for item in kin) <= len(kin):
        return None
    own_id = new_id(ledger, ids, text, retired)
    written = own_id.removeprefix(_id_prefix(ledger, neighbour))
    for index, key in enumerate(roles.get("id", ())):
        like = sample(peers, key)
        if not index:
            fields[key] = int(written) if type(like) is int and written.isdecimal() else written
        elif fold(key) == "slug":
            fields[key] = slug(text, [as_text(like)])
    return own_id


def _with_defaults(wording: Wording, fields: Fields, kin: Sequence[Item], after: Item | None) -> Wording:
    """Fills in the last priority if every item has one, and the category that most items share."""
    roles, ranked = roles_of(fields), [item for item in kin if item.priority]
    if not wording.priority and "priority" in roles and ranked:
        last = max(ranked, key=lambda item: item.rank).priority
        is_order = last.isdecimal() and len({item.priority for item in ranked}) == len(ranked)
        wording = replace(
            wording, priority=(after and after.priority) or (str(int(last) + 1) if is_order else last)
        )
    if not wording.category and "category" in roles:
        usual, count = Counter(item.category for item in ([after] if after else kin)).most_common(1)[0]
        is_number = type(fields[roles["category"][0]]) is int
        category = usual if after or 2 * count > len(kin) else kin[-1].category if is_number else ""
        wording = replace(wording, category=category)
    return wording


def _write_command(fields: Fields, kin: Sequence[Item], command: str) -> None:
    """Writes the command inside the list or the object that its neighbours keep theirs in."""
    model = next((item.fields for item in reversed(kin) if item.command), None)
    key = model and read_checks(model, roles_of(model)).command_key
    if command and model and key:
        trial = {key: _holding(model[key], command)}
        if read_checks(trial, roles_of(trial))[:3] == ((), command, key):
            put(fields, key, trial[key], [model])


def _holding(like: Any, command: str) -> Any:
    if isinstance(like, list):
        return [_holding(like[0], command)]
    if isinstance(like, dict) and (member := command_member(like)):
        return blank(like) | {member: _holding(like[member], command)}
    return command
