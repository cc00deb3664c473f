"""Jobs, what people ask of them, and their agents' insights. Only a job's driver saves its record."""

import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from featledger.model.errors import StoreError
from featledger.model.jobs import Insight, Job, JobState, Phase, with_workers
from featledger.model.records import asdict, record, replace
from featledger.store.codec import to_job
from featledger.store.database import Connection, Store, decoding
from featledger.store.job_locks import is_alive, last_seen
from featledger.store.workers import load_workers

Request = Literal["pause", "stop", "note"]

JOBS_SHOWN = 50


@record
class Requests:
    pause: bool = False
    stop: bool = False
    notes: tuple[str, ...] = ()  # oldest first


def feed_file(store: Store, number: int) -> str:
    return str(store.folder / "jobs" / str(number) / "feed.jsonl")


def wake_file(store: Store, number: int) -> Path:
    """The file whose change tells a parked job to look at once."""
    return store.folder / "jobs" / f"{number}.wake"


def next_number(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) + 1 FROM jobs").fetchone()[0])


def save_job(db: Connection, job: Job, progress: dict[str, Any] | None = None) -> None:
    """Saves the job's record. Without `progress`, the saved one stays."""
    body = json.dumps(asdict(replace(job, pausing=False, notes=(), lanes=())))
    db.execute(
        "INSERT INTO jobs VALUES (?, ?, ?, ?, '{}') ON CONFLICT (number) DO UPDATE SET body = excluded.body",
        (job.number, _tree(job.home), _tree(job.root), body),
    )
    if progress is not None:
        db.execute("UPDATE jobs SET progress = ? WHERE number = ?", (json.dumps(progress), job.number))


def load_job(db: Connection, number: int) -> Job:
    """Reads a job with its workers' share and what is asked of it, but never as `interrupted`."""
    return _whole(db, load_record(db, number))


def load_record(db: Connection, number: int) -> Job:
    """Reads a job as its driver saved it. Only this may be saved again."""
    return to_job(_column(db, number, "body"))


@decoding()
def load_progress(db: Connection, number: int) -> object:
    """The JSON of a `jobs.progress.Progress`."""
    return json.loads(_column(db, number, "progress"))


def read_jobs(store: Store, tree: Path) -> tuple[Job, ...]:
    """Reads the jobs started from this tree or working in it, newest first, each in its true state."""
    query = "SELECT body FROM jobs WHERE :tree IN (home, root) ORDER BY number DESC LIMIT :most"
    with store.reading() as db:
        rows = db.execute(query, {"tree": _tree(str(tree)), "most": JOBS_SHOWN}).fetchall()
        jobs = [_whole(db, to_job(body)) for (body,) in rows]
    return tuple(_as_it_is(store, job) for job in jobs)


def undelivered_jobs(db: Connection, ledger: str) -> list[Job]:
    """The jobs that had commits waiting when they last looked, or left them for a merge; newest first."""
    query = (
        "SELECT body FROM jobs WHERE json_valid(body) AND (json_extract(body, '$.undelivered') > 0 OR "
        "json_extract(body, '$.setup.worktree') AND json_extract(body, '$.state') IN ('stopped', 'finished'))"
    )
    jobs = (to_job(body) for (body,) in db.execute(f"{query} ORDER BY number DESC"))
    return [job for job in jobs if job.ledger == ledger]


@decoding()
def cut_short_landings(store: Store, db: Connection, ledger: str) -> list[Job]:
    """The jobs that died after a landing and before its entry in their record, each with that entry made."""
    query = (
        "SELECT body, json_extract(progress, '$.landing.landed') AS landed FROM jobs "
        "WHERE json_valid(body) AND json_valid(progress) "
        "AND json_extract(body, '$.state') NOT IN ('stopped', 'finished') AND landed != '{}'"
    )
    found = []
    for body, landed in db.execute(query):
        job, arrivals = to_job(body), {each["key"]: each for each in json.loads(landed).values()}
        work = tuple(
            replace(each, result=arrival.get("result", ""), commit=arrival["commit"])
            if not each.result and (arrival := arrivals.get(each.key))
            else each
            for each in job.work
        )
        if job.ledger == ledger and work != job.work and not is_alive(store, job.number):
            found.append(replace(job, work=work, undelivered=0))  # that count is out of date
    return found


@decoding()
def jobs_since_a_question(db: Connection, ledger: str) -> list[tuple[Job, object]]:
    """The ended jobs with their progress, newest first, back to the first that left a question."""
    query = (
        "SELECT body, progress FROM jobs WHERE json_valid(body) AND json_valid(progress) AND number >= "
        "(SELECT min(number) FROM jobs WHERE json_valid(progress) "
        "AND json_extract(progress, '$.questions') != '{}') ORDER BY number DESC"
    )
    found = ((to_job(body), json.loads(progress)) for body, progress in db.execute(query))
    return [(job, progress) for job, progress in found if job.ledger == ledger and job.state.has_ended]


def jobs_working_in(db: Connection, tree: Path) -> set[int]:
    return {number for (number,) in db.execute("SELECT number FROM jobs WHERE root = ?", (_tree(str(tree)),))}


def add_request(db: Connection, number: int, kind: Request, text: str = "") -> None:
    db.execute("INSERT INTO requests (job, kind, text) VALUES (?, ?, ?)", (number, kind, json.dumps(text)))


@decoding()
def read_requests(db: Connection, number: int) -> Requests:
    rows = db.execute("SELECT kind, text FROM requests WHERE job = ? ORDER BY number", (number,)).fetchall()
    kinds = {kind for kind, _ in rows}
    notes = tuple(json.loads(text) for kind, text in rows if kind == "note")
    return Requests("pause" in kinds, "stop" in kinds, notes)


def drop_requests(db: Connection, number: int, kind: Request) -> None:
    db.execute("DELETE FROM requests WHERE job = ? AND kind = ?", (number, kind))


def drop_notes(db: Connection, number: int, notes: Iterable[str]) -> None:
    """Deletes the notes that an agent has read. Another may just have come, and stays."""
    query = "DELETE FROM requests WHERE job = ? AND kind = 'note' AND text = ?"
    db.executemany(query, [(number, json.dumps(note)) for note in notes])


def add_insight(
    db: Connection, text: str, job: int | None = None, phase: Phase | None = None, id: str | None = None
) -> Insight:
    number = db.execute("SELECT coalesce(max(number), 0) + 1 FROM insights").fetchone()[0]
    insight = Insight(number, text, time.time(), job=job, phase=phase, id=id)
    save_insight(db, insight)
    return insight


def save_insight(db: Connection, insight: Insight) -> None:
    row = (insight.number, insight.state, json.dumps(asdict(insight)))
    db.execute("INSERT OR REPLACE INTO insights VALUES (?, ?, ?)", row)


@decoding()
def read_insights(db: Connection, state: str | None = None) -> tuple[Insight, ...]:
    """Reads the insights in this state, or all, oldest first."""
    query = "SELECT body FROM insights WHERE state = coalesce(?, state) ORDER BY number"
    bodies = (json.loads(body) for (body,) in db.execute(query, (state,)))
    return tuple(Insight(**body | {"phase": body["phase"] and Phase(body["phase"])}) for body in bodies)


def _as_it_is(store: Store, job: Job) -> Job:
    if job.state.has_ended or is_alive(store, job.number):
        return job
    # Its driver may have ended it, and left, since we read it.
    with store.reading() as db:
        job = load_job(db, job.number)
    return job if job.state.has_ended else interrupted(store, job)


def interrupted(store: Store, job: Job) -> Job:
    """The job as it stands without its driver, with the time that it had worked by then."""
    worked = last_seen(store, job.number) - job.since if job.state is JobState.RUNNING and job.since else 0
    seconds = job.seconds + max(0, worked)
    return replace(job, state=JobState.INTERRUPTED, pausing=False, until=None, seconds=seconds)


def _tree(path: str) -> bytes:
    """A folder's name as bytes, since SQLite's text cannot hold every one."""
    return path.encode(errors="surrogateescape")


def _column(db: Connection, number: int, name: str) -> str:
    row = db.execute(f"SELECT {name} FROM jobs WHERE number = ?", (number,)).fetchone()
    if row is None:
        raise StoreError(f"The store holds no job {number}. `featledger job list` shows those that it has.")
    return str(row[0])


def _whole(db: Connection, job: Job) -> Job:
    if job.state.has_ended:
        return job
    job, asked = with_workers(job, load_workers(db, job.number)), read_requests(db, job.number)
    return replace(job, pausing=asked.pause and job.state is not JobState.PAUSED, notes=asked.notes)
