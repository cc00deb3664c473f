"""An item that its agent blocked with a question in the backlog goes on once that is answered."""

from featledger import gate
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.state.task import Task, entry_of, open_questions
from featledger.harness.jobs.state.waking import after_each_write
from featledger.model.items import State
from featledger.model.text import shorten
from featledger.notes import find_backlog, read_backlog, remarks


def remember(shift: Shift, task: Task) -> None:
    if asked := [text for text in open_questions(shift.project) if text not in task["questions"]]:
        shift.progress.setdefault("questions", {})[shift.job.key] = asked


def unblock_answered(shift: Shift) -> None:
    """A question that was dropped or deleted is no longer waited for, and its item stays blocked."""
    waiting = shift.progress.get("questions", {})
    if not waiting:
        return
    project, snapshot = shift.project, shift.look()
    backlog = read_backlog(find_backlog(project.root, project.ledger)).entries
    for key, texts in list(waiting.items()):
        entry, asked = entry_of(snapshot, key), [each for each in backlog if each.text in texts]
        blocked = entry is not None and entry.state is State.BLOCKED
        if blocked and any(each.question and not each.done for each in asked):
            continue
        answers = [f"{each.text} {each.remark}" for each in asked if remarks.answers(each.remark)]
        shift.progress.setdefault("answers", {})[key] = answers
        if entry and blocked and answers:
            gate.unblock(project, key)
            shift.say("job", f"The question about {entry.id} was answered, so it is unblocked.")
        del waiting[key]


def wait_for_an_answer(shift: Shift) -> bool:
    """False if there is no question to wait for."""
    waiting = shift.progress.get("questions", {})
    if not waiting:
        return False
    project = shift.project
    asked = {text for texts in waiting.values() for text in texts}

    def is_settled() -> bool:
        still_open = asked.intersection(open_questions(project))
        blocked = {entry.key for entry in shift.look().entries if entry.state is State.BLOCKED}
        return any(key not in blocked or still_open.isdisjoint(texts) for key, texts in waiting.items())

    reason = f"It waits for an answer in the backlog: {shorten(min(asked), 200)}"
    shift.park(reason, after_each_write(project, is_settled))
    return True
