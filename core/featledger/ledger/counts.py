"""The counts in a ledger's header: which are wrong, and keeping the right ones right."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from featledger.ledger.jsontext import JsonPath, value_at
from featledger.ledger.reader import Ledger
from featledger.ledger.vocabulary import fold, names, state_of
from featledger.model.items import Item, State
from featledger.model.regex import Regex

if TYPE_CHECKING:
    from featledger.ledger.editor import Editor

_SUMMARIES = names("summary stats statistics meta metadata progress counts totals project by_status status")
_FILLER = Regex(r"features?|userstories|stories|tasks?|items?|tests?|count|total|^num(?:ber)?(?:of)?")
_PERCENT = Regex(r"(?:completion|complete|progress|pass|passing)?(?:percent|percentage|pct)(?:complete)?")
_UNFINISHED = names("remaining incomplete not_passing")
_MAX_LEVELS = 5


class StateChange(NamedTuple):
    item: Item
    was: State | None  # None for one just put in
    now: State | None  # None for one about to be taken out


class WrongCount(NamedTuple):
    name: str  # such as "summary.passing"
    written: str
    actual: str


def wrong_counts(ledger: Ledger) -> list[WrongCount]:
    """The header's counts that surely count items, and that no usual way of counting explains."""
    blocks = [
        (path, block, keys)
        for path, block in _blocks(ledger)
        if (keys := [key for key, value in block.items() if type(value) in (int, float) and _is_count(key)])
    ]
    under: defaultdict[JsonPath, Counter[State]] = defaultdict(Counter)
    for item, place in zip(ledger.items, ledger.places, strict=True) if blocks else ():
        for length in range(len(place.path)):
            under[place.path[:length]][item.state] += 1
    wrong = []
    for path, block, keys in blocks:
        states = under[_holder(path)]
        for key in keys if states else ():
            # A project's tests are seldom its items, and a lone "count" could be of anything.
            of_tests = "test" in fold(key) and "test" not in fold(str(ledger.places[0].path))
            if of_tests or fold(key) in ("count", "num", "number") or _is_explained(key, block[key], states):
                continue
            actual = _figure(key, "", states, two_way=ledger.items[0].status_word in ("true", "false"))
            wrong.append(WrongCount(".".join(map(str, (*path, key))), str(block[key]), actual))
    return wrong


def _is_explained(key: str, written: float, states: Counter[State]) -> bool:
    subject = _subject(key)
    if subject == "allpassing" or (subject and states[State.UNKNOWN]):
        return True
    live = states - Counter({State.DEPRECATED: states[State.DEPRECATED]})
    figures = [float(_figure(key, ".00", each, two_way=False)) for each in (states, live)]
    if _counted(key) in (State.FAILING, State.NOT_STARTED):
        figures.append(live.total() - live[State.PASSING])
    # A boolean cannot say these, so the header may know more than the items.
    if _counted(key) in (State.ACTIVE, State.BLOCKED, State.FAILING) and not states[_counted(key)]:
        return written <= live.total() - live[State.PASSING]
    return any(figure - 1 < written < figure + 1 for figure in figures)


def recount(editor: "Editor", ledger: Ledger, moves: Sequence[StateChange]) -> None:
    """Brings the header's counts in step with state changes of the items of `ledger`."""
    for path, block in _blocks(ledger) if moves else ():
        keys = [key for key, value in block.items() if isinstance(value, int | float) and _is_count(key)]
        scopes = (_scope(ledger, move.item, path, block) for move in moves)
        scope = next(filter(None, scopes), []) if keys else []
        if scope:
            _recount_block(editor, path, block, keys, scope, moves)


def _recount_block(
    editor: "Editor",
    path: JsonPath,
    block: dict[str, Any],
    keys: list[str],
    scope: Sequence[Item],
    moves: Sequence[StateChange],
) -> None:
    """Rewrites the counts under `keys`, which are about the items in `scope`."""
    positions = {peer.position for peer in scope}
    counted = [move for move in moves if move.item.position in positions]
    others = Counter(peer.state for peer in scope) - Counter(move.item.state for move in counted)
    before = others + Counter(move.was for move in counted if move.was)
    after = others + Counter(move.now for move in counted if move.now)
    # With only a boolean to go by, "failing" is all that does not pass, unless "pending" is there too.
    boolean = counted[0].item.status_word in ("true", "false")
    two_way = boolean and State.NOT_STARTED not in map(_counted, keys)
    totals = [value for key, value in block.items() if type(value) is int and not _subject(key)]
    room = max(totals, default=len(scope)) + sum(move.was is None for move in counted)
    changes, is_stale = {}, False
    for key in keys:
        written = editor.source((*path, key))
        old, new = (_figure(key, written, states, two_way) for states in (before, after))
        if old != new and written == old:
            changes[key] = new
        right_by_chance = old != new == written
        past_total = _counted(key) is not State.UNKNOWN and int(float(new)) > room
        is_stale |= right_by_chance or past_total
    # In a stale block, a count that is right by chance would be changed and never changed back.
    for key, figure in () if is_stale else changes.items():
        editor.set_source((*path, key), figure)


def regroup(editor: "Editor", before: Ledger, after: Ledger, position: int | None = None) -> None:
    """Keeps right the counts by category and by priority. `position` is that of an item that was edited."""
    old, new = (
        Counter(fold(name) for item in ledger.items for name in (item.category, item.priority) if name)
        for ledger in (before, after)
    )
    for path, block in _blocks(after) if old != new else ():
        for key, value in block.items():
            if type(value) is int and not _is_count(key) and value == old[fold(key)] != new[fold(key)]:
                editor.set((*path, key), new[fold(key)])
        if position:
            was, now = (
                Counter(peer.state for peer in _scope(ledger, ledger.items[position - 1], path, block))
                for ledger in (before, after)
            )
            state = Counter([after.items[position - 1].state])
            was, now = was or now - state, now or was - state
            for key in (key for key, value in block.items() if type(value) is int and _is_count(key)):
                if str(block[key]) == _figure(key, "", was, two_way=False):
                    editor.set_source((*path, key), _figure(key, "", now, two_way=False))


def merged_count(path: JsonPath, ours: Ledger, theirs: Ledger, merged: Ledger) -> str | None:
    """What the number at `path` should read after a merge, if it is a count that both sides have right."""
    try:
        written = [value_at(side.document.value, path) for side in (ours, theirs)]
        ways = [_ways_to_count(side, path, json.dumps(written[0])) for side in (ours, theirs, merged)]
    except (LookupError, TypeError):
        return None
    for our, their, figure in zip(*ways, strict=False):
        if [json.loads(our), json.loads(their)] == written:
            return str(figure)
    return None


def _ways_to_count(ledger: Ledger, path: JsonPath, like: str) -> list[str]:
    key, block = str(path[-1]), value_at(ledger.document.value, path[:-1])
    if not isinstance(block, dict) or key not in block:
        return []
    if not _is_count(key):
        named = sum(fold(key) in (fold(item.category), fold(item.priority)) for item in ledger.items)
        return [str(named)] if named else []
    scope = next(filter(None, (_scope(ledger, item, path[:-1], block) for item in ledger.items)), [])
    states = Counter(item.state for item in scope)
    return [_figure(key, like, states, two_way) for two_way in (False, True)] if scope else []


def _blocks(ledger: Ledger) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    """Every object that is not an item or part of one."""
    items = {id(place.fields) for place in ledger.places}
    waiting: list[tuple[JsonPath, Any]] = [((), ledger.document.value)]
    while waiting:
        path, value = waiting.pop()
        if isinstance(value, dict):
            yield path, value
        if len(path) < _MAX_LEVELS and not (isinstance(value, list) and items.issuperset(map(id, value))):
            members = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += [
                ((*path, step), member)
                for step, member in members
                if isinstance(member, dict | list) and id(member) not in items
            ]


def _scope(ledger: Ledger, item: Item, path: JsonPath, block: dict[str, Any]) -> list[Item]:
    """The items that a block counts, or none if `item` is not among them."""
    own_path = ledger.places[item.position - 1].path
    holder = _holder(path)
    name = str(block.get("name", block.get("id", ""))) if holder and isinstance(holder[-1], int) else None
    name = fold(str(holder[-1]) if holder and name is None else name or "")
    pairs = zip(ledger.items, ledger.places, strict=True)
    if own_path[: len(holder)] == holder:
        return [peer for peer, place in pairs if place.path[: len(holder)] == holder]
    if name and name == fold(str(own_path[0])):
        return [peer for peer, place in pairs if place.path[0] == own_path[0]]
    if name and name == fold(item.category):
        return [peer for peer in ledger.items if peer.category == item.category]
    if name and name == fold(item.priority):
        return [peer for peer in ledger.items if peer.priority == item.priority]
    return []


def _holder(path: JsonPath) -> JsonPath:
    """The path of the part of the ledger that a block of counts sums up."""
    while path and fold(str(path[-1])) in _SUMMARIES:
        path = path[:-1]
    return path


def _subject(key: str) -> str:
    return _FILLER.sub("", fold(key))


def _counted(key: str) -> State:
    return state_of(_subject(key))


def _is_count(key: str) -> bool:
    subject = _subject(key)
    special = subject in (*_UNFINISHED, "allpassing", "") or _PERCENT.fullmatch(subject) is not None
    return special or _counted(key) is not State.UNKNOWN


def _figure(key: str, written: str, states: Counter[State], two_way: bool) -> str:
    """What the count should read, with as many decimals as it has now."""
    subject, passing, total = _subject(key), states[State.PASSING], states.total()
    if subject == "allpassing":
        return "true" if passing == total else "false"
    number: float = states[_counted(key)]
    if not subject:
        number = total
    elif _PERCENT.fullmatch(subject):
        number = 100 * passing / max(total, 1)
    elif subject in _UNFINISHED or (two_way and _counted(key) is State.FAILING):
        number = total - passing - states[State.DEPRECATED]
    return f"{number:.{len(written.partition('.')[2])}f}"
