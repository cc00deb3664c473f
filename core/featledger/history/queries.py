"""What a replayed history says of single items."""

from collections.abc import Callable, Sequence
from pathlib import Path

from featledger.git.objects import Blobs
from featledger.git.repository import Repository
from featledger.history.replay import replay
from featledger.ledger.match import match_items
from featledger.ledger.reader import Ledger, parse_ledger
from featledger.model.events import NEW_LIST, EventKind
from featledger.model.history import History, Revision
from featledger.model.items import Item

Parser = Callable[[bytes], Ledger]


def passing_commits(
    repository: Repository, ledger_name: str, items: Sequence[Item], cache_folder: Path | None = None
) -> dict[int, str]:
    """By each item's position, the latest commit that made it passing, even if it has regressed since."""
    history = replay(repository, ledger_name, cache_folder)
    passed: dict[str | None, str] = {}
    for revision, event in history.events():
        if event.kind in (EventKind.PASSED, EventKind.BORN_PASSING):
            passed[event.lineage] = revision.commit
        elif event.kind in NEW_LIST:
            passed |= dict.fromkeys(event.lineages, revision.commit)
    lineages = lineages_of(repository, history, items)
    return {position: passed[lineage] for position, lineage in lineages.items() if lineage in passed}


def lineages_of(
    repository: Repository, history: History, items: Sequence[Item], parse: Parser | None = None
) -> dict[int, str]:
    """The lineage of each of the current items, by position. Those never committed have none.

    `parse` is for a caller that may have read the committed version already.
    """
    if history.latest is None:
        return {}
    match = match_items(_last_readable(repository, history.latest, parse), items)
    pairs = zip(items, match.old_of, strict=True)
    return {item.position: history.latest.lineages[was] for item, was in pairs if was is not None}


def items_at(repository: Repository, revision: Revision) -> tuple[Item, ...]:
    """A revision's items, in the order of its lineages; if it is unparsable, the last that parsed."""
    return _last_readable(repository, revision) if revision.blob else ()


def _last_readable(
    repository: Repository, revision: Revision, parse: Parser | None = None
) -> tuple[Item, ...]:
    if revision.readable_blob is None:
        return ()
    with Blobs(repository.root) as blobs:
        data = blobs.read(revision.readable_blob, revision.path)
    return (parse(data) if parse else parse_ledger(data, revision.path)).items
