"""The "accepted tests" control: where a check's files have changed, the accepted ones run on today's code."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from featledger.controls.accepted_files import AcceptedFiles
from featledger.controls.scratch import Scratch
from featledger.controls.tests_at_pass import TestsAtPass, refutes
from featledger.controls.trial import Trial
from featledger.model.grounds import Grounds
from featledger.model.items import State
from featledger.model.runs import Run, Verdict, with_reason
from featledger.store.accepted_tests import prune_kept_files
from featledger.store.database import Connection
from featledger.store.runs import Runs
from featledger.testsuites.check_changes import baseline, changes, grown
from featledger.testsuites.check_files import Files, files_digest, overlay
from featledger.testsuites.results import CheckResult

_UNTRIED = "its tests changed, and the accepted ones could not be tried"


@dataclass(eq=False)
class _Case:
    trial: Trial
    today: Files
    accepted: Files
    recorded: Files | None  # what the store has as the newest version
    grounds: Grounds
    passes: Sequence[Run] = ()  # earlier ones with today's files
    once_ran: bool = False  # the accepted files have passed, so they hold a test


def with_accepted_tests(scratch: Scratch, trials: Sequence[Trial], force: bool) -> list[Grounds]:
    if not trials:
        return []
    project = scratch.project
    with closing(AcceptedFiles(project, scratch.config, project.head())) as files:
        with project.store.reading() as db:
            cases = [_case(scratch, files, db, trial) for trial in trials]
        due = []
        for case in (case for case in cases if case.accepted != case.today):
            if not case.trial.passed:
                # A passing item may share its file with tests that are still being written for another.
                if (
                    case.trial.entry.state is not State.PASSING
                    and grown(case.accepted, case.today) == case.today
                ):
                    case.accepted = case.today
            elif force or not _recall(case):
                due.append(case)
        _compare(scratch, files, due)
        _compare(scratch, files, _refuted_by_history(scratch, files, cases))
        advanced = [case for case in cases if case.accepted != case.recorded]
        if advanced and not project.read_only:
            with project.store.writing() as db:
                for case in advanced:
                    files.accept(db, case.trial.entry.key, case.trial.entry.item, case.accepted)
                prune_kept_files(db, project.store.accepted_tests)
    return [replace(case.grounds, accepted=files_digest(case.accepted)) for case in cases]


def _case(scratch: Scratch, files: AcceptedFiles, db: Connection, trial: Trial) -> _Case:
    command, entry = trial.check.command, trial.entry
    today = files.today(command, trial.check.cwd or "")
    grounds = replace(trial.grounds, tests=files_digest(today))
    if command != entry.item.command:  # not bound yet, so nothing is accepted
        return _Case(trial, today, today, today, grounds)
    accepted, is_recorded = files.accepted(db, entry.key, entry.item)
    case = _Case(
        trial,
        today,
        baseline(command, accepted, today, files.names),
        accepted if is_recorded else None,
        grounds,
    )
    if case.accepted != today:
        runs = scratch.project.runs(db).of(entry.key)
        known = files_digest(accepted)
        case.once_ran = any(
            (run.verdict, run.command, run.grounds.tests) == (Verdict.PASS, command, known) for run in runs
        )
        case.passes = [
            run
            for run in runs
            if (run.verdict, run.command, run.grounds.tests) == (Verdict.PASS, command, grounds.tests)
            and run.grounds.accepted == files_digest(case.accepted)
        ]
    return case


def _refuted_by_history(scratch: Scratch, files: AcceptedFiles, cases: Sequence[_Case]) -> list[_Case]:
    """The first passes whose tests were weakened before the store saw them, with the older ones accepted."""
    project, older = scratch.project, {}
    with project.store.reading() as db:
        firsts = [case for case in cases if _is_first_pass(files, case, project.runs(db))]
    if not firsts:
        return []
    history = TestsAtPass(
        project,
        project.head().commit or "",
        lambda commit, check: files.in_commit(commit, check.command, check.cwd or ""),
    )
    for case in firsts:
        if version := history.of(case.trial.entry.item, case.trial.check):
            then = baseline(case.trial.check.command, version.files, case.today, files.names)
            if then != case.accepted and grown(then, case.today) != case.today:
                older[case] = then
    results = _run(scratch, files, list(older), older.__getitem__, "with its accepted tests")
    refuted = [case for case, result in results.items() if refutes(result)]
    for case in refuted:
        case.accepted = older[case]
    return refuted


def _is_first_pass(files: AcceptedFiles, case: _Case, runs: Runs) -> bool:
    entry, command = case.trial.entry, case.trial.check.command
    if not case.trial.passed or case.grounds.changed or command != entry.item.command:
        return False
    return not files.is_a_persons(entry.key, entry.item) and not any(
        (run.verdict, run.command) == (Verdict.PASS, command) and not run.grounds.changed
        for run in runs.of(entry.key)
    )


def _recall(case: _Case) -> bool:
    """Takes over the answer that the same files gave on the same code, if there is one."""
    known = next((run.grounds for run in case.passes if run.ran_on(case.trial.code.fingerprint)), None)
    if known:
        case.grounds = replace(
            case.grounds, changed=known.changed, reported=known.reported, untried=known.untried
        )
    return known is not None


def _compare(scratch: Scratch, files: AcceptedFiles, cases: Sequence[_Case]) -> None:
    failed, growing = {}, []
    for case, result in _run(
        scratch, files, cases, lambda case: case.accepted, "with its accepted tests"
    ).items():
        verdict = result and result.judgement.verdict
        if verdict is Verdict.PASS:
            more = grown(case.accepted, case.today)
            if more == case.today:
                case.accepted = more
            elif more != case.accepted and not case.passes:
                growing.append(case)
        elif verdict is Verdict.EMPTY and not case.once_ran:
            case.accepted = case.today  # its test had not been written, or was still skipped
        elif result and verdict in (Verdict.FAIL, Verdict.TIMEOUT, Verdict.EMPTY):
            failed[case] = result.judgement
        else:
            case.grounds = replace(case.grounds, untried=_UNTRIED)
    # The checkout may lack something that the user's tree has, such as build output.
    for case, result in _run(
        scratch, files, list(failed), lambda case: case.today, "in a clean checkout"
    ).items():
        if _passes(result):
            files.keep(case.today)
            reported = with_reason(failed[case].summary, failed[case].reason)
            now = files.with_dropped(case.today, case.accepted)
            changed = changes(case.accepted, now) or changes(case.accepted, case.today)
            case.grounds = replace(case.grounds, changed=changed, reported=reported)
        else:
            case.grounds = replace(case.grounds, untried=_UNTRIED)

    def with_new_tests(case: _Case) -> Files:
        return grown(case.accepted, case.today)

    # Tests that came with other changes are accepted only if they pass without those.
    for case, result in _run(scratch, files, growing, with_new_tests, "with its added tests").items():
        if _passes(result):
            case.accepted = with_new_tests(case)


def _passes(result: CheckResult | None) -> bool:
    return result is not None and result.judgement.verdict is Verdict.PASS


def _run(
    scratch: Scratch,
    files: AcceptedFiles,
    cases: Sequence[_Case],
    tests: Callable[[_Case], Files],
    label: str,
) -> dict[_Case, CheckResult | None]:
    """Runs each check on today's code with these tests. Those that need the same files share a run."""
    if not cases:
        return {}
    alike = defaultdict(list)
    for case in cases:
        alike[overlay(tests(case), case.today, files.read)].append(case)
    code = scratch.todays_code()
    found: dict[_Case, CheckResult | None] = {}
    for writes, group in alike.items():
        results = scratch.run_each(
            [case.trial.check for case in group], code._replace(files=writes, label=label)
        )
        found |= {case: results[case.trial.check] for case in group}
    return found
