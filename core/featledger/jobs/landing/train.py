"""Putting a line of commits onto HEAD, and keeping each that passes on the merged code."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from featledger.jobs import held_passes
from featledger.jobs.context import JobContext
from featledger.jobs.landing import checkpoints, records
from featledger.jobs.landing.candidates import Candidate, Deferred, Landed, Outcome, SentBack
from featledger.jobs.landing.edited_commands import fault_among, replaced_checks
from featledger.jobs.landing.recheck import (
    Fault,
    Stop,
    check_project,
    most_at_once,
    passes_in,
    passing,
    recheck,
)
from featledger.jobs.landing.stacking import Refusal, needs_check, stack, tree_at
from featledger.jobs.progress import Checkpoint
from featledger.jobs.task import entry_of
from featledger.jobs.worktree import prepare
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.runs import PROJECT_CHECK, Proof, Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.snapshot.build import take_snapshot

_SETUP = "setup"  # the key of a fault of that command
_DUPLICATE = Fault("its item already passes without it")


class _Stacked(NamedTuple):
    point: Checkpoint
    stop: Stop
    needs_check: bool


class Train:
    """Use it inside `checkpoints.trial`. `point` is how far the commits are proven."""

    def __init__(self, context: JobContext, start: Checkpoint, *, same_code: bool = False) -> None:
        self._context, self._project, self._home = context, context.project, context.home
        self._same_code = same_code  # each commit has already passed with the very code that it will have
        self.point = start
        self._excused: set[str] | None = None  # None until HEAD has been checked
        # The items whose commits are yet to be put back. An untracked ledger has them as passing.
        self._ahead: set[str] = set()

    def _snapshot(self, known: Snapshot | None = None) -> Snapshot:
        snapshot = known or self._context.snapshot()
        here = tuple(entry for entry in snapshot.entries if entry.key not in self._ahead)
        return replace(snapshot, entries=here)

    def run(self, candidates: Sequence[Candidate]) -> Iterator[Outcome]:
        """Gives an outcome for each, in order. A failing batch is cut at its first commit that fails."""
        waiting, alone = list(candidates), False
        most = most_at_once(self._project.read_config())
        gone: set[str] = set()
        while waiting:
            self._ahead = gone | {each.key for each in waiting if not each.root}
            batch = waiting[: 1 if alone else most]
            if any(needs_check(self._project, each) for each in batch) and (fault := self._check_head()):
                if not needs_check(self._project, batch[0]):
                    batch = batch[:1]
                else:
                    yield _deferred(waiting.pop(0), fault)
                    continue
            landed, fault, was_alone = self._try(batch)
            yield from (Landed(candidate=waiting.pop(0), commit=commit) for commit in landed)
            # Beside other checks, or on top of unproven work, a failure proves nothing against its author.
            alone = fault is not None and not was_alone
            if fault and was_alone:
                outcome = self._judge(candidate := waiting.pop(0), fault)
                if not (candidate.root or isinstance(outcome, Landed)):
                    self._same_code = False
                    if fault is not _DUPLICATE:
                        gone.add(candidate.key)
                yield outcome

    def _check_head(self) -> Fault | None:
        """Finds what passes before the work, and gives what keeps any from being judged."""
        context, known = self._context, self._context.progress.landing
        if self._excused is not None:
            return None
        if fault := self._prepare() or check_project(context):
            return fault
        report, snapshot = held_passes.sweep(context, self._snapshot())
        if report.results:
            self.point = checkpoints.take(self._project)
        unsteady = {result.key for result in report.results if result.verdict is Verdict.FLAKY}
        entries = passing(self._snapshot(snapshot))
        unproven = [each for each in entries if each.proof is not Proof.VERIFIED and each.key not in unsteady]
        for entry in unproven:
            if entry.item.spec_hash in known.proven and not entry.objections:
                why = f" ({entry.last_run.summary})" if entry.last_run else ""
                return Fault(
                    f"{entry.id}, which passed earlier, cannot be verified again{why}", certain=False
                )
        self._excused = {entry.key for entry in unproven}
        known.proven = [entry.item.spec_hash for entry in entries if entry.key not in self._excused]
        return None

    def _prepare(self) -> Fault | None:
        problem = prepare(self._project, self._home, self._context.cancel)
        self._context.raise_if_stopped()
        return Fault("the merged code cannot be set up", problem, False, _SETUP) if problem else None

    def _try(self, batch: Sequence[Candidate]) -> tuple[list[str], Fault | None, bool]:
        """Gives the commits that stay, the fault of the next, and whether that one was tried by itself."""
        context, project = self._context, self._project
        line: list[_Stacked] = []
        fault: Fault | None = None
        for candidate in batch:
            try:
                line.append(self._stack(candidate))
            except Refusal as refusal:
                fault = refusal.fault
                checkpoints.go_back(context, line[-1].point if line else self.point, refusal.made)
                break
        if not line:
            return [], fault, True
        sound, failure, notes = len(line), None, records.read_notes(project)
        stops = [each.stop for each in line if each.needs_check]
        if stops:
            stops = stops[-1:] if self._same_code else stops
            passed, failure = 0, self._prepare()
            if failure is None:
                passed, failure = recheck(context, stops, self._excused or ())
            if passed < len(stops):
                first_bad = stops[passed].commit if not self._same_code else line[0].stop.commit
                sound = next(place for place, each in enumerate(line) if each.stop.commit == first_bad)
        if sound == len(line):
            self.point = checkpoints.take(project)
            if stops:
                proven = (each for each in stops[-1].entries if each.key not in (self._excused or ()))
                context.progress.landing.proven = [entry.item.spec_hash for entry in proven]
            return [each.stop.commit for each in line], None, False
        if sound:
            self.point, self._excused = line[sound - 1].point, None
        edited = records.read_notes(project)
        checkpoints.go_back(context, self.point)
        if edited != notes:  # by a person, while the checks ran
            records.merge_in_notes(project, notes, edited)
            self.point = checkpoints.take(project)
        return [each.stop.commit for each in line[:sound]], failure or Fault(""), len(line) == 1

    def _stack(self, candidate: Candidate) -> _Stacked:
        context, project = self._context, self._project
        head, is_duplicate = project.head().commit, self._passes_already(candidate)
        try:
            stack(context, self._home, candidate)
        except Refusal as refusal:
            raise Refusal(_DUPLICATE if is_duplicate else refusal.fault, refusal.made) from None
        if is_duplicate and project.head().commit != head:  # or else the person took in this very work
            raise Refusal(_DUPLICATE)
        self._ahead.discard(candidate.key)
        entries, point = passing(self._snapshot()), checkpoints.take(project)
        if candidate.result == "passed" and candidate.root:
            if all(entry.key != candidate.key for entry in entries):
                raise Refusal(Fault("a person has changed the item meanwhile"))
            if self._excused:
                self._excused.discard(candidate.key)
        replaced = replaced_checks(project, entries) if needs_check(project, candidate) else ()
        if replaced and (fault := self._prepare() or fault_among(context, replaced, point.commit)):
            raise Refusal(fault)
        stop = Stop(point.commit, entries, bool(candidate.root))
        return _Stacked(point, stop, needs_check(project, candidate))

    def _passes_already(self, candidate: Candidate) -> bool:
        """Whether someone else has built its item: that is marked passing, and does pass on HEAD."""
        context, project = self._context, self._project

        def marked(snapshot: Snapshot) -> Entry | None:
            return next((each for each in passing(snapshot) if each.key == candidate.key), None)

        entry = marked(context.snapshot()) if candidate.result == "passed" else None
        if entry and project.committed(project.head(), project.name) is None:
            entry = None  # in an untracked ledger the mark may be this work's own
            with suppress(LedgerError, ConfigError):  # a person is in the middle of an edit
                entry = marked(take_snapshot(self._home))
        passed = entry is not None and passes_in(project, entry, context.cancel)
        context.raise_if_stopped()
        return passed

    def _judge(self, candidate: Candidate, fault: Fault) -> Outcome:
        """A doubtful fault is the author's only if it goes without the merge, and comes back with it."""
        if not fault.certain:
            if not self._passes_without(candidate, fault):
                self._excused = None
                return _deferred(candidate, fault)
            landed, again, _ = self._try([candidate])
            if landed:
                return Landed(candidate=candidate, commit=landed[0])
            if again is None or (not again.certain and again.key != fault.key):
                return _deferred(candidate, again or fault)
            fault = again
            if fault.key not in (None, _SETUP) and not fault.certain:
                advice = "It passed in your worktree. Does it need a file or a package that is not committed?"
                fault = fault._replace(output=f"{advice}\n{fault.output}")
        cause = f"on the merged code {fault.cause}" if fault.key else fault.cause
        return SentBack(
            candidate=candidate, cause=cause, output=fault.output, is_duplicate=fault is _DUPLICATE
        )

    def _passes_without(self, candidate: Candidate, fault: Fault) -> bool:
        context, project = self._context, self._project
        if fault.key is None or self._prepare():
            return False
        if fault.key in (_SETUP, PROJECT_CHECK):
            passed = fault.key == _SETUP or passes_in(project, None, context.cancel)
        else:
            if all(entry.key != fault.key for entry in passing(context.snapshot())):
                if not (candidate.root and Path(candidate.root).is_dir()):
                    return False
                project = tree_at(project, Path(candidate.root))
            entry = entry_of(take_snapshot(project), fault.key)
            passed = entry is not None and passes_in(project, entry, context.cancel)
        context.raise_if_stopped()
        return passed


def _deferred(candidate: Candidate, fault: Fault) -> Deferred:
    red = fault.certain and fault.key == PROJECT_CHECK
    blame = "It was so before this work." if red else "That is no fault of this work."
    return Deferred(
        candidate=candidate, reason=f"{candidate.id} cannot land yet: {fault.cause}. {blame}", red=red
    )
