"""Review: another invocation reads the item's diff, and approves it or sends it back."""

import re

from featledger.agents.token_budget import share
from featledger.git.patches import stat_and_patch
from featledger.git.worktrees import write_tree
from featledger.jobs.context import JobContext
from featledger.jobs.progress import Task
from featledger.jobs.task import entry_of, own_changes
from featledger.jobs.turns.answers import Review, read_review
from featledger.jobs.turns.consultation import BadAnswer, consult, undo_code_changes
from featledger.jobs.turns.prompts import fenced
from featledger.model.items import State
from featledger.model.jobs import Phase
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural, printable
from featledger.project import Project

DIFF_LENGTH = 60_000
_MOST_FILES = 200
_COMMENTS_LENGTH = 8000
_MOST_COMMENTS = 40  # with more, each would be cut to nothing


def step(context: JobContext, snapshot: Snapshot) -> Phase:
    task, entry = context.task, entry_of(snapshot, context.job.key)
    if task is None or entry is None:
        return Phase.COMMIT
    undo_code_changes(context, Phase.REVIEW)  # after a kill, or the diff would show the reviewer's own edits
    answer = consult(context, Phase.REVIEW, _read, entry, diff=_diff(context.project, task))
    now = entry_of(context.snapshot(), entry.key)
    if answer is None:
        task.blocker = f"The reviewer gave no verdict in {plural(context.job.setup.tries, 'turn')}."
    elif now is None or now.state in (State.BLOCKED, State.DEPRECATED):
        task.blocker = f"It was set down during its code review. {now.note if now else ''}".strip()
    elif not answer.approved:
        return _send_back(context, entry, answer.comments[:_MOST_COMMENTS])
    elif now.state is not State.PASSING and not task.eye:
        return _send_back(context, entry, ["It stopped passing during its code review."])
    context.conclude(task.blocker or "approved")
    if answer and not task.blocker:
        context.say("job", " ".join([f"The reviewer approved {entry.id}.", *answer.comments]))
    return Phase.COMMIT


def _send_back(context: JobContext, entry: Entry, comments: list[str]) -> Phase:
    context.conclude(f"sent back: {'; '.join(comments)}")
    context.say("sent_back", f"The reviewer sent {entry.id} back: {'; '.join(comments)}")
    rooms = share(_COMMENTS_LENGTH, list(map(len, comments)), [1] * len(comments))
    return context.send_back([text[:room] for text, room in zip(comments, rooms, strict=True)])


def _read(message: str) -> Review:
    answer = read_review(message)
    if answer is None:
        raise BadAnswer("It held no clear verdict. End with one JSON object that has a verdict and comments.")
    return answer


def _diff(project: Project, task: Task) -> str:
    """The work's diff, with new files. A huge one, such as a lock file, does not crowd out the rest."""
    names = own_changes(project, task)
    summary, patch = stat_and_patch(project.root, "HEAD", write_tree(project.root, names), _MOST_FILES)
    files = re.split(r"^(?=diff --git )", patch, flags=re.MULTILINE)[1 : _MOST_FILES + 1]
    if not files:
        return "No code was changed."
    rooms = share(DIFF_LENGTH, list(map(len, files)), [1] * len(files))
    shown = (
        text if len(text) <= room else f"{text[:room]}\n[Cut here. Read the file for the rest.]\n"
        for text, room in zip(files, rooms, strict=True)
    )
    return fenced(printable(f"{summary}\n{''.join(shown)}").rstrip())
