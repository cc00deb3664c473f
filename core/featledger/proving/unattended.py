"""Auto-verify's runs of the project's own tests: it proves new claims, and runs the suite after a commit."""

from collections.abc import Callable, Sequence
from threading import Event

from featledger.gate.listener import Listener
from featledger.gate.queue import VerifyQueue
from featledger.model.arrivals import Arrivals
from featledger.model.errors import FeatledgerError
from featledger.model.proving import Judged, Outcome
from featledger.model.rules import may_run_tests_unattended
from featledger.model.snapshot import Entry, Head, Snapshot, list_ids
from featledger.project import Project
from featledger.snapshot.build import take_snapshot

_Occasion = tuple[str, str, Head]  # a claim's key and wording, and the commit


class AutoTests:
    """Queues each piece of work once for each commit. Commits that land during a run share the next one.

    The work reads a new snapshot when its turn comes, since the consent may be gone by then.
    """

    def __init__(
        self,
        project: Project,
        arrivals: Arrivals,
        queue: VerifyQueue,
        on_update: Callable[[Sequence[Judged]], None],
        refresh: Callable[[], object],
    ) -> None:
        self._project, self._arrivals, self._queue = project, arrivals, queue
        self._on_update, self._refresh = on_update, refresh
        self._asked: set[_Occasion] = set()
        self._answered: dict[str, _Occasion] = {}
        self._proven: set[str] = set()
        self._suite_asked: Head | None = None
        self._problem = ""

    def consider(self, snapshot: Snapshot) -> None:
        if not may_run_tests_unattended(snapshot):
            self._asked, self._suite_asked = set(), None
            return
        asked, self._asked = self._asked, {_occasion(each, snapshot) for each in self._due(snapshot)}
        if self._asked - asked:
            self._queue.add_task("new claims", self._prove, unattended=True)
        if snapshot.head != self._suite_asked:
            self._suite_asked = snapshot.head
            self._queue.add_task("test suite", self._run_suite, unattended=True)

    def _due(self, snapshot: Snapshot) -> list[Entry]:
        """The claims with no answer for this commit. Rechecks of the proven wait for the others."""
        claims = self._arrivals.claims(snapshot)
        due = [entry for entry in claims if self._answered.get(entry.key) != _occasion(entry, snapshot)]
        return [entry for entry in due if entry.key not in self._proven] or due

    def _prove(self, listener: Listener, cancel: Event) -> None:
        from featledger.proving.prove import prove

        snapshot = take_snapshot(self._project)
        if not (may_run_tests_unattended(snapshot) and (due := self._due(snapshot))):
            return
        keys = [entry.key for entry in due]
        try:
            found = prove(
                self._project,
                keys,
                listener=listener,
                cancel=cancel,
                on_update=self._on_update,
                unattended=True,
            )
        finally:
            # After an error too, which would only come again.
            if not cancel.is_set():
                self._answered |= {entry.key: _occasion(entry, snapshot) for entry in due}
                self._refresh()
        if cancel.is_set():
            return
        self._on_update(found.items)
        proven = {each.key for each in found.items if each.outcome is Outcome.PROVEN}
        self._proven = (self._proven - set(keys)) | proven
        # A missing environment is told once, and not at each commit.
        told, self._problem = self._problem, found.problem
        if found.problem and found.problem != told:
            raise FeatledgerError(f"Auto-verify could not prove {list_ids(due)}. {found.problem}")

    def _run_suite(self, listener: Listener, cancel: Event) -> None:
        from featledger.proving.whole_suite import run_suite

        snapshot = take_snapshot(self._project)
        if may_run_tests_unattended(snapshot):
            began = self._arrivals.first_commit(snapshot)
            run_suite(self._project, snapshot, began, listener=listener, cancel=cancel)
            self._refresh()


def _occasion(entry: Entry, snapshot: Snapshot) -> _Occasion:
    return entry.key, entry.item.spec_hash, snapshot.head
