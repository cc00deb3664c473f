"""Land: the coordinator leases items to its workers and lands what they hand in, until nothing can start."""

import time
from collections import Counter
from contextlib import closing

from featledger.jobs import leasing, limits, sync
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.crew.context import WorkerContext, load_crew
from featledger.jobs.crew.processes import Processes
from featledger.jobs.crew.roster import Roster
from featledger.jobs.crew.worker import give_up
from featledger.jobs.landing.candidates import Deferred, Landed, SentBack
from featledger.jobs.landing.queue import land
from featledger.jobs.phases import questions
from featledger.jobs.task import entry_of
from featledger.jobs.turns.prompts import fix_templates
from featledger.model.items import State
from featledger.model.jobs import Job, JobState, Phase
from featledger.model.snapshot import Snapshot
from featledger.store.workers import load_workers

LOOK_SECONDS = 3.0  # between looks for new work, and tries at commits that wait
DEATHS = 5  # of one worker with no turn finished in between, before its work is set aside
RETRY_SECONDS = 30.0  # after a landing that failed through no fault of the work; it doubles
_RETRIES = 5


def step(context: JobContext, snapshot: Snapshot) -> Phase:
    with closing(Processes(context)) as processes:
        coordinator = _Coordinator(context, processes)
        coordinator.run()
    coordinator.roster.gather_turns()
    if context.progress.halt and not coordinator.roster.waiting:
        raise Halt(context.progress.halt)
    return Phase.SMOKE


def has_candidates(context: JobContext) -> bool:
    return any(
        each.awaits_verdict for each in load_crew(context.home, context.job.number, context.signal).values()
    )


def wind_up(context: JobContext, why: str) -> None:
    """Sets aside whatever the workers have in hand, as the job ends."""
    with closing(Processes(context)) as processes:
        roster = _muster(context, processes)
        for worker in roster.at_work:
            give_up(worker, why)
        for worker in roster.waiting:
            if worker.job.work[0].is_done:
                roster.set_aside(worker, why)
        for outcome in land(context, roster.candidates()) if roster.candidates() else ():
            roster.close(roster.workers[outcome.candidate.worker])
        roster.gather_turns()


def _muster(context: JobContext, processes: Processes) -> Roster:
    """Reads the workers' records, once no process of an earlier coordinator can change them."""
    with context.project.store.reading() as db:
        numbers = list(load_workers(db, context.job.number))
    for number in numbers:
        processes.claim(number)
    roster = Roster(context)
    for worker in roster.at_work:
        roster.move_work(worker)
    for worker in roster.without_lease():
        why = "Another job took it while this one was interrupted."
        if worker.is_at_work:
            give_up(worker, why)
        roster.set_aside(worker, why)
    return roster


class _Coordinator:
    def __init__(self, context: JobContext, processes: Processes) -> None:
        self._context, self._processes = context, processes
        self.roster = _muster(context, processes)
        self._deaths = Counter[tuple[int, str, int]]()
        self._given_up = Counter[str]()
        self._deferred: Deferred | None = None
        self._retries, self._retry_at = 0, 0.0

    def run(self) -> None:
        context, processes = self._context, self._processes
        context.raise_if_stopped()
        fix_templates(context)
        for worker in self.roster.at_work:
            processes.set_to_work(worker.worker)
        has_news, due = True, 0.0
        while True:
            context.cancel.is_set()  # it notes that we live, which the time at work is counted by
            paused = context.raise_if_stopped().pause
            if not processes.busy:
                self._show(JobState.RUNNING)
                context.checkpoint()
                has_news, paused = True, False
            if not paused and (has_news or (time.monotonic() >= due and self._has_cause_to_look())):
                self._round()
                has_news, due = False, time.monotonic() + LOOK_SECONDS
            if processes.busy:
                self._mirror(paused)
                has_news |= self._listen()
            elif self._deferred and not self._deferred.red:
                if self._retries > _RETRIES:
                    raise Halt(self._deferred.reason)
                context.park(self._deferred.reason, lambda: False, self._retry_at)
            else:
                return

    def _has_cause_to_look(self) -> bool:
        job = self._context.job
        has_room = len(self.roster.with_orders) < job.setup.workers
        return job.state is JobState.RUNNING and bool(has_room or job.waiting or self._deferred)

    def _round(self) -> None:
        context, roster = self._context, self.roster
        candidates = roster.candidates()
        if self._deferred and (self._deferred.red or time.time() < self._retry_at):
            return
        self._deferred = None
        if candidates:
            sync.save_desk(context)
        for outcome in land(context, candidates) if candidates else ():
            self._act_on(outcome)
        self._retry_at = time.time() + RETRY_SECONDS * 2**self._retries
        self._retries = self._retries + 1 if self._deferred else 0
        if not (context.progress.halt or self._deferred):
            self._lease(caught_up=bool(candidates))

    def _act_on(self, outcome: Landed | SentBack | Deferred) -> None:
        worker = self.roster.workers[outcome.candidate.worker]
        if isinstance(outcome, Landed):
            self.roster.close(worker, outcome.commit)
        elif isinstance(outcome, Deferred):
            self._deferred = outcome
        elif outcome.is_duplicate:
            self.roster.set_aside(worker, "It has come to pass without this work meanwhile.")
        elif worker.job.work[0].is_done and self._is_withdrawn(outcome.candidate.key):
            self.roster.set_aside(worker, "A person has blocked, deprecated or removed it meanwhile.")
        elif worker.job.work[0].is_done:
            self.roster.send_back(worker, outcome)
            self._processes.set_to_work(worker.worker)
        else:
            self._halt(Halt(f"Not even the ledger alone can be committed: {outcome.cause}.", outcome.output))
            self.roster.close(worker)

    def _is_withdrawn(self, key: str) -> bool:
        entry = entry_of(self._context.snapshot(), key)
        return entry is None or entry.state in (State.BLOCKED, State.DEPRECATED)

    def _lease(self, *, caught_up: bool) -> None:
        context, roster = self._context, self.roster
        sync.refresh(context, caught_up=caught_up)
        snapshot = context.snapshot()
        if questions.unblock_answered(context, snapshot):
            sync.commit_findings(context)
            snapshot = context.snapshot()
        while len(roster.with_orders) < context.job.setup.workers:
            # Those at work may need the last iterations. A limit ends the job only once they have had them.
            if roster.at_work and limits.reached(context.whole(), Phase.CODE, len(roster.at_work)):
                return
            number = roster.free_number()
            try:
                order = leasing.lease_next(context, snapshot, number)
            except Halt as halt:
                self._halt(halt)
                return
            if order is None:
                return
            roster.give(number, order)
            self._processes.set_to_work(number)

    def _halt(self, halt: Halt) -> None:
        """Takes no further item. The job ends once the work in hand is dealt with."""
        progress = self._context.progress
        progress.halt = progress.halt or str(halt)
        self._context.save()

    def _listen(self) -> bool:
        """Waits a moment, and deals with the workers that have finished or died. Says whether any had."""
        context = self._context
        done, dead = self._processes.wait(context.poll_seconds)
        if done or dead:
            self.roster.workers |= load_crew(context.home, context.job.number, context.signal, done + dead)
            context.raise_if_stopped()
        for worker in (self.roster.workers[number] for number in dead):
            if worker.is_at_work:
                self._revive(worker)
        return bool(done or dead)

    def _revive(self, worker: WorkerContext) -> None:
        order, number = worker.progress.order, worker.worker
        assert order
        place = number, order.key, worker.job.iterations
        self._deaths[place] += 1
        said = self._processes.last_words(number)
        if self._deaths[place] < DEATHS and worker.has_tree:
            worker.say("error", f"Worker {number} died, and goes on in a new process. {said}".strip())
            self._processes.set_to_work(number)
            return
        del self._deaths[place]
        why = f"Its worker died {DEATHS} times." if worker.has_tree else "Its worker's worktree is gone."
        give_up(worker, why)
        self._given_up[order.key] += 1
        if self._given_up[order.key] > 1:
            self._context.shunned.add(order.key)
        if len(self._context.shunned) >= limits.FAILED_ITEMS:
            self._halt(Halt("Its workers keep dying.", said))

    def _mirror(self, paused: bool) -> None:
        """The job stands still when all its workers do."""
        context = self._context
        with context.project.store.reading() as db:
            records = load_workers(db, context.job.number)
        busy = [records[number] for number in self._processes.busy if number in records]
        if not busy or any(record.state is JobState.RUNNING for record in busy):
            self._show(JobState.RUNNING)
        else:
            wanted = JobState.PAUSED if paused else JobState.PARKED
            if all(record.state is wanted for record in busy):
                self._show(wanted, busy[0])

    def _show(self, state: JobState, like: Job | None = None) -> None:
        job = self._context.job
        reason, until = (like.reason, like.until) if like else ("", None)
        if (job.state, job.reason, job.until) != (state, reason, until):
            self._context.save(state=state, reason=reason, until=until)
