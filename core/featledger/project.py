"""Where a project's ledger, code and store are."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from featledger.config.loader import read_config
from featledger.git.code_files import code_filter, ignore_filter, list_code, list_tree
from featledger.git.environment import Environment, outside_python
from featledger.git.fingerprint import Code, Fingerprinter
from featledger.git.repository import Repository, find_repository, is_ignored
from featledger.ledger import task_master
from featledger.ledger.find import NAMES, find_ledger, read_bytes
from featledger.ledger.reader import Ledger, parse_cached
from featledger.model.config import APPROVAL_FILES, LESSONS_NAME, Config
from featledger.model.errors import LedgerNotFound, SeveralLedgers, UsageError
from featledger.model.items import digest
from featledger.model.secrets import learn_env_files, learn_variables
from featledger.model.snapshot import Head
from featledger.model.text import printable
from featledger.notes.find import find_backlog, is_note
from featledger.process.borrowed import borrowed_at
from featledger.store.activity import activity_path
from featledger.store.cache import read_cache, write_cache
from featledger.store.database import Connection, Store
from featledger.store.proof_inputs import ProofInputs
from featledger.store.runs import Runs

if TYPE_CHECKING:
    from featledger.store.events import Events

EMPTY_LEDGER = b'{\n  "features": []\n}\n'
_LEDGER_FOLDERS = ("docs", "harness", "ralph", "scripts")


class Project:
    def __init__(
        self, root: Path, ledgers: tuple[Path, ...], repository: Repository | None, read_only: bool
    ) -> None:
        self.root = root
        self.ledger, *others = ledgers
        self.other_ledgers = tuple(others)
        self.repository = repository
        self.read_only = read_only
        self.awaits_ledger = False  # it reads as empty, and its first item creates it
        # A symlink and its target are one ledger, and git holds the text under the target's name.
        target = self.ledger.resolve()
        self.name = os.path.relpath(target if target.is_relative_to(root) else self.ledger, root)
        self._shown_name = os.path.relpath(self.ledger, root)
        self.home = home_of(self.ledger, root)
        self.store = Store(
            repository.common_dir / "featledger" if repository else _state_folder(root), read_only
        )
        self.activity_log = activity_path(self.store.folder, root)
        for folder in (root, self.ledger.parent):
            learn_env_files(folder)
        self._last_read: bytes | None = None  # of the ledger
        self._proof_inputs: ProofInputs | None = None
        self._fingerprinter = Fingerprinter(root, self.cache("hashes"))

    def read_config(self) -> Config:
        config = read_config(self.root, self.cache("config"))
        learn_variables(config.env)
        return config

    def cache(self, name: str) -> Path | None:
        folder = self.store.cache_folder
        return folder and folder / f"{name}-{digest(str(self.root))}.json"

    def lacks_ledger(self) -> bool:
        """Whether it was opened without a ledger, and none has been written since."""
        return self.awaits_ledger and not os.path.lexists(self.ledger)

    def read_ledger(self) -> Ledger:
        if self.lacks_ledger():
            return self.parse(EMPTY_LEDGER)
        self.awaits_ledger = False
        ledger = parse_cached(read_bytes(self.ledger), self._shown_name, edit_of=self._last_read)
        self._last_read = ledger.data
        return ledger

    def parse(self, data: bytes) -> Ledger:
        return parse_cached(data, self._shown_name)

    def head(self) -> Head:
        return self.repository.head() if self.repository else Head()

    def committed(self, head: Head, name: str) -> bytes | None:
        return self.repository.committed(head.commit, name) if self.repository and head.commit else None

    def branch_name(self, head: Head) -> str:
        """The name that a branch's state is stored under. Each worktree has a detached HEAD of its own."""
        return printable(head.branch or f"(detached) {self.root}")

    def runs(self, db: Connection) -> Runs:
        return Runs(db, self.name, self.store.logs)

    def proof_inputs(self, db: Connection, code: str) -> ProofInputs:
        known = self._proof_inputs
        if not (known and known.holds(db, code)):
            known = self._proof_inputs = ProofInputs(db, self.name, self.store.logs, code)
        return known

    def events(self, db: Connection, head: Head) -> "Events":
        from featledger.store.events import Events  # late: a reading has no use for it

        return Events(db, self.name, self.branch_name(head))

    def code_files(self, config: Config) -> dict[str, os.stat_result]:
        return list_code(self.root, self.repository is not None, self._is_code(config))

    def code_and_environment(self, config: Config) -> tuple[dict[str, os.stat_result], Environment]:
        is_code = self._is_code(config)
        listing = list_tree(self.root, self.repository is not None, is_code)
        pythons = list(read_cache(self._pythons()) or ())
        if (borrowed := borrowed_at(self.root)) and borrowed.has_own_packages:
            pythons.append(str(borrowed.overlay))
        return listing.files, Environment(self.root, listing, is_code, ignore_filter(config.ignore), pythons)

    def remember_python(self, config: Config) -> None:
        """Makes the Python that a check would use now part of the environment, for every shell alike."""
        known = read_cache(self._pythons()) or []
        prefix = outside_python(self._persons_tree(), {**os.environ, **config.env})
        if prefix and prefix not in known and not self.read_only:
            write_cache(self._pythons(), sorted([*known, prefix]), parents=True)

    def code(self, config: Config) -> Code:
        home = self._persons_tree()
        return self._fingerprinter.take(*self.code_and_environment(config), config.spec_hash, home)

    def _persons_tree(self) -> Path:
        """This tree, or the one whose environment it borrowed, so that a job's proof holds there too."""
        return Path(borrowed.home) if (borrowed := borrowed_at(self.root)) else self.root

    def _pythons(self) -> Path:
        return self.store.folder / f"pythons-{digest(str(self._persons_tree()))}.json"

    def has_uncommitted_code(self, config: Config) -> bool:
        return self.repository is not None and any(map(self._is_code(config), self.repository.uncommitted()))

    def commit_hint(self, head: Head, config: Config) -> str:
        """The commit as people read it: "a3f9c12", with "*" when the code differs from that commit."""
        return head.commit[:7] + "*" * self.has_uncommitted_code(config) if head.commit else ""

    def _is_code(self, config: Config) -> Callable[[str], bool]:
        return code_filter(self.is_record, config.ignore)

    def is_record(self, name: str) -> bool:
        """Whether a path, relative to the root, is the ledger, a note file, the lessons or the approvals."""
        return (
            name in (self.name, self._shown_name, *APPROVAL_FILES)
            or name.lower() == LESSONS_NAME.lower()
            or task_master.is_bookkeeping(name, self.name)
            or is_note(name, self._shown_name)
        )


def open_project(start: Path, *, ledger: Path | None = None, read_only: bool = False) -> Project:
    """The project around `start`, or around `ledger` where one is named."""
    if ledger is not None:
        path = (start / ledger).parent.resolve() / ledger.name
        try:
            read_bytes(path)
        except LedgerNotFound as missing:
            raise LedgerNotFound(f"{missing.message} {missing.hint}") from missing
        return _project(start.resolve(), (path,), find_repository(path.parent), read_only)
    if not start.is_dir():
        raise UsageError(f"{start} is not a folder.")
    start = start.resolve()
    repository = find_repository(start)
    if repository:
        return _project(start, find_ledger(start, repository.root), repository, read_only)
    # With no repository to mark the root, a ledger further down belongs to the project down there.
    found = find_ledger(start, start)
    root = max(start, _root_of(found[0]), key=lambda folder: len(folder.parts))
    if root != start and any(not path.is_relative_to(root) for path in found):
        raise SeveralLedgers(
            f"No ledger in {start}, but several projects below it have one. "
            f"Go to one of them, or name it: --ledger {found[0].relative_to(start)}"
        )
    return Project(root, found, None, read_only)


def new_project(start: Path, *, read_only: bool = False) -> Project:
    """The project around `start`, whose ledger is yet to be created. Nothing is written."""
    start = start.resolve()
    here = _project(start, (start / NAMES[0],), find_repository(start), read_only)
    if here.repository is None:
        return here
    return Project(here.root, (here.root / NAMES[0],), here.repository, read_only)


def backlog_project(start: Path, *, read_only: bool = False) -> Project | None:
    """The project around `start` that has no ledger, if it has a backlog. Nothing is written."""
    project = new_project(start, read_only=read_only)
    project.awaits_ledger = True
    return project if find_backlog(project.root, project.ledger) else None


def _project(
    start: Path, ledgers: tuple[Path, ...], repository: Repository | None, read_only: bool
) -> Project:
    own = _root_of(ledgers[0])
    if repository is None:
        return Project(own, ledgers, None, read_only)
    # Git would list none of the code of a project in a folder that it ignores, as under a home of dotfiles.
    if (
        repository.root in own.parents
        and start.is_relative_to(own)
        and is_ignored(repository.root, f"{own}/")
    ):
        return Project(own, ledgers, None, read_only)
    return Project(repository.root, ledgers, repository, read_only)


def home_of(ledger: Path, root: Path) -> Path:
    """The folder of the sub-project that holds the ledger, or the root."""
    home = _root_of(ledger)
    return home if home.is_relative_to(root) else root


def _root_of(ledger: Path) -> Path:
    """A project's root outside git: its ledger's folder, or the one above `.agent`, `docs` and the like."""
    root = ledger.parents[1] if ledger.match(task_master.EARLY_PATH) else ledger.parent
    while root.name.startswith(".") or root.name in _LEDGER_FOLDERS:
        root = root.parent
    return root


def _state_folder(root: Path) -> Path:
    from platformdirs import user_state_path

    return user_state_path("featledger") / "projects" / digest(str(root))
