"""Running the passing items' commands again, as the base has them, with no record kept."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple

from featledger.audit.findings import grouped
from featledger.gate.checks import Listener
from featledger.model.config import Config
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.items import Item, State
from featledger.model.runs import MERGED_RUN, PROJECT_CHECK, Result, Verdict
from featledger.model.text import plural, shorten
from featledger.process.command import Outcome
from featledger.testsuites.batch.groups import mergeable_groups
from featledger.testsuites.batch.merged import run_merged
from featledger.testsuites.batch.merger import Plain
from featledger.testsuites.batch.plain import read_plain
from featledger.testsuites.check import run_check
from featledger.testsuites.tally import Tally
from featledger.testsuites.verdict import Judgement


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
    passed_before: bool


def rerun(
    root: Path, items: Sequence[Item], at_base: Mapping[int, Item], config: Config, how: Rerun
) -> tuple[list[Finding], list[Result]]:
    """Run each passing item's command. `at_base` holds the base's version of each item, by position."""
    due, unbound, own = [], [], []
    for item in (item for item in items if item.state is State.PASSING):
        base = at_base.get(item.position)
        standard = base if base and base.command else item
        if standard.command is None:
            unbound.append(item)
            continue
        own += [] if standard is base else [item]
        timeout = how.timeout or standard.timeout or config.timeout
        due.append(
            _Due(item, standard.command, timeout, standard is base and standard.state is State.PASSING)
        )
    with TemporaryDirectory(prefix="featledger-") as folder:
        runs = _Runs(root, Path(folder), how)
        findings = list(runs.all(due, config))
    advice = "Read these commands: the branch wrote them."
    findings += grouped(FindingKind.OWN_COMMAND, "No command at the base, so its own is used", own, advice)
    what = f"{plural(len(unbound), 'passing item')} with no command to rerun"
    return findings + grouped(FindingKind.NO_COMMAND, what, unbound, "Bind a test to each."), runs.results


class _Runs:
    def __init__(self, root: Path, scratch: Path, how: Rerun) -> None:
        self._root, self._how = root, how
        self._logs = (scratch / f"{number}.log" for number in count())
        self.results: list[Result] = []

    def all(self, due: Sequence[_Due], config: Config) -> Iterator[Finding]:
        cancel = self._how.cancel
        self._how.listener.planned(len(due))
        if due and config.check and (red := self._project_check(config.check, config.timeout)):
            message = f"The project check `{shorten(config.check, 120)}` is red, so no item was rerun: {red}"
            yield Finding(FindingKind.CHECK_FAILED, Severity.ERROR, message)
            return
        alike: dict[str, list[_Due]] = defaultdict(list)
        for one in due:
            alike[one.command].append(one)
        if self._how.batch:
            self._merge(alike)
        for command, group in alike.items():
            if not cancel.is_set():
                yield from self._alone(command, group)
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

    def _merge(self, alike: dict[str, list[_Due]]) -> None:
        """Takes out the commands that a merged run shows to pass. All else is left to run alone."""
        commands: dict[Plain, list[str]] = defaultdict(list)
        for command, group in alike.items():
            # Other tests may lend a test what it lacks, so a pass that the branch claims is earned alone.
            if all(one.passed_before for one in group) and (plain := read_plain(command, self._root)):
                commands[plain].append(command)
        for plains in mergeable_groups(commands, self._root):
            if self._how.cancel.is_set():
                return
            members = [one for plain in plains for command in commands[plain] for one in alike[command]]
            self._how.listener.started(MERGED_RUN, f"{plains[0].launcher} … ({plural(len(members), 'item')})")
            outcome, showing = run_merged(
                plains,
                root=self._root,
                patience=max(one.timeout for one in members),
                log=next(self._logs),
                cancel=self._how.cancel,
                on_output=self._how.listener.output,
            )
            for plain, passed in showing.passed.items():
                summary = str(Tally(passed=len(passed.tests), skipped=passed.skipped))
                for command in commands[plain]:
                    if min(passed.seconds_alone, outcome.seconds) < _limit(alike[command]):
                        self._finish(alike.pop(command), Judgement(Verdict.PASS, summary), passed.seconds)

    def _alone(self, command: str, group: Sequence[_Due]) -> Iterator[Finding]:
        outcome, judgement, log = self._run(group[0].item.id, command, _limit(group))
        if judgement.verdict is Verdict.CANCELLED:
            return
        self._finish(group, judgement, outcome.seconds, log)
        for item, *_ in group if judgement.verdict is not Verdict.PASS else ():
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
        )
        return outcome, judgement, log

    def _finish(
        self, group: Sequence[_Due], judgement: Judgement, seconds: float, log: Path | None = None
    ) -> None:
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


def _limit(group: Sequence[_Due]) -> float:
    return max(one.timeout for one in group)
