import json
import os

import pytest

from featledger.ledger.find import find_ledger, read_bytes
from featledger.ledger.jsontext import MAX_BYTES
from featledger.ledger.reader import parse_ledger
from featledger.model.errors import LedgerError, LedgerNotFound

A = {"id": "A", "description": "Save a note", "passes": True}
B = {"id": "B", "description": "Find a note", "passes": False}


def read(value):
    return parse_ledger(json.dumps(value).encode(), "l.json").items


@pytest.mark.parametrize(
    "value",
    [
        [A, None, {"_comment": "later"}, B],
        {"Features": [A, B], "epics": [{"id": "E", "title": "Notes", "status": "done"}]},
        {"user_stories": [A, B], "feature_template": A},
        {"phases": [{"name": "One", "status": "done", "tasks": [A]}, {"name": "Two", "tasks": [B]}]},
        [{"category": "Notes", "features": [A, B]}],
        {"rules": [A], "later": [B], "milestones": [{"name": "M1", "status": "done"}]},
        {"0": A, "1": B},
        {"features": {"A": {"passes": True}, "B": {"passes": False}}},
        {"features": {"writing": [A], "reading": [B]}},
        {"project": {"features": [A, B]}},
        {"features": [A | {"tasks": [{"title": "Part", "done": False}]}, B]},
    ],
)
def test_every_shape_gives_the_same_items(value):
    assert [(item.id, item.state) for item in read(value)] == [("A", "passing"), ("B", "not_started")]


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"Status": "In Progress"}, "active"),
        ({"state": "NOT-STARTED"}, "not_started"),
        ({"status": "superseded"}, "deprecated"),
        ({"status": "implemented"}, "unknown"),
        ({"passes": "true"}, "passing"),
        ({"passes": 0}, "not_started"),
        ({"passes": False, "inProgress": True}, "active"),
        ({"started": True, "complete": False}, "active"),
        ({"passes": False, "deprecated": True}, "deprecated"),
        ({"last_verification": {"status": "pass"}, "status_code": 200}, "unknown"),
    ],
)
def test_status(fields, state):
    assert read([{"description": "Save a note", **fields}])[0].state == state


def test_a_word_beats_the_boolean_beside_it():
    (item,) = read([A | {"status": "pending"}])
    assert (item.state, item.disagreement) == ("not_started", 'status is "pending" but passes is true')


def test_fields():
    fields = {"id": 7, "name": "save_note", "behavior": "Save a note", "area": "ui", "priority": "P1"}
    fields |= {"dependsOn": [3], "acceptanceCriteria": ["It is listed"], "evidence": ["a", "b"]}
    (item,) = read([fields | {"notes": "Soon", "blocked_reason": "No key", "timeout": 5}])
    assert (item.id, item.title, item.category, item.rank) == ("7", "Save a note", "ui", 1)
    assert (item.dependencies, item.steps, item.evidence) == (("3",), ("It is listed",), "a\nb")
    assert (item.notes, item.blocker, item.timeout) == ("Soon", "No key", 5)


def test_the_exam_ignores_status_evidence_notes_and_neighbours():
    assert (
        read([A])[0].spec_hash == read([B, A | {"passes": False, "evidence": "x", "notes": "y"}])[1].spec_hash
    )


def test_bom_crlf_comments_and_trailing_commas_read_like_a_clean_file():
    text = '\ufeff// plan\r\n[{"id": "A", /* "x" */ "description": "a // b, ]", "passes": true,},\r\n]'
    assert parse_ledger(text.encode(), "l.json").items == read([A | {"description": "a // b, ]"}])


@pytest.mark.parametrize("value", [[], {"features": [], "_schema": {"feature": A}}])
def test_a_ledger_may_have_no_items(value):
    assert read(value) == ()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b'[\n  {"id": "A", "desc', "line 2, column 15. It may be half written"),
        (b'[\n  {"id": "A"},', "half written"),
        (b"[\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> b\n]", "conflict markers at line 2, column 1"),
        (b"// plan\n[{}\n {}]", "line 3, column 2"),
        ("[]".encode("utf-16"), "not UTF-8"),
        (b'[\n"caf\xe9"]', "not UTF-8 text at line 2, column 5"),
        (b"[true, false]", "not a feature ledger"),
        (b'{"features": ["dark mode"]}', "not a feature ledger"),
        pytest.param(b"[" * 101 + b"]" * 101, "nested too deeply", id="deep"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="bottomless"),
        pytest.param(b"[" + b"1" * 5000 + b"]", "number too long", id="digits"),
        pytest.param(b"[" + b'{"name":"a"},' * 100_000 + b'{"name":"a"}]', "too many items", id="many"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(data, cause):
    with pytest.raises(LedgerError, match=f"^l.json .*{cause}"):
        parse_ledger(data, "l.json")


def test_what_is_not_a_small_file_is_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    for name, cause in {"pipe": "a pipe", "huge": "50 MB", ".": "a folder", "gone": "does not exist"}.items():
        with pytest.raises(LedgerError, match=cause):
            read_bytes(tmp_path / name)


def find(root, files, start="."):
    (root / start).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return [str(path.relative_to(root)) for path in find_ledger(root / start, root)]


def test_the_nearest_ledger_comes_first(tmp_path):
    order = [
        "web/prd.json",
        "Feature_List.JSON",
        "prd.json",
        ".agent/features.json",
        "Scripts/ralph/prd.json",
    ]
    assert find(tmp_path, dict.fromkeys([*order, "other/prd.json"], "[]"), start="web/src") == order


def test_a_ledger_beats_a_namesake_but_not_a_broken_file(tmp_path):
    files = {"feature_list.json": "[true]", ".plan/v1/prd.json": "[]"}
    assert find(tmp_path, files) == [".plan/v1/prd.json", "feature_list.json"]
    assert find(tmp_path, {"feature_list.json": "[{"}) == ["feature_list.json"]


def test_a_missing_ledger_says_where_we_looked(tmp_path):
    elsewhere = ["node_modules/x/prd.json", "a/b/c/prd.json", "clone/.git", "clone/prd.json", "../prd.json"]
    with pytest.raises(LedgerNotFound, match=r"feature_list\.json.*shop.*\.agent/.*--ledger"):
        find(tmp_path / "shop", dict.fromkeys(elsewhere, "[]"))
