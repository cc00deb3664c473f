import json
from dataclasses import replace

import pytest

from featledger.ledger.counts import wrong_counts
from featledger.ledger.find import read_bytes
from featledger.ledger.new_item import add_item
from featledger.ledger.reader import parse_ledger
from featledger.ledger.structure import reorder_items
from featledger.ledger.wording_edit import set_wording
from featledger.model.errors import UsageError
from featledger.model.items import State
from featledger.model.wording import Wording
from support import corpus

NEW = Wording(description="A user exports notes")


def ledger_of(value):
    return parse_ledger((value if isinstance(value, str) else json.dumps(value, indent=2)).encode(), "f.json")


def edited(ledger, **fields):
    return set_wording(ledger, ledger.items[0], replace(Wording.of(ledger.items[0]), **fields))


def test_only_the_bytes_meant_change():
    text = (
        '\ufeff[\r\n\t{"id": 1, "behavior": "Old", // why\r\n\t "steps": ["caf\\u00e9",  "b"], "priority": 1,'
        ' "passes": false}\r\n]'
    )
    ledger = edited(ledger_of(text), description="New", steps=("café", "c"), priority="2")
    expected = text.replace("Old", "New").replace('"b"', '"c"').replace('"priority": 1', '"priority": 2')
    assert ledger.data.decode() == expected


@pytest.mark.parametrize(
    ("own", "wanted", "written"),
    [
        ({"steps": "a"}, {"steps": ("a", "b")}, {"steps": "a\nb"}),
        ({}, {"steps": ("a",)}, {"acceptanceCriteria": ["a"]}),
        (
            {"steps": [{"n": 1, "action": "Open", "expected": "Shown"}, {"n": 2, "action": "Close"}]},
            {"steps": ("Close", "Open; Hidden", "Quit")},
            {
                "steps": [
                    {"n": 2, "action": "Close"},
                    {"n": 1, "action": "Open", "expected": "Hidden"},
                    {"n": 0, "action": "Quit"},
                ]
            },
        ),
        (
            {"steps": ["a"], "verification": {"command": "pytest", "expected": "Green"}},
            {"steps": ("a", "Red"), "command": "make test"},
            {"steps": ["a"], "verification": {"command": "make test", "expected": "Red"}},
        ),
        ({}, {"dependencies": ("2",)}, {"dependsOn": [2]}),
        ({"deps": "7"}, {"dependencies": ("7", "2")}, {"deps": "7, 2"}),
        (
            {"deps": [{"id": 7, "why": "x"}]},
            {"dependencies": ("7", "2")},
            {"deps": [{"id": 7, "why": "x"}, {"id": 2, "why": ""}]},
        ),
        ({"files": ["a.py (new)", "b.py"]}, {"scope": ("a.py", "c/")}, {"files": ["a.py (new)", "c/"]}),
        ({}, {"title": "Short", "description": "Long"}, {"name": "Short", "details": "Long"}),
        ({}, {"description": "Other"}, {"name": "Other"}),
    ],
)
def test_fields_keep_their_shape_and_missing_ones_follow_the_neighbours(own, wanted, written):
    first = {"id": 1, "name": "One", "passes": False}
    other = {"id": 2, "name": "Two", "details": "2", "acceptanceCriteria": ["x"], "dependsOn": []}
    ledger = edited(ledger_of([first | own, other]), **wanted)
    assert json.loads(ledger.data) == [first | written, other]


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"command": "Open the page and look"}, "reads as prose"),
        ({"priority": "high"}, "are numbers"),
        ({"scope": ("the back end",)}, "paths or globs"),
    ],
)
def test_what_would_not_read_back_is_refused(wanted, cause):
    with pytest.raises(UsageError, match=cause):
        edited(ledger_of([{"description": "One", "priority": 1, "passes": False}]), **wanted)


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["F06", "F07"], "F08"),
        (["F08", "F07"], "F10"),  # F09 is retired
        (["US-011"], "US-012"),
        ([9, 10], 11),
        (["log-in", "log-out"], "exports-notes"),
        (["exports-notes"], "exports-notes-2"),
        (["LOG_IN"], "EXPORTS_NOTES"),
        (["S08-log-in", "S09-log-out"], "S10-exports-notes"),
    ],
)
def test_a_new_id_follows_the_style(ids, expected):
    ledger = ledger_of([{"id": id, "description": f"Thing {id}", "passes": True} for id in ids])
    assert add_item(ledger, NEW, retired={"F09"})[1].fields["id"] == expected


def test_a_new_item_has_its_neighbours_shape_and_none_of_their_past():
    done = {
        "id": "F1",
        "area": "ui",
        "name": "One",
        "status": "done",
        "evidence": ["ran"],
        "at": "2025-01-02",
    }
    header = {"next_id": 5, "total": 1, "done": 1, "by_area": {"ui": 1}}
    grown, _ = add_item(ledger_of(header | {"features": [done]}), NEW)
    new = {"id": "F5", "area": "ui", "name": NEW.description, "status": "todo", "evidence": [], "at": ""}
    header |= {"next_id": 6, "total": 2, "by_area": {"ui": 2}}
    assert grown.data == ledger_of(header | {"features": [done, new]}).data


@pytest.mark.parametrize("empty", ["[]", '{"features": []}', '{"userStories": []}', '{"features": {}}'])
def test_an_empty_ledger_takes_items(empty):
    ledger, _ = add_item(ledger_of(empty), NEW)
    ledger, _ = add_item(ledger, replace(NEW, command="pytest -k x"))
    assert [(item.id[-2:], item.state) for item in ledger.items] == [
        ("01", "not_started"),
        ("02", "not_started"),
    ]


def test_a_map_gets_a_new_key_and_is_reordered_as_written():
    ledger, item = add_item(ledger_of('{"F1": {"name":  "One", "passes": true}}'), NEW)
    assert item.id == "F2" and "id" not in item.fields
    moved, order = reorder_items(ledger, {1}, -3)
    assert order == [1, 0] and moved.data.endswith(b'"F1": {"name":  "One", "passes": true}}')


def test_real_ledgers_take_an_item_and_an_edit():
    folder = corpus() / "ledgers"
    for case in json.loads((folder / "expected.json").read_text()):
        ledger = parse_ledger(read_bytes(folder / case["dir"] / case["ledger"]), case["dir"])
        grown, item = add_item(ledger, replace(NEW, steps=("Export",), command="pytest -k x"))
        assert item.state is not State.PASSING and not (item.evidence or item.notes), case["dir"]
        assert [old.fields for old in grown.items if old is not item] == [old.fields for old in ledger.items]
        assert len(wrong_counts(grown)) <= len(wrong_counts(ledger)), case["dir"]
        changed = edited(grown, description="Other")
        assert set_wording(changed, changed.items[0], Wording.of(grown.items[0])).data == grown.data
