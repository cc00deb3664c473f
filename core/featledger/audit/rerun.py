"""Running the passing items' commands again, as the base has them, with no record kept."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.audit.findings import grouped
from featledger.controls.other_code import Check
from featledger.gate.listener import Listener
from featledger.model.config import Config
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.items import Item, State
from featledger.model.runs import MERGED_RUN, PROJECT_CHECK, Cause, Result, Verdict
from featledger.model.text import plural, shorten
from featledger.process.command import Outcome
from featledger.process.temporary import temporary_folder
from featledger.servers.running import Servers
from featledger.testsuites.batch.merger import Invocation
from featledger.testsuites.batch.run import run_checks
from featledger.testsuites.check import run_check, without_folder
from featledger.testsuites.folder import NoSuchFolder, check_folder
from featledger.testsuites.results import CheckResult, Judgement
from featledger.testsuites.served import servers_of


@dataclass(frozen=True, slots=True)
class Rerun:
    listener: Listener
    cancel: Event
    timeout: float | None = None
    batch: bool = True


class _Due(NamedTuple):
    item: Item
    command: str
    timeout: float
    cwd: str


def rerun(
    root: Path, home: Path, items: Sequence[Item], at_base: Mapping[int, Item], config: Config, how: Rerun
) -> tuple[list[Finding], list[Result], dict[int, Check]]:
    """Runs each passing item's command. Last comes each check that passed, by its item's position.

    `home` is the ledger's sub-project. `at_base` holds the base's version of each item, by position.
    """
    due, unbound, own = [], [], []
    for item in (item for item in items if item.state is State.PASSING):
        base = at_base.get(item.position)
        standard = base if base and base.command else item
        if standard.command is None:
            unbound.append(item)
            continue
        own += [] if standard is base else [item]
        timeout = how.timeout or standard.timeout or config.timeout
        due.append(_Due(item, standard.command, timeout, standard.cwd))
    with temporary_folder() as folder, servers_of(config, root, how.cancel) as servers:
        runs = _Runs(root, home, config.env, servers, folder, how)
        findings = list(runs.all(due, config))
    advice = "Read these commands: the branch wrote them."
    findings += grouped(FindingKind.OWN_COMMAND, "No command at the base, so its own is used", own, advice)
    what = f"{plural(len(unbound), 'passing item')} with no command to rerun"
    findings += grouped(FindingKind.NO_COMMAND, what, unbound, "Bind a test to each.")
    return findings, runs.results, runs.passed


class _Runs:
    def __init__(
        self, root: Path, home: Path, env: Mapping[str, str], servers: Servers, scratch: Path, how: Rerun
    ) -> None:
        self._root, self._home, self._env, self._how = root, home, env, how
        self._servers, self._server_faults = servers, set[str]()
        self._logs = (scratch / f"{number}.log" for number in count())
        self.results: list[Result] = []
        self.passed: dict[int, Check] = {}

    def all(self, due: Sequence[_Due], config: Config) -> Iterator[Finding]:
        self._how.listener.planned(len(due))
        if due and config.check and (red := self._project_check(config.check, config.timeout)):
            message = f"The project check `{shorten(config.check, 120)}` is red, so no item was rerun: {red}"
            yield Finding(FindingKind.CHECK_FAILED, Severity.ERROR, message)
            return
        yield from self._items(due)
        if left := len(due) - len(self.results):
            message = f"Stopped with {plural(left, 'item')} not rerun."
            yield Finding(FindingKind.CANCELLED, Severity.ERROR, message)

    def _project_check(self, command: str, timeout: float) -> str:
        """Why it is red; empty if it is not. As in the gate, it need not run a test."""
        outcome, judgement, log = self._run(PROJECT_CHECK, command, self._how.timeout or timeout)
        if self._how.cancel.is_set() or (outcome.exit_code == 0 and judgement.verdict is not Verdict.FAIL):
            return ""
        result = Result(
            PROJECT_CHECK,
            PROJECT_CHECK,
            Verdict.CHECK_FAILED,
            judgement.summary,
            log=log,
            reason=judgement.reason,
        )
        self._how.listener.finished(result)
        return judgement.line

    def _items(self, due: Sequence[_Due]) -> Iterator[Finding]:
        alike = defaultdict(list)
        for one in due:
            alike[one.command, one.timeout, one.cwd].append(one)
        by_folder: dict[Path, dict[Invocation, list[_Due]]] = defaultdict(dict)
        for (command, timeout, cwd), group in alike.items():
            check = Invocation(command, timeout, next(self._logs))
            try:
                by_folder[check_folder(self._root, self._home, command, cwd)][check] = group
            except NoSuchFolder as error:
                yield from self._judged(check, group, without_folder(error))
        for folder, groups in by_folder.items():
            yield from self._in_folder(folder, groups)

    def _in_folder(self, folder: Path, groups: Mapping[Invocation, Sequence[_Due]]) -> Iterator[Finding]:
        how = self._how

        def started(check: Invocation | None, command: str) -> None:
            how.listener.started(groups[check][0].item.id if check else MERGED_RUN, command)

        for check, result in run_checks(
            list(groups),
            cwd=folder,
            root=self._root,
            cancel=how.cancel,
            on_output=how.listener.output,
            on_start=started,
            env=self._env,
            merge=how.batch,
            servers=self._servers,
        ):
            yield from self._judged(check, groups[check], result)

    def _judged(self, check: Invocation, group: Sequence[_Due], result: CheckResult) -> Iterator[Finding]:
        command, log, (outcome, judgement) = check.command, check.log, result
        if judgement.verdict is Verdict.CANCELLED:
            return
        self._finish(group, judgement, outcome.seconds, log)
        for item, _, timeout, cwd in group:
            if judgement.verdict is Verdict.PASS:
                self.passed[item.position] = Check(item.id, command, timeout, cwd)
                continue
            if judgement.cause is Cause.SERVER:
                if judgement.summary not in self._server_faults:
                    self._server_faults.add(judgement.summary)
                    message = f"The items that need a server were not rerun: {judgement.line}"
                    yield Finding(FindingKind.RERUN_FAILED, Severity.ERROR, message)
                continue
            whose = "its command" if command == item.command else "the base's command"
            message = f"Is marked passing, but {whose} `{shorten(command, 200)}` gave {judgement.verdict}"
            message += f": {judgement.line}"
            yield Finding(
                FindingKind.RERUN_FAILED, Severity.ERROR, message, id=item.id, position=item.position
            )

    def _run(self, id: str, command: str, timeout: float) -> tuple[Outcome, Judgement, Path]:
        log, listener = next(self._logs), self._how.listener
        listener.started(id, command)
        outcome, judgement = run_check(
            command,
            cwd=self._root,
            root=self._root,
            timeout=timeout,
            log=log,
            cancel=self._how.cancel,
            on_output=listener.output,
            env=self._env,
            servers=self._servers,
        )
        return outcome, judgement, log

    def _finish(self, group: Sequence[_Due], judgement: Judgement, seconds: float, log: Path) -> None:
        for item, *_ in group:
            result = Result(
                item.id,
                item.id,
                judgement.verdict,
                judgement.summary,
                seconds=seconds,
                log=log,
                reason=judgement.reason,
            )
            self.results.append(result)
            self._how.listener.finished(result)
