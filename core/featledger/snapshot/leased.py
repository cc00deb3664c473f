"""Marking the items that a job's workers have in hand. The leases tell, and the ledger stays as it is."""

from dataclasses import replace

from featledger.model.snapshot import Entry, Holder
from featledger.snapshot.observation import Observation
from featledger.store.job_locks import is_alive
from featledger.store.leases import read_leases

_JOB_BRANCH = "featledger/job-"


def mark_leased(entries: tuple[Entry, ...], reading: Observation) -> tuple[Entry, ...]:
    """The entries, each with its holder. A job's own trees get none: there a lease is a right to work."""
    project, db = reading.project, reading.db
    leases = [lease for lease in read_leases(db, project.name) if lease.ended is None]
    if not leases or (reading.head.branch or "").startswith(_JOB_BRANCH):
        return entries
    from featledger.store.jobs import jobs_working_in  # late: most calls find no lease

    others = {lease.job for lease in leases} - jobs_working_in(db, project.root)
    alive = {job for job in others if is_alive(project.store, job)}
    holders = {lease.key: Holder(lease.job, lease.worker) for lease in leases if lease.job in alive}
    return tuple(replace(each, holder=holders[each.key]) if each.key in holders else each for each in entries)
