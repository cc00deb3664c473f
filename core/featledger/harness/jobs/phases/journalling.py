"""The job's entries in the journal: each written once, however often its step is repeated."""

from datetime import datetime

from featledger.gate.driving import change_journal, journal_path
from featledger.gate.writes import read_if_there
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.state.task import Task
from featledger.notes.journal.noting import add_note


def write(shift: Shift, task: Task, event: str, lead: str) -> None:
    said = [f"The agent said: {task['summary']}"] if task["summary"] else []
    headline = f"Job {shift.job.number}: {event}"
    text = "\n".join([lead, *dict.fromkeys(task["remarks"]), *said])
    path = journal_path(shift.project)
    before = read_if_there(path) or b""
    if task["journal"] and _count(task, before) >= task["copies"]:
        return
    now = datetime.now()
    task["journal"] = _inserted(before, add_note(before, path.name, text, now, headline)).decode("latin-1")
    task["copies"] = _count(task, before) + 1
    shift.save()
    change_journal(shift.project, lambda data, name: add_note(data, name, text, now, headline))


def take_back(shift: Shift, task: Task) -> None:
    """The commit that it told of was refused."""
    entry = task["journal"].encode("latin-1")
    change_journal(shift.project, lambda data, _: data.replace(entry, b"", 1))
    task["journal"] = ""


def _count(task: Task, journal: bytes) -> int:
    """An item that is mended twice in a minute gets the same words twice."""
    return journal.count(task["journal"].encode("latin-1"))


def _inserted(before: bytes, after: bytes) -> bytes:
    differing = (at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    start = next(differing, len(before))
    return after[start : start + len(after) - len(before)]
