"""The pieces of a sweep: a command for the items that have it, or a merged run for many commands."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from featledger.gate.attempt import Attempt
from featledger.gate.checks import Checker
from featledger.gate.settle import Tried
from featledger.model.items import digest
from featledger.model.runs import MERGED_RUN, Verdict
from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger.process.command import Outcome
from featledger.process.temporary import temporary_folder
from featledger.store.artifacts import artifacts_of
from featledger.store.runs import new_log
from featledger.testsuites.batch.groups import mergeable_groups
from featledger.testsuites.batch.merger import Group, Invocation, MergedRun
from featledger.testsuites.batch.run import label, run_merged
from featledger.testsuites.results import CheckResult, Judgement


@dataclass(frozen=True, slots=True, eq=False)
class Alone:
    entries: Sequence[Entry]  # with one command and one timeout
    failed: Attempt | None = None  # the run that this one is to confirm
    merged: Attempt | None = None  # what a merged run gave the command, which stands for its first run

    def run(self, checker: Checker) -> "Done":
        first, *others = self.entries
        if self.failed:
            attempt = checker.retry(self.entries, self.failed)
        else:
            attempt = checker.try_items(self.entries, self.merged)
        if not self.failed and checker.needs_retry(self.entries, attempt):
            checker.hold_for_retry(attempt, first.key)
            again = replace(self, failed=attempt)
            return ([], [again]) if checker.side_by_side else again.run(checker)
        if attempt.verdict is Verdict.CANCELLED:
            others = []
        return [(first, attempt), *((entry, replace(attempt, number=None)) for entry in others)], []


@dataclass(frozen=True, slots=True, eq=False)
class Merged:
    """One run for many commands. It leaves a task for each but those that simply passed."""

    cwd: Path
    group: Group
    members: Mapping[Invocation, Sequence[Entry]]
    repeated: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [entry for entries in self.members.values() for entry in entries]

    def run(self, checker: Checker) -> "Done":
        if stopped := checker.project_check():
            return [] if checker.cancel.is_set() else [(entry, stopped) for entry in self.entries], []
        with temporary_folder() as folder:
            whole, attempts = self._run(checker, folder)
        checker.save(whole, MERGED_RUN)
        if whole.verdict is Verdict.INCONCLUSIVE:
            # One edit during the run must not cost a command each. Alone, a check that writes shows itself.
            again = [*map(Alone, self.members.values())] if self.repeated else [replace(self, repeated=True)]
            return [], [*again]
        tried: list[Tried] = []
        later: list[Task] = []
        unsteady = checker.failed_on(whole.code, self.entries)  # a pass of these must repeat
        for check, entries in self.members.items():
            attempt = attempts.get(check)
            if attempt and attempt.verdict is Verdict.PASS and entries[0].key not in unsteady:
                tried += [(entry, attempt) for entry in entries]
            else:
                later.append(Alone(entries, merged=attempt))
        return tried, later

    def _run(self, checker: Checker, folder: Path) -> tuple[Attempt, dict[Invocation, Attempt]]:
        """The attempt of the whole run, and each command's. Their logs stay in `folder` until recorded."""
        root, results = checker.project.root, dict[Invocation, CheckResult]()
        logged = {check._replace(log=folder / check.log.name): check for check in self.group}

        def run(log: Path) -> CheckResult:
            how = MergedRun(self.cwd, root, log, checker.cancel, checker.listener.output, checker.config.env)
            results.update(
                run_merged({each: self.group[check] for each, check in logged.items()}, how, checker.servers)
            )
            verdict = Verdict.CANCELLED if checker.cancel.is_set() else Verdict.PASS
            summary = f"ran {len(results)} of {plural(len(logged), 'command')}"
            seconds = sum(result.outcome.seconds for result in results.values())
            return CheckResult(Outcome(0, None, seconds, ""), Judgement(verdict, summary))

        whole = checker.on_record(MERGED_RUN, MERGED_RUN, digest(MERGED_RUN), label(self.group), run)
        return whole, {
            logged[each]: _own_attempt(whole, result, logged[each].log, _text(each.log))
            for each, result in results.items()
        }


Task = Alone | Merged
Done = tuple[list[Tried], list[Task]]  # what a task found, and what it leaves to be run


def plan(checker: Checker, due: Sequence[Entry], batch: bool) -> list[Task]:
    """Groups the items that are due into tasks, in the order of each task's first item."""
    alike = defaultdict(list)
    for entry in due:
        alike[entry.item.command or "", checker.timeout_of(entry), entry.item.cwd].append(entry)
    by_folder: dict[Path | None, dict[Invocation, list[Entry]]] = defaultdict(dict)
    for (command, timeout, _), entries in alike.items():
        folder = checker.folder_of(entries[0]) if batch and len(alike) > 1 else None
        log = new_log(checker.project.store.logs)
        by_folder[folder][Invocation(command, timeout, log, artifacts_of(log))] = entries
    tasks: list[Task] = []
    for folder, members in by_folder.items():
        if folder:
            for group in mergeable_groups(members, folder, checker.servers):
                tasks.append(Merged(folder, group, {check: members.pop(check) for check in group}))
        tasks += map(Alone, members.values())
    order = {entry.key: index for index, entry in enumerate(due)}
    return sorted(tasks, key=lambda task: order[task.entries[0].key])


def _own_attempt(whole: Attempt, result: CheckResult, log: Path, log_text: str) -> Attempt:
    outcome, judgement = result
    return replace(
        whole,
        number=None,
        verdict=judgement.verdict,
        summary=judgement.summary,
        reason=judgement.reason,
        cause=judgement.cause,
        seconds=outcome.seconds,
        exited_cleanly=outcome.exit_code == 0 and judgement.verdict is not Verdict.FAIL,
        failure=result if judgement.verdict in (Verdict.FAIL, Verdict.ERROR) else None,
        log=log,
        log_text=log_text,
    )


def _text(log: Path) -> str:
    with suppress(OSError):
        return log.read_bytes().decode(errors="replace")
    return ""
