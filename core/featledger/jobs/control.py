"""What a person does with a job: set it up, start it, pause, resume, stop it, and leave it a note."""

import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread
from typing import Any

from featledger.agents.setup.agents import agent_set_up
from featledger.config.loader import read_config
from featledger.gate.edits import create_ledger
from featledger.gate.permissions import require_outside_job
from featledger.gate.transaction import require_writable
from featledger.jobs import consent, handover, limits
from featledger.jobs.landing.records import take_curation
from featledger.jobs.preflight import require_ready, require_sound, require_work
from featledger.jobs.worktree import add_worktree, working_project
from featledger.model.errors import Refused, UsageError
from featledger.model.jobs import OPTIONAL_PHASES, Job, JobState, Phase, Setup, open_jobs
from featledger.process.environment import own_environment
from featledger.project import Project
from featledger.store.database import decoding
from featledger.store.folders import open_private, write_private
from featledger.store.job_locks import creating, holding, reserve, wait_for_driver
from featledger.store.jobs import (
    add_request,
    drop_requests,
    load_progress,
    load_record,
    next_number,
    read_jobs,
    save_job,
    wake_file,
)
from featledger.store.workers import drop_workers


def jobs_of(project: Project) -> tuple[Job, ...]:
    """The jobs that were started from this tree or work in it, newest first."""
    return read_jobs(project.store, project.root)


def open_job(project: Project) -> Job | None:
    """The newest job of this tree that has not ended."""
    return next(iter(open_jobs(jobs_of(project))), None)


def interrupted_job(project: Project) -> Job | None:
    """The job that `run` would resume."""
    return next((job for job in jobs_of(project) if job.state is JobState.INTERRUPTED), None)


def open_number(project: Project) -> int:
    """The number of the open job, for a person who names none."""
    if job := open_job(project):
        return job.number
    raise Refused("No job is under way in this tree. `featledger run` starts one.")


def job_numbered(project: Project, number: int) -> Job:
    for job in jobs_of(project):
        if job.number == number:
            return job
    raise UsageError(f"This tree has no job {number}. `featledger job list` shows those that it has.")


def has_succeeded(job: Job) -> bool:
    """Whether all that it took on passed. A limit that a person set is no failure, but a fault is."""
    limit = limits.reached(job, Phase.CODE)
    at_limit = bool(limit and job.reason.endswith(limit)) and limit != limits.COST_UNKNOWN
    as_meant = job.state is JobState.FINISHED or at_limit
    passed = all(work.is_done for work in job.work)
    return as_meant and passed and not job.left_unmended


def setup_for(project: Project, **overrides: Any) -> Setup:
    """The config's `[run]` table, with every override that is not None on top.

    If neither names an agent, it is the one that `init` set up.
    """
    setup = _overridden(read_config(project.root).run, overrides)
    return setup if setup.agent else replace(setup, agent=agent_set_up(project.root))


def intended(project: Project, **overrides: Any) -> tuple[Setup, Job | None]:
    """The set-up that `create_or_resume` would use, and the job that it would resume. Or why it would not."""
    if earlier := interrupted_job(project):
        _require_permission(project, "start a job")
        require_sound(setup := _overridden(earlier.setup, overrides))
        return setup, earlier
    return startable(project, setup_for(project, **overrides)), None


def startable(project: Project, setup: Setup) -> Setup:
    """The set-up as `create` would use it. Raises what it would, so that nobody is asked in vain."""
    _require_permission(project, "start a job")
    require_sound(setup := _overridden(setup, {}))
    if not project.awaits_ledger:
        require_work(project, setup, require_ready(project, setup))
    return setup


def create(project: Project, setup: Setup) -> Job:
    """Records a new job, or says why there can be none. `launch` or `drive` then runs it."""
    _require_permission(project, "start a job")
    with creating(project.store):
        return _create(project, setup)


def create_or_resume(project: Project, **overrides: Any) -> tuple[Job, bool]:
    """Reopens the interrupted job, or creates one, and says whether it is resumed. Drive or launch it next.

    It is alive from here on, so a rival cannot mistake it for one to resume.
    """
    _require_permission(project, "start a job")
    with creating(project.store):
        if earlier := interrupted_job(project):
            job = reopen(project, earlier.number, **overrides)
        else:
            job = _create(project, setup_for(project, **overrides), needs_work=True)
        reserve(project.store, job.number)
    return job, earlier is not None


def reopen(project: Project, number: int, **overrides: Any) -> Job:
    """Makes the interrupted job ready for a new driver, with every override that is not None."""
    _require_permission(project, "resume a job")
    job = _require_open(project, number)
    if job.state is not JobState.INTERRUPTED:
        raise Refused(f"Job {job.number} is {job.state}, so there is nothing to resume.")
    setup = _overridden(job.setup, overrides)
    require_sound(setup)
    _require_room(setup)
    if setup.worktree != job.setup.worktree:
        raise Refused(
            f"Job {job.number} was interrupted, and cannot move to another tree. "
            "Resume it where it is with `featledger run`, or end it with `featledger job stop`."
        )
    if not _is_clearing(project, job):
        working_project(project, job)
    consent.require_push_allowed(project, setup, job)
    # `run` says its terms anew. `job resume` says none, so the old ones hold.
    terms = consent.held_to(project, setup, job) if overrides else {}
    with holding(project.store, job.number), project.store.writing() as db:
        drop_requests(db, number, "pause")
        job = replace(load_record(db, number), setup=setup, **terms)
        save_job(db, job)
    return job


def launch(project: Project, number: int) -> None:
    """Gives the job a driver that outlives this process and its terminal."""
    with (
        holding(project.store, number) as lock,
        open(_driver_log(project, number), "wb", opener=open_private) as log,
    ):
        # -P, or a module of the project's could stand in for one of ours.
        driver = subprocess.Popen(
            [sys.executable, "-P", "-m", "featledger.jobs", project.ledger, str(number), str(lock)],
            cwd=project.root,
            env=own_environment(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
        )
    Thread(target=driver.wait, name="reaper", daemon=True).start()


def _driver_log(project: Project, number: int) -> Path:
    """Where a detached driver says why it could not go on."""
    return project.store.folder / "jobs" / f"{number}.log"


def pause(project: Project, number: int) -> Job:
    """Asks the job to pause once its agent has finished the turn."""
    require_writable(project)
    job = _require_open(project, number)
    if job.state is JobState.INTERRUPTED:
        raise Refused(f"Job {job.number} is not running: it was interrupted.")
    with project.store.writing() as db:
        add_request(db, number, "pause")
    return job_numbered(project, number)


def resume(project: Project, number: int) -> Job:
    """Lifts a pause. An interrupted job gets a new, detached driver."""
    _require_permission(project, "resume a job")
    job = _require_open(project, number)
    if job.state is JobState.INTERRUPTED:
        launch(project, reopen(project, number).number)
    elif job.state is JobState.PARKED and not job.pausing:
        raise Refused(f"Job {job.number} is parked, and goes on by itself: {job.reason}")
    else:
        with project.store.writing() as db:
            drop_requests(db, number, "pause")
    return job_numbered(project, number)


def stop(project: Project, number: int) -> Job:
    """Ends the job. A live one ends in a moment. An interrupted one is wound up before this returns."""
    _require_permission(project, "stop a job")
    job = _require_open(project, number)
    with project.store.writing() as db:
        add_request(db, number, "stop")
    if job.state is not JobState.INTERRUPTED:
        return job_numbered(project, number)
    if Path(job.root).is_dir() or _is_clearing(project, job):
        from featledger.jobs.driver import drive

        return drive(project, job.number, Event())
    job = replace(job, state=JobState.STOPPED, reason="Its worktree is gone.", since=time.time(), key=None)
    with holding(project.store, job.number), project.store.writing() as db:
        save_job(db, job)
        drop_workers(db, job.number)
    return job


def wake(project: Project) -> None:
    """Has each job that is parked, or about to be, look now at what it waits for."""
    require_writable(project)
    for job in open_jobs(jobs_of(project)):
        write_private(wake_file(project.store, job.number), b"%d" % time.time_ns())


def _is_clearing(project: Project, job: Job) -> bool:
    """Whether it was interrupted as it removed its own worktree."""
    from featledger.jobs.progress import Progress

    with project.store.reading() as db, decoding():
        return Progress.model_validate(load_progress(db, job.number)).clearing


def wait_for_end(project: Project, number: int) -> Job:
    wait_for_driver(project.store, number)
    return job_numbered(project, number)


def advice(project: Project, job: Job) -> str:
    """What a person can do about a job that stands still."""
    if job.state is JobState.PAUSED:
        return "`featledger job resume` lets it go on."
    if job.state is not JobState.INTERRUPTED:
        return ""
    log = _driver_log(project, job.number)
    said = log.read_text(errors="replace").strip().splitlines()[-1:] if log.exists() else []
    return "\n".join([*said, "`featledger run` resumes it, and `featledger job stop` ends it."])


def note(project: Project, number: int, text: str) -> Job:
    _require_permission(project, "leave a note for the agent")
    if not text.strip():
        raise UsageError("The note is empty. Say what the agent should know on its next turn.")
    _require_open(project, number)
    with project.store.writing() as db:
        add_request(db, number, "note", text.strip())
    return job_numbered(project, number)


def _create(project: Project, setup: Setup, *, needs_work: bool = False) -> Job:
    if project.awaits_ledger:  # the job's own process must find one
        create_ledger(project.ledger.parent)
    setup = _overridden(setup, {})
    require_sound(setup)
    _require_room(setup)
    for other in open_jobs(jobs_of(project)):
        if setup.in_place or other.root == str(project.root):
            raise Refused(_taken(other))
    snapshot = require_ready(project, setup)
    if needs_work:
        require_work(project, setup, snapshot)
    vcr, waiting = snapshot.vcr, handover.to_take_up(project, setup, snapshot)
    consent.require_push_allowed(project, setup)
    with project.store.reading() as db:
        number = next_number(db)
    root, branch = project.root, project.head().branch
    if not setup.in_place:
        root, branch = add_worktree(project, number, on=waiting.job.branch if waiting else None)
    now = time.time()
    job = Job(
        number,
        setup,
        str(project.root),
        str(root),
        now,
        branch,
        phase=Phase.PLAN if Phase.PLAN in setup.phases else Phase.SMOKE,
        since=now,
        proven=vcr.proven,
        activated=vcr.activated,
        not_rechecked=vcr.not_rechecked,
        from_branch=project.head().branch,
        from_commit=project.head().commit,
        ledger=project.name,
        **consent.held_to(project, setup),
    )
    if not setup.in_place:  # now, since the person may be on another branch by the time that it is driven
        take_curation(project, working_project(project, job))
    with project.store.writing() as db:
        job = handover.take_up(db, job, waiting) if waiting else job
        save_job(db, job)
    return job


def _overridden(setup: Setup, overrides: dict[str, Any]) -> Setup:
    setup = replace(setup, **{name: value for name, value in overrides.items() if value is not None})
    return replace(
        setup,
        phases=tuple(phase for phase in OPTIONAL_PHASES if phase in setup.phases),
        reviewers=tuple(setup.reviewers),
        ids=tuple(setup.ids),
        categories=tuple(setup.categories),
        worktree=True if Phase.PULL_REQUEST in setup.phases else setup.worktree,
    )


def _require_room(setup: Setup) -> None:
    if setup.in_place and setup.workers > 1:
        raise UsageError(
            f"{setup.workers} workers need a worktree each, but the job is to work in this tree "
            "(`--no-worktree`, or `worktree = false`). Drop that, or give `--workers 1`."
        )


def _require_permission(project: Project, verb: str) -> None:
    require_writable(project)
    require_outside_job(verb)


def _require_open(project: Project, number: int) -> Job:
    job = job_numbered(project, number)
    if job.state.has_ended:
        raise Refused(f"Job {number} has ended. `featledger run` starts another.")
    return job


def _taken(job: Job) -> str:
    if job.state is JobState.INTERRUPTED:
        advice = "Go on with `featledger job resume`, or end it with `featledger job stop`."
    else:
        advice = "`featledger job` shows it, and `featledger job stop` ends it."
    return f"Job {job.number} is {job.state} in this tree, and a job that works in it must be alone. {advice}"
