"""Running a job in this process: one step after another, saved in between."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from featledger.harness.jobs.git import gitwork
from featledger.harness.jobs.git.worktree import working_project
from featledger.harness.jobs.phases import coding, committing, evaluate, plan, review, smoke, verifying
from featledger.harness.jobs.pull_request import attending
from featledger.harness.jobs.pull_request.merged import return_to_branch
from featledger.harness.jobs.state.halting import Halt, Interrupted
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.turns.taking import close_cut_turn
from featledger.model.errors import FeatledgerError
from featledger.model.items import State
from featledger.model.jobs import OPTIONAL_PHASES, Job, JobState, Phase
from featledger.model.view import Snapshot, list_ids
from featledger.snapshot import Project
from featledger.store.job_locks import holding
from featledger.store.jobs import load_job, load_progress

_STEPS: dict[Phase, Callable[[Shift], Phase | None]] = {
    Phase.PLAN: plan.step,
    Phase.SMOKE: smoke.step,
    Phase.CODE: coding.step,
    Phase.VERIFY: verifying.step,
    Phase.REVIEW: review.step,
    Phase.COMMIT: committing.step,
    Phase.PULL_REQUEST: attending.step,
    Phase.EVALUATE: evaluate.step,
}
_IF_OFF = {
    Phase.PLAN: Phase.SMOKE,
    Phase.REVIEW: Phase.COMMIT,
    Phase.PULL_REQUEST: Phase.EVALUATE,
    Phase.EVALUATE: None,
}
_DYING_SECONDS = 2.0  # for which the agent of a killed driver may still write


def drive(project: Project, number: int, cancel: Event) -> Job:
    """Returns when the job has ended, or, as `interrupted`, soon after `cancel` is set."""
    with holding(project.store, number):
        with project.store.reading() as db:
            job, progress = load_job(db, number), load_progress(db, number)
        if job.state.has_ended:
            return job
        shift = Shift(working_project(project, job), job, progress, cancel)
        try:
            _end(shift, *_work(shift))
        except Interrupted:
            shift.say("job", "Interrupted. `featledger run` resumes it.")
            return replace(shift.job, state=JobState.INTERRUPTED, until=None)
        return shift.job


def _work(shift: Shift) -> tuple[JobState, str]:
    try:
        _pick_up(shift)
        phase = _first_that_is_on(shift, shift.job.phase)
        while phase and "ending" not in shift.progress:
            shift.save(phase=phase)
            shift.checkpoint()
            phase = _first_that_is_on(shift, _STEPS[phase](shift))
        state, reason = shift.progress.get("ending") or (JobState.FINISHED, _summing_up(shift))
        return JobState(state), reason
    except (Halt, FeatledgerError, OSError) as error:
        # A Ctrl+C also reaches the git that we are running.
        if shift.signal.is_set():
            raise Interrupted from error
        return JobState.STOPPED, str(error)


def _first_that_is_on(shift: Shift, phase: Phase | None) -> Phase | None:
    while phase in OPTIONAL_PHASES and phase not in shift.job.setup.phases:
        phase = _IF_OFF[phase]
    return phase


def _pick_up(shift: Shift) -> None:
    """Takes over from an earlier driver, if there was one."""
    job, alive = shift.job, shift.file("alive")
    if not (shift.progress and alive.exists()):
        shift.progress["driven"] = True
        shift.save(since=time.time())
        return
    gone = alive.stat().st_mtime

    def is_a_persons(path: Path) -> bool:
        with suppress(OSError):
            return path.lstat().st_ctime > gone + _DYING_SECONDS
        return False

    return_to_branch(shift)
    project = shift.project
    theirs = {name for name in gitwork.changed(project) if is_a_persons(project.root / name)}
    worked = max(0, gone - job.since) if job.state is JobState.RUNNING else 0
    shift.job = replace(job, seconds=job.seconds + worked, since=time.time())
    shift.say("job", f"Resumed in its {job.phase.replace('_', ' ')} phase.")
    close_cut_turn(shift, gone, is_a_persons)
    changes = gitwork.changed_code(project)
    shift.progress.setdefault("left", {name: held for name, held in changes.items() if name not in theirs})


def _end(shift: Shift, state: JobState, reason: str) -> None:
    shift.progress["ending"] = [state, reason]
    shift.save()
    try:
        reason += _wind_up(shift, reason)
    except (Halt, FeatledgerError, OSError) as error:
        if shift.signal.is_set():
            raise Interrupted from error
        reason += " The tree is left as it is" + ("." if str(error) == reason else f": {error}")
    work = tuple(replace(each, result=each.result or "set_aside") for each in shift.job.work)
    shift.say("job", f"{state.capitalize()}. {reason}")
    pushed = shift.progress.get("pull_request", {}).get("pushed", "") == shift.project.head().commit
    shift.save(state=state, reason=reason, until=None, key=None, work=work, pushed=pushed)
    shift.file("ledger").unlink(missing_ok=True)


def _wind_up(shift: Shift, reason: str) -> str:
    """Leaves the tree clean. Gives what is to be added to the reason."""
    if shift.tree_trouble():
        return " The tree is left as it is, since someone else has changed it."
    if shift.task and shift.job.phase is Phase.COMMIT:
        shift.save(phase=committing.step(shift))
    if task := shift.task:
        shift.save(left_unmended=task["kind"] != "item")
        refusal = committing.put_aside(shift, task, reason, block=False)
    else:
        refusal = committing.commit_records(shift, f"Record what job {shift.job.number} found")
    shift.look()
    return " Git refused to commit the ledger and the journal." if refusal else ""


def _summing_up(shift: Shift) -> str:
    return f"{shift.progress.get('pull_request_end', '')} {_what_is_left(shift.look())}".strip()


def _what_is_left(snapshot: Snapshot) -> str:
    left = [entry for entry in snapshot.entries if entry.state not in (State.PASSING, State.DEPRECATED)]
    if not left:
        return "Nothing is left to build."
    blocked = [entry for entry in left if entry.state is State.BLOCKED]
    unaccepted = [entry for entry in left if not entry.accepted and entry.state is not State.BLOCKED]
    said = [
        "Nothing else can start.",
        *([f"Blocked: {list_ids(blocked)}."] if blocked else []),
        *([f"Not yet accepted: {list_ids(unaccepted)}."] if unaccepted else []),
        *([] if snapshot.gate.open else [f"The gate is closed: {snapshot.gate.reason}."]),
    ]
    return " ".join(said)
