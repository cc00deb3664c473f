"""What the findings share. Git is asked each question once, whatever the number of items."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from featledger.git.code_files import code_filter
from featledger.git.commits import list_commits, resolve
from featledger.git.repository import Repository
from featledger.history.queries import Parser, lineages_of
from featledger.ledger.vocabulary import state_of
from featledger.model.commit import Commit
from featledger.model.events import NEW_LIST, Event, EventKind
from featledger.model.history import History, Revision
from featledger.model.items import State
from featledger.model.pacing import paced
from featledger.model.snapshot import Entry
from featledger.model.text import name_some
from featledger.notes.find import is_note

PASSES = (EventKind.PASSED, EventKind.BORN_PASSING, *NEW_LIST)
_RECENT_SECONDS = 14 * 86400
_MOST_NAMED = 3

RevisionEvent = tuple[Revision, Event]


@dataclass
class WorkContext:
    """The items, their history and the commits, each read when first asked for."""

    repository: Repository
    ledger_name: str
    history: History
    entries: Sequence[Entry]
    ignore: Sequence[str] = ()
    with_uncommitted: bool = False
    base: str | None = None
    parse: Parser | None = None

    @property
    def commits(self) -> Sequence[Commit]:
        """All commits, oldest first."""
        return self.history.commits

    @cached_property
    def order(self) -> dict[str, int]:
        return {commit.hash: index for index, commit in enumerate(self.commits)}

    @cached_property
    def base_commit(self) -> str | None:
        return resolve(self.repository.root, self.base) if self.base else None

    @cached_property
    def own_commits(self) -> Sequence[Commit]:
        """The commits after the base."""
        if self.base_commit is None:
            return self.commits
        own = set(list_commits(self.repository.root, f"{self.base_commit}..{self.commits[-1].hash}"))
        return [commit for commit in self.commits if commit.hash in own]

    @cached_property
    def uncommitted(self) -> list[str]:
        return self.repository.uncommitted() if self.with_uncommitted else []

    @cached_property
    def is_code(self) -> Callable[[str], bool]:
        ledger = self.ledger_name
        return code_filter(lambda name: name == ledger or is_note(name, ledger), self.ignore)

    @cached_property
    def lineages(self) -> dict[str, str]:
        """The lineage of each item that was ever committed, by key."""
        found = lineages_of(self.repository, self.history, [entry.item for entry in self.entries], self.parse)
        return {
            entry.key: found[entry.item.position] for entry in self.entries if entry.item.position in found
        }

    @cached_property
    def lives(self) -> dict[str, list[RevisionEvent]]:
        """Each item's events by lineage, oldest first."""
        lives: dict[str, list[RevisionEvent]] = {}
        for revision, event in paced(self.history.events()):
            for lineage in (event.lineage,) if event.lineage else event.lineages:
                lives.setdefault(lineage, []).append((revision, event))
        return lives

    def life(self, entry: Entry, *kinds: EventKind) -> list[RevisionEvent]:
        life = self.lives.get(self.lineages.get(entry.key, ""), ())
        return [(revision, event) for revision, event in life if event.kind in kinds]

    def start_of(self, entry: Entry) -> Revision | None:
        """The commit that made the item active, unless a later one ended that."""
        # Reopening a passing item is told as a regression, not as a start.
        moves = self.life(entry, EventKind.STARTED, EventKind.REGRESSION, EventKind.BLOCKED, *PASSES)
        if moves and any(state_of(change.new) is State.ACTIVE for change in moves[-1][1].changes):
            return moves[-1][0]
        return moves[-1][0] if moves and moves[-1][1].kind is EventKind.STARTED else None

    def is_recent(self, time: float) -> bool:
        """Whether it is close to the last commit. Measuring from now would let a holiday hide things."""
        return self.commits[-1].time - time < _RECENT_SECONDS


def some(names: Iterable[str]) -> str:
    return name_some(list(dict.fromkeys(names)), _MOST_NAMED)
