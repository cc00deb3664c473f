"""An item that its agent blocked with a question in the backlog goes on once that is answered."""

from featledger.gate.transitions import unblock
from featledger.jobs.context import JobContext
from featledger.jobs.task import Task, entry_of, open_questions
from featledger.jobs.wakeups import after_each_write
from featledger.model.items import State
from featledger.model.text import shorten
from featledger.notes import remarks
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog


def remember(context: JobContext, task: Task) -> None:
    if asked := [text for text in open_questions(context.project) if text not in task["questions"]]:
        context.progress.setdefault("questions", {})[context.job.key] = asked


def unblock_answered(context: JobContext) -> None:
    """A question that was dropped or deleted is no longer waited for, and its item stays blocked."""
    waiting = context.progress.get("questions", {})
    if not waiting:
        return
    project, snapshot = context.project, context.look()
    backlog = read_backlog(find_backlog(project.root, project.ledger)).entries
    for key, texts in list(waiting.items()):
        entry, asked = entry_of(snapshot, key), [each for each in backlog if each.text in texts]
        blocked = entry is not None and entry.state is State.BLOCKED
        if blocked and any(each.question and not each.done for each in asked):
            continue
        answers = [f"{each.text} {each.remark}" for each in asked if remarks.answers(each.remark)]
        context.progress.setdefault("answers", {})[key] = answers
        if entry and blocked and answers:
            unblock(project, key)
            context.say("job", f"The question about {entry.id} was answered, so it is unblocked.")
        del waiting[key]


def wait_for_an_answer(context: JobContext) -> bool:
    """False if there is no question to wait for."""
    waiting = context.progress.get("questions", {})
    if not waiting:
        return False
    project = context.project
    asked = {text for texts in waiting.values() for text in texts}

    def is_settled() -> bool:
        still_open = asked.intersection(open_questions(project))
        blocked = {entry.key for entry in context.look().entries if entry.state is State.BLOCKED}
        return any(key not in blocked or still_open.isdisjoint(texts) for key, texts in waiting.items())

    reason = f"It waits for an answer in the backlog: {shorten(min(asked), 200)}"
    context.park(reason, after_each_write(project, is_settled))
    return True
