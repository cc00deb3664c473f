"""The first draft of an item that takes the place of several."""

from collections.abc import Sequence
from dataclasses import replace

from featledger.model.snapshot import Entry
from featledger.model.wording import Wording
from featledger.shell.join import join_commands


def merged_wording(entries: Sequence[Entry]) -> Wording:
    """One wording with everything that the items say, once, for a person to cut down."""
    items, ids = [entry.item for entry in entries], {entry.id for entry in entries}
    commands = list(dict.fromkeys(item.command for item in items if item.command))
    return replace(
        Wording.of(items[0]),
        description="\n".join(dict.fromkeys(item.description for item in items)),
        steps=tuple(
            step for n, item in enumerate(items) for step in item.steps if _is_new(step, entries[:n])
        ),
        dependencies=tuple(dict.fromkeys(id for item in items for id in item.dependencies if id not in ids)),
        scope=tuple(dict.fromkeys(path for item in items for path in item.scope)),
        command=join_commands(commands),
    )


def _is_new(step: str, earlier: Sequence[Entry]) -> bool:
    return all(step not in entry.item.steps for entry in earlier)
