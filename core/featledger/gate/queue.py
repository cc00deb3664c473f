"""Verifications that wait their turn on one background thread."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Condition, Event, Thread

from featledger.gate.listener import Listener
from featledger.gate.verification import verify, verify_all, verify_unattended
from featledger.model.errors import FeatledgerError
from featledger.model.runs import Report, Result
from featledger.model.snapshot import Entry
from featledger.process.tail import OutputTail
from featledger.project import Project
from featledger.store.crash_log import explain

SWEEP = "all"
AUTO = "auto-verify"


@dataclass(frozen=True, slots=True)
class Underway:
    id: str
    command: str
    started: float


@dataclass(frozen=True, slots=True)
class QueueState:
    running: Underway | None = None
    waiting: tuple[str, ...] = ()
    done: int = 0
    total: int = 0
    unattended: bool = False  # auto-verify began what is running
    ends: float | None = None  # when it is likely to be over, by the wall clock


@dataclass(frozen=True, slots=True)
class _Request:
    label: str
    run: Callable[..., Report]
    is_sweep: bool = False
    keys: tuple[str, ...] = ()
    unattended: bool = False
    dropped: Callable[[], object] | None = None

    @property
    def gives_way(self) -> bool:
        """Whether it stops for a person's request and starts again afterwards. A whole suite takes long."""
        return self.unattended and not self.keys


class VerifyQueue:
    def __init__(
        self,
        project: Project,
        on_change: Callable[[], None],
        on_result: Callable[[Result], None],
        on_done: Callable[[Report], None],
        on_error: Callable[[FeatledgerError], None],
    ) -> None:
        self.state = QueueState()
        self.output = OutputTail()
        self._project = project
        self._on_change, self._on_result, self._on_done, self._on_error = (
            on_change,
            on_result,
            on_done,
            on_error,
        )
        self._waiting: dict[str, _Request] = {}
        self._current: _Request | None = None
        self._turn = Condition()
        self._cancel = Event()
        self._closed = False
        self._thread = Thread(target=self._work, name="verifier", daemon=True)
        self._thread.start()

    @property
    def is_idle(self) -> bool:
        with self._turn:
            return not (self._current or self._waiting)

    def add(self, entry: Entry) -> None:
        self._request(entry.key, _Request(entry.id, partial(verify, self._project, entry.key)))

    def add_sweep(self) -> None:
        self._request(SWEEP, _Request(SWEEP, partial(verify_all, self._project), is_sweep=True))

    def add_task(
        self,
        label: str,
        work: Callable[..., object],
        *,
        unattended: bool = False,
        dropped: Callable[[], object] | None = None,
    ) -> None:
        """Other work that runs commands, such as a bisection. It is called with `listener` and `cancel`.

        It takes the place of waiting work with the same label. `dropped` is called if it never gets its turn.
        """

        def run(**options: object) -> Report:
            work(**options)
            return Report()

        self._request(label, _Request(label, run, unattended=unattended, dropped=dropped))

    def add_unattended(self, keys: Sequence[str]) -> None:
        with self._turn:
            waiting = self._waiting.get(AUTO)
            merged = tuple(dict.fromkeys((*keys, *(waiting.keys if waiting else ()))))
            self._waiting[AUTO] = _Request(
                AUTO, partial(verify_unattended, self._project, merged), keys=merged, unattended=True
            )
            self._turn.notify()
        self._update()

    def cancel(self) -> None:
        with self._turn:
            waiting, self._waiting = self._waiting, {}
            self._cancel.set()
        for request in waiting.values():
            if request.dropped:
                request.dropped()
        self._update()

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._cancel.set()
            self._turn.notify()
        self._thread.join()

    def _request(self, key: str, request: _Request) -> None:
        with self._turn:
            self._waiting[key] = request
            current = self._current
            if current and current.gives_way and not (request.unattended or self._cancel.is_set()):
                self._waiting.setdefault(current.label, current)
                self._cancel.set()
            self._turn.notify()
        self._update()

    def _update(self, edit: Callable[[QueueState], QueueState] = lambda state: state) -> None:
        with self._turn:
            labels = tuple(request.label for request in self._waiting.values())
            self.state = replace(edit(self.state), waiting=labels)
        self._tell(self._on_change)

    def _tell(self, callback: Callable[..., None], *news: object) -> None:
        # Whoever is closing us waits for this thread, and cannot also answer it.
        if not self._closed:
            callback(*news)

    def _work(self) -> None:
        while request := self._next():
            self._update(partial(replace, unattended=request.unattended))
            progress = _Progress(self)
            try:
                report = request.run(listener=progress, cancel=self._cancel)
                if request.is_sweep:
                    self._tell(self._on_done, report)
            except FeatledgerError as error:
                if request.is_sweep and progress.results:
                    self._tell(self._on_done, Report(tuple(progress.results)))
                self._tell(self._on_error, error)
            except Exception as error:
                self._tell(self._on_error, FeatledgerError(explain(error)))
            self._update(lambda _: QueueState())

    def _next(self) -> _Request | None:
        with self._turn:
            self._current = None
            self._turn.wait_for(lambda: self._waiting or self._closed)
            if self._closed:
                return None
            self._cancel = Event()
            # A person's request goes before auto-verify's.
            self._current = self._waiting.pop(
                min(self._waiting, key=lambda key: self._waiting[key].unattended)
            )
            return self._current


class _Progress(Listener):
    def __init__(self, queue: VerifyQueue) -> None:
        self._queue = queue
        self.results: list[Result] = []

    def planned(self, total: int) -> None:
        self._queue._update(lambda state: replace(state, done=0, total=total))

    def advanced(self, done: int) -> None:
        self._queue._update(lambda state: replace(state, done=done))

    def estimated(self, seconds: float) -> None:
        self._queue._update(lambda state: replace(state, ends=time.time() + seconds))

    def started(self, id: str, command: str) -> None:
        self._queue.output = OutputTail()
        self._queue._update(lambda state: replace(state, running=Underway(id, command, time.time())))

    def output(self, chunk: bytes) -> None:
        self._queue.output.feed(chunk)

    def finished(self, result: Result) -> None:
        self.results.append(result)
        self._queue._update(lambda state: replace(state, done=state.done + 1))
        self._queue._tell(self._queue._on_result, result)
