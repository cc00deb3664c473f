import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featledger.ledger.reader import parse_ledger
from featledger.ledger.writer import set_command, set_state
from featledger.model.items import State
from support import feature

KNOWN = [state for state in State if state is not State.UNKNOWN]


def ledger_of(*items, **header):
    return parse_ledger(json.dumps(header | {"features": items}, indent=2).encode(), "l.json")


def change(ledger, state, **options):
    return set_state(ledger, ledger.items[0], State(state), **options)


@pytest.mark.parametrize(
    ("words", "header", "state", "written"),
    [
        (["passing"], {}, "failing", "failing"),
        (["pending", "done"], {}, "passing", "done"),
        (["done", "pending"], {}, "failing", "pending"),
        (["not-started", "done"], {}, "active", "in-progress"),
        (["TODO"], {}, "active", "IN_PROGRESS"),
        (["Done"], {}, "active", "In Progress"),
        (["implemented"], {}, "passing", "passing"),
        (["pending"], {"status_legend": {"pending": "", "pass": ""}}, "passing", "pass"),
        (["pending"], {"rules": {"valid_status": ["pending", "done"]}}, "blocked", "pending"),
        (["pending"], {"legend": {"state": ["pending", "done"]}}, "deprecated", "deprecated"),
        (["passing"], {"states": ["not_started", "active", "passing"]}, "failing", "not_started"),
    ],
)
def test_the_ledgers_own_word_is_written(words, header, state, written):
    ledger = ledger_of(*(feature(n, word) for n, word in enumerate(words)), **header)
    assert change(ledger, state).items[0].status_word == written


@pytest.mark.parametrize(
    "word", ["passing", "done", "completed", "complete", "pass", "passed", "DONE", "Complete"]
)
@pytest.mark.parametrize("state", ["failing", "not_started"])
def test_an_only_item_gets_its_passing_word_back(word, state):
    ledger = ledger_of(feature("A", word))
    demoted = parse_ledger(change(ledger, state).data, "l.json")
    assert demoted.items[0].state is not State.PASSING
    assert change(demoted, "passing").data == ledger.data


def test_an_earlier_spelling_can_be_put_back():
    ledger = ledger_of(feature("A", "backlog"), feature("B", "pending"))
    assert change(change(ledger, "blocked"), "not_started", word="backlog").data == ledger.data


@pytest.mark.parametrize(
    ("fields", "state", "options", "changed"),
    [
        ({"passes": False}, "active", {}, {}),
        ({"passes": False}, "passing", {"evidence": "ok"}, {"passes": True}),
        ({"passes": 0, "evidence": None}, "passing", {"evidence": "ok"}, {"passes": 1, "evidence": "ok"}),
        ({"passes": "False"}, "passing", {}, {"passes": "True"}),
        ({"passes": True}, "deprecated", {}, {"passes": False, "deprecated": True}),
        ({"passes": False, "inProgress": False}, "active", {}, {"inProgress": True}),
        ({"started": False, "complete": False}, "passing", {}, {"started": True, "complete": True}),
        ({"status": "done", "passes": True}, "blocked", {}, {"status": "blocked", "passes": False}),
        ({"status": "passing"}, "passing", {"evidence": "ok"}, {"evidence": "ok"}),
        ({"status": "pass", "evidence": ["old"]}, "passing", {"evidence": "ok"}, {"evidence": ["old", "ok"]}),
        (
            {"state": "todo"},
            "blocked",
            {"reason": "No key"},
            {"state": "blocked", "blocked_reason": "No key"},
        ),
        (
            {"state": "todo", "blocker": None},
            "blocked",
            {"reason": "?"},
            {"state": "blocked", "blocker": "?"},
        ),
        ({"state": "blocked", "blocker": "?"}, "passing", {}, {"state": "passing", "blocker": None}),
        ({}, "active", {}, {"status": "in_progress"}),
    ],
)
def test_only_the_fields_meant_change(fields, state, options, changed):
    item = {"description": "Save a note", **fields}
    assert change(ledger_of(item), state, **options).data == ledger_of(item | changed).data


@pytest.mark.parametrize("other", [{"blocker": ""}, {"blocker": None}])
def test_a_reason_is_cleared_as_the_other_items_have_it(other):
    ledger = ledger_of(feature("A", **other), feature("B", **other))
    assert change(change(ledger, "blocked", reason="No key"), "not_started").data == ledger.data


def test_counts_that_were_right_stay_right():
    def plan(status, done, pending, percent):
        return ledger_of(
            feature("A", status, category="ui"),
            feature("B", "done", category="api"),
            feature("C", "pending", category="api"),
            completed_features=done,
            all_passing=False,
            stats={"total": 3, "done": done, "pending": pending, "failed": 0, "percentage": percent},
            categories=[{"name": "ui", "passed": done - 1}, {"name": "api", "passed": 1}],
            rules={"max_blocked": 0},
        )

    assert change(plan("pending", 1, 2, 33.3), "passing").data == plan("done", 2, 1, 66.7).data


def test_failing_counts_what_is_false_in_a_boolean_ledger():
    ledger = ledger_of(feature("A", True), stats={"passing": 1, "failing": 0, "blocked": 0})
    assert json.loads(change(ledger, "failing").data)["stats"] == {"passing": 0, "failing": 1, "blocked": 0}


@pytest.mark.parametrize("stats", [{"passing": 1, "failing": 0}, {"total": 1, "passing": 1}])
def test_a_stale_count_that_comes_right_by_chance_is_left_alone(stats):
    ledger = ledger_of(feature("A", True), feature("B", True), stats=stats)
    assert change(change(ledger, "failing"), "passing").data == ledger.data


@pytest.mark.parametrize("escaped", [True, False])
def test_a_windows_file_keeps_its_bom_line_ends_escapes_and_ids(escaped):
    def saved(**fields):
        item = {"extra": 1.5, "id": 1, "description": "メモを保存", "status": "not_started"} | fields
        return json.dumps([item], indent=4, ensure_ascii=escaped).replace("\n", "\r\n").encode("utf-8-sig")

    passed = change(parse_ledger(saved(), "l.json"), "passing", evidence="成功")
    bound = set_command(passed, passed.items[0], "npm test")
    assert bound.data == saved(status="passing", evidence="成功", verification="npm test")
    assert bound == parse_ledger(bound.data, "l.json")


@given(
    words=st.sampled_from([(True, False), ("passing", "not_started"), ("DONE", "TODO"), ("pass", "pending")]),
    rows=st.lists(st.tuples(st.booleans(), st.text(max_size=8)), max_size=4),
    wrapper=st.sampled_from([None, "features", "userStories"]),
    indent=st.sampled_from([None, 2, 4, "\t"]),
    line_end=st.sampled_from(["\n", "\r\n", ' // "note",\n']),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    escaped=st.booleans(),
    state=st.sampled_from(KNOWN),
    data=st.data(),
)
def test_a_change_touches_one_line_and_can_be_taken_back(
    words, rows, wrapper, indent, line_end, encoding, escaped, state, data
):
    key = "passes" if words[0] is True else "status"
    rows = [*rows, (False, "a"), (False, "b"), (True, "c"), (True, "d")]
    items = [{key: words[row], "description": text, "id": n} for n, (row, text) in enumerate(rows)]
    text = json.dumps({wrapper: items} if wrapper else items, indent=indent, ensure_ascii=escaped)
    ledger = parse_ledger(text.replace("\n", line_end).encode(encoding), "l.json")
    item = data.draw(st.sampled_from(ledger.items))

    changed = parse_ledger(set_state(ledger, item, state).data, "l.json")

    assert changed.items[item.position - 1].state in (state, State.NOT_STARTED)
    if key == "status" or state is not State.DEPRECATED:
        lines = zip(ledger.data.split(b"\n"), changed.data.split(b"\n"), strict=True)
        assert [key.encode() in new for old, new in lines if old != new] in ([], [True])
    assert set_state(changed, item, item.state).data == ledger.data


def test_a_field_with_an_empty_name_does_not_hide_the_status():
    written = change(ledger_of({"title": "a", "status": "todo", "": [1]}), "passing")
    assert written.items[0].fields == {"title": "a", "status": "done", "": [1]}
