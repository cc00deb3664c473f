"""How long the rest of a sweep may take, going by each item's last run."""

from collections.abc import Sequence

from featledger.gate.tasks import Alone, Task
from featledger.model.runs import Verdict
from featledger.model.view import Entry


class Estimate:
    """An item that never ran counts as the mean of the others, and of those that have run by now."""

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
