"""Auto-verify: verifying claims as they appear, and everything after each commit, with nobody at the keys."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock, Timer

from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.model import rules
from featledger.model.runs import Proof, Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.store.choices import save_consent

QUIET_SECONDS = 1.5
_TRIES_WHEN_INCONCLUSIVE = 3  # a check that rewrites a tracked file would otherwise run for ever
_MENDED_BY_AN_EDIT = (Verdict.FAIL, Verdict.CHECK_FAILED, Verdict.EMPTY)


def set_auto_check(project: Project, on: bool, *, tests: bool | None = None) -> None:
    """Saves a person's answers: for accepted commands, and, if they were asked, for the project's tests."""
    if on or tests:
        require_person("switch auto-verify on")

    def apply(draft: Draft) -> None:
        save_consent(draft.reading.db, "auto_check", on)
        if tests is not None:
            save_consent(draft.reading.db, "auto_tests", tests)

    change(project, apply)


@dataclass(frozen=True, slots=True)
class _Attempt:
    spec_hash: str
    commit: str | None
    since: float | None
    after_run: int  # the number of the item's last run at the time
    tries: int


class AutoCheck:
    """Works out from each snapshot which items are due, and hands their keys to `enqueue`, on any thread.

    It waits until the tree is quiet. `then` gets that snapshot too, for work that comes after the items'.
    """

    def __init__(
        self,
        enqueue: Callable[[Sequence[str]], None],
        quiet: float = QUIET_SECONDS,
        then: Callable[[Snapshot], object] = lambda _: None,
    ) -> None:
        self._enqueue, self._then = enqueue, then
        self._quiet = quiet
        self._attempts: dict[str, _Attempt] = {}
        self._lock = Lock()
        self._timer: Timer | None = None
        self._closed = False

    def consider(self, snapshot: Snapshot) -> None:
        with self._lock:
            self._stop_waiting()
            if self._closed or not snapshot.auto_check or snapshot.problem or snapshot.job_at_work:
                return
            for entry in snapshot.entries:
                if entry.proof is Proof.VERIFIED:
                    self._note(entry, snapshot, tries=0)
            # A run that ends brings a new snapshot, whichever process it belongs to.
            if not (snapshot.latest_run and snapshot.latest_run.running):
                wait = snapshot.code_changed + self._quiet - time.monotonic()
                self._timer = Timer(max(wait, 0), self._begin, (snapshot,))
                self._timer.start()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop_waiting()

    def _stop_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _begin(self, snapshot: Snapshot) -> None:
        with self._lock:
            runnable = (entry for entry in snapshot.entries if rules.may_run_unattended(entry, snapshot))
            due = [(entry, tries) for entry in runnable if (tries := self._next_try(entry, snapshot))]
            for entry, tries in due:
                self._note(entry, snapshot, tries)
            if due and not self._closed:
                claims_first = sorted(due, key=lambda pair: not _is_claim(pair[0]))
                self._enqueue([entry.key for entry, _ in claims_first])
            if not self._closed:
                self._then(snapshot)

    def _next_try(self, entry: Entry, snapshot: Snapshot) -> int:
        """Which try in a row the item is due for, or 0."""
        last, run = self._attempts.get(entry.key), entry.last_run
        if last is None or (last.spec_hash, last.commit) != (entry.item.spec_hash, snapshot.head.commit):
            return 1
        if _is_claim(entry) and last.since != entry.since:
            return 1
        if run is None or run.number == last.after_run:
            return 0
        if run.verdict is Verdict.INCONCLUSIVE:
            return last.tries + 1 if last.tries < _TRIES_WHEN_INCONCLUSIVE else 0
        edited = not run.ran_on(snapshot.code)
        return int(_is_claim(entry) and edited and run.verdict in _MENDED_BY_AN_EDIT)

    def _note(self, entry: Entry, snapshot: Snapshot, tries: int) -> None:
        number = entry.last_run.number if entry.last_run else 0
        self._attempts[entry.key] = _Attempt(
            entry.item.spec_hash, snapshot.head.commit, entry.since, number, tries
        )


def _is_claim(entry: Entry) -> bool:
    return entry.flipped or entry.proof is Proof.CLAIMED
