"""Marking the items that a job's workers have in hand. The leases tell, and the ledger stays as it is."""

from featledger.model.findings import Finding
from featledger.model.items import State
from featledger.model.records import replace
from featledger.model.snapshot import Entry, Holder
from featledger.snapshot.observation import Observation
from featledger.snapshot.undelivered import Undelivered, block_waits, find_undelivered, undelivered_finding
from featledger.store.job_locks import is_alive
from featledger.store.jobs import jobs_working_in, load_record
from featledger.store.leases import read_leases

JOB_BRANCH = "featledger/job-"


def mark_leased(entries: tuple[Entry, ...], reading: Observation) -> tuple[tuple[Entry, ...], list[Finding]]:
    """The entries, each with its holder, and a finding for each branch on which commits wait.

    A job's own trees get neither: there a lease is a right to work.
    """
    if (reading.head.branch or "").startswith(JOB_BRANCH):
        return entries, []
    waiting = find_undelivered(reading.project, reading.db, entries)
    if holders := _builders(entries, waiting) | _holders(entries, reading):
        entries = tuple(
            replace(one, holder=holders[one.key]) if one.key in holders else one for one in entries
        )
    return entries, list(map(undelivered_finding, waiting))


def _builders(entries: tuple[Entry, ...], waiting: list[Undelivered]) -> dict[str, Holder]:
    built = {work.key: Holder(each.job.number, 0, landed=True) for each in waiting for work in each.built}
    built |= {work.key: Holder(each.job.number, 0, blocked=True) for each in waiting for work in each.blocked}
    return {one.key: built[one.key] for one in entries if one.key in built and one.state is not State.PASSING}


def _holders(entries: tuple[Entry, ...], reading: Observation) -> dict[str, Holder]:
    project, db = reading.project, reading.db
    leases = read_leases(db, project.name)
    passing = {each.key for each in entries if each.state is State.PASSING} if leases else set()
    leases = [lease for lease in leases if lease.ended is None or lease.key not in passing]
    if not (alive := {job for job in {lease.job for lease in leases} if is_alive(project.store, job)}):
        return {}
    holders: dict[str, Holder] = {}
    by_key = {entry.key: entry for entry in entries}
    for number in alive - jobs_working_in(db, project.root):
        own = [lease for lease in leases if lease.job == number]
        holders |= {lease.key: Holder(number, lease.worker) for lease in own if lease.ended is None}
        if ended := {lease.key for lease in own if lease.ended is not None}:
            job = load_record(db, number)
            is_kept = job.undelivered or not job.setup.delivers
            holders |= {
                work.key: Holder(number, 0, landed=work.is_done, blocked=not work.is_done)
                for work in job.work
                if is_kept
                and work.key in ended
                and (work.is_done or block_waits(work, by_key.get(work.key), job))
            }
    return holders
