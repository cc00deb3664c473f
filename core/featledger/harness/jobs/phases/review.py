"""Review: another invocation reads the item's diff, and approves it or sends it back."""

import re

from featledger.harness.budget import share
from featledger.harness.jobs.git import gitwork
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.state.task import Task, entry_of, spared
from featledger.harness.jobs.turns.answers import Review, read_review
from featledger.harness.jobs.turns.consulting import Unusable, consult, leave_as_found
from featledger.harness.jobs.turns.prompts import fenced
from featledger.model.items import State
from featledger.model.jobs import Phase
from featledger.model.text import plural, printable
from featledger.model.view import Entry
from featledger.repo.git import git_output
from featledger.snapshot import Project

DIFF_LENGTH = 60_000
_MOST_FILES = 200
_COMMENTS_LENGTH = 8000
_MOST_COMMENTS = 40  # with more, each would be cut to nothing
_DIFF = ("-c", "core.quotePath=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv")


def step(shift: Shift) -> Phase:
    task, entry = shift.task, entry_of(shift.look(), shift.job.key)
    if task is None or entry is None:
        return Phase.COMMIT
    leave_as_found(shift, Phase.REVIEW)  # after a kill, or the diff would show the reviewer's own edits
    answer = consult(shift, Phase.REVIEW, _read, entry, diff=_diff(shift.project, task))
    now = entry_of(shift.look(), entry.key)
    if answer is None:
        task["blocker"] = f"The reviewer gave no verdict in {plural(shift.job.setup.tries, 'turn')}."
    elif now is None or now.state in (State.BLOCKED, State.DEPRECATED):
        task["blocker"] = f"It was set down during its review. {now.note if now else ''}".strip()
    elif not answer.approved:
        return _send_back(shift, entry, answer.comments[:_MOST_COMMENTS])
    elif now.state is not State.PASSING:
        return _send_back(shift, entry, ["It stopped passing during its review."])
    shift.conclude(task["blocker"] or "approved")
    if answer and not task["blocker"]:
        shift.say("job", " ".join([f"The reviewer approved {entry.id}.", *answer.comments]))
    return Phase.COMMIT


def _send_back(shift: Shift, entry: Entry, comments: list[str]) -> Phase:
    shift.conclude(f"sent back: {'; '.join(comments)}")
    shift.say("sent_back", f"The reviewer sent {entry.id} back: {'; '.join(comments)}")
    rooms = share(_COMMENTS_LENGTH, list(map(len, comments)), [1] * len(comments))
    return shift.send_back([text[:room] for text, room in zip(comments, rooms, strict=True)])


def _read(message: str) -> Review:
    answer = read_review(message)
    if answer is None:
        raise Unusable("It held no clear verdict. End with one JSON object that has a verdict and comments.")
    return answer


def _diff(project: Project, task: Task) -> str:
    """With new files. A huge one, such as a lock file, does not crowd out the rest."""
    names = gitwork.without(list(gitwork.changed_code(project)), spared(project, task))
    sides = ("HEAD", gitwork.tree_with(project, names), "--")
    summary, patch = (
        git_output(project.root, *_DIFF, option, *sides).decode(errors="replace")
        for option in (f"--stat=120,80,{_MOST_FILES}", "--patch")
    )
    files = re.split(r"^(?=diff --git )", patch, flags=re.MULTILINE)[1 : _MOST_FILES + 1]
    if not files:
        return "No code was changed."
    rooms = share(DIFF_LENGTH, list(map(len, files)), [1] * len(files))
    shown = (
        text if len(text) <= room else f"{text[:room]}\n[Cut here. Read the file for the rest.]\n"
        for text, room in zip(files, rooms, strict=True)
    )
    return fenced(printable(f"{summary}\n{''.join(shown)}").rstrip())
