"""Rechecking new commits: the last through the gate, and those before it in scratch checkouts meanwhile.

A later commit can mend what an earlier one broke, so a pass of the last says nothing about the others.
Side by side, they all take the time of one sweep, and the first that fails names the culprit.
"""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event
from typing import NamedTuple

from featledger.controls.apart import run_apart
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.scratch import Scratch
from featledger.gate import jobs
from featledger.gate.checks import Checker
from featledger.gate.listener import Listener
from featledger.jobs.context import JobContext
from featledger.jobs.turns.prompts import output_of
from featledger.model.config import Config
from featledger.model.errors import FeatledgerError
from featledger.model.items import State
from featledger.model.runs import PROJECT_CHECK, Result, Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.process.cancel import CancelToken
from featledger.project import Project
from featledger.servers.address import fixed_port

_SIDE_BY_SIDE = 4  # as many checkouts as keep their libraries between uses
_AT_FAULT = (Verdict.FAIL, Verdict.EMPTY, Verdict.PASS)  # the last, if it was held back


class Fault(NamedTuple):
    cause: str  # in our own words
    output: str = ""
    certain: bool = True  # if not, the machine may be to blame
    key: str | None = None  # of the item that did not pass, or PROJECT_CHECK


class Stop(NamedTuple):
    """A commit, and the items that it must pass."""

    commit: str
    entries: Sequence[Entry]
    # A worker's tree may hold what no fingerprint sees, so none of its runs count.
    is_from_worker: bool


def most_at_once(config: Config) -> int:
    return 1 if any(map(fixed_port, config.server)) else _SIDE_BY_SIDE


def passing(snapshot: Snapshot) -> list[Entry]:
    """The passing items that a job may run."""
    entries = snapshot.entries
    return [
        entry for entry in entries if entry.state is State.PASSING and entry.item.command and entry.accepted
    ]


def recheck(context: JobContext, stops: Sequence[Stop], excused: Collection[str]) -> tuple[int, Fault | None]:
    """Gives how many of the commits pass, from the first on, and what is wrong with the last.

    The tree is at the last. The `excused` items could not run before either, so only a failure counts.
    """
    project, stop = context.project, CancelToken(context.cancel)
    config = project.read_config()
    with ThreadPoolExecutor(len(stops), thread_name_prefix="landing") as threads:
        try:
            inner = [threads.submit(_passes, project, config, each, excused, stop) for each in stops[:-1]]
            fault = _through_the_gate(context, stops[-1], excused)
            failing = (place for place, future in enumerate(inner) if not future.result())
            sound = next(failing, len(stops) - bool(fault))
        finally:
            stop.set()
    context.raise_if_stopped()
    return sound, fault


def check_project(context: JobContext, *, again: bool = False) -> Fault | None:
    red = jobs.check_project(context.project, context.cancel, again=again)
    context.raise_if_stopped()
    if red is None:
        return None
    return Fault(red.summary, output_of(red.log), red.verdict is Verdict.CHECK_FAILED, PROJECT_CHECK)


def passes_in(project: Project, entry: Entry | None, cancel: Event) -> bool:
    """Whether the item's command, or else the project check, passes there now. No status changes."""
    config = project.read_config()
    with closing(Checker(project, config, project.head(), Listener(), cancel, None, force=True)) as checker:
        if entry is None:
            return checker.project_check() is None
        attempt = checker.run_item(entry)
        checker.save(attempt, entry.key)
        return attempt.verdict is Verdict.PASS


def _through_the_gate(context: JobContext, stop: Stop, excused: Collection[str]) -> Fault | None:
    if fault := check_project(context, again=stop.is_from_worker):
        return fault
    keys = {entry.id: entry.key for entry in stop.entries}
    due = set(keys.values())
    again = due if stop.is_from_worker else ()
    report = jobs.sweep_accepted(context.project, context.snapshot(), context.cancel, due, again)
    context.raise_if_stopped()
    faults = [
        _fault_of(result)
        for result in report.results
        if not (result.passed or result.verdict is Verdict.FLAKY)
        if result.key not in excused or result.verdict is Verdict.FAIL
    ]
    faults += [
        Fault(f"{each.id} was not run", each.reason, False, keys[each.id])
        for each in report.skipped
        if keys[each.id] not in excused
    ]
    return max(faults, key=lambda fault: fault.certain, default=None)


def _fault_of(result: Result) -> Fault:
    if result.objections:
        return Fault(f"the pass of {result.id} is held back", result.complaint, key=result.key)
    certain = result.verdict in _AT_FAULT
    cause = f"{result.id} {'fails' if certain else 'gives no pass'} ({result.summary})"
    return Fault(cause, "\n".join(filter(None, [result.reason, output_of(result.log)])), certain, result.key)


def _passes(project: Project, config: Config, stop: Stop, excused: Collection[str], cancel: Event) -> bool:
    """Whether the commit is seen to pass. Any doubt is for the gate to settle."""
    wanted: dict[Check, bool] = {}  # whether it is excused
    if config.check:
        wanted[Check(PROJECT_CHECK, config.check, config.timeout, None)] = False
    for entry in stop.entries:
        item = entry.item
        check = Check(entry.id, item.command or "", item.timeout or config.timeout, item.cwd)
        wanted[check] = entry.key in excused
    try:
        with closing(Scratch(project, config, cancel, lambda *_: None, lambda _: None)) as scratch:
            results = run_apart(scratch, wanted, OtherCode(stop.commit))
    except (FeatledgerError, OSError):
        return False

    def is_fine(check: Check) -> bool:
        if (result := results[check]) is None:
            return False
        verdict = result.judgement.verdict
        if check.cwd is None:
            return result.outcome.exit_code == 0 and verdict is not Verdict.FAIL
        return verdict is Verdict.PASS or (wanted[check] and verdict is not Verdict.FAIL)

    return all(map(is_fine, wanted))
