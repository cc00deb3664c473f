"""For a job's item that has no command: the test that is written first, or the wait for a walk-through."""

import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from threading import Event

from featledger.gate.attempt import Attempt
from featledger.gate.checks import Checker
from featledger.gate.listener import Listener
from featledger.gate.settle import settle
from featledger.gate.transaction import Draft, change
from featledger.gate.transitions import bind_in
from featledger.gate.written_tests import note_agent_test
from featledger.ledger.rewording import is_first_check
from featledger.ledger.structure import restore_wording
from featledger.model.runs import Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.store.accepted import accepted_versions
from featledger.store.agent_marks import read_agent_marks, save_agent_marks
from featledger.store.codec import to_item


def bind_written(project: Project, key: str, command: str, *, freeze: bool) -> Snapshot:
    """Binds an agent's test, which counts once it passes as `strong`.

    `freeze` makes its files, as they are now, the accepted tests.
    """

    def apply(draft: Draft) -> None:
        db, item = draft.reading.db, bind_in(draft, draft.snapshot.find(key), command, confirmed=False).item
        draft.branch_state.meta(key).ours.pop("command", None)  # the job itself sees to it that it stays
        if freeze:
            draft.tests.accept(db, key, item, draft.tests.today(command, item.cwd))
        note_agent_test(draft, key, command)

    return change(project, apply, undoable=False)


def unbind(project: Project, key: str) -> Snapshot:
    """Takes an item's first check away again, even one that a strong pass has got accepted."""

    def apply(draft: Draft) -> None:
        versions = map(to_item, accepted_versions(draft.reading.db, project.name, key).values())
        if bare := next((each for each in versions if is_first_check(each, draft.item(key))), None):
            draft.rewrite(key, partial(restore_wording, earlier=bare))
            draft.branch_state.meta(key).ours.pop("command", None)
            draft.accept(key, bare)

    return change(project, apply, undoable=False)


def try_before_the_work(project: Project, snapshot: Snapshot, entry: Entry, cancel: Event) -> Attempt:
    """Runs a new test, and again if it fails. A pass is not recorded, and is left to `verify`.

    The project check does not come first, since the new test may be just what turns it red.
    """
    with closing(Checker(project, snapshot.config, snapshot.head, Listener(), cancel, None)) as checker:

        def run() -> Attempt:
            attempt = checker.run_item(entry)
            with project.store.writing() as db:
                project.runs(db).discard(attempt.number or 0)
            return attempt

        first = run()
        if first.verdict is not Verdict.FAIL:
            return first
        # The failure will serve as the test's control, so it must not be one of chance.
        second = checker.run_item(entry)
        if second.verdict is Verdict.PASS:
            second = replace(second, verdict=Verdict.FLAKY, summary="failed, then passed on the same code")
        settle(checker, checker.with_grounds([(entry, second)]))
        return second


def await_attestation(project: Project, key: str, why: str) -> None:
    """Notes that the item is built. That holds wherever a commit has its `walk_through_trailer`."""
    with project.store.writing() as db:
        marks = read_agent_marks(db, project.name)
        marks.built[key] = time.time(), why
        save_agent_marks(db, project.name, marks)
