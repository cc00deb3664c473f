import pytest

from featledger.ledger.match import match_items
from featledger.model.items import Item, State

SAVE, FIND, SHARE = "A user saves a note", "Search finds by tag", "Export writes Markdown"


def items(*rows):
    return [
        Item(position, id, text, text, State.NOT_STARTED, steps=tuple(steps))
        for position, (id, text, *steps) in enumerate(rows, 1)
    ]


@pytest.mark.parametrize(
    ("old", "new", "old_of", "removed"),
    [
        ([("1", SAVE), ("2", FIND)], [("2", FIND), ("1", SAVE)], [1, 0], []),
        ([("1", SAVE), ("2", FIND)], [("1", SHARE), ("2", SAVE), ("3", FIND)], [None, 0, 1], []),
        ([("1", SAVE), ("2", FIND)], [("1", FIND)], [1], [0]),
        ([("1", SAVE), ("2", FIND)], [("1", SHARE), ("2", "Other")], [0, 1], []),
        ([("1", SAVE)], [("2", SAVE + "!")], [None], [0]),
        (
            [(None, SAVE), (None, FIND)],
            [(None, SHARE), (None, SAVE + " twice"), (None, FIND)],
            [None, 0, 1],
            [],
        ),
        ([(None, SAVE, "Click")], [(None, SHARE, "Click")], [0], []),
        ([(None, SAVE)], [(None, SHARE)], [None], [0]),
        ([(None, SAVE, "a"), (None, SAVE, "b")], [(None, SAVE, "b")], [1], [0]),
        ([("1", SAVE), ("1", FIND)], [("1", FIND + " name"), ("1", SAVE + " twice")], [1, 0], []),
        ([("1", SAVE), ("2", FIND), ("3", SHARE)], [], [], [0, 1, 2]),
    ],
)
def test_items_are_followed(old, new, old_of, removed):
    match = match_items(items(*old), items(*new))
    assert (match.old_of, match.removed, match.replaced) == (old_of, removed, False)


def test_a_new_list_with_the_old_ids_pairs_only_what_survives_by_text():
    old = items(("1", SAVE), ("2", FIND), ("3", SHARE), ("4", "Tests pass"))
    match = match_items(old, items(("1", "Log in"), ("2", "Log out"), ("3", "Tests pass")))
    assert (match.old_of, match.removed, match.replaced) == ([None, None, 3], [0, 1, 2], True)


def test_a_list_cut_down_to_a_few_is_not_replaced():
    old = items(*((str(n), f"Thing {n}") for n in range(10)))
    assert not match_items(old, old[:2]).replaced
