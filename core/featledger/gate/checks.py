"""Running and recording commands: the project check first, then an item's own."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import Event, Lock

from featledger.controls.grounds import weigh
from featledger.controls.last_good import Fault, LastGoodCode, keep_code
from featledger.controls.left_files import untracked_files
from featledger.controls.other_code import Check
from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.gate.attempt import Attempt
from featledger.gate.listener import Listener
from featledger.gate.repeats import passes_needed
from featledger.git.fingerprint import Code
from featledger.model.config import Config
from featledger.model.errors import StoreError
from featledger.model.grounds import NO_GROUNDS
from featledger.model.items import State, digest
from featledger.model.runs import PROJECT_CHECK, Cause, Verdict
from featledger.model.snapshot import Entry, Head
from featledger.model.text import name_some, one_line, plural
from featledger.project import Project
from featledger.store.artifacts import artifacts_of
from featledger.store.runs import Runs, new_log
from featledger.testsuites.check import run_check, without_folder
from featledger.testsuites.faults import PORT_IN_USE
from featledger.testsuites.folder import NoSuchFolder
from featledger.testsuites.results import CheckResult
from featledger.testsuites.served import servers_of

_DATA_SUFFIXES = {"", ".log", ".txt", ".json", ".png", ".jpg", ".pdf", ".csv", ".pyc", ".zip", ".md"}


class Checker:
    """Runs and records the commands of one verification. It never edits the ledger, and is thread-safe."""

    def __init__(
        self,
        project: Project,
        config: Config,
        head: Head,
        listener: Listener,
        cancel: Event,
        timeout: float | None,
        unattended: bool = False,
        side_by_side: bool = False,
        force: bool = False,
    ) -> None:
        self.project = project
        self.config = config
        self.head = head
        self.listener = listener
        self.cancel = cancel
        self.side_by_side = side_by_side
        self.force = force  # stored answers are not reused
        self._timeout = timeout
        self.unattended = unattended
        self.series = os.urandom(8).hex()  # all that one call settles is undone as one
        self._red_check: Attempt | None = None
        self._green_on: str | None = None
        self._checking, self._looking, self._counting = Lock(), Lock(), Lock()
        self._begun = self._ended = 0
        self._held: dict[str, Attempt] = {}  # by key
        project.remember_python(config)
        self._code = project.code(config)
        self._untracked = untracked_files(project).items()
        self._ran_on: dict[str, Code] = {}  # by fingerprint
        self.commit = project.commit_hint(head, config)
        self.servers = servers_of(config, project.root, cancel)
        self.scratch = Scratch(project, config, cancel, listener.started, listener.output, self.servers)
        self._last_good = LastGoodCode(self.scratch)
        self._kept: str | None = None  # the fingerprint of the code that was last saved

    def close(self) -> None:
        self.servers.close()
        self.scratch.close()

    def may_demote(self) -> bool:
        """Whether a failure may demote an item: not in an unattended run on uncommitted code."""
        return not (self.unattended and self.project.has_uncommitted_code(self.config))

    def timeout_of(self, entry: Entry) -> float:
        return self._timeout or entry.item.timeout or self.config.timeout

    def check_of(self, entry: Entry) -> Check:
        return Check(entry.id, entry.item.command or "", self.timeout_of(entry), entry.item.cwd)

    def folder_of(self, entry: Entry) -> Path | None:
        with suppress(NoSuchFolder):
            return self.check_of(entry).folder(self.project, self.project.root)
        return None

    def needs_servers(self, entry: Entry) -> bool:
        """Whether its command can, or the project check before it."""
        if self._red_check and self._red_check.cause is Cause.SERVER:
            return True
        return self.servers.needed_by(entry.item.command or "", self.folder_of(entry) or self.project.root)

    def failed_on(self, code: str, entries: Sequence[Entry]) -> set[str]:
        """The keys of those whose failures on this code mean that one pass is not enough."""
        with self.project.store.reading() as db:
            runs = self.project.runs(db)
            return {
                e.key for e in entries if passes_needed(runs.verdicts_on(code, e.key, e.item.spec_hash)) > 1
            }

    def try_items(self, alike: Sequence[Entry], merged: Attempt | None = None) -> Attempt:
        """Runs the command that these items share once, and records the run under the first of them.

        `merged` is what a merged run gave the command, and stands for that run.
        """
        if stopped := self.project_check():
            return stopped
        attempt = self._repeated(
            alike[0], self._adopt(alike[0], merged) if merged else self.run_item(alike[0])
        )
        # A failure meets its control after the retry. An error is retried only if the code may be at fault.
        return self._with_control(alike, attempt) if attempt.verdict is Verdict.ERROR else attempt

    def _repeated(self, entry: Entry, attempt: Attempt, excused: int = 0) -> Attempt:
        """Repeats a pass that follows failures on the same code, but for the `excused` latest."""
        if attempt.verdict is not Verdict.PASS:
            return attempt
        with self.project.store.reading() as db:
            earlier = self.project.runs(db).verdicts_on(attempt.code, entry.key, entry.item.spec_hash)
        needed = passes_needed(earlier[excused:])
        for passes in range(1, needed):
            with self.project.store.writing() as db:
                self.project.runs(db).discard(attempt.number or 0)
            attempt = self.run_item(entry)
            if attempt.verdict is Verdict.FAIL and not attempt.crowded:
                summary = f"passed {plural(passes, 'time')} after a failure, then {attempt.summary}"
                return replace(attempt, verdict=Verdict.FLAKY, summary=summary)
            if attempt.verdict is not Verdict.PASS:
                return attempt
        repeats = f" ({needed} times in a row, after failing on this code)" if needed > 1 else ""
        return replace(attempt, summary=attempt.summary + repeats)

    def _adopt(self, entry: Entry, attempt: Attempt) -> Attempt:
        """Records what a merged run gave an item's command as a run of the item's own."""
        item, settings = entry.item, self.config.spec_hash
        with self.project.store.writing() as db:
            number = self.project.runs(db).begin(
                entry.key,
                entry.id,
                item.spec_hash,
                item.command or "",
                attempt.code,
                settings,
                self.commit,
                attempt.log,
            )
            with suppress(OSError):
                attempt.log.write_text(attempt.log_text, errors="replace")
        return replace(attempt, number=number, log_text="")

    def needs_retry(self, alike: Sequence[Entry], attempt: Attempt) -> bool:
        at_stake = any(entry.state is State.PASSING for entry in alike)
        if attempt.verdict is Verdict.ERROR:
            return attempt.crowded and attempt.reason == PORT_IN_USE
        return attempt.verdict is Verdict.FAIL and (at_stake or attempt.crowded) and self.may_demote()

    def retry(self, alike: Sequence[Entry], failed: Attempt) -> Attempt:
        """Runs a failed command again, to tell a failure from a flake. Call it while nothing else runs."""
        retry = self.run_item(alike[0])
        if retry.verdict is not Verdict.PASS:
            retry = self._with_control(alike, retry)
            return replace(retry, confirmed=retry.verdict is Verdict.FAIL)
        if failed.crowded:
            retry = self._repeated(alike[0], retry, excused=1)
            return replace(retry, summary=f"{retry.summary} (alone, after failing beside other commands)")
        return replace(
            retry,
            verdict=Verdict.FLAKY,
            summary=f"failed ({failed.summary}), then passed",
            reason=failed.reason,
        )

    def _with_control(self, alike: Sequence[Entry], attempt: Attempt) -> Attempt:
        if not any(entry.state is State.PASSING for entry in alike):
            return attempt
        return self._against_last_good(self.check_of(alike[0]), [entry.key for entry in alike], attempt)

    def _against_last_good(self, check: Check, keys: Sequence[str], attempt: Attempt) -> Attempt:
        """The attempt as `fail` if the code is at fault, and as `error` if the machine is."""
        if attempt.failure is None or not self.may_demote():
            return attempt
        answer = self._last_good.answer(check, keys, attempt.failure, attempt.code)
        if answer is None:
            return attempt
        if self.cancel.is_set():
            return replace(attempt, verdict=Verdict.CANCELLED, summary="cancelled in its control", reason="")
        attempt = replace(attempt, control=answer.note)
        if answer.fault is Fault.MACHINE and attempt.verdict is Verdict.FAIL:
            summary = f"{attempt.summary}, {answer.contrast}"
            return replace(attempt, verdict=Verdict.ERROR, summary=summary, cause=Cause.MACHINE)
        if answer.fault is Fault.CODE and attempt.verdict is Verdict.ERROR:
            return replace(attempt, verdict=Verdict.FAIL, summary="no longer runs", cause=Cause.LOADING)
        return attempt

    def with_grounds(self, tried: Sequence[tuple[Entry, Attempt]]) -> list[tuple[Entry, Attempt]]:
        """Puts the passes and failures to their controls. A pass whose control is cancelled is no pass."""
        trials = {
            entry.key: Trial(
                entry,
                self.check_of(entry),
                self._code,
                attempt.verdict is Verdict.PASS,
                attempt.cause,
                seconds=attempt.seconds,
            )
            for entry, attempt in tried
            if attempt.verdict in (Verdict.PASS, Verdict.FAIL)
        }
        written = frozenset(name for name, _ in untracked_files(self.project).items() - self._untracked)
        found = dict(zip(trials, weigh(self.scratch, [*trials.values()], self.force, written), strict=True))
        # The controls read the user's files, which must still be those that the check ran on.
        now = self._look_at_code() if trials and self.scratch.seconds_preparing else self._code
        edited = cache(lambda code: self._ran_on[code].changed_in(now) if code != now.fingerprint else [])

        def weighed(key: str, attempt: Attempt) -> Attempt:
            passed = attempt.verdict is Verdict.PASS
            if passed and self.cancel.is_set():
                return replace(attempt, verdict=Verdict.CANCELLED, summary="cancelled in its control")
            if key in found and (changed := edited(attempt.code)):
                summary = f"{one_line(name_some(changed, 1))} changed before its controls had ended"
                return replace(attempt, verdict=Verdict.INCONCLUSIVE, summary=summary) if passed else attempt
            if (grounds := found.get(key, NO_GROUNDS)).leftovers:
                return replace(attempt, verdict=Verdict.EMPTY, summary=grounds.about_leftovers)
            return replace(attempt, grounds=grounds)

        return [(entry, weighed(entry.key, attempt)) for entry, attempt in tried]

    def hold_for_retry(self, attempt: Attempt, key: str) -> None:
        """Keeps a failure to save as its retry begins. As the item's last run, it would raise an alarm."""
        self._held[key] = attempt

    def save_held(self) -> None:
        """Saves the failures whose retry never began."""
        with suppress(StoreError):
            while self._held:
                key, attempt = self._held.popitem()
                self.save(attempt, key)

    def save(self, attempt: Attempt, key: str) -> None:
        with self.project.store.writing() as db:
            _finish(self.project.runs(db), attempt, key)

    def run_item(self, entry: Entry) -> Attempt:
        """Runs the item's command once, with no project check before it."""
        return self._run(entry.key, entry.item.spec_hash, self.check_of(entry))

    def project_check(self) -> Attempt | None:
        """Runs the project check, and returns its attempt if that stops items' commands from running.

        A green result is reused while the code is unchanged. A red one lasts for this call only,
        since its cause may lie outside the code, such as a database that was down.
        """
        with self._checking:
            command, code = self.config.check, self._code.fingerprint
            if command is None or self._red_check or code == self._green_on:
                return self._red_check
            stopped = self._check_unless_known(command)
            self._green_on = None if stopped else code
            return stopped and replace(stopped, number=None)

    def _check_unless_known(self, command: str) -> Attempt | None:
        spec_hash = digest(PROJECT_CHECK, command)
        with self.project.store.reading() as db:
            known = self.project.runs(db).last_on(self._code.fingerprint).get(spec_hash)
        if known and known.verdict == Verdict.PASS and not self.force:
            return None
        attempt = self._run_project_check(spec_hash, command)
        # A check that formats the code changes it once, and then no more.
        if attempt.verdict is Verdict.INCONCLUSIVE:
            attempt = self._run_project_check(spec_hash, command)
        if attempt.verdict in (Verdict.CHECK_FAILED, Verdict.ERROR):
            how = "could not run" if attempt.verdict is Verdict.ERROR else "is red"
            summary = f"the project check {how}: {attempt.summary}".removesuffix(": cannot run")
            self._red_check = attempt = replace(attempt, number=None, summary=summary)
        return None if attempt.verdict is Verdict.PASS else attempt

    def _run_project_check(self, spec_hash: str, command: str) -> Attempt:
        check = Check(PROJECT_CHECK, command, self._timeout or self.config.timeout, cwd=None)
        attempt = self._against_last_good(check, [PROJECT_CHECK], self._run(PROJECT_CHECK, spec_hash, check))
        if attempt.verdict not in (Verdict.CANCELLED, Verdict.INCONCLUSIVE, Verdict.ERROR):
            attempt = replace(
                attempt, verdict=Verdict.PASS if attempt.exited_cleanly else Verdict.CHECK_FAILED
            )
        self.save(attempt, PROJECT_CHECK)
        return attempt

    def _run(self, key: str, spec_hash: str, check: Check) -> Attempt:
        root, hear = self.project.root, self.listener.output

        def run(log: Path) -> CheckResult:
            try:
                cwd = check.folder(self.project, root)
            except NoSuchFolder as error:
                return without_folder(error)
            return run_check(
                check.command,
                cwd=cwd,
                root=root,
                timeout=check.timeout,
                log=log,
                cancel=self.cancel,
                on_output=hear,
                artifacts=artifacts_of(log),
                env=self.config.env,
                servers=self.servers,
            )

        return self.on_record(key, check.id, spec_hash, check.command, run)

    def on_record(
        self, key: str, id: str, spec_hash: str, command: str, run: Callable[[Path], CheckResult]
    ) -> Attempt:
        """Calls `run` with a new log, and records the run."""
        log, before = new_log(self.project.store.logs), self._code
        code = before.fingerprint
        self._ran_on[code] = before
        with self.project.store.writing() as db:
            runs = self.project.runs(db)
            if failed := self._held.get(key):
                _finish(runs, failed, key)
            number = runs.begin(key, id, spec_hash, command, code, self.config.spec_hash, self.commit, log)
        self._held.pop(key, None)
        self.listener.started(id, command)
        (outcome, judgement), crowded = self._watch_for_others(run, log)
        after = self._look_at_code()
        if outcome.stopped is None and (changed := before.changed_in(after)):
            names = one_line(name_some(changed, 1))
            writer = "the check or a server" if self.config.server else "the check"
            summary = f"{names} changed during the run. If {writer} writes it, add it to `ignore`"
            return Attempt(number, Verdict.INCONCLUSIVE, summary, outcome.seconds, log, code, code)
        clean = outcome.exit_code == 0 and judgement.verdict is not Verdict.FAIL
        verdict, summary = judgement.verdict, judgement.summary
        attempt = Attempt(number, verdict, summary, outcome.seconds, log, code, after.fingerprint, clean)
        if clean or verdict is Verdict.PASS:
            self._keep_code(before, after)
        # No control could tell which item a server's fault belongs to.
        for_control = verdict in (Verdict.FAIL, Verdict.ERROR) and judgement.cause is not Cause.SERVER
        failure = CheckResult(outcome, judgement) if for_control else None
        return replace(
            attempt, crowded=crowded, reason=judgement.reason, cause=judgement.cause, failure=failure
        )

    def _keep_code(self, before: Code, after: Code) -> None:
        with self._looking:
            if self._kept != before.fingerprint:
                keep_code(self.project, before, after)
                self._kept = before.fingerprint

    def _watch_for_others(self, run: Callable[[Path], CheckResult], log: Path) -> tuple[CheckResult, bool]:
        """Calls `run`, and returns its result and whether another run overlapped it."""
        with self._counting:
            self._begun += 1
            ended_before = self._ended
        result = run(log)
        with self._counting:
            self._ended += 1
            return result, self._begun - ended_before > 1

    def _look_at_code(self) -> Code:
        with self._looking:
            before, self._code = self._code, self.project.code(self.config)
            if self.config.server and _outdates_servers(before, self._code):
                self.servers.outdate()
            return self._code


def _outdates_servers(before: Code, after: Code) -> bool:
    """Whether the code changed. A new file counts only if it looks like code, since apps write their own."""
    if before.fingerprint.partition("+")[2] != after.fingerprint.partition("+")[2]:
        return True  # the environment, such as `.env`
    added = {Path(name).suffix for name in after.hashes.keys() - before.hashes.keys()} - _DATA_SUFFIXES
    return bool(before.changed_in(after) or (added and any(Path(n).suffix in added for n in before.hashes)))


def _finish(runs: Runs, attempt: Attempt, key: str) -> None:
    assert attempt.number is not None
    runs.finish(
        attempt.number,
        attempt.verdict,
        attempt.summary,
        attempt.seconds,
        attempt.code_after,
        attempt.reason,
        attempt.control,
    )
    runs.prune(key, attempt.number)
