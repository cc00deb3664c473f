"""Check a commit out beside the user's tree, and run a command there.

For example:

    with scratch_runner(repository) as scratch:
        scratch.check_out(commit)
        outcome, judgement = scratch.run(run_check, "pytest", timeout=60, cancel=cancel)
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event
from typing import TypeVar

from featledger.git.repository import Repository, list_files
from featledger.git.scratch.checkout import Checkout
from featledger.git.scratch.ignored_files import IgnoredFiles
from featledger.git.scratch.isolation import Isolation
from featledger.git.scratch.libraries import Libraries
from featledger.git.scratch.saved_changes import apply_changes
from featledger.process.command import Outcome
from featledger.process.temporary import temporary_folder

_Judgement = TypeVar("_Judgement")


class UsersCodeRan(Exception):
    """The command ran a file of the user's tree, and not the checkout's copy. The argument is that file."""


class ScratchRunner:
    def __init__(self, repository: Repository, folder: Path, env: Mapping[str, str], cancel: Event) -> None:
        self.root = folder / "checkout"
        self._folder = folder
        self._checkout = Checkout(repository, self.root, cancel)
        self._isolation = Isolation(repository.root, self.root, folder, env)
        self.environment, self.command = self._isolation.environment, self._isolation.command
        self.users_code_that_ran = self._isolation.users_code_that_ran
        self.libraries = Libraries(repository.root, self.root, folder / "libraries", cancel)
        if list_files(repository.root, globs=["**/Cargo.toml"]):
            self.environment["CARGO_BUILD_BUILD_DIR"] = str(
                self.libraries.compiled_crates()
            )  # from cargo 1.91
        self._ignored = IgnoredFiles(self._checkout, self.libraries, self._isolation.relocate)
        self.left_out = self._ignored.left_out  # the ignored files and folders that the checkout lacks

    def check_out(
        self, commit: str, uncommitted: Sequence[str] = (), saved: Path | None = None, libraries: bool = True
    ) -> None:
        """Makes `root` hold the commit, with the `saved` changes and these paths as the user has them.

        Raises GitError or OSError.
        """
        self._checkout.switch(commit)
        if saved:
            apply_changes(saved, self._checkout)
        self._checkout.copy_in(uncommitted)
        if libraries:
            self.add_libraries()
        self._ignored.copy_settings()

    def write(self, files: Mapping[str, bytes | None]) -> None:
        """Writes these files on top, and deletes those given as None. Raises OSError."""
        self._checkout.write(files)

    def copy_ignored(self, names: Sequence[str]) -> None:
        """Copies these files and folders from the user's tree. Raises OSError."""
        self.write(dict.fromkeys(names))  # refuses a path that leads outside
        for name in names:
            theirs, ours = self._checkout.source.root / name, self.root / name
            ours.parent.mkdir(parents=True, exist_ok=True)
            if theirs.is_dir():
                shutil.copytree(theirs, ours, symlinks=True)
            else:
                shutil.copy(theirs, ours)

    def log(self, number: int) -> Path:
        return self._folder / f"{number}.log"

    def add_libraries(self) -> None:
        """Links copies of the user's installed libraries, where the checkout has none of that name."""
        self._ignored.link_libraries()

    def lacks(self) -> list[str]:
        """The user's ignored build output and large files that the checkout has not made for itself."""
        return [name for name in (*self.left_out, *self._ignored.built) if not (self.root / name).exists()]

    def run(
        self,
        run_check: Callable[..., tuple[Outcome, _Judgement]],
        command: str,
        *,
        cwd: Path | None = None,
        timeout: float,
        cancel: Event,
        on_output: Callable[[bytes], None] = lambda _: None,
    ) -> tuple[Outcome, _Judgement]:
        """Has `run_check`, which lies above git, run the command in `root` with its paths turned there."""
        command, env = self._isolation.command(command), self._isolation.environment
        outcome, judgement = run_check(
            command,
            cwd=cwd or self.root,
            root=self.root,
            timeout=timeout,
            log=self.log(0),
            cancel=cancel,
            on_output=on_output,
            env=env,
        )
        if (file := self._isolation.users_code_that_ran(outcome.text)) and not cancel.is_set():
            raise UsersCodeRan(file)
        return outcome, judgement


@contextmanager
def scratch_runner(
    repository: Repository, env: Mapping[str, str] = {}, cancel: Event | None = None
) -> Iterator[ScratchRunner]:
    """A runner in a temporary folder outside the user's tree."""
    parent = Path(tempfile.gettempdir()).resolve()
    if parent.is_relative_to(repository.root):
        parent = Path("/tmp").resolve()
    with temporary_folder(parent) as folder:
        runner = ScratchRunner(repository, folder, env, cancel or Event())
        with closing(runner.libraries):
            yield runner
