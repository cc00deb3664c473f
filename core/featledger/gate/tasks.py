"""The pieces of a sweep: a command for the items that have it, or a merged run for many commands."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from featledger.gate.checks import Attempt, Checker
from featledger.gate.settle import Tried
from featledger.model.items import State, digest
from featledger.model.runs import MERGED_RUN, Proof, Verdict
from featledger.model.snapshot import Entry
from featledger.model.text import one_line, plural
from featledger.store.runs import new_log
from featledger.testsuites.batch.groups import mergeable_groups
from featledger.testsuites.batch.merged import run_merged
from featledger.testsuites.batch.merger import Passed, Plain, Showing
from featledger.testsuites.batch.plain import read_plain
from featledger.testsuites.check import CheckResult
from featledger.testsuites.tally import Tally
from featledger.testsuites.verdict import Judgement

_MERGES = 4  # of the same commands, each time without those that spoiled the run before
_UNTOLD = (None, Verdict.CANCELLED, Verdict.INCONCLUSIVE, Verdict.CHECK_FAILED)  # say nothing of the command


@dataclass(frozen=True, slots=True)
class Alone:
    entries: Sequence[Entry]  # with one command and one timeout
    failed: Attempt | None = None  # the run that this one is to confirm

    def run(self, checker: Checker) -> "Done":
        first, *others = self.entries
        attempt = checker.retry(self.entries, self.failed) if self.failed else checker.try_items(self.entries)
        if not self.failed and checker.needs_retry(self.entries, attempt):
            checker.hold_for_retry(attempt, first.key)
            again = replace(self, failed=attempt)
            return ([], [again]) if checker.side_by_side else again.run(checker)
        if attempt.verdict is Verdict.CANCELLED:
            others = []
        return [(first, attempt), *((entry, replace(attempt, number=None)) for entry in others)], []


@dataclass(frozen=True, slots=True)
class Merged:
    """One run for many commands. It grants the passes in its report, and leaves the rest to run alone."""

    members: Mapping[Plain, Sequence[Entry]]
    merges: int = 1

    @property
    def entries(self) -> list[Entry]:
        return [entry for entries in self.members.values() for entry in entries]

    def run(self, checker: Checker) -> "Done":
        if stopped := checker.project_check():
            return [] if checker.cancel.is_set() else [(entry, stopped) for entry in self.entries], []
        attempt, showing = self._show(checker)
        tried: list[Tried] = []
        for plain, passed in showing.passed.items():
            for entry in self.members[plain]:
                if min(passed.seconds_alone, attempt.seconds) < checker.timeout_of(entry):
                    tried.append((entry, _own_attempt(checker, attempt, passed)))
        verdict = Verdict.PASS if tried else Verdict.INCONCLUSIVE
        summary = f"showed {len(tried)} of {plural(len(self.entries), 'item')} to pass"
        verdict = Verdict.CANCELLED if checker.cancel.is_set() and not tried else verdict
        checker.save(replace(attempt, verdict=verdict, summary=summary), MERGED_RUN)
        later: list[Task] = []
        if attempt.verdict is Verdict.INCONCLUSIVE and self.merges == 1:
            later.append(Merged(self.members, self.merges + 1))  # one edit must not cost a command each
        elif self.merges < _MERGES:
            # An imported helper changes the path for its first importer only, so splitting may not end.
            apart = showing.apart if self.merges == 1 else _by_files(showing.apart)
            later += [
                Merged({plain: self.members[plain] for plain in group}, self.merges + 1)
                for group in (showing.again, *apart)
                if 1 < len(group) < len(self.members)
            ]
        taken = {entry.key for entry, _ in tried} | {entry.key for task in later for entry in task.entries}
        return tried, [*later, *_each_alone(checker, [e for e in self.entries if e.key not in taken])]

    def _show(self, checker: Checker) -> tuple[Attempt, Showing]:
        plains, showing = list(self.members), Showing()

        def run(log: Path) -> CheckResult:
            nonlocal showing
            outcome, showing = run_merged(
                plains,
                root=checker.project.root,
                patience=max(map(checker.timeout_of, self.entries)),
                log=log,
                cancel=checker.cancel,
                on_output=checker.listener.output,
            )
            return CheckResult(outcome, Judgement(outcome.stopped or Verdict.PASS, ""))

        label = f"{plains[0].launcher} … ({plural(len(self.entries), 'item')})"
        attempt = checker.on_record(MERGED_RUN, MERGED_RUN, digest(MERGED_RUN), label, run)
        return attempt, Showing() if attempt.verdict is Verdict.INCONCLUSIVE else showing


Task = Alone | Merged
Done = tuple[list[Tried], list[Task]]  # what a task found, and what it leaves to be run


def plan(checker: Checker, due: Sequence[Entry], batch: bool) -> list[Task]:
    """Groups the items that are due into tasks, in the order of each task's first item."""
    root = checker.project.root
    by_plain: dict[Plain, list[Entry]] = defaultdict(list)
    for entry in due if batch and len(due) > 1 else ():
        if checker.runs_at_root(entry) and (plain := read_plain(entry.item.command or "", root)):
            by_plain[plain].append(entry)
    trusted = [plain for plain, alike in by_plain.items() if not any(_in_doubt(checker, e) for e in alike)]
    tasks: list[Task] = [
        Merged({plain: by_plain[plain] for plain in group}) for group in mergeable_groups(trusted, root)
    ]
    merged = {entry.key for task in tasks for entry in task.entries}
    tasks += _each_alone(checker, [entry for entry in due if entry.key not in merged])
    order = {entry.key: index for index, entry in enumerate(due)}
    return sorted(tasks, key=lambda task: order[task.entries[0].key])


def _in_doubt(checker: Checker, entry: Entry) -> bool:
    """Whether the item failed last. It then runs alone, since other tests may lend it what it lacks."""
    if entry.proof is Proof.REGRESSED or entry.state is State.FAILING:
        return True
    last = entry.last_run
    if last and (last.by_person or last.verdict in _UNTOLD):
        with checker.project.store.reading() as db:
            runs = checker.project.runs(db).of(entry.key)
        last = next((run for run in runs if not run.by_person and run.verdict not in _UNTOLD), None)
    return last is not None and last.verdict is not Verdict.PASS


def _by_files(groups: Iterable[Sequence[Plain]]) -> list[list[Plain]]:
    alike = defaultdict(list)
    for group in groups:
        for plain in group:
            alike[tuple(plain.files)].append(plain)
    return list(alike.values())


def _each_alone(checker: Checker, entries: Sequence[Entry]) -> list[Alone]:
    alike = defaultdict(list)
    for entry in entries:
        alike[entry.item.command, entry.item.cwd, checker.timeout_of(entry)].append(entry)
    return [Alone(group) for group in alike.values()]


def _own_attempt(checker: Checker, merged: Attempt, passed: Passed) -> Attempt:
    summary = str(Tally(passed=len(passed.tests), skipped=passed.skipped))
    lines = [
        *(f"passed  {one_line(test)}" for test in passed.tests),
        f"\n{summary}, in one run with other items' tests. All of its output: {merged.log}\n",
    ]
    log = new_log(checker.project.store.logs)
    return Attempt(
        None,
        Verdict.PASS,
        summary,
        passed.seconds,
        log,
        merged.code,
        merged.code_after,
        log_text="\n".join(lines),
    )
