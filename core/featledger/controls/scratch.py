"""Running checks on other code. Every control of one verification shares one scratch checkout."""

import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from threading import Event, RLock

from featledger.controls.opening import Browser, Opening, browser_folder, opening_of
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.proxy import Exchange, Traffic, proxy
from featledger.controls.running_app import running_app
from featledger.git.fingerprint import signature
from featledger.git.scratch.runner import ScratchRunner, UsersCodeRan, scratch_runner
from featledger.model.config import Config
from featledger.model.errors import GitError, ServerDown
from featledger.model.runs import Cause, Verdict
from featledger.process.command import Outcome
from featledger.process.listeners import server_started_in
from featledger.project import Project
from featledger.servers.running import Servers
from featledger.testsuites.batch.merger import Invocation
from featledger.testsuites.batch.run import run_checks
from featledger.testsuites.check import run_check
from featledger.testsuites.folder import NoSuchFolder
from featledger.testsuites.results import CheckResult, Judgement
from featledger.testsuites.served import servers_of

# Such a setup brings its own libraries, and links to others would be in its way.
_INSTALLS = re.compile(r"\b(?:install|ci|npm i|pnpm i|bun i|venv|virtualenv)\b(?!/)|\byarn *(?:$|[;&]|--)")

_CANCELLED = CheckResult(Outcome(None, Verdict.CANCELLED, 0.0, ""), Judgement(Verdict.CANCELLED, "cancelled"))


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
        rival: Servers | None = None,  # those of the user's tree, which may hold the same fixed port
        source: Project | None = None,  # whose files and libraries to take, if `project` is a copy of it
    ) -> None:
        self.project, self.config, self.cancel = project, config, cancel
        self._on_start, self._on_output = on_start, on_output
        self.lock, self._cleanup = RLock(), ExitStack()
        self._source = source or project
        self.written: dict[str, bytes] = {}  # files that the source lacks, and every checkout gets
        self.made: frozenset[str] = frozenset()  # untracked files that are the output of checks, and no code
        self.seconds_preparing = 0.0  # spent on checking out and on `setup`
        self._headings: Counter[str] = Counter()
        self._announced = ""
        self._runner: ScratchRunner | None = None
        self._servers: Servers | None = None
        self._rival = rival
        self.ports: set[int] = set()  # of the servers that have run the checkout's code
        self._holds: OtherCode | None = None
        self._traffic = Traffic()
        self._requests: dict[tuple[str, str | None, OtherCode], list[Exchange]] = {}
        self._openings: dict[tuple[OtherCode, Path | None], dict[str, Opening] | None] = {}
        self._unusable: dict[OtherCode, NotSetUp] = {}
        self._results: dict[tuple[str, str | None, OtherCode], CheckResult] = {}

    def close(self) -> None:
        self._cleanup.close()

    @property
    def is_of_users_tree(self) -> bool:
        return self._source is self.project

    @property
    def runner(self) -> ScratchRunner:
        with self.lock:
            if self._source.repository is None:
                raise NotSetUp("the project is not in a git repository")
            if self._runner is None:
                self._runner = self._cleanup.enter_context(
                    scratch_runner(self._source.repository, self.config.env, self.cancel)
                )
                self._servers = self._cleanup.enter_context(self._own_servers(self._runner))
            return self._runner

    def _own_servers(self, runner: ScratchRunner) -> Servers:
        moved = tuple(
            replace(each, start=runner.command(each.start), reset=runner.command(each.reset))
            for each in self.config.server
        )
        servers = servers_of(replace(self.config, server=moved), runner.root, self.cancel, runner.environment)
        servers.rival = self._rival
        return servers

    def _after_a_run(self, spoiled: bool) -> None:
        """Ends servers that are in the way of the user's tree, or that may hold some of its code."""
        if self._servers:
            self.ports |= self._servers.ports
            if spoiled or (self._servers.ports and self._servers.has_fixed_port):
                self._servers.close()

    def todays_code(self) -> OtherCode:
        """HEAD with the uncommitted changes. Use `_replace` to add `files` and a `label`."""
        repository = self.project.repository
        with suppress(GitError):
            if repository:
                left_out = {self.project.name, *self.made}
                changed = tuple(name for name in repository.uncommitted() if name not in left_out)
                edition = hash(tuple(_signature(repository.root / name) for name in changed))
                return OtherCode(repository.head().commit or "", uncommitted=changed, edition=edition)
        return OtherCode("")

    @contextmanager
    def serving(self) -> Iterator[dict[str, str]]:
        """The servers' variables, for work on the code that it holds. Raises ServerDown."""
        with self.lock:
            try:
                yield self._servers.reset() if self._servers else {}
            finally:
                self._holds = None
                self._after_a_run(spoiled=True)

    def run(self, check: Check, code: OtherCode) -> CheckResult:
        """Runs the check on this code, unless it already has. Raises NotSetUp or UsersCodeRan."""
        with self.lock:
            key = check.command, check.cwd, code.content
            if code.content in self._unusable:
                raise self._unusable[code.content]
            if key not in self._results:
                self._results[key] = self.run_again(check, code, fresh=code.content != self._holds)
            return self._results[key]

    def run_again(
        self, check: Check, code: OtherCode, fresh: bool = True, artifacts: Path | None = None
    ) -> CheckResult:
        """As `run`, but whatever it showed before, and by default with nothing left of earlier runs."""
        with self.lock:
            self._on_start(code.title([check.id]), check.command)
            try:
                if fresh:
                    self.hold(code.content)
                cwd = check.folder(self.project, self.runner.root)
                return self._run(check.command, cwd, check.timeout, self._servers, artifacts)
            except NoSuchFolder as error:
                raise NotSetUp(*error.args) from error
            except NotSetUp:
                if self.cancel.is_set():
                    return _CANCELLED
                raise

    def run_each(self, checks: Iterable[Check], code: OtherCode) -> dict[Check, CheckResult | None]:
        """Runs the checks on this code in as few runs as can be, but for those that it already has.

        None stands for a control that shows nothing: it was not set up, ran the user's code, was cancelled,
        or passed where a running app may have answered for the code.
        """
        content = code.content
        with self.lock:
            keys = {check: (check.command, check.cwd, content) for check in checks}
            new = {key: check for check, key in keys.items() if key not in self._results}
            if new and content not in self._unusable and not self.cancel.is_set():
                with suppress(NotSetUp):
                    for check, result in self._run_together(list(new.values()), code):
                        self._results[keys[check]] = result
            results = {check: self._results.get(key) for check, key in keys.items()}
        own_server = cache(server_started_in)  # it looks at every process

        def shows_something(check: Check, result: CheckResult) -> bool:
            if result.judgement.verdict is not Verdict.PASS:
                return result.judgement.verdict is not Verdict.CANCELLED
            text = result.outcome.text
            return not running_app(
                self.project.root, check.command, self.config.env, text, own_server, self.ports
            )

        return {
            check: each if each and shows_something(check, each) else None for check, each in results.items()
        }

    def forget(self, checks: Iterable[Check], code: OtherCode) -> None:
        """Lets these checks run again on this code, with servers that hold nothing of earlier runs."""
        for check in checks:
            self._results.pop((check.command, check.cwd, code.content), None)
        self._after_a_run(spoiled=True)

    def is_served(self, check: Check) -> bool:
        """Whether the check gets servers of ours."""
        servers = servers_of(self.config, self.project.root, self.cancel)
        with suppress(NoSuchFolder):
            return servers.needed_by(check.command, check.folder(self.project, self.project.root))
        return False

    def loses_the_app(self, check: Check, code: OtherCode, is_older: bool) -> bool:
        """Whether the check's servers start on this code, but not with what opening them gives today."""
        if not self.is_served(check):
            return False
        with self.lock:
            today = self._opening(check, self.todays_code(), {})
            other = today and self._opening(check, code.content, today)
        if not (today and other):
            return False
        return not all(today[name].is_kept_by(other[name], is_older) for name in today)

    def _opening(
        self, check: Check, code: OtherCode, today: Mapping[str, Opening]
    ) -> dict[str, Opening] | None:
        """By server. None if they do not start. They stay up for the checks that follow."""
        with suppress(NotSetUp, NoSuchFolder, ServerDown):
            runner, below = self.runner, browser_folder(check.command)
            folder = None if below is None else check.folder(self.project, runner.root) / below
            if (key := (code, folder)) not in self._openings and not self.cancel.is_set():
                self._openings[key] = None
                if code != self._holds:
                    self.hold(code)
                assert self._servers
                self._servers.on_damaged_code = bool(today)
                self._servers.reset()
                browser = Browser(folder, runner.environment, self.cancel) if folder else None
                self._openings[key] = {
                    name: opening_of(address, browser, today.get(name))
                    for name, address in self._servers.sites.items()
                }
                self._after_a_run(spoiled=False)
            return self._openings.get(key)
        return None

    def requests_of(self, check: Check, code: OtherCode) -> list[Exchange] | None:
        """The requests that the check makes as it passes on this `proxied` code. None if it does not pass."""
        requests = self.traffic_of(check, code)
        result = self._results.get((check.command, check.cwd, code.content))
        return requests if result and result.judgement.verdict is Verdict.PASS else None

    def traffic_of(self, check: Check, code: OtherCode) -> list[Exchange]:
        """As `requests_of`, but however it ends."""
        self.run_each([check], code)
        return self._requests.get((check.command, check.cwd, code.content), [])

    def _run_proxied(self, check: Check, code: OtherCode) -> Iterator[tuple[Check, CheckResult]]:
        """Alone, so that the requests are its own. A breakage that it never met shows nothing."""
        root, servers, unbroken = self.runner.root, self._servers, code.content._replace(breakage=None)
        assert servers
        self._announced = ""
        self._announce(code, [check], check.command)
        self._traffic.begin(None)
        self._traffic.watched = code.watched
        # What an earlier run saved would stand in for what the broken request no longer saves.
        if self._holds != unbroken or not servers.has_reset:
            self.hold(unbroken)
        with suppress(ServerDown, NoSuchFolder, UsersCodeRan):
            servers.environment()  # what the servers ask of each other as they start is not the check's
            self._traffic.begin(code.breakage)
            result = self._run(check.command, check.folder(self.project, root), check.timeout, servers)
            self._requests[check.command, check.cwd, code.content] = list(self._traffic.exchanges)
            if self._traffic.broke or not code.breakage:
                yield check, result

    def _run_together(self, checks: Sequence[Check], code: OtherCode) -> Iterator[tuple[Check, CheckResult]]:
        if code.proxied:
            for check in checks:
                yield from self._run_proxied(check, code)
            return
        self._announced = ""
        self._announce(
            code, checks, checks[0].command + " …" * (len(checks) > 1)
        )  # checking out takes time too
        if code.content != self._holds:
            self.hold(code.content)
        runner = self.runner
        by_folder: dict[Path, dict[Invocation, Check]] = defaultdict(dict)
        for number, check in enumerate(checks):
            with suppress(NoSuchFolder):
                each = Invocation(runner.command(check.command), check.timeout, runner.log(number))
                by_folder[check.folder(self.project, runner.root)][each] = check
        for cwd, members in by_folder.items():
            results = dict(self._run_in(cwd, members, code, self._servers))
            if self._servers and self._servers.down and self._servers.down.exited:
                # This code has no server to give. A check that passes all the same is hollow.
                failed = {check for check, each in results.items() if each.judgement.cause is Cause.SERVER}
                left = {each: check for each, check in members.items() if check in failed}
                again = self._run_in(cwd, left, code, None, self._servers.dead_ends)
                results |= {check: each for check, each in again if each.judgement.verdict is Verdict.PASS}
            yield from results.items()

    def _run_in(
        self,
        cwd: Path,
        members: dict[Invocation, Check],
        code: OtherCode,
        servers: Servers | None,
        urls: Mapping[str, str] = {},
    ) -> Iterator[tuple[Check, CheckResult]]:
        runner, spoiled = self.runner, False

        def on_start(alone: Invocation | None, command: str) -> None:
            nonlocal spoiled
            spoiled = False
            runner.users_code_that_ran("")
            checks = [members[alone]] if alone else list(members.values())
            self._announce(code, checks, checks[0].command if alone else command)

        for each, result in run_checks(
            list(members),
            cwd=cwd,
            root=runner.root,
            cancel=self.cancel,
            on_output=self._on_output,
            on_start=on_start,
            env={**runner.environment, **urls},
            servers=servers,
        ):
            # One report serves a whole merged run, and does not say which of its checks is meant.
            spoiled = spoiled or runner.users_code_that_ran("") is not None
            if not (spoiled or runner.users_code_that_ran(result.outcome.text)):
                yield members[each], result
            else:
                self._after_a_run(spoiled=True)
        self._after_a_run(spoiled=False)

    def _announce(self, code: OtherCode, checks: Sequence[Check], command: str) -> None:
        """Starts a new heading in the panel. A repeated one is numbered, or it would read as a retry."""
        if (title := code.title([check.id for check in checks])) != self._announced:
            self._announced = title
            self._headings[title] += 1
            self._on_start(f"{title} ({count})" if (count := self._headings[title]) > 1 else title, command)

    def hold(self, code: OtherCode) -> None:
        """Makes the checkout hold this code, and nothing of earlier runs. Raises NotSetUp."""
        if code in self._unusable:
            raise self._unusable[code]
        self._holds, began = None, time.monotonic()
        if self._servers:
            self._servers.close()
            self._servers.front = partial(proxy, self._traffic) if code.proxied else None
        try:
            self._check_out(code)
            if self._servers:
                self._servers.on_damaged_code = bool(code.files)
        except NotSetUp as error:
            self._unusable[code] = error
            raise
        finally:
            self.seconds_preparing += time.monotonic() - began
        self._holds = code

    def _check_out(self, code: OtherCode) -> None:
        setup = self.config.setup
        installs = _INSTALLS.search(setup) is not None
        try:
            self.runner.check_out(code.commit, code.uncommitted, code.saved, libraries=not installs)
            self.runner.write({**self.written, **dict(code.files)})
            if setup:
                outcome, _ = self._run(setup, self.runner.root, self.config.timeout)
                if outcome.exit_code != 0 and outcome.stopped is not Verdict.CANCELLED:
                    how = "timed out" if outcome.stopped else f"failed with exit {outcome.exit_code}"
                    raise NotSetUp(f"`setup` {how}")
            if installs:
                self.runner.add_libraries()
            self.runner.copy_ignored(code.leftovers)
        except (GitError, OSError) as error:
            raise NotSetUp(f"cannot be checked out: {error}") from error

    def _run(
        self,
        command: str,
        cwd: Path,
        timeout: float,
        servers: Servers | None = None,
        artifacts: Path | None = None,
    ) -> CheckResult:
        run, spoiled = partial(run_check, servers=servers, artifacts=artifacts), True
        try:
            ran = self.runner.run(
                run, command, cwd=cwd, timeout=timeout, cancel=self.cancel, on_output=self._on_output
            )
            spoiled = False
        finally:
            self._after_a_run(spoiled)
        return CheckResult(*ran)


def _signature(path: Path) -> str:
    with suppress(OSError):
        return signature(os.lstat(path))
    return ""
