"""Running the items that are due: commands on worker threads, and their verdicts settled on the caller's."""

import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event

from featledger.gate.checks import Checker
from featledger.gate.early_stop import EarlyStop
from featledger.gate.gathering import Gathering
from featledger.gate.listener import Listener
from featledger.gate.settle import Tried, abandon, settle
from featledger.gate.tasks import Alone, Done, Task, plan
from featledger.model.runs import Cause, Report, Result, Skipped, Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.process.cancel import CancelToken
from featledger.project import Project
from featledger.servers.address import fixed_port

_FEW = 50  # up to this many items, each verdict is settled before the next command starts
_REST_RATIO = 9  # beyond it, settling, which reads the whole ledger, may take a tenth of the time
_UNWATCHED_SECONDS = 3.0  # for which passes gather, since settling each costs more than a quick command
_ENDED_ON_AN_ERROR = "verifying ended on an error"


class _WithoutOutput(Listener):
    """A listener that drops the output of commands that run side by side. Each has its log."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def started(self, id: str, command: str) -> None:
        self._listener.started(id, command)


class Sweep:
    def __init__(
        self,
        project: Project,
        snapshot: Snapshot,
        listener: Listener,
        cancel: Event,
        timeout: float | None,
        unattended: bool,
        jobs: int,
        force: bool = False,
        series: str = "",  # of an earlier change, to be undone together with it
    ) -> None:
        jobs = 1 if any(map(fixed_port, snapshot.config.server)) else jobs  # a control takes the port over
        self._listener, self._jobs, self._stop = listener, jobs, CancelToken(cancel)
        hearer = listener if jobs == 1 else _WithoutOutput(listener)
        self._checker = Checker(
            project, snapshot.config, snapshot.head, hearer, self._stop, timeout, unattended, jobs > 1, force
        )
        self._checker.series = series or self._checker.series
        self._results: dict[str, Result] = {}
        self._early_stop = EarlyStop(project.root)
        self._skipped: dict[str, str] = {}  # the reason, by key
        self._running: dict[Future[tuple[Done, list[Tried]]], Task] = {}
        self._unsettled: list[Tried] = []
        self._rest_ratio, self._rest_until = 0, 0.0
        self._gathering = Gathering(self._checker)

    def run(self, due: Sequence[Entry], batch: bool, *, watched: bool = True) -> Report:
        self._listener.planned(len(due))
        self._rest_ratio = _REST_RATIO if len(due) > _FEW else 0
        config = self._checker.config
        self._gathering.worthwhile = len(due) > _FEW or bool(config.setup or config.server)
        if not watched:
            self._gathering.wait_for(_UNWATCHED_SECONDS)
        with ThreadPoolExecutor(self._jobs, thread_name_prefix="check") as workers:
            try:
                self._work_through(plan(self._checker, due, batch), workers)
            finally:
                self._stop.set()
                self._abandon_running()
                if left := self._gathering.take():
                    abandon(self._checker, left, _ENDED_ON_AN_ERROR)
                self._checker.close()
                self._checker.save_held()
                self._settle()
        return Report(
            tuple(self._results[entry.key] for entry in due if entry.key in self._results),
            tuple(
                Skipped(entry.id, self._skipped.get(entry.key, Verdict.CANCELLED.value))
                for entry in due
                if entry.key not in self._results
            ),
        )

    def _work_through(self, tasks: Sequence[Task], workers: ThreadPoolExecutor) -> None:
        waiting, estimate = deque(tasks), Estimate(tasks, self._jobs)
        running = self._running
        retries: deque[Task] = deque()  # each has the machine to itself, once all else has ended
        while waiting or running or retries:
            if not (waiting or running):
                waiting.append(retries.popleft())
            while waiting and len(running) < self._jobs:
                if (seconds := estimate.seconds) is not None:
                    self._listener.estimated(seconds)
                task = waiting.popleft()
                running[workers.submit(self._run, task)] = task
            patience = max(0.0, self._rest_until - time.monotonic()) if self._unsettled else None
            for future in wait(running, patience, FIRST_COMPLETED).done:
                (tried, later), weighed = future.result()
                self._unsettled += weighed
                ended = running.pop(future)
                estimate.remove(ended, [attempt.seconds for _, attempt in tried])
                for task in reversed(later):
                    estimate.add(task)
                    if isinstance(task, Alone) and task.failed:
                        retries.append(task)
                    else:
                        waiting.appendleft(task)
                dropped = self._early_stop.after(ended, tried, waiting) | self._unserved(tried, waiting)
                for task, reason in dropped.items():
                    estimate.remove(task, ())
                    self._skipped |= {entry.key: reason for entry in task.entries}
            if time.monotonic() >= self._rest_until:
                self._settle()
            if self._stop.is_set():
                waiting.clear()
                retries.clear()
        self._unsettled += self._gathering.weigh_the_rest()

    def _unserved(self, tried: Sequence[Tried], waiting: deque[Task]) -> dict[Task, str]:
        """Takes from `waiting` what needs a server that did not start, so that it is one error."""
        checker, down = self._checker, self._checker.servers.down
        if not (down and any(attempt.cause is Cause.SERVER for _, attempt in tried)):
            return {}
        dropped = [task for task in waiting if checker.needs_servers(task.entries[0])]
        for task in dropped:
            waiting.remove(task)
        return dict.fromkeys(dropped, down.summary)

    def _run(self, task: Task) -> tuple[Done, list[Tried]]:
        """What the task found, and the attempts that have met their controls meanwhile."""
        tried, later = task.run(self._checker)
        return (tried, later), self._gathering.weigh(tried)

    def _abandon_running(self) -> None:
        """Closes the runs still open after an error, which would otherwise read as running."""
        for future in self._running:
            if future.exception() is None:
                abandon(self._checker, future.result()[1], _ENDED_ON_AN_ERROR)

    def _settle(self) -> None:
        tried, self._unsettled = self._unsettled, []
        if tried:
            began = time.monotonic()
            results = settle(self._checker, tried)
            self._rest_until = time.monotonic() + self._rest_ratio * (time.monotonic() - began)
            for result in results:
                self._results[result.key] = result
                self._listener.finished(result)


class Estimate:
    """The time that a sweep has left. An item that never ran counts as the mean of the others."""

    def __init__(self, tasks: Sequence[Task], jobs: int) -> None:
        self._jobs = jobs
        self._tasks = self._unknown = self._samples = 0
        self._known = self._sampled = 0.0
        for task in tasks:
            self.add(task)
        self._sample([seconds for task in tasks for seconds in _durations(task) if seconds is not None])

    def add(self, task: Task, sign: int = 1) -> None:
        durations = _durations(task)
        self._tasks += sign
        self._unknown += sign * durations.count(None)
        self._known += sign * sum(filter(None, durations))

    def remove(self, task: Task, took: Sequence[float]) -> None:
        self.add(task, sign=-1)
        self._sample(took)

    @property
    def seconds(self) -> float | None:
        if not (self._samples and self._tasks):
            return None
        total = self._known + self._unknown * self._sampled / self._samples
        return max(0.0, total) / min(self._jobs, self._tasks)

    def _sample(self, durations: Sequence[float]) -> None:
        self._samples += len(durations)
        self._sampled += sum(durations)


def _durations(task: Task) -> list[float | None]:
    return list(map(_last, task.entries[:1] if isinstance(task, Alone) else task.entries))


def _last(entry: Entry) -> float | None:
    run = entry.last_run
    whole = run and not run.by_person and run.verdict not in (None, Verdict.CANCELLED, Verdict.CHECK_FAILED)
    return run.seconds if run and whole else None
