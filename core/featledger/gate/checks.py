"""Running and recording commands: the project check first, then an item's own."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Lock

from featledger.gate.repeats import passes_needed
from featledger.git.fingerprint import Code
from featledger.model.config import Config
from featledger.model.errors import StoreError
from featledger.model.items import State, digest
from featledger.model.runs import PROJECT_CHECK, Cause, Result, Verdict, with_reason
from featledger.model.snapshot import Entry, Head
from featledger.model.text import name_some, one_line, plural
from featledger.project import Project
from featledger.store.runs import Runs, new_log
from featledger.testsuites.check import CheckResult, run_check


class Listener:
    """Receives the progress of a verification, on the threads that run it."""

    def planned(self, total: int) -> None:
        """Reports how many items this call will run."""

    def estimated(self, seconds: float) -> None:
        """Reports how long the rest may take. Not called while there is nothing to go by."""

    def started(self, id: str, command: str) -> None:
        """Reports that a command or its retry began. `id` is an item's, PROJECT_CHECK or MERGED_RUN."""

    def output(self, chunk: bytes) -> None:
        """Reports raw bytes from the command's terminal. Not called where commands run side by side."""

    def finished(self, result: Result) -> None:
        """Reports an item's result, once per item."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """A run that has ended, but whose verdict has not yet been saved or applied."""

    number: int | None  # None where the item had no run of its own, so its record is still to be made
    verdict: Verdict
    summary: str
    seconds: float
    log: Path
    code: str
    code_after: str
    exited_cleanly: bool = False
    confirmed: bool = False  # it failed twice, on code that may be held against it
    log_text: str = ""  # to be written along with the record
    crowded: bool = False  # another command ran at the same time, and may have held what it needed
    reason: str = ""
    cause: Cause = Cause.NONE

    @property
    def line(self) -> str:
        return with_reason(self.summary, self.reason)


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
        self._code = project.code(config)
        self.commit = project.commit_hint(head, config)

    def may_demote(self) -> bool:
        """Whether a failure may demote an item: not in an unattended run on uncommitted code."""
        return not (self.unattended and self.project.has_uncommitted_code(self.config))

    def timeout_of(self, entry: Entry) -> float:
        return self._timeout or entry.item.timeout or self.config.timeout

    def try_items(self, alike: Sequence[Entry]) -> Attempt:
        """Runs the command that these items share once, and records the run under the first of them."""
        return self.project_check() or self._repeated(alike[0], self._run_item(alike[0]))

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
            attempt = self._run_item(entry)
            if attempt.verdict is Verdict.FAIL and not attempt.crowded:
                summary = f"passed {plural(passes, 'time')} after a failure, then {attempt.summary}"
                return replace(attempt, verdict=Verdict.FLAKY, summary=summary)
            if attempt.verdict is not Verdict.PASS:
                return attempt
        repeats = f" ({needed} times in a row, after failing on this code)" if needed > 1 else ""
        return replace(attempt, summary=attempt.summary + repeats)

    def needs_retry(self, alike: Sequence[Entry], attempt: Attempt) -> bool:
        at_stake = any(entry.state is State.PASSING for entry in alike)
        return attempt.verdict is Verdict.FAIL and (at_stake or attempt.crowded) and self.may_demote()

    def retry(self, entry: Entry, failed: Attempt) -> Attempt:
        """Runs a failed command again, to tell a failure from a flake. Call it while nothing else runs."""
        retry = self._run_item(entry)
        if retry.verdict is not Verdict.PASS:
            return replace(retry, confirmed=retry.verdict is Verdict.FAIL)
        if failed.crowded:
            retry = self._repeated(entry, retry, excused=1)
            return replace(retry, summary=f"{retry.summary} (alone, after failing beside other commands)")
        return replace(
            retry,
            verdict=Verdict.FLAKY,
            summary=f"failed ({failed.summary}), then passed",
            reason=failed.reason,
        )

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

    def _run_item(self, entry: Entry) -> Attempt:
        assert entry.item.command is not None
        return self._run(
            entry.key, entry.id, entry.item.spec_hash, entry.item.command, self.timeout_of(entry)
        )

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
        if attempt.verdict is Verdict.CHECK_FAILED:
            summary = f"the project check is red: {attempt.summary}"
            self._red_check = attempt = replace(attempt, number=None, summary=summary)
        return None if attempt.verdict is Verdict.PASS else attempt

    def _run_project_check(self, spec_hash: str, command: str) -> Attempt:
        attempt = self._run(
            PROJECT_CHECK, PROJECT_CHECK, spec_hash, command, self._timeout or self.config.timeout
        )
        if attempt.verdict not in (Verdict.CANCELLED, Verdict.INCONCLUSIVE):
            attempt = replace(
                attempt, verdict=Verdict.PASS if attempt.exited_cleanly else Verdict.CHECK_FAILED
            )
        self.save(attempt, PROJECT_CHECK)
        return attempt

    def _run(self, key: str, id: str, spec_hash: str, command: str, timeout: float) -> Attempt:
        root, hear = self.project.root, self.listener.output

        def run(log: Path) -> CheckResult:
            return run_check(
                command, cwd=root, root=root, timeout=timeout, log=log, cancel=self.cancel, on_output=hear
            )

        return self.on_record(key, id, spec_hash, command, run)

    def on_record(
        self, key: str, id: str, spec_hash: str, command: str, run: Callable[[Path], CheckResult]
    ) -> Attempt:
        """Calls `run` with a new log, and records the run."""
        log, before = new_log(self.project.store.logs), self._code
        code = before.fingerprint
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
            summary = f"{names} changed during the run. If the check writes it, add it to `ignore`"
            return Attempt(number, Verdict.INCONCLUSIVE, summary, outcome.seconds, log, code, code)
        clean = outcome.exit_code == 0 and judgement.verdict is not Verdict.FAIL
        verdict, summary = judgement.verdict, judgement.summary
        attempt = Attempt(number, verdict, summary, outcome.seconds, log, code, after.fingerprint, clean)
        return replace(attempt, crowded=crowded, reason=judgement.reason, cause=judgement.cause)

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
            self._code = self.project.code(self.config)
            return self._code


def _finish(runs: Runs, attempt: Attempt, key: str) -> None:
    assert attempt.number is not None
    runs.finish(
        attempt.number, attempt.verdict, attempt.summary, attempt.seconds, attempt.code_after, attempt.reason
    )
    runs.prune(key, attempt.number)
