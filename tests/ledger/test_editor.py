import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featledger.ledger.editor import Editor
from featledger.ledger.jsontext import parse_json


def editor_of(text):
    return Editor(parse_json(text.encode(), "x.json"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{"z": 2}'),
        ('{"a":1}', '{"a":1,"z":2}'),
        ('{ "a": 1 }', '{ "a": 1, "z": 2 }'),
        ('{\r\n\t"a" : 1\r\n}', '{\r\n\t"a" : 1,\r\n\t"z" : 2\r\n}'),
        ('{\n  "a": 1 // one, }\n}', '{\n  "a": 1, // one, }\n  "z": 2\n}'),
        ('{\n  "a": 1, /* one */\n}', '{\n  "a": 1, /* one */\n  "z": 2,\n}'),
    ],
)
def test_a_member_is_added_in_the_neighbours_style_and_removed_without_trace(before, after):
    editor = editor_of(before)
    editor.set(("z",), 2)
    assert editor.text == after
    editor.remove(("z",))
    assert editor.text == before


def test_of_two_equal_keys_the_last_is_set_and_both_are_removed():
    editor = editor_of('{"a": 1, "b": 0, "a": 2}')
    editor.set(("a",), 3)
    assert editor.text == '{"a": 1, "b": 0, "a": 3}'
    editor.remove(("a",))
    assert editor.text == '{"b": 0}'


@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize("index", [0, 1, 2])
def test_an_element_is_laid_out_like_its_neighbours(indent, index):
    elements = [{"id": 1}, {"id": 2}]
    editor = editor_of(json.dumps({"list": elements}, indent=indent))
    editor.insert(("list",), index, {"id": 3, "steps": ["a"]})
    elements.insert(index, {"id": 3, "steps": ["a"]})
    assert editor.text == json.dumps({"list": elements}, indent=indent)


GAPS = st.sampled_from(["", " ", "\n  ", "\r\n", ' /* ", ] */ ', " // }, \n"])
VALUES = st.sampled_from([1, None, 'a "b" // c', "\ud800é", [], [1, [2]], {"k": {}}])


@given(st.data())
def test_any_edits_to_any_layout_parse_to_what_was_meant(data):
    def laid_out(brackets, parts):
        parts = [data.draw(GAPS) + part + data.draw(GAPS) for part in parts]
        trailing = data.draw(st.sampled_from(["", ","])) if parts else ""
        return brackets[0] + ",".join(parts) + trailing + data.draw(GAPS) + brackets[1]

    meant = {"list": data.draw(st.lists(VALUES, max_size=3)), "a": 1}
    members = ['"list":' + laid_out("[]", map(json.dumps, meant["list"])), f'"a":{data.draw(GAPS)}1']
    editor = editor_of(laid_out("{}", members))
    for _ in range(4):
        value, key = data.draw(VALUES), data.draw(st.sampled_from("abc"))
        index = data.draw(st.integers(0, len(meant["list"])))
        if data.draw(st.booleans()):
            editor.set((key,), value)
            editor.insert(("list",), index, value)
            meant[key] = value
            meant["list"].insert(index, value)
        elif key in meant:
            editor.remove((key,))
            del meant[key]
        elif index < len(meant["list"]):
            editor.remove(("list", index))
            del meant["list"][index]
        assert editor_of(editor.text).value == editor.value == meant


def test_zero_inside_a_list_is_not_taken_for_false():
    editor = editor_of('{"a": [0]}')
    editor.set(("a",), [False])
    assert editor.text == '{"a": [false]}'
