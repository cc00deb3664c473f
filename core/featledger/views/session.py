"""The live session behind a front end: the watcher, the verify queue, auto-verify, alarms and writes."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from threading import Event, Lock
from typing import TYPE_CHECKING, TypeVar

from featledger.model.arrivals import Arrivals
from featledger.model.errors import FeatledgerError
from featledger.model.runs import Report, Result, Verdict
from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.store.crash_log import explain
from featledger.views.proving import ProvingState, Results
from featledger.views.running_app import RunningApp

if TYPE_CHECKING:
    from featledger.gate.auto_check import AutoCheck
    from featledger.gate.listener import Listener
    from featledger.gate.queue import QueueState, VerifyQueue
    from featledger.model.alarms import Alarm
    from featledger.model.jobs import Setup
    from featledger.model.proving import Judged as Proved
    from featledger.process.tail import OutputTail
    from featledger.project import Project
    from featledger.watch.alarms import Alarms
    from featledger.watch.watcher import Watcher

T = TypeVar("T")
_MOMENT_SECONDS = 0.4


@dataclass
class Loaded:
    snapshot: Snapshot


@dataclass
class Unreadable:
    problem: str


@dataclass
class QueueChanged:
    state: "QueueState"
    output: "OutputTail"


@dataclass
class Judged:
    result: Result


@dataclass
class Swept:
    report: Report


@dataclass
class Done:
    outcome: str
    in_detail: bool = False  # the item's detail says more


@dataclass
class Failed:
    problem: str


@dataclass
class Alarmed:
    alarms: "Sequence[Alarm]"


@dataclass
class ProvingChanged:
    state: ProvingState


@dataclass
class AppChanged:
    """The running app was started, became ready or ended."""


SessionEvent = (
    AppChanged
    | Loaded
    | Unreadable
    | QueueChanged
    | Judged
    | Swept
    | Done
    | Failed
    | Alarmed
    | ProvingChanged
)


class LiveSession:
    """Keeps one project live, and reports each event to `emit` on any thread.

    Calls into the core run on one worker thread, so they keep the order in which they were asked for.
    """

    def __init__(self, project: "Project", emit: Callable[[SessionEvent], object]) -> None:
        self.project = project
        self.dismissed: set[tuple[str, str]] = set()  # keys and rules, as of the last lint
        self.running_app = RunningApp(project, lambda: emit(AppChanged()), lambda why: emit(Failed(why)))
        self._emit = emit
        self._worker = ThreadPoolExecutor(1, "gate")
        self._watcher: Watcher | None = None
        self._queue: VerifyQueue | None = None
        self._auto: AutoCheck | None = None
        self._alarms: Alarms | None = None
        self._first: Snapshot | None = None
        self._results = Results(lambda state: self._emit(ProvingChanged(state)))
        self._arrivals = Arrivals()
        self._saw_timeline = False
        self._closed = False
        self._queue_lock = Lock()
        self._answered, self.painted = Event(), Event()

    def watch(self) -> None:
        """Start the watcher. Set `painted` once the first snapshot is shown."""
        self.submit(self._watch)

    def first_snapshot(self) -> Snapshot | None:
        """Wait a moment for the first snapshot. Like all others, it is emitted too."""
        self._answered.wait(_MOMENT_SECONDS)
        return self._first

    def submit(self, work: Callable[[], object], refused: Callable[[str], object] | None = None) -> None:
        """Run work on the worker thread. Its error is emitted, and given to `refused`."""
        if not self._closed:
            self._worker.submit(self._attempt, work, refused)

    def future(self, work: Callable[[], T]) -> Future[T]:
        """As `submit`, for a caller that waits for the work and shows its error itself."""
        return self._worker.submit(work)

    def enqueue(self, label: str, work: Callable[..., object]) -> None:
        """Give the verifier work that runs commands. It gets `listener` and `cancel`."""
        self.submit(lambda: self.queue().add_task(label, work))

    @property
    def proving(self) -> ProvingState:
        """What `prove` has found, at a person's key or for auto-verify. Each change is emitted too."""
        return self._results.state

    def prove(self, references: Sequence[str] = (), setup: str = "") -> None:
        """Prove these claims, or all that lack proof, once the verifier is free. Nothing is written.

        `setup` is a command that a person agreed to run first.
        """
        self._begin(partial(self._prove, references, setup))

    def write_tests(self, setup: "Setup", with_playwright: bool = False) -> None:
        """Have the agent write the tests that the results lack. A run that was stopped goes on.

        `with_playwright` says that a person agreed to have it set up first.
        """
        self._begin(partial(self._write_tests, setup, with_playwright), writing=True)

    def _begin(self, work: Callable[..., object], writing: bool = False) -> None:
        if not self.proving.running:
            self._results.begin(writing)
            self.submit(
                lambda: self.queue().add_task("prove", work, dropped=self._results.end),
                lambda problem: self._results.end(problem=problem),
            )

    def _prove(self, references: Sequence[str], setup: str, listener: "Listener", cancel: Event) -> None:
        from featledger.proving.prove import prove
        from featledger.proving.readiness import run_setup

        try:
            if setup:
                run_setup(self.project, setup, listener=listener, cancel=cancel)
            found = prove(
                self.project, references, listener=listener, cancel=cancel, on_update=self._results.add
            )
        except Exception as error:
            self._results.end(problem=explain(error))
        else:
            if found.cancelled:
                self._results.drop_unfinished()
            else:
                self._results.add(found.items)
            self._results.end(found)

    def _write_tests(
        self, setup: "Setup", with_playwright: bool, listener: "Listener", cancel: Event
    ) -> None:
        from featledger.proving.writing.write import write_tests
        from featledger.testsuites.playwright_setup import set_up_playwright

        project, results = self.project, self._results
        try:
            if with_playwright:
                listener.started("Playwright", "set Playwright up")
                set_up_playwright(project, cancel, listener.output)
            found = results.state.found
            results.end(
                write_tests(
                    project, (), setup, listener=listener, cancel=cancel, on_update=results.add, found=found
                )
            )
        except Exception as error:
            results.add(replace(each, settled=True, queued=False) for each in results.state.items)
            results.end(problem=None if cancel.is_set() else explain(error))

    def take(self, items: "Sequence[Proved]", then: Callable[[Report], object]) -> None:
        """Write these results of `prove` as one change. A run that is under way ends first.

        A search for the commit behind a failure goes on afterwards. Without it, what once worked would
        stay on record as a false claim.
        """

        def work(listener: "Listener", cancel: Event) -> None:
            from featledger.proving.record import take

            report = take(self.project, items, listener=listener, cancel=cancel)
            then(report)
            failed = {each.key for each in report.results if each.verdict is Verdict.FAIL}
            for each in items:
                if each.key in failed and each.lacks_blame and not (each.written or cancel.is_set()):
                    self.blame(each.key, each.id)

        self.stop_proving()
        self.enqueue(f"take {' '.join(each.id for each in items)}", work)

    def blame(self, key: str, id: str) -> None:
        """Find the commit that broke an item, once the verifier is free."""

        def work(listener: "Listener", cancel: Event) -> None:
            from featledger.blame.search import blame

            found = blame(self.project, key, listener=listener, cancel=cancel)
            self.done(f"{shorten(id, 40)}: {found.message}", in_detail=True)

        self.enqueue(f"blame {id}", work)

    def stop_proving(self) -> None:
        if self.proving.running:
            self.submit(lambda: self.queue().cancel())

    def done(self, outcome: str, in_detail: bool = False) -> None:
        self.refresh()
        self._emit(Done(outcome, in_detail))

    def write(self, verb: Callable[..., object], *details: object, outcome: str, **options: object) -> None:
        """Call one of the gate's verbs."""

        def work() -> None:
            verb(self.project, *details, **options)
            self.done(outcome)

        self.submit(work)

    def consider(self, snapshot: Snapshot) -> None:
        """Let the alarms and auto-verify see a snapshot that has been shown."""
        self._saw_timeline |= snapshot.timeline is not None
        self._results.keep_current(snapshot)
        self.submit(partial(self._check_alarms, snapshot))
        if not self.project.read_only:
            self.submit(partial(self._auto_check, snapshot))

    def _check_alarms(self, snapshot: Snapshot) -> None:
        if self._alarms is None:
            from featledger.watch.alarms import Alarms

            self._alarms = Alarms(
                self.project, lambda alarms: self._emit(Alarmed(alarms)), lambda why: self._emit(Failed(why))
            )
            # The screen may have had a second snapshot before its first paint.
            first, self._first = self._first, None
            self._alarms.consider(first or snapshot)
        self._alarms.consider(snapshot)

    def _auto_check(self, snapshot: Snapshot) -> None:
        self._arrivals.see(snapshot)
        # The first snapshot does not yet tell of a job, which auto-verify must leave alone.
        if not snapshot.notes_read:
            return
        if self._auto is None and snapshot.auto_check:
            from featledger.gate.auto_check import AutoCheck
            from featledger.proving.unattended import AutoTests

            queue = self.queue()
            tests = AutoTests(self.project, self._arrivals, queue, self._results.add, self.refresh)
            self._auto = AutoCheck(queue.add_unattended, then=tests.consider)
        if self._auto:
            self._auto.consider(snapshot)
        if self._auto and not snapshot.auto_check:
            self._auto.close()
            self._auto = None  # what it had begun is due again once it is switched on
        if (snapshot.job_at_work or not snapshot.auto_check) and self._queue and self._queue.state.unattended:
            self._queue.cancel()

    def _attempt(self, work: Callable[[], object], refused: Callable[[str], object] | None) -> None:
        try:
            work()
        except Exception as error:  # A bug in one action must not end a night's watch.
            problem = explain(error)
            self._emit(Failed(problem))
            if refused:
                refused(problem)

    def _watch(self) -> None:
        from featledger.watch.watcher import Watcher

        self._watcher = Watcher.of_project(self.project, self._loaded, self._unreadable)
        self._watcher.start()

    def _loaded(self, snapshot: Snapshot) -> None:
        if not self._answered.is_set():
            self._first = snapshot
        self._emit(Loaded(snapshot))
        self._answered.set()
        # The watcher's next steps are heavy imports, which would hold up the first rows.
        self.painted.wait(0.25)

    def _unreadable(self, problem: str) -> None:
        self._emit(Unreadable(problem))
        self._answered.set()

    def refresh(self) -> None:
        if self._watcher:
            self._watcher.refresh()

    def queue(self) -> "VerifyQueue":
        """The verify queue. Call it only from submitted work, as the first call imports the runner."""
        if self._queue is None:
            from featledger.gate.queue import VerifyQueue

            self._queue = VerifyQueue(self.project, self._changed, self._judged, self._swept, self._fail)
        return self._queue

    def _changed(self) -> None:
        # Two threads report changes, and the older state must not arrive last.
        with self._queue_lock:
            if self._queue:
                self._emit(QueueChanged(self._queue.state, self._queue.output))

    def _judged(self, result: Result) -> None:
        self._emit(Judged(result))
        self.refresh()

    def _swept(self, report: Report) -> None:
        self._emit(Swept(report))

    def _fail(self, error: FeatledgerError) -> None:
        self._emit(Failed(error.message))

    def close(self) -> None:
        """Finish the writes that were asked for, and leave no process or thread behind."""
        if self._closed:
            return
        self._closed = True
        self._worker.shutdown()
        self.running_app.close()
        if self._alarms:
            self._alarms.close()
        if self._auto:
            self._auto.close()
        if self._queue:
            self._queue.close()
        if self._watcher:
            self._watcher.stop()
        # Whoever left before the news came has not looked.
        if self._saw_timeline:
            from featledger.gate.choices import record_look

            record_look(self.project)
