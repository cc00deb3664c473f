"""Running commands on the record: the project check first, then an item's own."""

from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from featledger.model.config import Config
from featledger.model.items import State, digest
from featledger.model.runs import PROJECT_CHECK, Result, Verdict
from featledger.model.text import one_line
from featledger.model.view import Entry, Head
from featledger.runner import judge, run_command
from featledger.snapshot.project import Project
from featledger.store.runs import new_log


class Listener:
    """Hears a verification as it happens, on the thread that runs it."""

    def planned(self, total: int) -> None:
        """How many items this call will run."""

    def started(self, id: str, command: str) -> None:
        """`id` is PROJECT_CHECK for the project-wide check. A retry starts again."""

    def output(self, chunk: bytes) -> None:
        """Raw bytes from the command's terminal."""

    def finished(self, result: Result) -> None:
        """Once per item."""


@dataclass(frozen=True, slots=True)
class Trial:
    """A run that has ended, but whose verdict has not yet been saved or applied."""

    number: int
    verdict: Verdict
    summary: str
    seconds: float
    log: Path
    code_after: str
    exited_cleanly: bool = False
    confirmed: bool = False  # it failed twice, on code that may be held against it


class Checker:
    """One call's runs. It leaves the ledger alone."""

    def __init__(
        self,
        project: Project,
        config: Config,
        head: Head,
        listener: Listener,
        cancel: Event,
        timeout: float | None,
        unattended: bool = False,
    ) -> None:
        self.project = project
        self.config = config
        self.head = head
        self.listener = listener
        self.cancel = cancel
        self._timeout = timeout
        self._unattended = unattended
        self._red_check: Trial | None = None
        self._code = project.code(config)
        self.commit = project.commit_hint(head, config)

    def may_demote(self) -> bool:
        """Unasked, we do not hold an agent's half-done work against it."""
        return not (self._unattended and self.project.has_uncommitted_code(self.config))

    def try_item(self, entry: Entry) -> Trial:
        if stopped := self._project_check():
            number = self._begin(entry.key, entry.id, entry.item.exam, entry.item.command or "", stopped.log)
            return replace(stopped, number=number)
        trial = self._run_item(entry)
        if trial.verdict is not Verdict.FAIL or entry.state is not State.PASSING or not self.may_demote():
            return trial
        self.save(trial, entry.key)
        retry = self._run_item(entry)
        if retry.verdict is Verdict.PASS:
            return replace(retry, verdict=Verdict.FLAKY, summary=f"failed ({trial.summary}), then passed")
        return replace(retry, confirmed=retry.verdict is Verdict.FAIL)

    def save(self, trial: Trial, key: str) -> None:
        with self.project.store.writing() as db:
            runs = self.project.runs(db)
            runs.finish(trial.number, trial.verdict, trial.summary, trial.seconds, trial.code_after)
            runs.prune(key, trial.number)

    def _run_item(self, entry: Entry) -> Trial:
        assert entry.item.command is not None
        timeout = self._timeout or entry.item.timeout or self.config.timeout
        return self._run(entry.key, entry.id, entry.item.exam, entry.item.command, timeout)

    def _project_check(self) -> Trial | None:
        """What stops the item's command from running, if anything.

        A green result is reused while the code is unchanged. A red one lasts for this call only,
        since its cause may lie outside the code, such as a database that was down.
        """
        command = self.config.check
        if command is None or self._red_check:
            return self._red_check
        exam = digest(PROJECT_CHECK, command)
        with self.project.store.reading() as db:
            known = self.project.runs(db).last_on(self._code.fingerprint).get(exam)
        if known and known.verdict == Verdict.PASS:
            return None
        trial = self._run_project_check(exam, command)
        # A check that formats the code changes it once, and then no more.
        if trial.verdict is Verdict.INCONCLUSIVE:
            trial = self._run_project_check(exam, command)
        if trial.verdict is Verdict.CHECK_FAILED:
            self._red_check = trial = replace(trial, summary=f"the project check is red: {trial.summary}")
        return None if trial.verdict is Verdict.PASS else trial

    def _run_project_check(self, exam: str, command: str) -> Trial:
        trial = self._run(PROJECT_CHECK, PROJECT_CHECK, exam, command, self._timeout or self.config.timeout)
        if trial.verdict not in (Verdict.CANCELLED, Verdict.INCONCLUSIVE):
            trial = replace(trial, verdict=Verdict.PASS if trial.exited_cleanly else Verdict.CHECK_FAILED)
        self.save(trial, PROJECT_CHECK)
        return trial

    def _run(self, key: str, id: str, exam: str, command: str, timeout: float) -> Trial:
        log = new_log(self.project.store.logs)
        number = self._begin(key, id, exam, command, log)
        self.listener.started(id, command)
        outcome = run_command(
            command,
            cwd=self.project.root,
            timeout=timeout,
            log=log,
            cancel=self.cancel,
            on_output=self.listener.output,
        )
        before, self._code = self._code, self.project.code(self.config)
        judgement = judge(command, outcome, self.project.root)
        if outcome.stopped is None and (changed := before.changed_in(self._code)):
            names = one_line(changed[0]) + (f" and {len(changed) - 1} more" if len(changed) > 1 else "")
            summary = f"{names} changed during the run. If the check writes it, add it to `ignore`"
            return Trial(number, Verdict.INCONCLUSIVE, summary, outcome.seconds, log, before.fingerprint)
        clean = outcome.exit_code == 0 and judgement.verdict is not Verdict.FAIL
        return Trial(
            number, judgement.verdict, judgement.summary, outcome.seconds, log, self._code.fingerprint, clean
        )

    def _begin(self, key: str, id: str, exam: str, command: str, log: Path) -> int:
        with self.project.store.writing() as db:
            return self.project.runs(db).begin(
                key, id, exam, command, self._code.fingerprint, self.config.exam, self.commit, log
            )
