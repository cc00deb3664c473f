import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featledger.ledger.reader import parse_ledger
from featledger.ledger.structure import insert_item, remove_item, restore_wording
from featledger.model.errors import WriteError


def parsed(value, **style):
    return parse_ledger(json.dumps(value, **style).encode(), "l.json")


def counts(items):
    done = sum(item["status"] == "done" for item in items)
    return {"total": len(items), "done": done, "todo": len(items) - done}


def listed(groups):
    return [item for group in groups for item in group]


SHAPES = {
    "array": listed,
    "wrapped": lambda groups: {"summary": counts(listed(groups)), "tags": [], "features": listed(groups)},
    "ids as keys": lambda groups: {"features": {item["id"]: item for item in listed(groups)}},
    "phases": lambda groups: {
        "summary": counts(listed(groups)),
        "phases": [{"name": f"P{n}", **counts(group), "tasks": group} for n, group in enumerate(groups)],
    },
    "groups in an array": lambda groups: [
        {"name": f"P{n}", "features": group} for n, group in enumerate(groups)
    ],
    "groups in a map": lambda groups: {"features": {f"P{n}": group for n, group in enumerate(groups)}},
}
STATUSES = st.lists(st.sampled_from(["done", "todo"]), min_size=1, max_size=3)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@given(
    statuses=st.lists(STATUSES, min_size=2, max_size=3),
    indent=st.sampled_from([None, 2, "\t"]),
    windows=st.booleans(),
    data=st.data(),
)
def test_an_item_taken_out_and_put_back_leaves_the_same_bytes(shape, statuses, indent, windows, data):
    def saved(groups):
        text = json.dumps(shape(groups), indent=indent, ensure_ascii=False)
        return ("\ufeff" + text.replace("\n", "\r\n") if windows else text).encode()

    groups = [
        [{"id": f"G{g}-{n}", "title": "Café", "steps": ["a"], "status": word} for n, word in enumerate(words)]
        for g, words in enumerate(statuses)
    ]
    ledger = parse_ledger(saved(groups), "l.json")
    item = data.draw(st.sampled_from(ledger.items))
    without = remove_item(ledger, item)
    assert json.loads(without.data) == shape(
        [[one for one in group if one != item.fields] for group in groups]
    )
    back, placed = insert_item(without, item)
    assert (back.data, placed) == (ledger.data, item)


@pytest.mark.parametrize(
    "text",
    [
        '[\n  { "id": 1, "title": "a" },\n  { "id": 2, "title": "b" }\n]',
        '[{"id":1,"title":"a"},{"id":2,"title":"b"}]',
        '[\n {\n  "title": "a",\n  "deps": [1, 2]\n },\n {\n  "title": "b",\n  "deps": [3]\n },\n]',
        '{"1": {"title": "a", "passes": true}, "2": {"title": "b", "passes": false}}',
        '{\n  "total": 1,\n  "features": [\n    {\n      "title": "a"\n    }\n  ]\n}',
        '{"percent": 50.0, "features": [{"title": "a", "passes": true}, {"title": "b", "passes": false}]}',
        '{"total": 9, "features": [{"title": "a"}, {"title": "b"}]}',
    ],
)
def test_the_files_own_layout_and_keys_come_back(text):
    ledger = parse_ledger(text.encode(), "l.json")
    for item in ledger.items:
        assert insert_item(remove_item(ledger, item), item)[0].data == ledger.data


def test_an_item_with_its_own_category_goes_back_to_its_group():
    groups = [[f"{phase}-{n}" for n in range(size)] for phase, size in (("A", 2), ("B", 2), ("C", 1))]
    phases = [{"tasks": [{"id": id, "category": "ui", "passes": False} for id in ids]} for ids in groups]
    ledger = parsed({"phases": phases})
    for item in ledger.items:
        assert insert_item(remove_item(ledger, item), item)[0].data == ledger.data


def test_the_first_item_of_an_empty_list_follows_the_files_indent():
    item = parsed([{"title": "a", "passes": False}]).items[0]
    grown, _ = insert_item(parsed({"total": 0, "features": []}, indent=4), item)
    assert grown.data == parsed({"total": 1, "features": [item.fields]}, indent=4).data


def test_a_removal_that_would_leave_no_ledger_is_refused():
    ledger = parsed({"login": {"title": "a", "passes": False}})
    with pytest.raises(WriteError, match="unchanged"):
        remove_item(ledger, ledger.items[0])


def test_restoring_brings_back_the_wording_in_its_order_and_nothing_else():
    wording = {"id": 1, "description": "Saves", "steps": ["Open", "Save"], "verification": "make test"}
    earlier = parsed([wording | {"passes": False}], indent=2)
    now = parsed(
        [{"id": 1, "description": "Opens", "command": "true", "passes": True, "notes": "n"}], indent=2
    )
    restored = restore_wording(now, now.items[0], earlier.items[0])
    assert restored.items[0].spec_hash == earlier.items[0].spec_hash
    assert restored.data == parsed([wording | {"passes": True, "notes": "n"}], indent=2).data
