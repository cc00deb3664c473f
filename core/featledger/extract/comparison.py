"""A run beside a ledger: which candidates are new, and which items have nothing behind them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from featledger.config.loader import read_config
from featledger.curate.similarity import Index, Rarity
from featledger.extract.candidate import Candidate
from featledger.extract.codebase import Codebase
from featledger.extract.finds import Find
from featledger.extract.identity import key_of
from featledger.model.errors import StoreError
from featledger.model.items import State
from featledger.model.runs import PROVEN
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.words import words_of
from featledger.project import Project
from featledger.snapshot.build import build_snapshot, observe_for_writing
from featledger.snapshot.observation import observe
from featledger.snapshot.proofs import Assessment
from featledger.store.choices import Extracted, read_extracted
from featledger.store.database import blank_store

_SAME = 0.8  # the likeness at which an item that a person wrote is taken for a candidate
_ANYONE = words_of("user visitor admin signed able my their own them see sees page system app new")


class Orphan(NamedTuple):
    id: str
    key: str
    description: str
    kind: str  # "gone" or "never_found"
    reason: str


def against_ledger(
    project: Project, candidates: Sequence[Candidate], finds: Sequence[Find], codebase: Codebase
) -> tuple[list[Candidate], list[Orphan]]:
    snapshot, extracted = _look(project)
    # Only items still in the ledger count, so an undone keep is offered again.
    kept = {entry.key: extracted.kept[entry.key] for entry in snapshot.entries if entry.key in extracted.kept}
    written = [entry for entry in snapshot.entries if entry.key not in kept]
    decided = {*extracted.dropped, *(key for keys in kept.values() for key in keys)}
    listed = _listed(written, candidates)
    undecided = [each for each in candidates if decided.isdisjoint(each.keys) and each not in listed]

    present = {key_of(find) for find in finds}
    live = [entry for entry in snapshot.entries if entry.state is not State.DEPRECATED]
    gone = [entry for entry in live if kept.get(entry.key) and present.isdisjoint(kept[entry.key])]
    # A feature whose route was respelt, as from PUT to PATCH, is neither gone nor new.
    respelt = {entry.item.description for entry in gone} & {each.description for each in undecided}
    new = [each for each in undecided if each.description not in respelt]
    doubt = ", unless it is in a file that was not fully read" if codebase.unparsed else ""
    orphans = [
        _orphan(entry, "gone", f"its source has gone{doubt}: {kept[entry.key][0]}")
        for entry in gone
        if entry.item.description not in respelt
    ]
    if candidates:  # else the project is of a kind that we cannot read, and every item would be named
        texts = [*present, *(each.description for each in candidates), *codebase.names]
        orphans += _never_found([entry for entry in live if entry.key not in kept], texts)
    return new, orphans


def _look(project: Project) -> tuple[Snapshot, Extracted]:
    """Reads the snapshot and the earlier decisions, without creating or writing the store."""
    config = read_config(project.root)
    if project.store.path.exists():
        with suppress(StoreError), project.store.reading() as db:
            if reading := observe(project, db, config, seed=False):
                return build_snapshot(Assessment(reading, "")), read_extracted(db, project.name)
    with blank_store() as db:
        return build_snapshot(Assessment(observe_for_writing(project, db, config), "")), Extracted()


def _telling(text: str) -> dict[str, float]:
    words = words_of(text)
    return dict.fromkeys(words - _ANYONE or words, 1.0)


def _listed(entries: Sequence[Entry], candidates: Sequence[Candidate]) -> set[Candidate]:
    """The candidates that these items already describe."""
    texts = {each: _telling(each.description) for each in candidates} if entries else {}
    rarity = Rarity(texts.values())
    index = Index({place: rarity.vector(words) for place, words in enumerate(texts.values())})
    commands, order = {entry.item.command for entry in entries} - {None}, list(texts)
    listed = {each for each in order if each.command in commands}
    for entry in entries:
        likeness = index.likeness(rarity.vector(_telling(entry.item.title or entry.item.description)))
        least = max(_SAME, max(likeness.values(), default=0) - 1e-9)
        listed.update(order[place] for place, score in likeness.items() if score >= least)
    return listed


def _never_found(entries: Sequence[Entry], texts: Sequence[str]) -> Iterator[Orphan]:
    """Items most of whose words no find and no file name has."""
    known = {word for text in texts for word in words_of(text)} if entries else set()
    for entry in entries:
        words = _telling(entry.item.title or entry.item.description).keys()
        if 2 * len(words & known) < len(words) and entry.proof not in PROVEN:
            doubt = "" if entry.state is State.PASSING else "; it may not be built yet"
            yield _orphan(entry, "never_found", f"nothing found in the code matches it{doubt}")


def _orphan(entry: Entry, kind: str, reason: str) -> Orphan:
    return Orphan(entry.id, entry.key, entry.item.description, kind, reason)
