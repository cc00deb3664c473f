"""Where in a JSON value the items are."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from featledger.ledger.jsontext import JsonPath
from featledger.ledger.task_master import tags_of
from featledger.ledger.vocabulary import GROUP_LISTS, ITEM_LISTS, fold, roles_of

MAX_ITEMS = 100_000
_MAX_LEVELS = 8
_SAMPLE_WORDS = ("template", "schema", "example", "legend")


class Place(NamedTuple):
    path: JsonPath
    fields: dict[str, Any]
    group: str  # the name of the phase or list that holds the item, where there are several
    id_prefix: str = ""  # such as "login:", in a tagged list whose ids an earlier list has too


def locate_items(value: Any) -> list[Place] | None:
    """Every item in file order, or None if this is not a ledger."""
    if isinstance(value, list):
        return _in_collection(value, (), "", named=True) or (None if value else [])
    if not isinstance(value, dict):
        return None
    if tags := tags_of(value):
        return _in_tags(tags)
    has_empty_list = any(value[key] in ([], {}) for key in _item_lists(value))
    return _in_object(value, (), "") or ([] if has_empty_list else None)


def can_stand_in(fields: Any, place: Place) -> bool:
    """Whether `locate_items` would surely find these fields in that item's place, and all else as before."""
    return (
        isinstance(fields, dict)
        and isinstance(place.path[-1], int)  # whether a map holds items depends on more
        and _is_plain_item(tuple(fields))
        and _has_status(fields) == _has_status(place.fields)
        and repr(fields.get("id", ())) == repr(place.fields.get("id", ()))  # tags' prefixes depend on it
    )


def empty_list_path(value: Any) -> JsonPath:
    """Where the first item of an empty ledger goes."""
    if isinstance(value, list):
        return ()
    if tags := tags_of(value):
        return (next(iter(tags)), "tasks")
    return (next(key for key in _item_lists(value) if value[key] in ([], {})),)


def _in_tags(tags: dict[str, list[Any]]) -> list[Place]:
    """The items of every tag. Each tag counts from 1, so all but the first may need its name in their ids."""
    places: list[Place] = []
    taken: set[str] = set()
    are_several = sum(map(bool, tags.values())) > 1
    for tag, tasks in tags.items():
        own = _in_collection(tasks, (tag, "tasks"), tag if are_several else "", named=True)
        ids = {str(place.fields["id"]) for place in own if "id" in place.fields}
        places += own if taken.isdisjoint(ids) else [place._replace(id_prefix=f"{tag}:") for place in own]
        taken |= ids
    return places


def _in_object(holder: dict[str, Any], path: JsonPath, group: str) -> list[Place]:
    if len(path) > _MAX_LEVELS:
        return []
    without_status: list[Place] = []
    for key in _item_lists(holder):
        places = _in_collection(holder[key], (*path, key), group, named=True)
        if _any_status(places):
            return places
        without_status = without_status or places
    if _is_map_of_items(holder):
        return _in_collection(holder, path, group, named=False)
    others = _under_other_names(holder, path, group)
    return others if _any_status(others) else without_status or others


def _under_other_names(holder: dict[str, Any], path: JsonPath, group: str) -> list[Place]:
    places = []
    for key, value in holder.items():
        name = fold(key)
        if not isinstance(value, list | dict) or name in ITEM_LISTS or _is_sample(key):
            continue
        if name in GROUP_LISTS:
            for step, member in _members(value):
                if isinstance(member, dict):
                    places += _in_object(member, (*path, key, step), _name(member, step))
                elif isinstance(member, list):
                    places += _in_collection(member, (*path, key, step), str(step), named=False)
        elif isinstance(value, list):
            places += _in_collection(value, (*path, key), group or key, named=False)
        else:
            # Far from the top, a list called "features" with no status is part of some other document.
            inner = _in_object(value, (*path, key), group)
            places += inner if _any_status(inner) else []
    return places


def _in_collection(collection: Any, path: JsonPath, group: str, *, named: bool) -> list[Place]:
    """The items of an array or a map. Unless its name says that it holds items, they need a status."""
    if len(path) > _MAX_LEVELS:
        return []
    places: list[Place] = []
    for step, member in _members(collection):
        if len(places) > MAX_ITEMS:
            break  # the reader refuses it, and need not wait for the rest
        if isinstance(member, list) and isinstance(step, str):
            places += _in_collection(member, (*path, step), step, named=named)
        elif not isinstance(member, dict):
            continue
        elif _is_plain_item(tuple(member)):
            places.append(Place((*path, step), member, group))
        elif inner := _as_group(member, (*path, step)):
            places += inner
        elif _is_item(member, keyed=isinstance(step, str)) and not _is_empty_group(member):
            places.append(Place((*path, step), member, group))
    return places if named or _any_status(places) else []


@lru_cache(maxsize=1024)
def _is_plain_item(keys: tuple[str, ...]) -> bool:
    """Whether these keys alone show an object to be an item. Thousands of items have the same ones."""
    fields = dict.fromkeys(keys)
    return _is_item(fields) and not _item_lists(fields)


def _as_group(member: dict[str, Any], path: JsonPath) -> list[Place]:
    """The items inside something that could be an item itself; an item's own subtasks don't count."""
    lists = _item_lists(member)
    if not lists or (_has_status(member) and fold(lists[0]) not in ("features", "userstories", "stories")):
        return []
    inner = _in_object(member, path, _name(member, path[-1]))
    return inner if _any_status(inner) or fold(lists[0]) == "features" else []


def _is_empty_group(member: dict[str, Any]) -> bool:
    return member.get("features") in ([], {}) and not _has_status(member)


def _members(collection: Any) -> Iterable[tuple[str | int, Any]]:
    if isinstance(collection, dict):
        return ((key, value) for key, value in collection.items() if not _is_sample(key, exactly=True))
    return enumerate(collection) if isinstance(collection, list) else ()


def _item_lists(holder: dict[str, Any]) -> list[str]:
    keys = [key for key in holder if fold(key) in ITEM_LISTS]
    return sorted(keys, key=lambda key: ITEM_LISTS.index(fold(key))) if len(keys) > 1 else keys


def _is_map_of_items(holder: dict[str, Any]) -> bool:
    objects = [value for _, value in _members(holder) if isinstance(value, dict)]
    items = sum(_has_status(value) and _is_item(value) and not _item_lists(value) for value in objects)
    has_lists = any(
        isinstance(value, list) and value and isinstance(value[0], dict) for value in holder.values()
    )
    return items * 2 > len(objects) and not has_lists


def _is_item(fields: dict[str, Any], keyed: bool = False) -> bool:
    roles = roles_of(fields)
    if "description" in roles or "title" in roles:
        return True
    return (keyed or "id" in roles or "steps" in roles) and _has_status(fields)


def _has_status(fields: dict[str, Any]) -> bool:
    roles = roles_of(fields)
    return "status" in roles or "passes" in roles


def _any_status(places: list[Place]) -> bool:
    return any(_has_status(place.fields) for place in places)


def _is_sample(key: str, exactly: bool = False) -> bool:
    name = fold(key)
    return key.startswith(("_", "$")) or (name in _SAMPLE_WORDS if exactly else name.endswith(_SAMPLE_WORDS))


def _name(group: dict[str, Any], step: str | int) -> str:
    roles = roles_of(group)
    values = (group[key] for role in ("title", "category", "id") for key in roles.get(role, ()))
    fallback = step if isinstance(step, str) else ""
    return next((str(value) for value in values if isinstance(value, str | int)), fallback)
