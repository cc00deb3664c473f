"""Running one item's check at any commit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from featledger.blame.checkout import Checkout
from featledger.blame.environment import Borrowed
from featledger.blame.isolation import Isolation
from featledger.gate.checks import Listener
from featledger.git.repository import Repository
from featledger.model.errors import GitError
from featledger.model.runs import Result, Verdict
from featledger.process.command import run_command
from featledger.testsuites.verdict import Judgement, judge


class Cancelled(Exception):
    pass


class UsersCodeRan(Exception):
    """Its argument is the file."""


@dataclass(frozen=True, slots=True)
class Check:
    key: str
    id: str
    command: str
    timeout: float


class Trials:
    def __init__(
        self, repository: Repository, scratch: Path, check: Check, listener: Listener, cancel: Event
    ) -> None:
        self._check = check
        self._listener = listener
        self._cancel = cancel
        self._log = scratch / "run.log"
        self._checkout = Checkout(repository, scratch / "checkout")
        self._isolation = Isolation(repository.root, self._checkout.root, scratch)
        self.borrowed = Borrowed(self._checkout, self._isolation.relocate)

    def run(self, commit: str, uncommitted: Sequence[str] = ()) -> Judgement:
        if self._cancel.is_set():
            raise Cancelled
        label = f"{self._check.id} at {commit[:7]}" + (" with uncommitted changes" if uncommitted else "")
        self._listener.started(label, self._check.command)
        judgement = self._judge(commit, uncommitted)
        self._listener.finished(Result(self._check.key, label, judgement.verdict, judgement.summary))
        return judgement

    def _judge(self, commit: str, uncommitted: Sequence[str]) -> Judgement:
        try:
            self._checkout.switch(commit)
            self._checkout.copy_in(uncommitted)
            self.borrowed.lay()
            self._lay_submodules(self._checkout)
        except (GitError, OSError) as error:
            return Judgement(Verdict.ERROR, f"cannot be checked out: {error}")
        command = self._isolation.command(self._check.command)
        outcome = run_command(
            command,
            cwd=self._checkout.root,
            timeout=self._check.timeout,
            log=self._log,
            cancel=self._cancel,
            on_output=self._listener.output,
            env=self._isolation.environment,
        )
        if outcome.stopped is Verdict.CANCELLED:
            raise Cancelled
        if file := self._isolation.users_code_that_ran(outcome.text):
            raise UsersCodeRan(file)
        return judge(command, outcome, self._checkout.root)

    def _lay_submodules(self, checkout: Checkout) -> None:
        for submodule in checkout.submodules:
            Borrowed(submodule, self._isolation.relocate).lay()
            self._lay_submodules(submodule)
