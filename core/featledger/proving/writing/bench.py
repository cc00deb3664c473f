"""Where one item's test is written and judged: the user's code with that test, outside the user's tree."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event

from featledger.controls.other_code import Check, OtherCode
from featledger.controls.scratch import Scratch
from featledger.gate.listener import Listener
from featledger.git.scratch.checkout import Checkout
from featledger.model.config import CONFIG_NAME, Config
from featledger.model.snapshot import Entry
from featledger.process.temporary import temporary_folder
from featledger.project import Project, open_project
from featledger.store.artifacts import artifacts_of
from featledger.store.runs import log_name
from featledger.testsuites.check_files import Files, check_files, read_file
from featledger.testsuites.results import CheckResult


class Bench:
    """Two checkouts. The agent and the checks run in the scratch one, which has the libraries.

    The controls read the project from the other, where nothing runs.
    """

    def __init__(
        self, project: Project, config: Config, folder: Path, listener: Listener, cancel: Event
    ) -> None:
        assert project.repository
        self._users, self._config = project, config
        self._copy = Checkout(project.repository, folder.resolve() / "project", cancel)
        self._commit = project.head().commit or ""
        self._uncommitted = (*project.repository.uncommitted(), CONFIG_NAME)
        # As a plain file, since a link could lead `featledger bind` to the user's own.
        self._ledger = {project.name: project.ledger.read_bytes()}
        self._lay_copy({})
        self.scratch = Scratch(
            self._opened(self._copy.root), config, cancel, listener.started, listener.output, source=project
        )

    def holding(self, tests: Files) -> OtherCode:
        """The user's code with these tests. Every control gets them too from now on."""
        self._lay_copy(tests)
        self.scratch.written = self._ledger | tests
        return self.scratch.todays_code()._replace(label="with its new test")

    def for_agent(self, tests: Files) -> Project:
        """A fresh checkout with these tests, as a project with a ledger and a store of its own."""
        self.scratch.hold(self.holding(tests))
        return self._opened(self.scratch.runner.root)

    def check(self, entry: Entry, command: str) -> Check:
        return Check(entry.id, command, entry.item.timeout or self._config.timeout, entry.item.cwd)

    def run(self, check: Check, code: OtherCode, fresh: bool) -> CheckResult:
        """What the run leaves goes to the user's store."""
        kept = artifacts_of(self._users.store.logs / log_name())
        outcome, judgement = self.scratch.run_again(check, code, fresh, kept)
        return CheckResult(outcome, replace(judgement, artifacts=kept))

    def needed_by(self, check: Check, tests: Files) -> Files:
        """Those of the tests that the check runs or uses. Raises NoSuchFolder."""
        self._lay_copy(tests)
        copy = self.scratch.project
        folder = "/".join(check.folder(copy, copy.root).relative_to(copy.root).parts)
        names = copy.code_files(self._config)
        used = check_files(check.command, folder, names, lambda name: read_file(copy.root, name))
        return {name: data for name, data in tests.items() if name in used}

    def _lay_copy(self, tests: Files) -> None:
        self._copy.switch(self._commit)
        self._copy.copy_in(self._uncommitted)
        self._copy.write(self._ledger | tests)

    def _opened(self, root: Path) -> Project:
        return open_project(root, ledger=Path(self._users.name))


@contextmanager
def bench_for(project: Project, config: Config, listener: Listener, cancel: Event) -> Iterator[Bench]:
    with temporary_folder() as folder:
        bench = Bench(project, config, folder, listener, cancel)
        with closing(bench.scratch):
            yield bench
