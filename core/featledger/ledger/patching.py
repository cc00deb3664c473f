"""Turning one JSON value into another with the fewest edits to its text."""

import json
from difflib import SequenceMatcher
from typing import Any

from featledger.ledger.editor import Editor
from featledger.ledger.jsontext import JsonPath, value_at


def patch(editor: Editor, path: JsonPath, new: Any) -> None:
    old = value_at(editor.value, path)
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() & new.keys():
        _patch_object(editor, path, old, new)
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        _patch_list(editor, path, old, new)
    else:
        editor.set(path, new)


def _patch_object(editor: Editor, path: JsonPath, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        editor.remove((*path, key))
    for index, (key, value) in enumerate(new.items()):
        if key not in old:
            editor.insert(path, index, value, key)
        elif old[key] == [] and value and len(new) > 1:
            # An empty list shows no layout of its own; put in afresh, it takes its object's.
            editor.remove((*path, key))
            editor.insert(path, index, value, key)
        else:
            patch(editor, (*path, key), value)


def _patch_list(editor: Editor, path: JsonPath, old: list[Any], new: list[Any]) -> None:
    matcher = SequenceMatcher(None, list(map(json.dumps, old)), list(map(json.dumps, new)), autojunk=False)
    for _, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        for index, value in enumerate(new[new_start:new_end], start):
            if index < end:
                patch(editor, (*path, index), value)
            else:
                editor.insert(path, index, value)
        for index in reversed(range(start + new_end - new_start, end)):
            editor.remove((*path, index))
