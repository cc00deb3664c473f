"""An item that its agent blocked with a question in the backlog goes on once that is answered."""

from contextlib import suppress

from featledger.gate.transitions import unblock
from featledger.jobs import sync
from featledger.jobs.context import JobContext
from featledger.jobs.progress import Progress, Task
from featledger.jobs.task import entry_of, open_questions
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.items import State
from featledger.model.job_choice import is_chosen
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import shorten
from featledger.notes import remarks
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.snapshot.build import take_snapshot
from featledger.store.database import decoding
from featledger.store.jobs import jobs_since_a_question


def remember(context: JobContext, task: Task) -> None:
    """Notes the questions that the agent asked, for its blocked item to wait on."""
    asked = [text for text in open_questions(context.project) if text not in task.questions]
    if asked and context.job.key:
        context.progress.questions[context.job.key] = asked


def unblock_answered(context: JobContext, snapshot: Snapshot) -> bool:
    """Unblocks the items whose questions are answered, and says whether there were any.

    One whose question was dropped stays blocked.
    """
    unblocked = False
    project, waiting = context.project, context.progress.questions
    inherited = _left_by_earlier_jobs(context, snapshot)
    if not (waiting or inherited):
        return False
    backlog = read_backlog(find_backlog(project.root, project.ledger)).entries
    # This job does not wait for an earlier one's question, so it takes on only the answered.
    answered = {each.text for each in backlog if remarks.answers(each.remark)}
    unanswered = {each.text for each in backlog if each.question and not each.done}
    for key, texts in inherited.items():
        if answered.intersection(texts) and unanswered.isdisjoint(texts):
            waiting.setdefault(key, texts)
    for key, texts in list(waiting.items()):
        entry, asked = entry_of(snapshot, key), [each for each in backlog if each.text in texts]
        blocked = entry is not None and entry.state is State.BLOCKED
        if entry and blocked and any(each.question and not each.done for each in asked):
            context.progress.blocks.setdefault(key, entry.note)
            continue
        answers = [f"{each.text} {each.remark}" for each in asked if remarks.answers(each.remark)]
        context.progress.answers[key] = answers
        if entry and blocked and answers:
            _unblock_at_home(context, entry)
            unblock(project, key)
            context.progress.unblocked.append(key)
            unblocked = True
            context.say("job", f"The question about {entry.id} was answered, so it is unblocked.")
        del waiting[key]
        context.progress.blocks.pop(key, None)
    return unblocked


def _left_by_earlier_jobs(context: JobContext, snapshot: Snapshot) -> dict[str, list[str]]:
    """The questions of ended jobs, by the key of the item that is still blocked for them."""
    blocked = {
        entry.key: entry.note
        for entry in snapshot.entries
        if entry.state is State.BLOCKED and is_chosen(entry, context.job.setup)
        if entry.key not in context.progress.unblocked
    }
    found: dict[str, list[str]] = {}
    with context.project.store.reading() as db, decoding():
        for job, stored in jobs_since_a_question(db, context.project.name) if blocked else ():
            progress = Progress.model_validate(stored)
            for key, texts in progress.questions.items():
                if key in blocked and progress.blocks.get(key, blocked[key]) == blocked[key]:
                    found.setdefault(key, texts)
            if job.setup.worktree is not True:  # else its unblocking may never have been merged
                blocked = {key: note for key, note in blocked.items() if key not in progress.unblocked}
    return found


def _unblock_at_home(context: JobContext, entry: Entry) -> None:
    """Lifts the copy of a block that the ledger cannot express, or it would come back as the person's own."""
    if context.job.setup.delivers and entry.item.state is not State.BLOCKED:
        with suppress(LedgerError, ConfigError):  # a person is in the middle of an edit
            theirs = entry_of(take_snapshot(context.home), entry.key)
            if theirs and theirs.state is State.BLOCKED and theirs.note == entry.note:
                unblock(context.home, entry.key, journal=False)


def wait_for_an_answer(context: JobContext) -> bool:
    """Parks until a question is settled. Gives False if there is none to wait for."""
    project, waiting = context.project, context.progress.questions
    if not waiting:
        return False
    asked = {text for texts in waiting.values() for text in texts}

    def is_settled() -> bool:
        still_open = asked.intersection(open_questions(project))
        blocked = {entry.key for entry in context.snapshot().entries if entry.state is State.BLOCKED}
        return any(key not in blocked or still_open.isdisjoint(texts) for key, texts in waiting.items())

    reason = f"It waits for an answer in the backlog: {shorten(mask(min(asked)), 200)}"
    if context.job.undelivered:
        reason += " (It reaches your backlog with the commits that wait.)"
    sync.park_until(context, reason, is_settled)
    return True
