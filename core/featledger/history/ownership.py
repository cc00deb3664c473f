"""Which commits are an item's own: those that name it, or that turn it to passing."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from featledger.git.commits import list_commits
from featledger.git.diffs import diff_each
from featledger.git.repository import Repository
from featledger.history.events import MASS_PASS
from featledger.history.mentions import Mentions
from featledger.history.queries import items_at, lineages_of
from featledger.model.commit import Commit
from featledger.model.events import NEW_LIST, EventKind
from featledger.model.history import History
from featledger.model.items import Item, State
from featledger.model.pacing import paced

_LONGEST_LEAD_UP = 10  # commits
_IDLE_WORDS = {"with", "from", "that", "when", "this", "feat", "test", "impl", "upda", "work", "user"}


class Ownership:
    """The commits of one head, shared out among today's items, which it knows by their positions."""

    def __init__(self, repository: Repository, history: History, items: Sequence[Item]) -> None:
        self._root, self._head = repository.root, history.head
        commits = history.commits
        self.commits = {commit.hash: commit for commit in commits}
        self._files: dict[str, list[str]] = {}
        self._passed: dict[str, set[int | None]] = {}  # None stands for an item that is gone
        self._plans = {revision.commit for revision, event in history.events() if event.kind in NEW_LIST}
        self._started: dict[int | None, str] = {}
        # The diff of the oldest commit of a shallow clone is everything that came before.
        self._nobodys = repository.shallow_commits()
        lineages = lineages_of(repository, history, items)
        self._read_events(history, {lineage: position for position, lineage in lineages.items()})
        latest = history.latest
        states = zip(latest.lineages, items_at(repository, latest), strict=False) if latest else ()
        passing = {lineage for lineage, item in states if item.state is State.PASSING}
        self.committed = {position: lineage in passing for position, lineage in lineages.items()}
        """Whether the head's ledger has an item as passing. One that it lacks is missing here."""
        mentions = Mentions(items)
        self._named = {commit.hash: mentions(_subject(commit)) for commit in paced(commits, 100)}
        self._late = dict(self._late_passes(commits))
        self._claimed: dict[int | None, list[Commit]] = {}
        for commit in commits:
            for position in self.owners(commit.hash):
                self._claimed.setdefault(position, []).append(commit)

    def _read_events(self, history: History, positions: dict[str, int]) -> None:
        for revision, event in history.events():
            position = positions.get(event.lineage or "")
            if event.kind in (EventKind.PASSED, EventKind.BORN_PASSING):
                self._passed.setdefault(revision.commit, set()).add(position)
            elif event.kind is EventKind.STARTED:
                self._started[position] = revision.commit
            elif event.kind is EventKind.MASS_PASS:
                self._nobodys.add(revision.commit)
            elif event.kind in NEW_LIST and event.lineages:
                if len(event.lineages) >= MASS_PASS:  # counted here, since some may have been removed since
                    self._nobodys.add(revision.commit)
                # A list that arrives in an older project tells of work that was done before.
                is_all_new = not revision.parents
                self._passed[revision.commit] = (
                    set(map(positions.get, event.lineages)) if is_all_new else {None}
                )

    def _late_passes(self, commits: Sequence[Commit]) -> Iterator[tuple[str, int]]:
        """An agent that commits an item and then marks it leaves that mark to the next item's commit."""
        naming = [(each.hash, self._named[each.hash]) for each in commits if self._named[each.hash]]
        for (_, before), (commit, named) in pairwise(naming):
            if before[0] in self._passed.get(commit, ()) and before[0] not in named:
                yield commit, before[0]

    def about(self, item: Item) -> list[str]:
        """The commits whose subjects name the item, however many others they name."""
        return [commit for commit, named in self._named.items() if item.position in named]

    def owners(self, commit: str) -> set[int | None]:
        passed, named = self._passed.get(commit, set()), self._named[commit]
        if commit in self._nobodys or max(len(passed), len(named)) >= MASS_PASS:
            return set()
        late = {self._late[commit]} if commit in self._late else set()
        # "F4: coupons, on top of F3" is not F3's work.
        return (passed - late) | set(named[:1] if passed else named)

    def topics(self, items: Sequence[Item]) -> dict[str, list[int]]:
        """The items that each commit was for: its owners, else all that it names or passes.

        A commit that says nothing belongs to the item whose pass, or unfinished work, it leads up to.
        """
        topics = {}
        for commit in paced(self.commits, 100):
            about = self.owners(commit) or self._named[commit] or self._passed.get(commit, set())
            if known := sorted(filter(None, about)):
                topics[commit] = known
        for item in paced(items, 20):
            is_open = item.state is State.ACTIVE and item.position in self._started
            tip = self._before_pass(item, is_open)
            for each in self._lead_up(item, tip, may_guess=True):
                topics.setdefault(each.hash, [item.position])
        return topics

    def files(self, commit: str) -> list[str]:
        """What a commit changed. The first call reads all the commits that have an owner."""
        if commit not in self._files:
            owned = (each.hash for commits in self._claimed.values() for each in commits)
            unread = {commit, *owned} - self._files.keys()
            files: dict[str, list[str]] = {each: [] for each in unread}
            for change in diff_each(self._root, map(self.commits.__getitem__, unread)):
                files[change.commit].append(change.path)
            self._files |= files
        return self._files[commit]

    def of(
        self, item: Item, is_product: Callable[[str], bool], passes_now: bool, has_uncommitted: bool
    ) -> list[Commit]:
        """The item's own commits that change the product, oldest first."""

        def builds(commit: Commit) -> bool:
            return any(map(is_product, self.files(commit.hash)))

        claimed = self._claimed.get(item.position, [])
        own = [each for commit in claimed for each in self._brought_by(commit, item) if builds(each)]
        tip = self._before_pass(item, passes_now)
        own += filter(builds, self._lead_up(item, tip, may_guess=not (own or has_uncommitted)))
        return sorted(set(own), key=lambda commit: self._order[commit.hash])

    @cached_property
    def _order(self) -> dict[str, int]:
        return {commit: place for place, commit in enumerate(self.commits)}

    def _before_pass(self, item: Item, passes_now: bool) -> str | None:
        """The last commit before the item's first pass."""
        claimed = self._claimed.get(item.position, [])
        flip = next((each for each in claimed if item.position in self._passed.get(each.hash, ())), None)
        return next(iter(flip.parents), None) if flip else self._head if passes_now else None

    def _brought_by(self, commit: Commit, item: Item) -> Iterator[Commit]:
        if len(commit.parents) < 2:
            yield commit
            return
        for each in list_commits(self._root, f"{commit.parents[0]}..{commit.hash}"):
            if len(self.commits[each].parents) == 1 and self._is_free(each, item):
                yield self.commits[each]

    def _is_free(self, commit: str, item: Item) -> bool:
        """Whether nothing says that the commit is about other items."""
        about = {*self._passed.get(commit, ()), *self._named[commit]}
        return commit not in self._nobodys and about <= {item.position}

    def _lead_up(self, item: Item, tip: str | None, may_guess: bool) -> list[Commit]:
        """The commits from the item's start to just before its pass, newest first.

        Where no start was committed and the pass changed only the ledger, they go back to the nearest that
        shares a word with the item. Without that sign the feature may be much older.
        """
        run: list[Commit] = []
        while tip and len(run) < _LONGEST_LEAD_UP and self.commits[tip].parents:
            if not self._is_free(tip, item) or tip in self._plans:
                break
            run.append(self.commits[tip])
            if tip == self._started.get(item.position):
                return run
            tip = run[-1].parents[0]
        words = _stems(item.title) if may_guess else set()
        return next((run[:end] for end, each in enumerate(run, 1) if words & _stems(each.subject)), [])


def _subject(commit: Commit) -> str:
    """Without the branch that a merge went into, whose work it does not bring."""
    return commit.subject.partition(" into ")[0] if len(commit.parents) > 1 else commit.subject


def _stems(text: str) -> set[str]:
    return set(re.findall(r"\b\w{4}", text.lower())) - _IDLE_WORDS
