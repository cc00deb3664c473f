"""The guilty commit of each failing claim. One search serves all that the same commit broke."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from threading import Event

from featledger.blame.search import search
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.scratch import Scratch
from featledger.gate.listener import Listener
from featledger.git.commits import read_commit
from featledger.model.proving import Judged, Outcome
from featledger.model.runs import Blame, Verdict
from featledger.project import Project
from featledger.snapshot.build import take_snapshot


def find_guilty(
    project: Project, items: Sequence[Judged], listener: Listener, cancel: Event
) -> Iterator[Judged]:
    """Yields each failing item with its blame, and saves nothing."""
    snapshot = take_snapshot(project)
    entries = {entry.key: entry for entry in snapshot.entries}
    waiting: dict[str, tuple[Judged, Check]] = {}
    for each in items:
        is_due = each.outcome is Outcome.FAILING and not each.written  # no commit has such a test
        if is_due and each.command and (entry := entries.get(each.key)):
            timeout = entry.item.timeout or snapshot.config.timeout
            check = Check(each.id, each.failing_command or each.command, timeout, entry.item.cwd)
            waiting[each.key] = each, check
    with closing(Scratch(project, snapshot.config, cancel, listener.started, listener.output)) as scratch:
        while waiting:
            first, check = waiting.pop(next(iter(waiting)))
            # Its runs are no item's results, so the listener hears only of their starts.
            blame = search(snapshot, entries[first.key], check, scratch, Listener())
            if blame is None:
                return
            yield replace(first, blame=blame, settled=True)
            alike = _broken_by(scratch, blame, [other for _, other in waiting.values()])
            for each, other in list(waiting.values()):
                if other in alike or other._replace(id=check.id) == check:
                    del waiting[each.key]
                    yield replace(each, blame=blame, settled=True)


def _broken_by(scratch: Scratch, blame: Blame, checks: list[Check]) -> list[Check]:
    """Those that fail at the guilty commit, and pass just before it."""
    parents = read_commit(scratch.project.root, blame.commit).parents if blame.commit else ()
    if not blame.commit or len(parents) != 1:
        return []
    for commit, wanted in ((blame.commit, Verdict.FAIL), (parents[0], Verdict.PASS)):
        results = scratch.run_each(checks, OtherCode(commit))
        checks = [check for check, each in results.items() if each and each.judgement.verdict is wanted]
    return checks
