"""Running the project's whole suite after a commit, to find the tests that newly fail.

It runs in a scratch checkout, so an agent's half-done edits do not count. A test is broken only if it passes
on the earlier commit, on the machine as it is now, and fails on the new one both before and after that.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.controls.other_code import Check, OtherCode
from featledger.controls.scratch import NotSetUp, Scratch
from featledger.gate.listener import Listener
from featledger.git.diffs import changed_files
from featledger.git.scratch.runner import UsersCodeRan
from featledger.model.runs import Verdict
from featledger.model.secrets import mask
from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.project import Project
from featledger.store.suite import BrokenTest, SuiteRecord, read_suite, save_suite
from featledger.testsuites.faults import what_is_missing
from featledger.testsuites.reasons import reason_of
from featledger.testsuites.results import CheckResult, Status, TestResult
from featledger.testsuites.suite import suite_command

SUITE = "test suite"
_WHOLE = ""  # the name under which a failure stands that no test accounts for


class _NoResult(Exception):
    """A run showed nothing. The argument says why."""


class _Seen(NamedTuple):
    passed: set[str]  # tests, and the whole
    failed: dict[str, str]  # with the reasons. What the machine lacks is left out
    unloaded: set[str]  # of the failed: files that did not load, and faults outside any test


def run_suite(
    project: Project, snapshot: Snapshot, began: str | None, *, listener: Listener, cancel: Event
) -> None:
    """Brings the branch's record up to HEAD. Without a record, HEAD is compared with the commit `began`."""
    commit, branch = snapshot.head.commit, project.branch_name(snapshot.head)
    if not (project.repository and commit):
        return
    with project.store.reading() as db:
        saved = read_suite(db, branch)
    if saved and saved.commit == commit:
        return
    last = saved or SuiteRecord("", began or commit)
    # After an amend or a rebase, the base is no longer behind HEAD.
    base = project.repository.merge_base(last.base, commit) or commit
    record = replace(last, commit=commit, base=base)
    changed = any(not project.is_record(name) for name in changed_files(project.root, commit, base))
    # Going back to earlier code can mend a test too.
    if changed or (last.broken and base != last.commit):
        if command := suite_command(project):
            with closing(
                Scratch(project, snapshot.config, cancel, listener.started, listener.output)
            ) as scratch:
                record = _tried(scratch, replace(record, command=command, problem=""))
    else:
        record = replace(record, base=commit, problem="")
    if not cancel.is_set():
        with project.store.writing() as db:
            save_suite(db, branch, record)


def _tried(scratch: Scratch, record: SuiteRecord) -> SuiteRecord:
    check = Check(SUITE, record.command, scratch.config.timeout, None)

    def run(commit: str) -> _Seen:
        try:
            return _read(scratch.run_again(check, OtherCode(commit)), scratch.runner.root)
        except NotSetUp as error:
            raise _NoResult(*error.args) from error
        except UsersCodeRan as error:
            raise _NoResult("it ran the files of your tree, and not the commit's") from error

    try:
        return _compared(record, run)
    except _NoResult as error:
        return replace(record, problem=shorten(mask(str(error)), 200))


def _compared(record: SuiteRecord, run: Callable[[str], _Seen]) -> SuiteRecord:
    now = run(record.commit)
    # A file that does not load can stop a runner before its first test.
    stopped = not now.passed
    broken = [test for test in record.broken if test.name in now.failed or stopped]
    excused = {name for name in record.excused if name in now.failed or stopped}
    if suspects := now.failed.keys() - excused - {test.name for test in broken}:
        try:
            worked = suspects & _worked(run(record.base), now)
        except _NoResult:
            worked = set()
        excused |= suspects - worked
        again = run(record.commit).failed if worked else {}
        broken += (
            BrokenTest(name, again[name], record.commit, record.base)
            for name in sorted(worked & again.keys())
        )
    # The tests of a broken file have not run, so they are still to be compared with the same base.
    hidden = any(test.name in now.unloaded for test in broken) or stopped
    base = record.base if hidden else record.commit
    problem = f"no test passed: {next(iter(now.failed.values()))}" if stopped and not broken else ""
    return replace(record, base=base, excused=tuple(sorted(excused)), broken=tuple(broken), problem=problem)


def _worked(before: _Seen, now: _Seen) -> set[str]:
    """What passed before, and the new faults of loading if they keep such tests from running."""
    vanished = before.passed - now.passed - now.failed.keys() - {_WHOLE}
    return before.passed | (now.unloaded - before.unloaded if vanished else set())


def _read(result: CheckResult, root: Path) -> _Seen:
    judgement = result.judgement
    seen = _Seen({_WHOLE} if judgement.verdict is Verdict.PASS else set(), {}, set())
    bad = [test for test in judgement.tests if test.status in (Status.FAILED, Status.ERROR)]
    for test in judgement.tests:
        if test.status is Status.PASSED:
            seen.passed.add(_name(test, root))
    for test in bad:
        if not what_is_missing(test.message, 1, 1, root):
            seen.failed[_name(test, root)] = shorten(mask(reason_of([test], "")), 120)
            if test.status is Status.ERROR:
                seen.unloaded.add(_name(test, root))
    if judgement.verdict is Verdict.FAIL and not bad:
        seen.failed[_WHOLE] = judgement.reason
    if result.outcome.stopped or not (seen.passed or seen.failed):
        raise _NoResult(judgement.line)
    return seen


def _name(test: TestResult, root: Path) -> str:
    name = "::".join(filter(None, (test.file, test.id)))
    return mask(name.replace(f"{root.resolve()}/", "").replace(f"{root}/", ""))
