import json
from random import Random

import pytest

from featledger.ledger.counts import wrong_counts
from featledger.ledger.merge import merge_ledgers
from featledger.ledger.reader import parse_ledger
from featledger.ledger.structure import insert_item, remove_item, reorder_items
from featledger.ledger.writer import set_command, set_state
from featledger.model.errors import FeatledgerError
from featledger.model.items import State
from support import corpus, feature, sized

A, B, C, D = (
    feature(f"F{n}", description=text) for n, text in enumerate(("Sign in", "Pay", "Export", "Ban"), 1)
)
DONE = {"status": "passing"}


def ledger(value):
    return parse_ledger(value if isinstance(value, bytes) else json.dumps(value, indent=2).encode(), "l.json")


def merge(*sides, **options):
    merged, conflicts = merge_ledgers(*map(ledger, sides), **options)
    return merged.document.value, list(map(str, conflicts))


def bare(item):
    return {"description": item["description"], "passes": False}


def groups(**lists):
    return {"phases": [{"name": name, "features": items} for name, items in lists.items()]}


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ([A, B], [A | DONE, B], [A, B | DONE], [A | DONE, B | DONE]),
        ([A], [A | {"notes": "n"}], [A | DONE], [A | DONE | {"notes": "n"}]),
        ([A], [A, B], [A, C], [A, B, C]),
        ([A], [A, B], [A | DONE, B], [A | DONE, B]),
        ([A, B, C], [C, A, B], [A | DONE, C], [C, A | DONE]),
        ([A, B, C], [A | DONE, B, C, D], [C, B, A], [C, D, B, A | DONE]),
        ([A | {"log": [1]}], [A | {"log": [1, 2]}], [A | {"log": [1, 3]}], [A | {"log": [1, 2, 3]}]),
        (
            [bare(A), bare(B)],
            [bare(C), bare(A), bare(B)],
            [bare(A), bare(B) | {"passes": True}],
            [bare(C), bare(A), bare(B) | {"passes": True}],
        ),
        (groups(x=[A, B], y=[C]), groups(x=[A], y=[C, B]), groups(x=[A, B | DONE], y=[C], z=[D]),
         groups(x=[A], y=[C, B | DONE], z=[D])),
        (groups(x=[A]), groups(renamed=[A]), groups(x=[A, B]), groups(renamed=[A, B])),
        ({"features": []}, {"features": [A]}, {"features": [B]}, {"features": [A, B]}),
        (
            {"updated": "2026-01-01", "total": 2, "passing": 0, "features": [A, B]},
            {"updated": "2026-01-02", "total": 3, "passing": 1, "features": [A | DONE, B, C]},
            {"updated": "2026-01-03", "total": 3, "passing": 1, "features": [A, B | DONE, D]},
            {"updated": "2026-01-03", "total": 4, "passing": 2, "features": [A | DONE, B | DONE, C, D]},
        ),
    ],
)  # fmt: skip
def test_changes_that_do_not_meet_are_merged(base, ours, theirs, result):
    assert merge(base, ours, theirs) == (result, [])


@pytest.mark.parametrize(
    ("ours", "theirs", "conflict"),
    [
        ([A | {"notes": "x"}, B], [A | {"notes": "y"}, B], "F1: both sides changed notes"),
        (
            [A | {"status": "blocked", "blocker": "Legal"}, B],
            [A | DONE, B],
            "F1: it is blocked here, and passing there",
        ),
        ([B], [A | DONE, B], "F1: one side removed it, and the other changed it"),
    ],
)
def test_a_conflict_is_named_and_settled_for_the_chosen_side(ours, theirs, conflict):
    assert merge([A, B], ours, theirs) == (ours, [conflict])
    assert merge([A, B], ours, theirs, prefer_theirs=True) == (theirs, [conflict])


def test_two_new_items_with_one_id_both_stay():
    twin, conflict = C | {"id": "F2"}, ["F2: both sides added an item with this id"]
    assert merge([A], [A, B], [A, twin]) == ([A, B, C], conflict)
    maps = ({"features": {item["id"]: item for item in items}} for items in ([A], [A, B], [A, twin]))
    assert merge(*maps) == ({"features": {"F1": A, "F2": B, "F3": C}}, conflict)


@pytest.mark.parametrize(
    ("old", "new"),
    [("F2", "F4"), ("F1, F2", "F1, F4"), (["F2", "F21"], ["F4", "F21"]), ([{"id": "F2"}], [{"id": "F4"}])],
)
def test_dependencies_follow_an_item_to_its_new_id(old, new):
    ours, theirs = [A | {"deps": old}, B], [A, C | {"id": "F2"}, D | {"id": "F3", "deps": old}]
    merged, _ = merge([A], ours, theirs)
    assert merged == [*ours, C | {"id": "F4"}, D | {"id": "F3", "deps": new}]


def test_an_id_that_is_a_number_under_a_tag_stays_one():
    def tasks(*more):
        task = {"status": "pending", "dependencies": []}
        first = [task | {"id": 1, "title": "Sign in"}]
        return {"master": {"tasks": first}, "shop": {"tasks": [*first, *(task | each for each in more)]}}

    pay, export, ban = ({"id": id, "title": title} for id, title in ((2, "Pay"), (2, "Export"), (3, "Ban")))
    merged, _ = merge(tasks(), tasks(pay), tasks(export, ban | {"dependencies": [1, 2]}))
    assert merged == tasks(pay, export | {"id": 4}, ban | {"dependencies": [1, 4]})


def test_our_bytes_stay():
    ours = b'\xef\xbb\xbf[ // mine\r\n\t{"title":"A", "passes":false, "n":1.50},\r\n]'
    base = [{"title": "A", "passes": False, "n": 1.5}]
    merged, _ = merge_ledgers(ledger(base), ledger(ours), ledger([base[0] | {"passes": True}]))
    assert merged.data == ours.replace(b"false", b"true")


def edits_of(base, random):
    """One edit for each of some items, which finds its item wherever it has gone."""
    texts = [item.description for item in base.items]
    unique = [text for text in texts if texts.count(text) == 1]

    def edit(text, kind):
        def apply(now):
            item = next(each for each in now.items if each.description == text)
            if kind == "state":
                return set_state(
                    now, item, State.NOT_STARTED if item.state is State.PASSING else State.PASSING
                )
            if kind == "command":
                return set_command(now, item, "pytest -k merged")
            if kind == "remove":
                return remove_item(now, item)
            return reorder_items(now, [item.position - 1], 1)[0]

        return apply

    kinds = ["state", "state", "state", "command", "remove", "remove", "move"][: max(0, len(unique) - 1)]
    chosen = [edit(*pair) for pair in zip(random.sample(unique, len(kinds)), kinds, strict=True)]
    random.shuffle(chosen)
    return chosen


def applied(start, edits):
    for edit in edits:
        start = edit(start)
    return start


def said(merged):
    return sorted((item.spec_hash, item.state, item.own_id or "") for item in merged.items)


@pytest.mark.sized
@pytest.mark.slow
def test_real_ledgers_merge_as_if_the_edits_were_made_in_turn():
    random, tried = Random(0), 0
    for path in sorted(corpus().glob("ledgers/*/**/*.json")) * sized(1, 5):
        try:
            base = parse_ledger(path.read_bytes(), path.name)
            edits = edits_of(base, random)
            ours, theirs, both = (applied(base, some) for some in (edits[::2], edits[1::2], edits))
        except FeatledgerError:
            continue
        merged, conflicts = merge_ledgers(base, ours, theirs)
        assert said(merged) == said(both), path
        assert not conflicts, path
        assert wrong_counts(base) or not wrong_counts(merged), path
        assert merge_ledgers(base, merged, theirs).ledger.data == merged.data, path
        if len(base.items) > 1:  # and an item that they put back arrives
            last = base.items[-1]
            short = remove_item(base, last)
            mine = set_state(short, short.items[0], State.BLOCKED)
            grown = merge_ledgers(short, mine, insert_item(short, last)[0]).ledger
            assert said(grown) == said(insert_item(mine, last)[0]), path
        tried += 1
    assert tried > 50
