"""What a planner is shown of the ledger, and sorting its items into those that a ledger can take."""

import re
from collections.abc import Sequence
from dataclasses import replace

from featledger.ledger.checks import is_unsure, read_checks
from featledger.ledger.vocabulary import roles_of
from featledger.model.plans import Proposal, Proposed, Remark, RemarkKind
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.model.wording import Wording

_LEDGER_LENGTH = 30_000
_PLACE = re.compile(r"(?:new[ _-]?)?#?(\d{1,6})", re.IGNORECASE)


def ledger_so_far(entries: Sequence[Entry]) -> str:
    lines = (
        f"- {entry.id} ({entry.state}) {shorten(entry.item.title, 120)}"
        + (f" $ {shorten(entry.item.command, 80)}" if entry.item.command else "")
        for entry in entries
    )
    text = "\n".join(lines)
    if len(text) > _LEDGER_LENGTH:
        return text[:_LEDGER_LENGTH].rpartition("\n")[0] + "\n`featledger list` shows the rest."
    return text


def sameness(description: str) -> str:
    """What two descriptions share if they differ only in case, spacing or the full stop."""
    return " ".join(description.casefold().split()).rstrip(".")


def sort_out(items: Sequence[Wording], entries: Sequence[Entry], most: int) -> Proposal:
    """The first `most` new items in an order of building, with a remark on all that is changed or left."""
    return _Sorting(items, entries, most).proposal


class _Sorting:
    def __init__(self, items: Sequence[Wording], entries: Sequence[Entry], most: int) -> None:
        self.proposal = Proposal([], [])
        self._items = dict(enumerate(items, 1))
        self._ids = {entry.id.casefold(): entry for entry in entries}
        self._described: dict[str, Entry | int] = {sameness(e.item.description): e for e in entries}
        self._stands_for: dict[int, Entry | int] = {}
        self._taken: set[int] = set()
        new: list[int] = []
        for place, item in self._items.items():
            twin = self._described.get(sameness(item.description))
            if isinstance(twin, int):
                self._remark("duplicate", place, f"is left out: it repeats new {twin}.")
            elif twin:
                self._remark("duplicate", place, f"is in the ledger already, as {twin.id} ({twin.state}).")
            elif len(new) == most:
                self._remark("left_out", place, f"is left out: a plan holds at most {most} items.")
                continue
            else:
                new.append(place)
            self._stands_for[place] = self._described.setdefault(sameness(item.description), place)
        for place in new:
            self._take(place, ())

    def _take(self, place: int, waiting: tuple[int, ...]) -> None:
        """Takes an item after those that it needs. `waiting` are the items that in turn need it."""
        if place in self._taken:
            return
        self._taken.add(place)
        item, ids, after = self._items[place], [], []
        for name in item.dependencies:
            needed, fault = self._find(name), ""
            if needed is None:
                fault = "neither the ledger nor the draft has such an item"
            elif not isinstance(needed, int):
                ids.append(needed.item.own_id)
                fault = "" if needed.item.own_id else "that item has no id"
            elif needed in (*waiting, place):
                fault = "the dependencies would be circular"
            else:
                self._take(needed, (*waiting, place))
                after.append(needed)
            if fault:
                self._remark("dependency", place, f"cannot depend on {shorten(name, 60)}: {fault}.")
        item = replace(item, dependencies=tuple(dict.fromkeys(filter(None, ids))))
        if item.command and not _is_plainly_a_command(item.command):
            self._remark("command", place, f"gets no command: “{shorten(item.command, 200)}” could be prose.")
            item = replace(item, command="")
        self.proposal.items.append(Proposed(place, item, tuple(dict.fromkeys(after))))

    def _find(self, name: str) -> Entry | int | None:
        if entry := self._ids.get(name.casefold()):
            return entry
        place = _PLACE.fullmatch(name)
        return self._stands_for.get(int(place[1])) if place else self._described.get(sameness(name))

    def _remark(self, kind: RemarkKind, place: int, message: str) -> None:
        self.proposal.remarks.append(Remark(kind, self._items[place].description, message))


def _is_plainly_a_command(text: str) -> bool:
    fields = {"command": text}
    return bool(read_checks(fields, roles_of(fields)).command) and not is_unsure(text)
