"""The one trial of a project's test runners before anything else, and setting up what they lack."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.gate.dry_run import TRIAL
from featledger.gate.listener import Listener
from featledger.gate.transaction import require_writable
from featledger.model.runs import Cause, Verdict
from featledger.model.text import name_some
from featledger.process.command import run_command
from featledger.process.temporary import temporary_folder
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.source.trees import Sources
from featledger.testsuites.cases import File, in_folder
from featledger.testsuites.check import run_check
from featledger.testsuites.habits import Way
from featledger.testsuites.installs import setup_command, would_install
from featledger.testsuites.listings import Ids
from featledger.testsuites.reports import LIST_VARIABLE
from featledger.testsuites.results import Judgement, Status
from featledger.testsuites.runner import all_runners
from featledger.testsuites.served import placeholders
from featledger.testsuites.suite import Suite

_CANCELLED = "Cancelled."


class Readiness(NamedTuple):
    ok: bool
    launcher: str = ""  # how the commands start
    message: str = ""  # what is wrong. With `ok`, it is about a part of the tests
    setup_command: str = ""  # to offer; it runs only on consent
    stuck: Mapping[str, str] = {}  # the test files whose runner does not start, each with the reason


class _Attempt(NamedTuple):
    way: Way
    files: Sequence[File]  # as that way runs them
    judgement: Judgement
    listed: dict[File, Ids]
    broken: list[File]  # those that did not load

    @property
    def works(self) -> bool:
        return len(self.broken) < len(self.files)

    @property
    def stopped(self) -> bool:
        return self.judgement.verdict in (Verdict.TIMEOUT, Verdict.CANCELLED)


def try_runner(
    project: Project, *, listener: Listener | None = None, cancel: Event | None = None
) -> Readiness:
    """Tries each of the project's runners. A later `Suite` has the way that worked, and its tests."""
    require_writable(project)
    if _awaits_review(project):
        return Readiness(False, message="`test_command` waits for review. Run `featledger accept config`.")
    trial = _Trial(project, listener or Listener(), cancel or Event())
    if not (groups := trial.suite.located()):
        return Readiness(False, message="Found no tests in this project.")
    answers = [trial.settle(files) for files in groups]
    if trial.cancel.is_set():
        return Readiness(False, message=_CANCELLED)
    ready = [answer for answer in answers if answer.ok]
    setups = dict.fromkeys(answer.setup_command for answer in answers if answer.setup_command)
    return Readiness(
        bool(ready),
        (ready or answers)[0].launcher,
        " ".join(dict.fromkeys(answer.message for answer in answers if answer.message)),
        " && ".join(f"({each})" if len(setups) > 1 and each.startswith("cd ") else each for each in setups),
        {
            file.name: answer.message
            for files, answer in zip(groups, answers, strict=True)
            for file in files
            if not answer.ok
        },
    )


def run_setup(
    project: Project, command: str, *, listener: Listener | None = None, cancel: Event | None = None
) -> Readiness:
    """Runs the `setup_command` that a person agreed to, and tries the runner again."""
    require_writable(project)
    config, listener = project.read_config(), listener or Listener()
    listener.started(TRIAL, command)
    with temporary_folder() as logs:
        outcome = run_command(
            command,
            cwd=project.root,
            timeout=config.timeout,
            log=Path(logs, "log"),
            cancel=cancel or Event(),
            on_output=listener.output,
            env=config.env,
        )
    if outcome.stopped is Verdict.CANCELLED:
        return Readiness(False, message=_CANCELLED)
    if outcome.exit_code != 0:
        why = "timed out" if outcome.stopped else f"failed with exit {outcome.exit_code}"
        return Readiness(False, message=f"`{command}` {why}. Run it yourself to see why.")
    return try_runner(project, listener=listener, cancel=cancel)


def _awaits_review(project: Project) -> bool:
    return bool(project.read_config().test_command) and not take_snapshot(project).config_accepted


class _Trial:
    def __init__(self, project: Project, listener: Listener, cancel: Event) -> None:
        self._sources = Sources(project, project.read_config())
        self._listener, self.cancel = listener, cancel
        self.suite = Suite(self._sources)

    def settle(self, located: Sequence[File]) -> Readiness:
        """Finds the way in which the most of these files load, and keeps it with what the runner listed."""
        attempts: list[_Attempt] = []
        for way in self.suite.habits.ways_to_try(located[0]):
            if partial := next((each for each in reversed(attempts) if each.works), None):
                # Another way is first tried on what did not load, which is cheaper than listing it all.
                names = {file.name for file in partial.broken}
                retried = self._attempt([file for file in located if file.name in names], way, whole=False)
                if not retried.works:
                    continue
            attempts.append(attempt := self._attempt(located, way))
            # Where some load, only a launcher that cannot see the project's own code is worth replacing.
            is_settled = attempt.works and not (attempt.broken and all_runners()[located[0].runner].family)
            if attempt.stopped or is_settled:
                break
        best = min(attempts, key=lambda each: len(each.broken))
        launcher, first = in_folder(*best.way), best.files[0]
        if not best.works and attempts[-1].stopped:
            last = attempts[-1]
            hint = "Find the test that hangs, or raise `timeout` in .featledger.toml."
            return Readiness(False, launcher, f"`{in_folder(*last.way)}` {last.judgement.summary}. {hint}")
        why = (best.judgement.reason or best.judgement.summary).rstrip(".")
        setup = ""
        if best.judgement.verdict is Verdict.ERROR:
            setup = self._sources.config.setup or setup_command(self._sources, first, why)
        if not best.works:
            is_part = len(located) < len(self.suite.files)
            what = name_some([file.name for file in located], 1) if is_part else "the tests"
            return Readiness(False, launcher, f"`{launcher}` cannot run {what}: {why}.", setup)
        self.suite.habits.remember(located[0], best.way)
        self.suite.listings.remember(best.listed)
        if best.broken:
            count = f"{len(best.broken)} of {len(best.files)} test files cannot be loaded"
            return Readiness(True, launcher, f"{count}: {why}.", setup)
        return Readiness(True, launcher)

    def _attempt(self, located: Sequence[File], way: Way, *, whole: bool = True) -> _Attempt:
        files = [replace(file, folder=way.folder, launch=way.launch) for file in located]
        for file in files:
            file.cases = [replace(case, file=file) for case in file.cases]
        if would_install(self._sources, files[0]):
            missing = Judgement(Verdict.ERROR, "cannot run", "its packages are not installed", Cause.MACHINE)
            return _Attempt(way, files, missing, {}, files)
        runner = all_runners()[files[0].runner]
        alive = [file for file in files if not self.suite.listings.is_dead(file)]
        smallest = min(alive or files, key=lambda file: sum(len(case.body) for case in file.cases))
        new = [file for file in files if not self.suite.listings.is_current(file)]
        asked = runner.worth_listing(new) or [smallest]
        scope = self.suite.habits.scope(files[0]) if whole and len(asked) == len(files) else None
        if command := runner.listing(asked, scope):
            judgement = self._run(way.folder, command, {LIST_VARIABLE: "1"})
            if judgement.tests:
                listed, broken = self._read(judgement, asked)
                is_any = len(asked) < len(files) or any(listed.values())
                return _Attempt(way, files, judgement, listed, broken if is_any or not broken else files)
            if (attempt := _Attempt(way, files, judgement, {}, files)).stopped:
                return attempt
        # One broken file may have ended the listing. The test that is tried instead need not pass.
        judgement = self._run(way.folder, runner.sample(smallest, files), {})
        ran = any(test.status is not Status.ERROR for test in judgement.tests)
        works = judgement.verdict in (Verdict.PASS, Verdict.EMPTY, Verdict.FLAKY) or (
            judgement.verdict is Verdict.FAIL and (ran or not runner.family)
        )
        return _Attempt(way, files, judgement, {}, [] if works else files)

    def _read(self, judgement: Judgement, asked: Sequence[File]) -> tuple[dict[File, Ids], list[File]]:
        ids: dict[str, list[str]] = {}
        failed = set()
        for test in judgement.tests:
            ids.setdefault(path := os.path.realpath(test.file), []).append(test.id)
            if test.status in (Status.ERROR, Status.FAILED):
                failed.add(path)
        paths = {file: os.path.realpath(self._sources.root / file.run_name) for file in asked}
        broken = [file for file, path in paths.items() if path in failed]
        # pytest runs a file that it is given, even one that its settings leave out.
        is_final = failed <= set(paths.values()) and not all_runners()[asked[0].runner].family
        listed: dict[File, Ids] = {
            file: [id for id in ids.get(path, ()) if id] or ([] if is_final and path not in ids else None)
            for file, path in paths.items()
            if file not in broken
        }
        return listed, broken if broken or any(listed.values()) or not failed else list(asked)

    def _run(self, folder: str, command: str, env: dict[str, str]) -> Judgement:
        command, config = in_folder(folder, command), self._sources.config
        self._listener.started(TRIAL, command)
        with temporary_folder() as logs:
            return run_check(
                command,
                cwd=self._sources.root,
                root=self._sources.root,
                timeout=config.timeout,
                log=Path(logs, "log"),
                cancel=self.cancel,
                on_output=self._listener.output,
                env=config.env | placeholders(config) | env,
            ).judgement
