"""Commit: one journal entry and one commit for the work in hand, whether it is done or given up."""

from dataclasses import replace
from datetime import datetime

from featledger.config.loader import read_config
from featledger.gate import first_tests, jobs, transitions
from featledger.gate.writes import read_if_there
from featledger.git.worktrees import commit_files
from featledger.jobs import commits, held_passes
from featledger.jobs.context import Halt, Interrupted, JobContext
from featledger.jobs.landing.records import records_to_commit
from featledger.jobs.progress import Task
from featledger.jobs.task import aside_stem, entry_of, move_back, moved_to, spared, tries_used
from featledger.jobs.turns.prompts import fenced
from featledger.model.items import State
from featledger.model.jobs import Ending, Phase
from featledger.model.runs import Proof
from featledger.model.secrets import mask
from featledger.model.snapshot import FOR_REVIEW, Entry, Snapshot, walk_through_trailer
from featledger.model.text import name_some, shorten
from featledger.notes.journal.new_entry import add_note
from featledger.store.database import Connection
from featledger.store.leases import release_lease

_REFUSED = "git refused the commit"
_ABOUT_MESSAGES = (
    "If it is the message that was refused, commit the work yourself: your subject is then used."
)
_OUTPUT_LENGTH = 6000
_SUBJECT_LENGTH = 72
_NO_ITEM = {"repair": "Mend the project check", "comments": "Address code review comments"}


def step(context: JobContext, snapshot: Snapshot) -> Phase:
    task = context.task
    assert task
    if not task.blocker:
        return _commit_work(context, task, snapshot)
    refusal = put_aside(context, task, task.blocker, block=True)
    if refusal and task.verdict.startswith(_REFUSED):
        raise Halt(f"Not even the ledger alone can be committed: {_REFUSED}.", refusal)
    return Phase.SMOKE


def wind_up(context: JobContext) -> str | None:
    """Commits the work in hand if it is ready, and sets it aside if not. Gives git's refusal, if any."""
    if context.task and context.job.phase is Phase.COMMIT:
        context.save(phase=step(context, context.snapshot()))
    if task := context.task:
        context.save(left_unmended=task.kind != "item")
        return put_aside(context, task, context.progress.own_reason, block=False)
    return None


def put_aside(context: JobContext, task: Task, why: str, *, block: bool) -> str | None:
    """Moves the half-done work to a branch, and the statuses back. Gives git's refusal, if any."""
    project, name = context.project, _name(context, task)
    if not task.aside:
        task.aside = commits.free_branch(project, aside_stem(context.job, task.kind))
        context.save()
    message = f"Unfinished: {_subject(context, task)}\n\n{why}\n"
    aside = task.aside if commits.set_aside(project, task.aside, message, spared(project, task)) else None
    if aside:
        why = f"{why.rstrip('.')}. The half-done work is on {commits.where_set_aside(project, aside)}."
    if held := held_passes.for_review(task, context.job.in_hand):
        why = f"{FOR_REVIEW}{held} {why.replace(f' Last: held back: {task.held}', '')}"
    bound = entry_of(context.snapshot(), context.job.key) if task.test or task.offered else None
    if bound and bound.item.command in (task.test, task.offered):
        first_tests.unbind(project, bound.key)  # its test has gone aside too
    entry = _move_statuses_back(context, task, code_went=bool(aside), block=block)
    if task.guarded:  # what the work broke holds again, and is not to be committed as failing
        jobs.sweep_accepted(project, context.snapshot(), context.cancel, task.guarded)
    if block := block and entry is not None:
        transitions.block(project, context.job.key or "", why, journal=False)
    done = "blocked" if block else "set aside"
    # A mistyped agent command is no news for the journal, and is not worth a commit.
    endings = {turn.ending for turn in context.job.turns[task.first_turn :]}
    if block or aside or endings != {Ending.CANNOT_RUN}:
        _add_journal_entry(context, task, f"{name} was {done}", f"{_subject(context, task)}\n{why}")
    refusal = commit_records(context, f"{'Block' if block else 'Set aside'} {_subject(context, task)}", why)
    context.say("job", f"{name} was {done}. {why}")
    _close(context, context.snapshot(), done.replace(" ", "_"), aside=aside, held=held)
    return refusal


def commit_records(context: JobContext, subject: str, body: str = "") -> str | None:
    """Commits the ledger, backlog and journal alone. If git refuses, they go with the next commit."""
    project = context.project
    names = [name for name in commits.changed(project) if project.is_record(name)]
    if refusal := _commit(context, names, subject, body) if names else None:
        context.say("error", f"The ledger and the journal are not committed: {shorten(refusal, 300)}")
    return refusal


def _move_statuses_back(context: JobContext, task: Task, *, code_went: bool, block: bool) -> Entry | None:
    """Undoes the work's changes of status. Gives the item in hand, unless it is off the list."""
    snapshot = context.snapshot()
    entry = entry_of(snapshot, context.job.key)
    entry = None if entry is None or entry.state is State.DEPRECATED else entry
    passed = [each for each in moved_to(State.PASSING, task.before, snapshot) if code_went or each.objections]
    in_hand = [entry] if entry and (block or entry.state is not State.BLOCKED) else []
    move_back(context.project, task.before, passed + in_hand)
    return entry


def _commit_work(context: JobContext, task: Task, snapshot: Snapshot) -> Phase:
    project, subject = context.project, _subject(context, task)
    entry = entry_of(snapshot, context.job.key)
    if entry and _is_in_doubt(context, task, entry):
        if task.journal:
            remove_journal_entry(context, task)
        return Phase.VERIFY
    tries = tries_used(context.job, task.first_turn)
    result, event, trailer = "passed", "passed" if entry else "is done", ""
    if entry and not entry.item.command:
        result, event, trailer = "built", "was built", f"{walk_through_trailer(entry.item)}\n"
        first_tests.await_attestation(project, entry.key, task.eye)
        if entry.state is not State.PASSING:
            # Whatever it was when it was taken, it is no longer at work.
            state = State.FAILING if entry.proof is Proof.REGRESSED else State.NOT_STARTED
            jobs.take_back(project, {entry.key: state}, task.before.regressed)
    body = task.verdict + ". An agent wrote the test." * bool(entry and entry.agent_wrote)
    when = f"Done in turn {tries}" if tries else "Already built"
    lead = f"{subject}\n{when}: {body.removeprefix('pass: ')}"
    _add_journal_entry(context, task, f"{_name(context, task)} {event}", lead)

    def attempt(subject: str) -> str | None:
        names = commits.without(commits.changed(project), spared(project, task))
        return _commit(context, names, subject, body, trailer)

    before = commits.changed_code(project)
    refusal = attempt(subject)
    # A hook may have wanted another style of message, or have formatted the files and failed to say so.
    if refusal and (task.subject or commits.changed_code(project) != before):
        refusal = attempt(task.subject or subject)
    if refusal:
        remove_journal_entry(context, task)
        task.verdict = _REFUSED
        task.failure = f"The work passed, but {_REFUSED}. {_ABOUT_MESSAGES}\n{fenced(refusal)}"
        context.say("sent_back", shorten(f"{_REFUSED}: {refusal}", 200))
        return Phase.CODE
    held_passes.forget(context, task)
    snapshot = context.snapshot()
    commit = snapshot.head.commit or ""
    # A worker's commit lands as another.
    said = (
        f"{_name(context, task)} waits to land." if context.worker else f"Committed {commit[:7]}: {subject}"
    )
    context.say("job", said)
    if secrets := commits.secrets(project):
        context.say("job", f"{name_some(secrets)} may hold secrets, and stayed uncommitted.")
    _close(context, snapshot, result, commit=commit)
    return Phase.SMOKE


def _is_in_doubt(context: JobContext, task: Task, entry: Entry) -> bool:
    """Whether to verify again: while the job waited, a person may have stashed or broken the work."""
    if not entry.item.command:
        return not task.eye or entry.state in (State.BLOCKED, State.DEPRECATED)
    rested = context.progress.rested or context.progress.left is not None
    return (
        entry.state is not State.PASSING or bool(entry.objections) or (rested and entry.proof is Proof.STALE)
    )


def _commit(context: JobContext, names: list[str], subject: str, body: str, trailer: str = "") -> str | None:
    """Commits these files. Gives what git and its hooks printed, if they refused."""
    if refusal := commits.submodule_refusal(context.project, names):
        return refusal
    message = f"{shorten(subject, _SUBJECT_LENGTH)}\n\n{body}\n\nFeatledger-Job: {context.job.number}\n"
    message += trailer
    timeout = read_config(context.project.root).timeout
    texts = records_to_commit(context.project, context.job.key)
    outcome = commit_files(context.project.root, names, message, timeout, context.signal, texts)
    if outcome.exit_code == 0:
        return None
    if context.signal.is_set():
        raise Interrupted
    silent = (
        f"A hook was still running after {timeout:g} s." if outcome.stopped else "A hook failed silently."
    )
    return mask(outcome.text).strip()[-_OUTPUT_LENGTH:] or silent


def _close(
    context: JobContext,
    snapshot: Snapshot,
    result: str,
    commit: str | None = None,
    aside: str | None = None,
    held: str = "",
) -> None:
    job = context.job
    closed = (
        replace(work, result=result, commit=commit, aside=aside, held=held) if work.key == job.key else work
        for work in job.work
    )
    context.progress.closed = context.task if context.worker else None
    context.progress.task, context.passed_on = None, snapshot

    def release(db: Connection) -> None:
        if job.key and not context.worker:  # a worker's lease lasts until its verdict
            release_lease(db, job.number, job.key, dealt_with=result != "set_aside")

    context.save(also=release, work=tuple(closed), key=None, attempt=0, phase=Phase.SMOKE)


def _name(context: JobContext, task: Task) -> str:
    return work.id if (work := context.job.in_hand) else f"The {task.kind.replace('comments', 'rework')}"


def _subject(context: JobContext, task: Task) -> str:
    return shorten(f"{work.id}: {work.title}", 200) if (work := context.job.in_hand) else _NO_ITEM[task.kind]


def _add_journal_entry(context: JobContext, task: Task, event: str, lead: str) -> None:
    headline = f"Job {context.job.number}: {event}"
    text = mask("\n".join([lead, *dict.fromkeys(task.remarks)]))
    path = jobs.journal_path(context.project)
    before = read_if_there(path) or b""
    if task.journal and _count(task, before) >= task.copies:
        return
    now = datetime.now()
    task.journal = _inserted(before, add_note(before, path.name, text, now, headline)).decode("latin-1")
    task.copies = _count(task, before) + 1
    context.save()
    jobs.change_journal(context.project, lambda data, name: add_note(data, name, text, now, headline))


def remove_journal_entry(context: JobContext, task: Task) -> None:
    """Removes our entry from the journal, since the commit that it told of was not made."""
    entry = task.journal.encode("latin-1")
    jobs.change_journal(context.project, lambda data, _: data.replace(entry, b"", 1))
    task.journal = ""


def _count(task: Task, journal: bytes) -> int:
    """Counts the copies of our entry. An item that is mended twice in a minute gets the same words."""
    return journal.count(task.journal.encode("latin-1"))


def _inserted(before: bytes, after: bytes) -> bytes:
    differing = (at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    start = next(differing, len(before))
    return after[start : start + len(after) - len(before)]
