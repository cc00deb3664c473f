"""The records of a job's workers. Each is a `Job` of its own, which holds that worker's turns alone."""

import json
from typing import Any

from featledger.model.jobs import Job
from featledger.model.records import asdict
from featledger.store.codec import to_job
from featledger.store.database import Connection, decoding


def save_worker(db: Connection, number: int, record: Job, progress: dict[str, Any]) -> None:
    row = (record.number, number, json.dumps(asdict(record)), json.dumps(progress))
    db.execute("INSERT OR REPLACE INTO workers VALUES (?, ?, ?, ?)", row)


def load_workers(db: Connection, job: int) -> dict[int, Job]:
    query = "SELECT number, body FROM workers WHERE job = ? ORDER BY number"
    return {number: to_job(body) for number, body in db.execute(query, (job,))}


@decoding()
def load_workers_progress(db: Connection, job: int) -> dict[int, object]:
    """The JSON of each worker's `jobs.progress.Progress`."""
    query = "SELECT number, progress FROM workers WHERE job = ? ORDER BY number"
    return {number: json.loads(progress) for number, progress in db.execute(query, (job,))}


def drop_workers(db: Connection, job: int) -> None:
    db.execute("DELETE FROM workers WHERE job = ?", (job,))
