"""Marking the items that a job's workers have in hand. The leases tell, and the ledger stays as it is."""

from dataclasses import replace

from featledger.model.items import State
from featledger.model.snapshot import Entry, Holder
from featledger.snapshot.observation import Observation
from featledger.store.job_locks import is_alive
from featledger.store.leases import read_leases

_JOB_BRANCH = "featledger/job-"


def mark_leased(entries: tuple[Entry, ...], reading: Observation) -> tuple[Entry, ...]:
    """The entries, each with its holder. A job's own trees get none: there a lease is a right to work."""
    if (reading.head.branch or "").startswith(_JOB_BRANCH) or not (holders := _holders(entries, reading)):
        return entries
    return tuple(replace(each, holder=holders[each.key]) if each.key in holders else each for each in entries)


def _holders(entries: tuple[Entry, ...], reading: Observation) -> dict[str, Holder]:
    project, db = reading.project, reading.db
    leases = read_leases(db, project.name)
    passing = {each.key for each in entries if each.state is State.PASSING} if leases else set()
    leases = [lease for lease in leases if lease.ended is None or lease.key not in passing]
    if not (alive := {job for job in {lease.job for lease in leases} if is_alive(project.store, job)}):
        return {}
    from featledger.store.jobs import jobs_working_in, load_record  # late: most calls find no job

    holders: dict[str, Holder] = {}
    for number in alive - jobs_working_in(db, project.root):
        own = [lease for lease in leases if lease.job == number]
        holders |= {lease.key: Holder(number, lease.worker) for lease in own if lease.ended is None}
        if ended := {lease.key for lease in own if lease.ended is not None}:
            job = load_record(db, number)
            is_kept = job.undelivered or not job.setup.delivers
            built = [work.key for work in job.work if is_kept and work.is_done and work.key in ended]
            holders |= dict.fromkeys(built, Holder(number, 0, landed=True))
    return holders
