"""The backlog as the person has left it, which can be some keys ahead of the file."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from featledger.model.notes import Backlog, BacklogEntry

EntryKey = tuple[str, int]


class Inbox:
    def __init__(self, backlog: Backlog, before: "Inbox | None" = None) -> None:
        self.backlog = backlog
        # Numbers shift when a line is added above, so an entry is known by its text.
        self._keys: dict[int, EntryKey] = {}
        seen: Counter[str] = Counter()
        for entry in backlog.entries:
            seen[entry.text] += 1
            self._keys[entry.n] = (entry.text, seen[entry.text])
        self._leaving: set[EntryKey] = set()  # dealt with, but not yet written
        self.marks: set[EntryKey] = before.marks & set(self.keys(self.waiting)) if before else set()

    def key(self, entry: BacklogEntry) -> EntryKey:
        return self._keys[entry.n]

    def keys(self, entries: Iterable[BacklogEntry]) -> list[EntryKey]:
        return [self.key(entry) for entry in entries]

    def is_open(self, entry: BacklogEntry) -> bool:
        return not entry.done and self.key(entry) not in self._leaving

    @property
    def waiting(self) -> list[BacklogEntry]:
        return [entry for entry in self.backlog.entries if self.is_open(entry)]

    @property
    def marked(self) -> list[BacklogEntry]:
        return [entry for entry in self.waiting if self.key(entry) in self.marks] if self.marks else []

    def current(self, entries: Iterable[BacklogEntry]) -> list[BacklogEntry]:
        """The open entries that these have become, if the file was read again while a dialog was up."""
        waiting, found = self.waiting, []
        for entry in entries:
            if same := [each for each in waiting if each.text == entry.text and each not in found]:
                found.append(min(same, key=lambda each: abs(each.n - entry.n)))
        return found

    def leave(self, entries: Iterable[BacklogEntry]) -> None:
        self._leaving.update(self.keys(entries))
        self.marks -= self._leaving

    def twins(self, entry: BacklogEntry) -> list[BacklogEntry]:
        """The other open entries that seem to say the same."""
        group = self._groups.get(entry.n, ()) if self.is_open(entry) else ()
        return [other for other in group if other.n != entry.n and self.is_open(other)]

    @cached_property
    def _groups(self) -> dict[int, tuple[BacklogEntry, ...]]:
        from featledger.notes.backlog.triage import likely_duplicates

        return {entry.n: group for group in likely_duplicates(self.backlog) for entry in group}
