"""Before an edit tool: the ledger may grow and take notes, but its statuses and its spec are the gate's."""

from collections.abc import Iterator, Sequence

from featledger.agents.hooks.advice import ADD, ASK, call, listed, way_to
from featledger.agents.hooks.after_tool import note_what_is_there
from featledger.agents.hooks.edit_result import GONE, left_by
from featledger.agents.hooks.event import Event
from featledger.agents.hooks.ledger_state import LedgerState, incoming, items_at, read_ledger_state
from featledger.agents.hooks.prefilter import is_same_file, spellings
from featledger.ledger.find import read_bytes
from featledger.ledger.match import match_items
from featledger.ledger.rewording import spec_changes
from featledger.model.errors import LedgerError
from featledger.model.items import Item, State
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.project import Project
from featledger.store.codec import to_item

_WAITING = (State.NOT_STARTED, State.FAILING)


def deny_edit(project: Project, event: Event) -> str | None:
    protection = note_what_is_there(project)
    for path in event.paths:
        if name := protection.name_of(path):
            return f"{name} is protected: only a person may change it, so this edit was not made. {ASK}"

    def is_ledger(path: str) -> bool:
        return any(is_same_file(each, str(project.ledger)) for each in spellings(path))

    if not any(map(is_ledger, event.paths)):
        return None
    before = read_bytes(project.ledger)
    after = left_by(event, is_ledger, before)
    if after is None or after == before:
        return None
    return listed(f"This edit of {project.name} was not made:", _objections(project, before, after))


def _objections(project: Project, before: bytes, after: bytes) -> list[str]:
    if after == GONE:
        return [f"The ledger may not be deleted or moved. {ASK}"]
    try:
        project.parse(before)
    except LedgerError:
        return []  # mending may take several steps; what it smuggles in is caught afterwards
    try:
        new = project.parse(after).items
    except LedgerError as error:
        return [f"It would leave the ledger unreadable: {error.message} {ADD}"]
    with read_ledger_state(project) as current:
        return list(_Comparison(current).objections(new))


class _Comparison:
    def __init__(self, current: LedgerState) -> None:
        self._current = current
        self._project = project = current.reading.project
        # In a merge, either side's version of an item may be chosen.
        self._merged = {
            (item.spec_hash, item.status_word, item.evidence)
            for commit in incoming(project)
            for item in items_at(project, commit) or ()
        }

    def objections(self, new: Sequence[Item]) -> Iterator[str]:
        entries = self._current.snapshot.entries
        if self._brings_back_the_list(new):
            return
        match = match_items([entry.item for entry in entries], new)
        if match.replaced:
            lost = ", ".join(entries[at].id for at in match.removed[:3])
            yield f"It would replace the list, and lose {len(match.removed)} items ({lost}). {ADD} {ASK}"
            return
        for item, at in zip(new, match.old_of, strict=True):
            if (item.spec_hash, item.status_word, item.evidence) not in self._merged:
                yield from self._born(item) if at is None else self._changed(entries[at], item)
        for item in (entries[at].item for at in match.removed):
            block = call("block", item, '--reason "why"')
            yield f"{item.id} ({shorten(item.title, 50)}) would be removed. Only a person may. Run {block}."

    def _brings_back_the_list(self, new: Sequence[Item]) -> bool:
        former = self._current.branch_state.former_state()
        return former is not None and self._project.parse(former.data).items == tuple(new)

    def _born(self, item: Item) -> Iterator[str]:
        removed = (
            to_item(meta.removed) for meta in self._current.branch_state.metadata.values() if meta.removed
        )
        if item.state in (State.PASSING, State.ACTIVE) and not any(
            (old.spec_hash, old.state) == (item.spec_hash, item.state) for old in removed
        ):
            yield f"{item.id} would be born {item.state}. Add it as not started. {way_to(item.state, item)}"

    def _changed(self, entry: Entry, new: Item) -> Iterator[str]:
        old = entry.item
        if _status(old) != _status(new) and not self._undoes_status(entry, new):
            # Where only the boolean beside the word changes, the item's state does not.
            opposite = State.FAILING if old.state is State.PASSING else State.PASSING
            wanted = opposite if new.disagreement and new.state is old.state else new.state
            yield f"{old.id}: a status is never edited by hand. {way_to(wanted, old)}"
        elif new.evidence not in (old.evidence, "") and not self._undoes_evidence(entry, new):
            yield f"{old.id}: evidence comes from a run and is never typed. {way_to(State.PASSING, old)}"
        if old.spec_hash != new.spec_hash and not self._current.assessment.is_accepted(
            entry.key, new.spec_hash
        ):
            fields = [change.field for change in spec_changes(old, new)]
            if fields == ["command"] and new.command:
                bind = call("bind", old, '--command "its test"')
                yield f"{old.id}: its command is not edited by hand. Run {bind}, which a person reviews."
            else:
                yield f"{old.id}: only a person may change its {' and '.join(fields)}. {ASK}"

    def _undoes_status(self, entry: Entry, new: Item) -> bool:
        """Whether this takes back an earlier outside edit, or only brings a boolean in step with its word."""
        old, meta = entry.item, self._current.meta(entry)
        if new.disagreement:
            committed = self._current.committed.get(entry.key)
            return committed is not None and _status(committed) == _status(new) and "state" not in meta.ours
        if old.status_word == new.status_word and old.state is new.state:
            return True
        if meta.flip:
            was = meta.flip[0][1]
            return new.state is not State.DEPRECATED and (
                new.status_word == was or (new.state in _WAITING and not was)
            )
        if meta.deprecated_from:
            return new.state == meta.deprecated_from or new.state in _WAITING
        if meta.regressed == "edit" and new.state is State.PASSING:
            return meta.regressed_at == self._current.branch_state.commit
        if "state" in meta.ours:
            return new.state == meta.ours["state"][1] != old.state
        committed = self._current.committed.get(entry.key)
        return committed is not None and _status(committed) == _status(new) and not meta.regressed

    def _undoes_evidence(self, entry: Entry, new: Item) -> bool:
        committed = self._current.committed.get(entry.key)
        earlier = [was for name, was, _ in self._current.meta(entry).flip if name == "evidence"]
        return new.evidence in earlier or (committed is not None and committed.evidence == new.evidence)


def _status(item: Item) -> tuple[State, str, bool]:
    return item.state, item.status_word, bool(item.disagreement)
