"""The core's threads on one side, Textual's messages on the other."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Event, Lock
from typing import TYPE_CHECKING

from textual.message import Message

from featledger.model.errors import FeatledgerError
from featledger.model.runs import Report, Result
from featledger.model.snapshot import Snapshot
from featledger.store.crash_log import explain
from featledger_tui.suggester import Suggester

if TYPE_CHECKING:
    from featledger.gate.auto_check import AutoCheck
    from featledger.gate.queue import QueueState, VerifyQueue
    from featledger.model.alarms import Alarm
    from featledger.process.tail import OutputTail
    from featledger.project import Project
    from featledger.watch.alarms import Alarms
    from featledger.watch.watcher import Watcher
    from featledger_tui.editor.drafts import Draft

_MOMENT_SECONDS = 0.4


@dataclass
class Loaded(Message):
    snapshot: Snapshot


@dataclass
class Unreadable(Message):
    problem: str


@dataclass
class QueueChanged(Message):
    state: "QueueState"
    output: "OutputTail"


@dataclass
class Judged(Message):
    result: Result


@dataclass
class Swept(Message):
    report: Report


@dataclass
class Done(Message):
    outcome: str
    in_detail: bool = False  # the item's detail says more


@dataclass
class Failed(Message):
    problem: str


@dataclass
class Alarmed(Message):
    alarms: "Sequence[Alarm]"


class Session:
    """Calls into the core run on one worker thread, so they keep the order of the keys pressed."""

    def __init__(self, project: "Project", post: Callable[[Message], object]) -> None:
        self.project = project
        self.suggester = Suggester(project)
        self.drafts: dict[Hashable, Draft] = {}
        self.dismissed: set[tuple[str, str]] = set()  # keys and rules, as of the last lint
        self._post = post
        self._worker = ThreadPoolExecutor(1, "gate")
        self._watcher: Watcher | None = None
        self._queue: VerifyQueue | None = None
        self._auto: AutoCheck | None = None
        self._alarms: Alarms | None = None
        self._first: Snapshot | None = None
        self._saw_timeline = False
        self._closed = False
        self._telling = Lock()
        self._answered, self.painted = Event(), Event()

    async def start(self) -> Snapshot | None:
        """The first snapshot, if it comes in a moment. Like all others, it is posted too."""
        self.submit(self._watch)
        await asyncio.to_thread(self._answered.wait, _MOMENT_SECONDS)
        return self._first

    def submit(self, work: Callable[[], object], refused: Callable[[str], object] | None = None) -> None:
        if not self._closed:
            self._worker.submit(self._attempt, work, refused)

    async def call(self, work: Callable[[], object]) -> object:
        """As `submit`, for a caller that waits for the work and shows its error itself."""
        return await asyncio.wrap_future(self._worker.submit(work))

    def enqueue(self, label: str, work: Callable[..., object]) -> None:
        """Work that runs commands: it takes its turn in the verifier, and gets `listener` and `cancel`."""
        self.submit(lambda: self.queue().add_task(label, work))

    def done(self, outcome: str, in_detail: bool = False) -> None:
        self.refresh()
        self._post(Done(outcome, in_detail))

    def write(self, verb: Callable[..., object], *details: object, outcome: str, **options: object) -> None:
        """Call one of the gate's verbs."""

        def work() -> None:

            verb(self.project, *details, **options)
            self.done(outcome)

        self.submit(work)

    def consider(self, snapshot: Snapshot) -> None:
        """Let the alarms and auto-check see a snapshot that has been shown."""
        self._saw_timeline |= snapshot.timeline is not None
        self.submit(partial(self._listen, snapshot))
        # The first snapshot does not yet tell of a job, which auto-check must leave alone.
        if snapshot.notes_read and not self.project.read_only:
            self.submit(partial(self._consider, snapshot))

    def _listen(self, snapshot: Snapshot) -> None:
        if self._alarms is None:
            from featledger.watch.alarms import Alarms

            self._alarms = Alarms(
                self.project, lambda alarms: self._post(Alarmed(alarms)), lambda why: self._post(Failed(why))
            )
            # The screen may have had a second snapshot before its first paint.
            first, self._first = self._first, None
            self._alarms.consider(first or snapshot)
        self._alarms.consider(snapshot)

    def _consider(self, snapshot: Snapshot) -> None:
        if self._auto is None and snapshot.auto_check:
            from featledger.gate.auto_check import AutoCheck

            self._auto = AutoCheck(enqueue=self.queue().add_unattended)
        if self._auto:
            self._auto.consider(snapshot)
        if snapshot.job_at_work and self._queue and self._queue.state.unattended:
            self._queue.cancel()

    def _attempt(self, work: Callable[[], object], refused: Callable[[str], object] | None) -> None:
        try:
            work()
        except Exception as error:  # A bug in one action must not end a night's watch.
            problem = explain(error)
            self._post(Failed(problem))
            if refused:
                refused(problem)

    def _watch(self) -> None:
        from featledger.watch.watcher import Watcher

        self._watcher = Watcher(self.project, self._loaded, self._unreadable)
        self._watcher.start()

    def _loaded(self, snapshot: Snapshot) -> None:
        if not self._answered.is_set():
            self._first = snapshot
        self._post(Loaded(snapshot))
        self._answered.set()
        # The watcher's next steps are heavy imports, which would hold up the first rows.
        self.painted.wait(0.25)

    def _unreadable(self, problem: str) -> None:
        self._post(Unreadable(problem))
        self._answered.set()

    def refresh(self) -> None:
        if self._watcher:
            self._watcher.refresh()

    def queue(self) -> "VerifyQueue":
        """Only for submitted work: the first call imports the runner."""
        if self._queue is None:
            from featledger.gate.queue import VerifyQueue

            self._queue = VerifyQueue(self.project, self._changed, self._judged, self._swept, self._fail)
        return self._queue

    def _changed(self) -> None:
        # Two threads report changes, and the older state must not arrive last.
        with self._telling:
            if self._queue:
                self._post(QueueChanged(self._queue.state, self._queue.output))

    def _judged(self, result: Result) -> None:
        self._post(Judged(result))
        self.refresh()

    def _swept(self, report: Report) -> None:
        self._post(Swept(report))

    def _fail(self, error: FeatledgerError) -> None:
        self._post(Failed(error.message))

    def close(self) -> None:
        """Finish the writes that were asked for, and leave no process or thread behind."""
        if self._closed:
            return
        self._closed = True
        self.suggester.close()
        self._worker.shutdown()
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
            from featledger.gate.choices import mark_looked

            mark_looked(self.project)
