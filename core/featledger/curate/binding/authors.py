"""Which items' own commits changed each test file, and wrote each test."""

from collections.abc import Sequence
from contextlib import suppress

from featledger.git.blame import UNCOMMITTED, lines_by_commit
from featledger.git.repository import Repository
from featledger.history.events import MASS_PASS
from featledger.history.ownership import Ownership
from featledger.history.replay import replay
from featledger.model.errors import GitError, LedgerError
from featledger.model.items import Item, State
from featledger.project import Project
from featledger.testsuites.cases import Case, File


class Authors:
    """Knows items by their positions. Where git cannot tell, nobody wrote anything."""

    def __init__(self, project: Project, items: Sequence[Item], files: Sequence[File]) -> None:
        self._project = project
        self._by_name = {file.name: file for file in files}
        self._files: dict[int, set[File]] = {}
        self._owners: dict[File, dict[str, set[int]]] = {}  # by the commits that changed the file
        self._writers: dict[File, dict[int, str]] = {}  # the commit of each line, from 0
        if project.repository is not None and files:
            with suppress(GitError, LedgerError, OSError):
                self._read(project.repository, items)

    def files(self, item: Item) -> set[File]:
        """The test files that the item's own work changed."""
        return self._files.get(item.position, set())

    def changers(self, file: File) -> set[int]:
        """The items whose own work changed the file."""
        return {position for owners in self._owners.get(file, {}).values() for position in owners}

    def of(self, case: Case) -> set[int]:
        """The items whose own work wrote the test's first line."""
        if case.file not in self._owners or not case.lines:
            return set()
        if case.file not in self._writers:
            self._writers[case.file] = {}
            with suppress(GitError, OSError):
                for commit, runs in lines_by_commit(self._project.root, case.file.name).items():
                    self._writers[case.file] |= {line - 1: commit for run in runs for line in run}
        return self._owners[case.file].get(self._writers[case.file].get(case.lines[-1].start, "?"), set())

    def _read(self, repository: Repository, items: Sequence[Item]) -> None:
        history = replay(repository, self._project.name, self._project.store.cache_folder)
        ownership = Ownership(repository, history, items)
        passing = (item.position for item in items if item.state is State.PASSING and ownership.committed)
        fresh = {position for position in passing if not ownership.committed.get(position)}
        fresh = fresh if len(fresh) < MASS_PASS else set()
        dirty = [name for name in repository.uncommitted() if name in self._by_name] if fresh else []
        for item in items:
            is_fresh = item.position in fresh
            commits = ownership.of(item, self._by_name.__contains__, is_fresh, is_fresh and bool(dirty))
            changes = [(commit.hash, name) for commit in commits for name in ownership.files(commit.hash)]
            for commit, name in changes + [(UNCOMMITTED, name) for name in dirty if is_fresh]:
                if file := self._by_name.get(name):
                    self._files.setdefault(item.position, set()).add(file)
                    self._owners.setdefault(file, {}).setdefault(commit, set()).add(item.position)
