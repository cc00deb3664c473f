"""Reading only what changed gives what a full parse gives."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featledger.history.versions import NAME, NOTHING, read_version
from featledger.ledger.reader import parse_ledger
from featledger.model.errors import LedgerError
from support import feature, sized

A, B, C = feature("A", steps=["One"]), feature("B", True), feature("C", "done")
SHAPES = [
    [A, B, C],
    {"updated": "May", "example": A, "features": [A, B, C], "total": 3},
    {"phases": [{"name": "One", "features": [A, B]}, {"name": "Two", "features": [C]}]},
    {"A": A, "B": B, "C": C},
    {"tasks": [A], "tests": [B, C]},
]
WORDS = [
    '"status"',
    '"passes"',
    '"description"',
    '"id"',
    '"steps"',
    '"features"',
    '"tasks"',
    '"done"',
    "true",
]
WORDS += [
    '"May"',
    '"One"',
    "3",
    "03",
    "{",
    "}",
    "[",
    "]",
    ",",
    '"',
    "\\",
    " ",
    "\n",
    "// ",
    "",
    json.dumps(C),
]


WORDS += [json.dumps(B) + ", ", ", " + json.dumps(A), '{"title": "No status"}']


def outcome(read, *arguments):
    try:
        return [replace(item, category="", position=0) for item in read(*arguments).items]
    except LedgerError as error:
        return error.message


@settings(max_examples=sized(100, 300))
@given(st.sampled_from(SHAPES), st.sampled_from([None, 2]), st.data())
@pytest.mark.slow
def test_any_edit_reads_as_in_a_full_parse(shape, indent, data):
    text = json.dumps(shape, indent=indent)
    version = read_version(text.encode(), NOTHING)
    for _ in range(4):
        old = data.draw(st.sampled_from([word for word in WORDS if word and word in text]))
        start = data.draw(st.sampled_from([at for at in range(len(text)) if text.startswith(old, at)]))
        edited = (text[:start] + data.draw(st.sampled_from(WORDS)) + text[start + len(old) :]).encode()
        expected = outcome(parse_ledger, edited, NAME)
        assert outcome(read_version, edited, version) == expected
        if not isinstance(expected, str):
            text, version = edited.decode(), read_version(edited, version)


def test_a_new_date_item_and_status_need_no_full_parse(monkeypatch):
    earlier = read_version(json.dumps(SHAPES[1]).encode(), NOTHING)
    monkeypatch.delattr("featledger.history.versions.parse_ledger")
    edited = SHAPES[1] | {"updated": "June", "features": [C, A, B | {"passes": False}], "total": 30}
    version = read_version(json.dumps(edited).encode(), earlier)
    assert [item.state for item in version.items] == ["passing", "not_started", "not_started"]
