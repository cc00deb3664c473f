"""Fuzzes the ledger's reader, editor and writers: `python -m fuzz.editor SECONDS [FIRST_SEED]`.

Each edit is also made to plain Python values, and the edited text is read back by a second reader.
"""

import json
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import count
from random import Random
from typing import Any

from featledger.ledger.editor import Editor
from featledger.ledger.jsontext import parse_json
from featledger.ledger.reader import parse_ledger
from featledger.ledger.structure import insert_item, remove_item, restore_wording
from featledger.ledger.writer import set_command, set_state
from featledger.model.errors import LedgerError, WriteError
from featledger.model.items import State
from fuzz.documents import any_text, any_value, comments, damaged, read, saved

_HANG_SECONDS = 5

_Groups = list[list[dict[str, Any]]]


def _expect(data: bytes, meant: Any) -> None:
    # As text, so that the order of keys counts and 1 is not true.
    assert json.dumps(read(data)) == json.dumps(meant), f"{data!r} should read as {meant!r}"


def _containers(value: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(value, dict | list):
        yield path, value
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from _containers(value[step], (*path, step))


def edits(random: Random) -> None:
    meant = {"a": any_value(random), "b": [any_value(random)]}
    data = saved(random, meant)
    editor = Editor(parse_json(data, "fuzz"))
    for _ in range(6):
        path, holder = random.choice(list(_containers(meant)))
        steps = list(holder) if isinstance(holder, dict) else list(range(len(holder)))
        value, before, action = (
            any_value(random, 2),
            editor.text.encode(),
            random.randrange(3) if steps else 0,
        )
        if action == 0:
            at = random.randint(0, len(steps))
            if isinstance(holder, list):
                editor.insert(path, at, deepcopy(value))
                holder.insert(at, value)
            elif (key := any_text(random)) not in holder:
                editor.insert(path, at, deepcopy(value), key)
                members = list(holder.items())
                holder.clear()
                holder.update([*members[:at], (key, value), *members[at:]])
            remaining = iter(editor.text.encode())
            assert all(byte in remaining for byte in before), "an insertion lost text"
        elif action == 1:
            step = random.choice(steps)
            editor.set((*path, step), deepcopy(value))
            holder[step] = value
        else:
            step = random.choice(steps)
            editor.remove((*path, step))
            del holder[step]
        _expect(editor.text.encode(), meant)


def _counts(items: list[dict[str, Any]]) -> dict[str, int]:
    done = sum(item["status"] == "done" for item in items)
    return {"total": len(items), "done": done, "todo": len(items) - done}


def _shaped(shape: int, groups: _Groups) -> Any:
    items = [item for group in groups for item in group]
    phases = [{"name": f"P{n}", **_counts(group), "tasks": group} for n, group in enumerate(groups)]
    return (
        items,
        {"summary": _counts(items), "features": items},
        {"features": {item["id"]: item for item in items}},
        {"summary": _counts(items), "phases": phases},
    )[shape]


def _groups(random: Random) -> _Groups:
    def item(id: str) -> dict[str, Any]:
        status = random.choice(["done", "todo"])
        return {
            "id": id,
            "description": f"Saves {any_text(random)}",
            "status": status,
            "x": any_value(random),
        }

    return [
        [item(f"G{group}-{n}") for n in range(random.randint(1, 3))] for group in range(random.randint(2, 3))
    ]


def writes(random: Random) -> None:
    shape, groups = random.randrange(4), _groups(random)
    first = parse_ledger(saved(random, _shaped(shape, groups)), "fuzz")
    item = random.choice(first.items)
    group, fields = next((group, one) for group in groups for one in group if one["id"] == item.id)
    index, at = item.position - 1, group.index(fields)

    passes = random.random() < 0.5
    ledger = set_state(
        first, item, State.PASSING if passes else State.NOT_STARTED, word="done" if passes else "todo"
    )
    fields["status"] = "done" if passes else "todo"
    _expect(ledger.data, _shaped(shape, groups))
    ledger = set_command(ledger, ledger.items[index], "make test")
    fields["verification"] = "make test"
    _expect(ledger.data, _shaped(shape, groups))
    ledger = restore_wording(ledger, ledger.items[index], item)
    del fields["verification"]
    _expect(ledger.data, _shaped(shape, groups))
    assert comments(ledger.data) == comments(first.data), "a comment changed"

    item = ledger.items[index]
    ledger = remove_item(ledger, item)
    del group[at]
    _expect(ledger.data, _shaped(shape, groups))
    ledger, _ = insert_item(ledger, item)
    group.insert(at, fields)
    _expect(ledger.data, _shaped(shape, groups))
    assert ledger.data.startswith(b"\xef") == first.data.startswith(b"\xef"), "the BOM changed"


def damage(random: Random) -> None:
    """A damaged ledger is refused, or is read as the second reader reads it and can be edited."""
    data = damaged(random, saved(random, _shaped(random.randrange(4), _groups(random))))
    try:
        ledger = parse_ledger(data, "fuzz")
    except LedgerError:
        return
    _expect(data, ledger.document.value)
    for item in random.sample(ledger.items, min(1, len(ledger.items))):
        with suppress(WriteError):
            passed = set_state(ledger, item, State.PASSING, evidence=any_text(random))
            _expect(passed.data, passed.document.value)
            assert passed.items[item.position - 1].state is State.PASSING
            back, _ = insert_item(remove_item(ledger, item), item)
            _expect(back.data, back.document.value)


def _hung(*_: object) -> None:
    raise TimeoutError(f"one case took over {_HANG_SECONDS} s")


def main(seconds: float, first_seed: int) -> None:
    signal.signal(signal.SIGALRM, _hung)
    targets: list[Callable[[Random], None]] = [edits, writes, damage]
    cases: Counter[str] = Counter()
    deadline = time.monotonic() + seconds
    for seed in count(first_seed):
        target = targets[seed % len(targets)]
        signal.alarm(_HANG_SECONDS)
        try:
            target(Random(seed))
        except Exception as error:
            error.add_note(f"Repeat it with: python -m fuzz.editor 0 {seed}")
            raise
        cases[target.__name__] += 1
        if time.monotonic() >= deadline:
            break
    print(f"editor: no fault in {cases.total():,} cases from seed {first_seed}: {dict(cases)}")


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else Random().randrange(10**9))
