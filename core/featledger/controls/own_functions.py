"""Today's code with an item's own functions emptied: those that it names, or that its own work changed."""

import re
from contextlib import suppress

from featledger.controls.own_work import OwnWork, product_filter
from featledger.git.blame import files_with
from featledger.model.items import Item
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.source.emptying import empty_functions
from featledger.source.trees import MAX_BYTES, language_of

# Written as code is: `total`, total(), cart_total or cartTotal. A plain word names nothing.
_NAME = re.compile(
    r"`(?:\w+(?:\.|::))*(\w+)`|\b([A-Za-z_]\w*)\((?!s\))|\b([A-Za-z]\w*(?:_|[a-z][A-Z])\w+)\b(?!\.\w|/)"
)


def emptied(project: Project, entry: Entry, work: OwnWork) -> tuple[tuple[str, bytes], ...]:
    """The files that differ from today's. None if the item has no function that can be emptied."""
    names = _named_functions(entry.item)
    naming = filter(product_filter(project), files_with(project.root, names)) if names else ()
    files = {}
    for name in filter(language_of, sorted({*work.changed, *naming})):
        with suppress(OSError):
            path = project.root / name
            if not path.is_symlink() and path.stat().st_size <= MAX_BYTES:
                files[name] = path.read_bytes()
    return tuple(empty_functions(files, work.changed, names).items())


def _named_functions(item: Item) -> set[str]:
    text = "\n".join((item.title, item.description, *item.steps))
    return {"".join(groups) for groups in _NAME.findall(text)}
