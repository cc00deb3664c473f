"""A reading that goes on from an earlier one gives what a fresh reading gives."""

import json
import random

import pytest

from featledger.ledger.reader import parse_ledger
from featledger.ledger.writer import set_state
from featledger.model.errors import LedgerError
from featledger.model.items import State

ITEMS = [{"id": n, "description": f"Thing é {n}", "passes": n % 2 == 0, "steps": ["a"]} for n in range(4)]
SHAPES = [
    ITEMS,
    {"total": 4, "features": ITEMS, "_example": ITEMS[:1]},
    {"phases": [{"name": "One", "features": ITEMS[:1]}, {"name": "Two", "features": ITEMS[1:]}]},
    {"master": {"tasks": ITEMS[:2]}, "other": {"tasks": ITEMS[2:]}},
    {"features": {f"F{item['id']}": item for item in ITEMS}},
    {"tasks": [{"description": "No status"}], "work": ITEMS[:1]},
]
EDITS = [
    *(("true", new) for new in ("false", "1", "1.0", "tru", 'true, "features": []', "true /* why */")),
    ("false", "true"),
    ("Thing", "A longer thing"),
    ("é ", ""),
    ('"id": 2', '"id": 0'),
    ('"passes"', '"other"'),
    ('"description"', '"other"'),
    ('"No status"', '"A status", "passes": true'),
    ('["a"]', "[" * 101 + "]" * 101),
    ("}, {", "},\n{"),
    ("}, {", ", "),
    ("}]", "}]]"),
    ("4", "5"),
]


def read(text, earlier=None):
    try:
        ledger = parse_ledger(text.encode(), "list.json", earlier)
    except LedgerError as error:
        return None, error.message
    return ledger, (ledger.items, repr(ledger.places), repr(ledger.document))


@pytest.mark.parametrize("shape", SHAPES)
def test_any_run_of_edits_reads_as_it_does_afresh(shape):
    chance = random.Random(1)
    for _ in range(40):
        ledger, _ = read(json.dumps(shape, ensure_ascii=False))
        for _ in range(3):
            text, before = ledger.document.text, repr(ledger.document.value)
            for old, new in chance.sample(EDITS, chance.choice((1, 2))):
                at = chance.randrange(len(text))
                text = text[:at] + text[at:].replace(old, new, 1)
            edited, found = read(text, ledger)
            assert found == read(text)[1]
            assert repr(ledger.document.value) == before
            ledger = edited or ledger


def test_an_edit_of_neighbouring_items_parses_nothing_else(monkeypatch):
    text = json.dumps({"features": ITEMS})
    first, _ = read(text)
    monkeypatch.delattr("featledger.ledger.reader.parse_json")
    second, _ = read(text := text.replace("false", "true"), first)
    third, _ = read(text.replace("\\u00e9 2", "two"), second)
    assert [item.state for item in third.items] == ["passing"] * 4
    assert third.items[2].title == "Thing two"
    assert third.items[0] is first.items[0]


@pytest.mark.parametrize("shape", SHAPES[:-1])
@pytest.mark.parametrize("comment", ["", "// A remark\n"])
def test_each_of_our_own_edits_in_a_row_reads_as_it_would_afresh(shape, comment):
    ledger, _ = read(comment + json.dumps(shape, indent=1))
    for position in (3, 0, 2, 1, 3):
        item = ledger.items[position]
        state = State.NOT_STARTED if item.state is State.PASSING else State.PASSING
        ledger = set_state(ledger, item, state)
        assert ledger.items[position].state is state
        assert (ledger.items, repr(ledger.places), repr(ledger.document)) == read(ledger.data.decode())[1]


def test_a_change_of_state_does_not_parse_the_whole_ledger_again(monkeypatch):
    ledger, _ = read(json.dumps(ITEMS))
    monkeypatch.delattr("featledger.ledger.item_edit.parse_json")
    assert set_state(ledger, ledger.items[1], State.PASSING).items[1].state is State.PASSING
