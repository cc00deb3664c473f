"""The questions that an agent has asked, and that nobody has answered."""

import re
from collections.abc import Iterator
from pathlib import Path

from featledger.model.notes import Backlog, Journal
from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.notes.wording import is_question
from featledger.project import Project
from featledger.report.content import Row
from featledger.store.jobs import read_jobs

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?")
_LENGTH = 400


def open_questions(project: Project, snapshot: Snapshot) -> list[Row]:
    asked = dict.fromkeys(_in_backlog(snapshot.backlog), "A question in the backlog")
    settled = {entry.text for entry in snapshot.backlog.entries}
    # A job in a worktree asks in that tree's backlog, which reaches this one only with a merge.
    for job in () if snapshot.store_problem else read_jobs(project.store, project.root):
        if (root := Path(job.root)) != project.root and root.is_dir():
            for text in _in_backlog(read_backlog(find_backlog(root, root / project.name))):
                if text not in settled:
                    asked.setdefault(text, f"A question in the backlog of job {job.number}, in {root}")
    for text in _in_journal(snapshot.journal):
        if not any(each in text for each in (*settled, *asked) if is_question(each)):
            asked[text] = "A question in the journal"
    return [Row("question", shorten(text, _LENGTH), detail=where) for text, where in asked.items()]


def _in_backlog(backlog: Backlog) -> list[str]:
    return [entry.text for entry in backlog.entries if entry.question and not entry.done]


def _in_journal(journal: Journal) -> Iterator[str]:
    """Nothing marks one as answered there, so only the latest entry and a standing list count."""
    for place, entry in enumerate(journal.entries):
        if place == 0 or "open questions" in entry.title.lower():
            prose = re.sub(r"(?s)```.*?```", "", entry.body)
            lines = (_BULLET.sub("", line, 1) if _BULLET.match(line) else line for line in prose.splitlines())
            yield from (line.strip() for line in lines if is_question(line) and line[0] not in "#[|")
