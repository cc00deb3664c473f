"""What a worker's steps are given: its own record and tree, and the job's limits, notes and feed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event

from featledger.jobs import limits
from featledger.jobs.context import JobContext
from featledger.jobs.progress import Progress, UsageLimit
from featledger.jobs.worktree import working_project
from featledger.model.jobs import WRITING_PHASES, Job, Phase
from featledger.project import Project
from featledger.store.database import Connection, decoding
from featledger.store.jobs import Requests, load_job, load_record
from featledger.store.locks import exclusively
from featledger.store.workers import load_workers, load_workers_progress, save_worker


class WorkerContext(JobContext):
    """The worker's process saves it while it is at work, and the coordinator at any other time."""

    def __init__(self, home: Project, job: Job, progress: Progress, signal: Event, worker: int) -> None:
        root = Path(job.root)
        super().__init__(working_project(home, job) if root.is_dir() else home, job, progress, signal, home)
        self.worker = worker

    @property
    def has_tree(self) -> bool:
        return self.project is not self.home

    @property
    def is_at_work(self) -> bool:
        return self.progress.order is not None and not self.awaits_verdict

    @property
    def awaits_verdict(self) -> bool:
        return self.job.phase is Phase.LAND

    @property
    def shares_tree(self) -> bool:
        return False

    def file(self, suffix: str) -> Path:
        return super().file(f"w{self.worker}.{suffix}")

    def write(self, db: Connection, job: Job) -> None:
        save_worker(db, self.worker, job, self.progress.model_dump())

    def requests(self) -> Requests:
        return replace(super().requests(), stop=False)  # the coordinator sees to that

    def whole(self) -> Job:
        with self.project.store.reading() as db:
            return load_job(db, self.job.number)

    def limit_reached(self, phase: Phase) -> str | None:
        with self.project.store.reading() as db:
            whole, workers = load_job(db, self.job.number), load_workers(db, self.job.number)
            writing = [
                progress.turn.phase in WRITING_PHASES
                for number, progress in _progress_of(db, self.job.number).items()
                if progress.turn
                and number != self.worker
                and progress.turn.place == len(workers[number].turns)
            ]
        return limits.reached(whole, phase, writing.count(True), writing.count(False))

    def usage_limit(self) -> UsageLimit | None:
        with self.project.store.reading() as db:
            met = [each.limited for each in _progress_of(db, self.job.number).values() if each.limited]
        return max(met, key=lambda limit: limit.until, default=None)

    @contextmanager
    def starting_turn(self) -> Iterator[None]:
        with exclusively(super().file("turns.lock")):
            yield


def load_crew(
    home: Project, number: int, signal: Event, only: Collection[int] = ()
) -> dict[int, WorkerContext]:
    """The job's workers, or `only` these, as they were last saved."""
    with home.store.reading() as db:
        job, records, progress = load_record(db, number), load_workers(db, number), _progress_of(db, number)
    # A resumed job may have another agent, or other limits.
    return {
        worker: WorkerContext(
            home, replace(record, setup=job.setup, plan=job.plan), progress[worker], signal, worker
        )
        for worker, record in records.items()
        if worker in only or not only
    }


def _progress_of(db: Connection, job: int) -> dict[int, Progress]:
    with decoding():
        return {
            number: Progress.model_validate(body) for number, body in load_workers_progress(db, job).items()
        }
