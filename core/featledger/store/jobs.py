"""Jobs, what people ask of them, and their agents' insights. Only a job's driver saves its record."""

import json
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from featledger.model.errors import StoreError
from featledger.model.jobs import Ending, Insight, Job, JobState, Phase, Turn, Work
from featledger.store.codec import to_setup, with_tuples
from featledger.store.database import Connection, Store, decoding
from featledger.store.job_locks import is_alive

Request = Literal["pause", "stop", "note"]

JOBS_SHOWN = 50


@dataclass(frozen=True, slots=True)
class Requests:
    pause: bool = False
    stop: bool = False
    notes: tuple[str, ...] = ()  # oldest first


def feed_file(store: Store, number: int) -> str:
    return str(store.folder / "jobs" / str(number) / "feed.jsonl")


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
    """Reads a job as it was saved, so never as `interrupted`."""
    return _with_requests(db, _to_job(_column(db, number, "body")))


@decoding()
def load_progress(db: Connection, number: int) -> object:
    """The JSON of a `jobs.progress.Progress`."""
    return json.loads(_column(db, number, "progress"))


def read_jobs(store: Store, tree: Path) -> tuple[Job, ...]:
    """Reads the jobs started from this tree or working in it, newest first, each in its true state."""
    query = "SELECT body FROM jobs WHERE :tree IN (home, root) ORDER BY number DESC LIMIT :most"
    with store.reading() as db:
        rows = db.execute(query, {"tree": _tree(str(tree)), "most": JOBS_SHOWN}).fetchall()
        jobs = [_with_requests(db, _to_job(body)) for (body,) in rows]
    return tuple(_as_it_is(store, job) for job in jobs)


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


def drop_requests(db: Connection, number: int, kind: Request, oldest: int = -1) -> None:
    """Deletes the requests of a kind, or only the `oldest` so many, since a note may just have come."""
    chosen = "SELECT number FROM requests WHERE job = ? AND kind = ? ORDER BY number LIMIT ?"
    db.execute(f"DELETE FROM requests WHERE number IN ({chosen})", (number, kind, oldest))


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
    return job if job.state.has_ended else replace(job, state=JobState.INTERRUPTED, pausing=False, until=None)


def _tree(path: str) -> bytes:
    """A folder's name as bytes, since SQLite's text cannot hold every one."""
    return path.encode(errors="surrogateescape")


def _column(db: Connection, number: int, name: str) -> str:
    row = db.execute(f"SELECT {name} FROM jobs WHERE number = ?", (number,)).fetchone()
    if row is None:
        raise StoreError(f"The store holds no job {number}. `featledger job list` shows those that it has.")
    return str(row[0])


def _with_requests(db: Connection, job: Job) -> Job:
    if job.state.has_ended:
        return job
    asked = read_requests(db, job.number)
    return replace(job, pausing=asked.pause and job.state is not JobState.PAUSED, notes=asked.notes)


@decoding()
def _to_job(text: str) -> Job:
    body = with_tuples(json.loads(text))
    turns = (
        Turn(**turn | {"phase": Phase(turn["phase"]), "ending": Ending(turn["ending"])})
        for turn in body["turns"]
    )
    typed: dict[str, Any] = {
        "setup": to_setup(body["setup"]),
        "state": JobState(body["state"]),
        "phase": Phase(body["phase"]),
        "turns": tuple(turns),
        "work": tuple(Work(**work) for work in body["work"]),
    }
    return Job(**body | typed)
