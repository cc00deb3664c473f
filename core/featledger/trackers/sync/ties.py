"""What an issue is tied to in the project: its backlog entries, its items and their questions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from featledger.ledger.match import match_items
from featledger.ledger.wording_edit import successors_of
from featledger.model.errors import LedgerError
from featledger.model.items import State
from featledger.model.notes import BacklogEntry
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry
from featledger.notes import remarks
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.leased import JOB_BRANCH
from featledger.store.links import Link, read_job_questions
from featledger.trackers.entries import PLANNED, tags_in


@dataclass(frozen=True, slots=True)
class Ties:
    entries: list[BacklogEntry]
    own: Entry | None  # the one item that was made from the issue
    parts: list[Entry]  # what a split, a merge or a plan made of it
    family: frozenset[str] = frozenset()  # the keys of those, and of the deprecated among them

    @property
    def items(self) -> list[Entry]:
        """Those that must be proven for the issue to be done."""
        return [each for each in (self.own, *self.parts) if each and each.state is not State.DEPRECATED]


class Local:
    """One reading of the project."""

    def __init__(self, project: Project, links: Mapping[str, Link]) -> None:
        self._project, self._links = project, links
        self.snapshot = take_snapshot(project)
        self.backlog = read_backlog(find_backlog(project.root, project.ledger)).entries
        self._items = {entry.key: entry for entry in self.snapshot.entries}
        self._named = {
            name: entry for entry in self.snapshot.entries for name in (entry.item.title, entry.id)
        }
        self._tagged: dict[str, list[tuple[str, BacklogEntry | Entry, bool]]] = defaultdict(list)
        for line in self.backlog:
            self._index(line.text, line)
        for entry in self.snapshot.entries:
            self._index(f"{entry.item.title} {entry.item.description}", entry)
            if entry.item.notes.startswith(PLANNED):
                self._index(entry.item.notes.partition(")")[0] + ")", entry, planned=True)

    def _index(self, text: str, holder: BacklogEntry | Entry, planned: bool = False) -> None:
        for key, address in tags_in(text):
            self._tagged[key].append((address, holder, planned))

    def unlinked(self) -> list[Link]:
        """A stand-in for each issue that the files link to, and that the store does not know."""
        linked = {link.key for link in self._links.values()}
        named = {(key, each[0]) for key, held in self._tagged.items() if key not in linked for each in held}
        return [Link(key.lstrip("#"), key, address, "", "") for key, address in sorted(named) if address]

    def assume_edited(self, keys: Iterable[str]) -> None:
        """For a dry run: takes these items as waiting for review."""
        self._items |= {key: replace(self._items[key], accepted=False) for key in keys}

    def ties(self, link: Link) -> Ties:
        held = [each[1:] for each in self._tagged[link.key] if each[0] in ("", link.link.lower())]
        entries = [holder for holder, _ in held if isinstance(holder, BacklogEntry)]
        made = [holder for holder, planned in held if isinstance(holder, Entry) and not planned]
        # After an undo or on another branch, a stored key may be another item's. So the files must agree.
        if link.is_part:
            made = [self._items[link.item]] if link.item in self._family else []
        elif not made:  # its item may have been reworded without the tag
            names = filter(None, (each.remark.partition(f"{remarks.PROMOTED} ")[2] for each in entries))
            made += filter(None, (self._named.get(name) or self._items.get(link.item) for name in names))
        parts = [holder.key for holder, planned in held if isinstance(holder, Entry) and planned]
        parts += [key for entry in made for key in self._successors(entry.key, set())]
        roots = [key for key in dict.fromkeys(entry.key for entry in made) if key not in parts]
        own = self._items[roots.pop()] if len(roots) == 1 else None
        parts = [key for root in (*roots, *parts) for key in (root, *self._successors(root, set()))]
        live = (self._items[key] for key in dict.fromkeys(parts))
        return Ties(entries, own, [e for e in live if e.state is not State.DEPRECATED], frozenset(parts))

    @cached_property
    def _family(self) -> set[str]:
        return {key for link in self._links.values() if not link.is_part for key in self.ties(link).family}

    def _successors(self, key: str, seen: set[str]) -> list[str]:
        entry, found = self._items[key], []
        for name in successors_of(entry.item) if entry.state is State.DEPRECATED else ():
            if (successor := self._named.get(name)) and successor.key not in seen:
                seen.add(successor.key)
                found += [successor.key, *self._successors(successor.key, seen)]
        return found

    def questions(self, entry: Entry) -> list[BacklogEntry]:
        """The open questions that name the item, that a job asked about it, or that it is blocked with."""
        if not self._asked:
            return []
        named = re.compile(rf"(?<![\w-]){re.escape(entry.id)}(?![\w-]|\.\w)")
        is_plain = entry.id.isdecimal() or entry.id.isalpha()  # any sentence may hold such an id by chance
        return [
            line
            for line in self._asked
            if line.text in self._job_questions.get(entry.key, ())
            or (entry.state is State.BLOCKED and line.text in entry.note)
            or (line.text.startswith(f"{entry.id}:") if is_plain else named.search(line.text))
        ]

    @cached_property
    def _asked(self) -> list[BacklogEntry]:
        return [line for line in self.backlog if line.question and not line.done and not tags_in(line.text)]

    @cached_property
    def _job_questions(self) -> dict[str, set[str]]:
        with self._project.store.reading() as db:
            return read_job_questions(db)

    def is_done(self, entry: Entry) -> bool:
        """Whether it is proven on the very code, and in the very wording, that the person's branch holds."""
        is_proven = entry.accepted and entry.proof in (Proof.VERIFIED, Proof.ATTESTED)
        return is_proven and entry.key in self._landed

    @cached_property
    def _landed(self) -> set[str]:
        project, head, entries = self._project, self.snapshot.head, self.snapshot.entries
        if not (head.commit and head.branch) or head.branch.startswith(JOB_BRANCH):
            return set()
        if project.has_uncommitted_code(self.snapshot.config) or project.head() != head:
            return set()
        if (data := project.committed(head, project.name)) is None:  # the ledger is kept out of git
            return set(self._items)
        try:
            committed = project.parse(data).items
        except LedgerError:
            return set()
        places = match_items(committed, [entry.item for entry in entries]).old_of
        return {
            entry.key
            for entry, at in zip(entries, places, strict=True)
            if at is not None
            and (committed[at].state, committed[at].spec_hash) == (State.PASSING, entry.item.spec_hash)
        }
