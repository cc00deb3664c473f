"""Running checks on other code. Every control of one verification shares one scratch checkout."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from threading import Event, RLock
from typing import NamedTuple

from featledger.git.scratch.runner import ScratchRunner, scratch_runner
from featledger.model.config import Config
from featledger.model.errors import GitError
from featledger.model.runs import Verdict
from featledger.project import Project
from featledger.testsuites.check import run_check
from featledger.testsuites.folder import NoSuchFolder, check_folder
from featledger.testsuites.results import CheckResult

# Such a setup brings its own libraries, and links to others would be in its way.
_INSTALLS = re.compile(r"\b(?:install|ci|npm i|pnpm i|bun i|venv|virtualenv)\b(?!/)|\byarn *(?:$|[;&]|--)")


class Check(NamedTuple):
    id: str  # an item's, or PROJECT_CHECK
    command: str
    timeout: float
    cwd: str | None = ""  # as the item names it. None for the project check, which runs at the root

    def folder(self, project: Project, root: Path) -> Path:
        """Where it runs in the project's tree or in a checkout. Raises NoSuchFolder."""
        if self.cwd is None:
            return root
        return check_folder(root, root / project.home.relative_to(project.root), self.command, self.cwd)


class OtherCode(NamedTuple):
    commit: str  # empty before the first commit
    saved: Path | None = None  # an archive of changes to make in it
    uncommitted: tuple[str, ...] = ()  # the paths to take from the user's tree

    @property
    def name(self) -> str:
        return self.commit[:7] + " with uncommitted changes" * bool(self.uncommitted) or "the first code"


class NotSetUp(Exception):
    """The check could not be given its code, so it did not run. The argument says why, in our own words."""


class Scratch:
    """A scratch checkout that is made on first use. It is thread-safe, and runs one check at a time."""

    def __init__(
        self,
        project: Project,
        config: Config,
        cancel: Event,
        on_start: Callable[[str, str], None],
        on_output: Callable[[bytes], None],
    ) -> None:
        self.project, self.config, self.cancel = project, config, cancel
        self._on_start, self._on_output = on_start, on_output
        self._lock, self._cleanup = RLock(), ExitStack()
        self._runner: ScratchRunner | None = None
        self._holds: OtherCode | None = None
        self._unusable: dict[OtherCode, NotSetUp] = {}
        self._results: dict[tuple[str, str | None, OtherCode], CheckResult] = {}

    def close(self) -> None:
        self._cleanup.close()

    @property
    def runner(self) -> ScratchRunner:
        with self._lock:
            if self.project.repository is None:
                raise NotSetUp("the project is not in a git repository")
            if self._runner is None:
                self._runner = self._cleanup.enter_context(
                    scratch_runner(self.project.repository, self.config.env)
                )
            return self._runner

    def run(self, check: Check, code: OtherCode) -> CheckResult:
        """Runs the check on this code, unless it already has. Raises NotSetUp or UsersCodeRan."""
        with self._lock:
            key = check.command, check.cwd, code
            if code in self._unusable:
                raise self._unusable[code]
            if key not in self._results:
                self._results[key] = self.run_again(check, code, fresh=code != self._holds)
            return self._results[key]

    def run_again(self, check: Check, code: OtherCode, fresh: bool = True) -> CheckResult:
        """As `run`, but whatever it showed before, and by default with nothing left of earlier runs."""
        with self._lock:
            self._on_start(f"{check.id} at {code.name}", check.command)
            if fresh:
                self._holds = None
                try:
                    self._check_out(code)
                except NotSetUp as error:
                    self._unusable[code] = error
                    raise
                self._holds = code
            try:
                return self._run(check.command, check.folder(self.project, self.runner.root), check.timeout)
            except NoSuchFolder as error:
                raise NotSetUp(*error.args) from error

    def _check_out(self, code: OtherCode) -> None:
        setup = self.config.setup
        installs = _INSTALLS.search(setup) is not None
        try:
            self.runner.check_out(code.commit, code.uncommitted, code.saved, libraries=not installs)
            if setup:
                outcome, _ = self._run(setup, self.runner.root, self.config.timeout)
                if outcome.exit_code != 0 and outcome.stopped is not Verdict.CANCELLED:
                    how = "timed out" if outcome.stopped else f"failed with exit {outcome.exit_code}"
                    raise NotSetUp(f"`setup` {how}")
            if installs:
                self.runner.add_libraries()
        except (GitError, OSError) as error:
            raise NotSetUp(f"cannot be checked out: {error}") from error

    def _run(self, command: str, cwd: Path, timeout: float) -> CheckResult:
        return CheckResult(
            *self.runner.run(
                run_check, command, cwd=cwd, timeout=timeout, cancel=self.cancel, on_output=self._on_output
            )
        )
