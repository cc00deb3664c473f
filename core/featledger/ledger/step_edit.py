"""Writing steps back into the lists, strings and objects that they were read from."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Any

from featledger.ledger.blanks import Fields, blank, put, sample
from featledger.ledger.checks import is_shown, prose, read_checks
from featledger.ledger.jsontext import JsonPath, value_at
from featledger.ledger.vocabulary import FIELDS, fold, roles_of

_JOINT = "; "  # between the members of an object that reads as one step
_NOT_PROSE = ("file", "method", "pattern", *FIELDS["command"])


def write_steps(fields: Fields, steps: Sequence[str], peers: Sequence[Mapping[str, Any]]) -> None:
    holders = _holders(fields) or [_new_holder(fields, peers)]
    old = [(path, text) for path in holders for text in prose(value_at(fields, path))]
    shares: dict[JsonPath, list[str]] = {path: [] for path in holders}
    matcher = SequenceMatcher(None, [text for _, text in old], steps, autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for index, text in enumerate(steps[new_start:new_end], start):
            # A step stays in the field of the one that it replaces or follows.
            shares[old[max(min(index, end - 1), 0)][0] if old else holders[0]].append(text)
    for path, texts in shares.items():
        held = value_at(fields, path)
        if texts != prose(held):
            like = held or sample(peers, str(path[0]))
            written = _as_list(held, texts, like) if isinstance(held, list) else "\n".join(texts)
            value_at(fields, path[:-1])[path[-1]] = written


def _holders(fields: Mapping[str, Any]) -> list[JsonPath]:
    """The strings and lists that hold its steps, in the order read."""
    roles = roles_of(fields)
    steps = set(read_checks(fields, roles).steps)
    keys = [key for role in ("steps", "command", "verification") for key in roles.get(role, ())]
    paths = (path for key in keys for path in _members(fields[key], (key,)))
    return [path for path in paths if steps.intersection(prose(value_at(fields, path)))]


def _members(value: Any, path: JsonPath, into_lists: bool = False) -> Iterator[JsonPath]:
    if isinstance(value, dict):
        for key in filter(is_shown, value):
            yield from _members(value[key], (*path, key), into_lists)
    elif isinstance(value, list) and into_lists:
        for index, member in enumerate(value):
            yield from _members(member, (*path, index), into_lists)
    elif isinstance(value, str | list):
        yield path


def _new_holder(fields: Fields, peers: Sequence[Mapping[str, Any]]) -> JsonPath:
    usual = next(filter(None, map(_holders, peers)), [])
    own = roles_of(fields).get("steps", ())
    for key in (*own, *(str(path[0]) for path in usual), "steps", "acceptance_criteria"):
        like = sample(peers, key)
        if not fields.get(key) and (isinstance(like, str | list) or not like):
            put(fields, key, "" if isinstance(like, str) else [], peers)
            return (key,)
        if isinstance(like, dict) and isinstance(fields.get(key, {}), dict):
            members = [path for path in usual if path[0] == key and len(path) == 2]
            for path in sorted(members, key=lambda path: not isinstance(like.get(path[1]), list)):
                if not fields.get(key, {}).get(path[1]):
                    holder = fields.get(key, blank(like)) | {path[1]: blank(like.get(path[1], []))}
                    put(fields, key, holder, peers)
                    return path
    fields["test_steps"] = []
    return ("test_steps",)


def _as_list(held: list[Any], texts: list[str], like: Any) -> list[Any]:
    """The steps as list elements. Moved ones are unchanged, and a reworded object keeps its other members."""
    spare = [(text, element) for element in held for text in prose([element])]
    kept: dict[int, Any] = {}
    for index, text in enumerate(texts):
        if (found := next((at for at, pair in enumerate(spare) if pair[0] == text), None)) is not None:
            kept[index] = spare.pop(found)[1]
    model = next((one for one in reversed(like) if prose([one])), "") if isinstance(like, list) else ""
    for index, text in enumerate(texts):
        if index not in kept:
            likeness = [SequenceMatcher(None, old, text).quick_ratio() for old, _ in spare]
            former = spare.pop(likeness.index(max(likeness)))[1] if spare else blank(model)
            kept[index] = _worded(former, text)
    written = [kept[index] for index in range(len(texts))]
    for index, element in enumerate(held):
        if not prose([element]):
            written.insert(index, element)
    return written


def _worded(element: Any, text: str) -> Any:
    leaves = list(_members(element, (), into_lists=True)) if isinstance(element, dict) else []
    if not leaves:
        return text
    element = deepcopy(element)
    worded = [path for path in leaves if fold(str(path[0])) not in _NOT_PROSE]
    leaves = [path for path in leaves if value_at(element, path).strip()] or worded[:1]
    if not leaves:
        return {**element, "description": text}
    # The members at either end that the text still holds are left alone.
    while len(leaves) > 1 and text.startswith(lead := value_at(element, leaves[0]).strip() + _JOINT):
        text, leaves = text.removeprefix(lead), leaves[1:]
    while len(leaves) > 1 and text.endswith(tail := _JOINT + value_at(element, leaves[-1]).strip()):
        text, leaves = text.removesuffix(tail), leaves[:-1]
    parts = text.split(_JOINT, len(leaves) - 1)
    for path, part in zip(leaves, parts + [""] * len(leaves), strict=False):
        value_at(element, path[:-1])[path[-1]] = part
    return element
