"""What the guards know of the ledger as it stands: the snapshot, with the metadata and wordings behind it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from featledger.ledger.match import match_items
from featledger.model.config import Config
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.items import Item
from featledger.model.snapshot import Entry, Head, Snapshot
from featledger.project import Project
from featledger.snapshot.build import (
    build_snapshot,
    fingerprint_if_needed,
    observe_for_writing,
    take_snapshot,
)
from featledger.snapshot.observation import Observation, observe
from featledger.snapshot.proofs import Assessment
from featledger.store.branches import ItemMeta
from featledger.store.database import blank_store


class LedgerState:
    def __init__(self, reading: Observation, code: str) -> None:
        self.reading = reading
        self.branch_state = reading.branch_state
        self.assessment = Assessment(reading, code)

    @cached_property
    def snapshot(self) -> Snapshot:
        return build_snapshot(self.assessment)

    def meta(self, entry: Entry) -> ItemMeta:
        return self.branch_state.peek(entry.key)

    @cached_property
    def committed(self) -> dict[str, Item]:
        """HEAD's version of each item, by key."""
        old = items_at(self.reading.project, self.reading.head.commit) or ()
        match = match_items(old, self.reading.ledger.items)
        return {
            key: old[at]
            for key, at in zip(self.branch_state.keys, match.old_of, strict=True)
            if at is not None
        }


@contextmanager
def read_ledger_state(project: Project) -> Iterator[LedgerState]:
    """Read the ledger for a guard, even where the config is broken or the store unusable."""
    try:
        snapshot = take_snapshot(project)
        config, code, has_store = snapshot.config, snapshot.code, not snapshot.store_problem
    except ConfigError:
        config, has_store = Config(), True
        code = fingerprint_if_needed(project, config)
    if has_store:
        with project.store.reading() as db:
            if reading := observe(project, db, config, seed=False):
                yield LedgerState(reading, code)
                return
    with blank_store() as db:
        yield LedgerState(observe_for_writing(project, db, config), "")


def items_at(project: Project, commit: str | None) -> tuple[Item, ...] | None:
    """The items of that commit; None where it holds no readable ledger."""
    with suppress(LedgerError):
        if (data := project.committed(Head(commit=commit), project.name)) is not None:
            return project.parse(data).items
    return None


def incoming(project: Project) -> list[str]:
    """The commits whose work git is bringing in, while a merge, a rebase or a cherry-pick is unfinished."""
    folder = project.repository and project.repository.git_dir
    if not folder:
        return []
    # Git may leave REBASE_HEAD behind when the rebase is over.
    rebasing = any((folder / name).is_dir() for name in ("rebase-merge", "rebase-apply"))
    paths = [folder / name for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", *["REBASE_HEAD"] * rebasing)]
    commits = [commit for path in paths if path.exists() for commit in path.read_text().split()]
    if (squash := folder / "SQUASH_MSG").exists():
        lines = squash.read_text(errors="replace").splitlines()
        commits += [line.split()[1] for line in lines if line.startswith("commit ")][:1]
    return commits
