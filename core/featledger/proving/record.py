"""Taking what `prove` found: binding each command and recording its pass, in one undoable step."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from threading import Event

from featledger.gate.attempt import Attempt
from featledger.gate.checks import Checker
from featledger.gate.list_edits import reopen_in
from featledger.gate.listener import Listener
from featledger.gate.permissions import require_person
from featledger.gate.settle import Tried, settle_in
from featledger.gate.sweep import Sweep
from featledger.gate.transaction import Draft, change, require_writable
from featledger.gate.transitions import bind_in
from featledger.gate.undo.recorder import naming
from featledger.gate.written_tests import note_agent_test
from featledger.model.errors import Refused
from featledger.model.proving import Judged, Outcome, Passed
from featledger.model.rules import is_swept
from featledger.model.runs import Report, Skipped, Verdict
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.proving.placing import place
from featledger.snapshot.build import take_snapshot
from featledger.store.artifacts import log_of
from featledger.store.runs import new_log
from featledger.store.written_tests import WrittenTests
from featledger.testsuites.check_files import files_digest


def take(
    project: Project,
    items: Sequence[Judged],
    *,
    listener: Listener | None = None,
    cancel: Event | None = None,
) -> Report:
    """Binds these items' commands, records the passes that `prove` saw, and reopens the never built.

    No pass runs again. A failure does, since only a retry and a control can hold it against the code.
    An agent's test is put in the tree, and runs there.
    Anyone may take what is proven; the rest needs a person. An item that has changed since is skipped.
    """
    require_writable(project)
    items = [each for each in items if each.command or each.outcome is Outcome.NOT_BUILT]
    if not items:
        return Report()
    if any(each.outcome is not Outcome.PROVEN for each in items):
        require_person("take a match that is not proven")
    items, in_the_way = _with_tests_in_place(project, items)
    reports: list[Report] = []
    checker = Checker(
        project, project.read_config(), project.head(), listener or Listener(), cancel or Event(), None
    )
    with closing(checker):
        if any(each.passed for each in items) and (stopped := checker.project_check()):
            raise Refused(f"Nothing was written, since no pass counts now: {stopped.line}")
        code = project.code(checker.config).fingerprint
        change(project, lambda draft: reports.append(_take_in(draft, checker, items)), code)
    report = Report(reports[-1].results, (*in_the_way, *reports[-1].skipped))
    left_out = {each.id for each in report.skipped}
    for each in items:
        WrittenTests(project.store.folder, project.ledger).forget(each.key)
    unsettled = {each.key for each in items if not (each.passed or each.outcome is Outcome.NOT_BUILT)}
    if not unsettled:
        return report
    snapshot = take_snapshot(project)
    due = [entry for entry in snapshot.entries if entry.key in unsettled and entry.id not in left_out]
    sweep = Sweep(project, snapshot, checker.listener, checker.cancel, None, False, 1, series=checker.series)
    swept = sweep.run(due, batch=True)
    return Report((*report.results, *swept.results), (*report.skipped, *swept.skipped))


def _with_tests_in_place(project: Project, items: Sequence[Judged]) -> tuple[list[Judged], list[Skipped]]:
    """Puts an agent's tests in the tree. Gives the items to go on with, and those that had no room."""
    if not any(each.written for each in items):
        return list(items), []
    entries, skipped = {entry.key: entry for entry in take_snapshot(project).entries}, {}
    for each in items:
        is_due = each.written and _is_current(each, entries.get(each.key))
        if is_due and (reason := place(project.root, dict(each.written))):
            skipped[each.key] = Skipped(each.id, reason)
    # The tree is no longer the one that any pass saw.
    return [replace(each, passed=None) for each in items if each.key not in skipped], list(skipped.values())


def _is_current(each: Judged, entry: Entry | None) -> bool:
    return entry is not None and entry.item.spec_hash == each.spec_hash and is_swept(entry)


def _take_in(draft: Draft, checker: Checker, items: Sequence[Judged]) -> Report:
    entries = {entry.key: entry for entry in draft.snapshot.entries}
    tried: list[Tried] = []
    skipped, taken, unbuilt = [], [], []
    for each in items:
        if reason := _outdated(draft, each, entries.get(each.key)):
            skipped.append(Skipped(each.id, reason))
            continue
        taken.append(each.id)
        if each.outcome is Outcome.NOT_BUILT:
            unbuilt.append(each.key)
            continue
        entry = entries[each.key]
        if each.command and each.command != entry.item.command:
            entry = entries[each.key] = bind_in(draft, entry, each.command, confirmed=True)
        if each.written and each.command:
            note_agent_test(draft, each.key, each.command)
        if each.blame:
            draft.branch_state.meta(each.key).blame = asdict(each.blame)
        if each.passed:
            checker.commit = each.passed.commit
            tried.append((entry, _attempt(checker.project, each.passed)))
    if unbuilt:
        reopen_in(draft, unbuilt)
    draft.label, draft.series = naming("prove", taken), checker.series
    return Report(tuple(settle_in(draft, checker, tried, entries)), tuple(skipped))


def _outdated(draft: Draft, each: Judged, entry: Entry | None) -> str:
    if entry is None or not _is_current(each, entry):
        return "the item has changed since"
    if each.passed and each.passed.settings != draft.reading.config.spec_hash:
        return "the settings have changed since"
    # Taking accepts the tests as they are now.
    tests = files_digest(draft.tests.today(each.command or "", entry.item.cwd))
    return "its tests have changed since" if each.passed and each.passed.grounds.tests != tests else ""


def _attempt(project: Project, passed: Passed) -> Attempt:
    log = log_of(passed.artifacts) if passed.artifacts else new_log(project.store.logs)
    return Attempt(
        None,
        Verdict.PASS,
        passed.summary,
        passed.seconds,
        log,
        passed.code,
        passed.code_after,
        log_text=passed.output,
        grounds=passed.grounds,
    )
