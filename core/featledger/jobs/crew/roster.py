"""The coordinator's books: who has which item. Each change of hands is one transaction of the store."""

import time
from dataclasses import replace

from featledger.gate.job_records import receive
from featledger.git import picks
from featledger.git.worktrees import discard_changes, point_branch
from featledger.jobs import commits
from featledger.jobs.context import JobContext
from featledger.jobs.crew.context import WorkerContext, load_crew
from featledger.jobs.crew.worker import candidate_of
from featledger.jobs.landing.candidates import Candidate, SentBack
from featledger.jobs.landing.queue import landed_as, move_onto
from featledger.jobs.landing.records import changes_of, hand_records
from featledger.jobs.progress import Order, Progress, Rework
from featledger.jobs.task import aside_stem
from featledger.jobs.worktree import add_worktree
from featledger.model.jobs import Job, Phase, Work
from featledger.project import Project
from featledger.store.database import Connection
from featledger.store.leases import read_leases, release_lease


class Roster:
    """The record of a worker whose process is at work is as it was when that was set to work."""

    def __init__(self, context: JobContext) -> None:
        self._context = context
        self.workers = load_crew(context.home, context.job.number, context.signal)

    @property
    def with_orders(self) -> list[WorkerContext]:
        return [worker for worker in self.workers.values() if worker.progress.order]

    @property
    def at_work(self) -> list[WorkerContext]:
        return [worker for worker in self.workers.values() if worker.is_at_work]

    @property
    def waiting(self) -> list[WorkerContext]:
        """Those that have handed in, the earliest first."""
        waiting = (worker for worker in self.workers.values() if worker.awaits_verdict)
        return sorted(waiting, key=lambda worker: worker.job.since)

    def candidates(self) -> list[Candidate]:
        """What waits to land. A worker that gave up with nothing to record is done with at once."""
        for worker in self.waiting:
            candidate, order = candidate_of(worker), worker.progress.order
            if order and order.halt and not self._context.progress.halt:
                self._context.progress.halt = order.halt
                self._context.save()
            if candidate.result == "set_aside" and candidate.commit == candidate.base:
                self.close(worker)
        return [candidate_of(worker) for worker in self.waiting]

    def without_lease(self) -> list[WorkerContext]:
        """The workers whose items another job has taken. Leases that no worker got are given back."""
        context = self._context
        ordered = {worker.job.work[0].key: worker for worker in self.with_orders}
        with context.project.store.writing() as db:
            own = [each for each in read_leases(db, context.project.name) if each.job == context.job.number]
            for lease in own:
                if lease.ended is None and lease.key not in ordered:
                    release_lease(db, lease.job, lease.key, dealt_with=False)
        return [worker for key, worker in ordered.items() if key not in {lease.key for lease in own}]

    def free_number(self) -> int:
        taken = {worker.worker for worker in self.with_orders}
        return min(set(range(1, len(taken) + 2)) - taken)

    def give(self, number: int, order: Order) -> None:
        context = self._context
        worker = self.workers.get(number)
        if worker is None or not worker.has_tree:
            worker = self.workers[number] = self._hire(number, worker)
        _move_to(worker.project, order.tip)
        hand_records(context.project, worker.project)
        worker.progress.order, worker.progress.prompts = order, context.progress.prompts
        work, known = Work(order.key, order.id, order.title), context.progress.landing
        # An earlier landing of the item must not be taken for this work's.
        known.landed = {name: each for name, each in known.landed.items() if each.key != work.key}
        others = (each for each in context.job.work if each.key != work.key)
        self._save(worker, Phase.SMOKE, (work,), work=(*others, work))

    def send_back(self, worker: WorkerContext, verdict: SentBack) -> None:
        order = worker.progress.order
        assert order
        order.rework = Rework(cause=verdict.cause, output=verdict.output)
        self._save(worker, Phase.SMOKE, worker.job.work)
        worker.say("sent_back", f"{order.id} goes back to its author: {verdict.cause}")
        self.move_work(worker)

    def move_work(self, worker: WorkerContext) -> None:
        """Puts work that was sent back onto the job's tip, unless that is done."""
        order, project = worker.progress.order, self._context.project
        if order and order.rework and order.rework.conflicts is None and worker.has_tree:
            tip, own = project.head().commit or "", changes_of(worker.project)
            order.rework.conflicts = move_onto(worker.project, candidate_of(worker), tip)
            hand_records(project, worker.project)
            receive(worker.project, own, worked_on=order.key)
            order.tip, order.commit = tip, ""
            self._save(worker, Phase.SMOKE, worker.job.work)

    def set_aside(self, worker: WorkerContext, why: str) -> None:
        """Ends an order whose candidate is not to land. Finished work is kept on a branch."""
        (work,), candidate, home = worker.job.work, candidate_of(worker), self._context.home
        if commit := landed_as(self._context, candidate):  # just before a kill or a stop
            self.close(worker, commit)
            return
        if work.is_done and candidate.commit != candidate.base:
            branch = commits.free_branch(home, aside_stem(self._context.job, work.id))
            point_branch(home.root, branch, candidate.commit)
            work = replace(work, aside=branch)
            worker.say("job", f"{work.id} was set aside. {why} Its finished work is on the branch {branch}.")
        worker.job = replace(worker.job, work=(replace(work, result="set_aside"),))
        self.close(worker)

    def close(self, worker: WorkerContext, commit: str | None = None) -> None:
        """Ends the worker's order and its lease, and puts the result on the job's record."""
        context, (work,) = self._context, worker.job.work
        work = replace(work, commit=commit if work.is_done else None)
        if work.commit:
            worker.say("job", f"Committed {work.commit[:7]}: {work.id}: {work.title}")
        context.progress.questions |= worker.progress.questions
        worker.progress.order, worker.progress.closed, worker.progress.questions = None, None, {}
        # In the order of landing, which a run of failures is counted in.
        closed = [each for each in context.job.work if each.result and each.key != work.key]
        under_way = [each for each in context.job.work if not each.result and each.key != work.key]
        self._save(worker, Phase.SMOKE, (), ended=work, work=(*closed, work, *under_way))

    def gather_turns(self) -> None:
        """Moves the idle workers' turns to the job's own record, where the later phases read them."""
        idle = [worker for worker in self.workers.values() if not worker.progress.order]
        turns = sorted((turn for each in idle for turn in each.job.turns), key=lambda turn: turn.started)

        def empty(db: Connection) -> None:
            for worker in idle:
                worker.job, worker.progress.limited = replace(worker.job, turns=()), None
                worker.write(db, worker.job)

        self._context.save(also=empty, turns=(*self._context.job.turns, *turns))

    def _hire(self, number: int, earlier: WorkerContext | None) -> WorkerContext:
        context, job = self._context, self._context.job
        root, branch = add_worktree(context.project, job.number, number)
        record = Job(job.number, job.setup, job.home, str(root), time.time(), branch, ledger=job.ledger)
        record = replace(record, turns=earlier.job.turns if earlier else ())
        return WorkerContext(context.home, record, Progress(), context.signal, number)

    def _save(
        self,
        worker: WorkerContext,
        phase: Phase,
        in_hand: tuple[Work, ...],
        ended: Work | None = None,
        work: tuple[Work, ...] | None = None,
    ) -> None:
        worker.job = replace(worker.job, phase=phase, since=time.time(), work=in_hand, attempt=0)

        def write(db: Connection) -> None:
            worker.write(db, worker.job)
            if ended:
                release_lease(db, worker.job.number, ended.key, dealt_with=ended.result != "set_aside")

        self._context.save(also=write, work=self._context.job.work if work is None else work)


def _move_to(tree: Project, commit: str) -> None:
    assert tree.repository
    picks.clear_own_locks(tree.repository, [tree.head().branch])
    picks.reset_hard(tree.root, commit)
    if left := commits.changed(tree):  # by checks, since all work was committed or set aside
        discard_changes(tree.root, left)
