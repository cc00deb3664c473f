"""Which item a job takes next, and the lease that keeps other workers and jobs off it."""

from collections.abc import Collection
from dataclasses import replace

from featledger.jobs import limits
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.progress import Order
from featledger.model import rules
from featledger.model.items import State
from featledger.model.job_choice import is_chosen
from featledger.model.jobs import Phase
from featledger.model.runs import Proof
from featledger.model.scopes import overlap
from featledger.model.snapshot import Entry, Snapshot
from featledger.shell.infallible import cannot_fail
from featledger.snapshot.undelivered import find_undelivered
from featledger.store.database import Connection
from featledger.store.job_locks import is_alive
from featledger.store.jobs import cut_short_landings, load_record
from featledger.store.leases import Lease, add_lease, read_leases

_RETURNS = 2  # how often an item is taken up straight after the same other one


def chosen_entries(context: JobContext, snapshot: Snapshot) -> list[Entry]:
    """The items that the job is for: those that a person named, and those that its own plan added."""
    setup, planning = context.job.setup, context.progress.planning
    return [
        entry
        for entry in snapshot.entries
        if is_chosen(entry, setup) or (planning and entry.key not in planning.known)
    ]


def next_item(context: JobContext, snapshot: Snapshot) -> Entry | None:
    """Chooses as `featledger next` does, but among the accepted items that are free for this job."""
    with context.project.store.reading() as db:
        return _next_free(context, snapshot, db)


def lease_next(context: JobContext, snapshot: Snapshot, worker: int = 0) -> Order | None:
    """Leases the next item, if there is one. Raises Halt if the job may not take it."""
    whole = context.whole()
    with context.project.store.writing() as db:
        entry = _next_free(context, snapshot, db)
        if entry is None:
            return None
        if limit := limits.reached(whole, Phase.CODE):
            raise Halt(limit)
        if limits.agent_is_broken(whole):
            raise Halt("The agent failed on every turn at three items in a row.", whole.turns[-1].outcome)
        add_lease(
            db, context.project.name, Lease(entry.key, entry.id, whole.number, worker, entry.item.scope)
        )
    comments = context.progress.answers.pop(entry.key, [])
    why = ", which was never seen to work" if entry.never_worked else ", which has regressed"
    return Order(
        key=entry.key,
        id=entry.id,
        title=entry.item.title,
        tip=snapshot.head.commit or "",
        comments=comments,
        blocker=_blocker(context, entry, answered=bool(comments)),
        remark=why * (entry.proof is Proof.REGRESSED),
    )


def left_to_others(context: JobContext, snapshot: Snapshot) -> dict[int, list[Entry]]:
    """The unfinished items that other jobs have or had, by job."""
    with context.project.store.reading() as db:
        jobs = {lease.key: lease.job for lease in _binding_leases(context, db)}
        jobs |= _built_elsewhere(context, snapshot, db)
    found: dict[int, list[Entry]] = {}
    for entry in chosen_entries(context, snapshot):
        if jobs.get(entry.key, context.job.number) != context.job.number and not _is_done(entry):
            found.setdefault(jobs[entry.key], []).append(entry)
    return found


def _next_free(context: JobContext, snapshot: Snapshot, db: Connection) -> Entry | None:
    leases = _binding_leases(context, db)
    held = {lease.key for lease in leases if lease.ended is None}
    dealt_with = {lease.key for lease in leases} - held
    held.update(_built_elsewhere(context, snapshot, db))
    scopes = [path for lease in leases if lease.ended is None for path in lease.scope]
    free = {
        entry.key
        for entry in chosen_entries(context, snapshot)
        if entry.accepted and entry.key not in held and entry.key not in context.shunned
        if entry.key not in dealt_with or entry.proof is Proof.REGRESSED
        if not overlap(entry.item.scope, scopes)
    }
    return _first_of(snapshot, free)


def _built_elsewhere(context: JobContext, snapshot: Snapshot, db: Connection) -> dict[str, int]:
    """The items whose commits wait on another job's branch, each with that job."""
    waiting = find_undelivered(context.project, db, snapshot.entries)
    return {work.key: each.job.number for each in waiting for work in (*each.built, *each.blocked)}


def _first_of(snapshot: Snapshot, keys: Collection[str]) -> Entry | None:
    # As blocked, the others still hold back what depends on them.
    entries = [
        entry if entry.key in keys or _is_done(entry) else replace(entry, state=State.BLOCKED)
        for entry in snapshot.entries
    ]
    chosen = rules.next_entry(entries, snapshot.gate)
    return chosen if chosen and chosen.key in keys and not rules.refusal("start", chosen, snapshot) else None


def _is_done(entry: Entry) -> bool:
    return entry.state in (State.PASSING, State.DEPRECATED) or bool(entry.awaits_walk)


def _binding_leases(context: JobContext, db: Connection) -> list[Lease]:
    """Those of live jobs, and the ended ones of other jobs that ran beside this one, on any branch."""
    own, leases = context.job, read_leases(db, context.project.name)
    # A lease whose item has landed is as good as ended, though its job died before it could say so.
    dead = cut_short_landings(context.project.store, db, context.project.name)
    landed = {(job.number, work.key): job.since for job in dead for work in job.work if work.commit}
    leases = [replace(each, ended=each.ended or landed.get((each.job, each.key))) for each in leases]
    numbers = {lease.job for lease in leases} - {own.number}
    alive = {own.number, *(number for number in numbers if is_alive(context.project.store, number))}
    others = (load_record(db, number) for number in numbers)
    beside = {job.number for job in others if not job.state.has_ended or job.since >= own.started}
    binding = (lease for lease in leases if lease.job in (alive if lease.ended is None else beside))
    # A job with no workers has nothing in hand when it asks, though a kill may have left it a lease.
    return [lease for lease in binding if (lease.job, lease.worker) != (own.number, 0)]


def _blocker(context: JobContext, entry: Entry, *, answered: bool) -> str:
    """Why the item is to be blocked without a turn."""
    taken = context.progress.taken
    earlier = next((work for work in reversed(context.job.work) if work.result), None)
    pair = f"{entry.key} {earlier and earlier.key}"
    cut_short = any(work.key == entry.key and work.result == "set_aside" for work in context.job.work)
    taken[pair] = 0 if answered or cut_short else taken.get(pair, 0) + 1
    if earlier and taken[pair] > _RETURNS:
        return f"It keeps coming back after work on {earlier.id}. One seems to undo the other."
    if entry.item.command and (hollow := cannot_fail(entry.item.command)):
        return f"Its command can prove nothing: {hollow}"
    if entry.item.unsure:
        return "Its check could be a command or prose. A person confirms it, or binds another."
    return ""
