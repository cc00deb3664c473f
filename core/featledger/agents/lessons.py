"""Insights: anyone records one, Evaluate proposes those worth keeping, and a person makes them lessons."""

import os
from collections.abc import Sequence
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path

from featledger.agents.lessons_file import (
    addition,
    lessons_among,
    lessons_in,
    lessons_path,
    own_file,
    read_lessons,
    vouch_for,
)
from featledger.gate.jobs import put_back
from featledger.gate.permissions import require_person
from featledger.gate.transaction import require_writable
from featledger.gate.writes import read_if_there
from featledger.model.errors import Refused, UsageError, WriteError
from featledger.model.jobs import Insight, Phase
from featledger.model.text import one_line, printable, shorten
from featledger.notes.source import decode
from featledger.project import Project
from featledger.store.database import Connection
from featledger.store.jobs import add_insight, read_insights, save_insight

LONGEST = 500
OPEN = ("recorded", "proposed")


def insights_of(project: Project) -> tuple[Insight, ...]:
    """The project's insights, oldest first."""
    with project.store.reading() as db:
        return read_insights(db)


def record(project: Project, text: str) -> Insight:
    """Records an insight, once however often it is said. Agents may call it."""
    require_writable(project)
    text = one_line(text)
    if not 0 < len(text) <= LONGEST:
        raise UsageError(f"A lesson is a sentence or two, of 1 to {LONGEST} characters.")
    job, phase, id = (os.environ.get(f"FEATLEDGER_{name}", "") for name in ("JOB", "PHASE", "ITEM"))
    with project.store.writing() as db:
        return _same(read_insights(db), text) or add_insight(
            db,
            text,
            int(job) if job.isdecimal() else None,
            next((each for each in Phase if each == phase), None),
            id if id not in ("", phase) else None,
        )


def propose(project: Project, job: int, texts: Sequence[str], seen: Sequence[Insight]) -> list[Insight]:
    """Proposes `texts` as lessons and passes over the rest of `seen`. What a person settled stays so."""
    known = set(map(_gist, read_lessons(project)))
    proposed = {}
    with project.store.writing() as db:
        for text in (text for text in map(one_line, texts) if _gist(text) not in known):
            insight = _same(read_insights(db), text) or add_insight(db, text, job, Phase.EVALUATE)
            if insight.state not in ("accepted", "rejected"):
                proposed[insight.number] = _put(db, insight, "proposed")
        numbers = {insight.number for insight in seen}
        for insight in read_insights(db, "recorded"):
            if insight.number in numbers:
                _put(db, insight, "passed_over")
    return list(proposed.values())


def find_insight(project: Project, number: int) -> Insight:
    with project.store.reading() as db:
        return _numbered(db, number)


def lesson_diff(project: Project, *insights: Insight) -> str:
    """What accepting these would do to the lessons file, as a unified diff. Empty if it has them all."""
    path = lessons_path(project)
    old = _content(path)
    before, after = (
        printable(data.decode("utf-8-sig", "replace")).splitlines() for data in (old, _with(old, insights))
    )
    name = str(path.relative_to(project.root) if path.is_relative_to(project.root) else path)
    return "\n".join(unified_diff(before, after, name, name, n=2, lineterm=""))


def accept_insight(project: Project, number: int) -> Insight:
    """Accepts an insight, proposed or not, and appends it to the lessons file."""
    require_person("accept a lesson")
    require_writable(project)
    path = lessons_path(project)
    with project.store.writing() as db:
        insight, old = _numbered(db, number), _content(path)
        new = _with(old, [insight])
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            vouch_for(path, new)
            # Other projects, which do not share our lock, may append to a shared file too.
            with path.open("ab") as file:
                file.write(new[len(old) :])
        except OSError as error:
            raise WriteError(f"Could not write {error.filename or path}: {error.strerror}.") from error
        return _put(db, insight, "accepted")


def reject_insight(project: Project, number: int) -> Insight:
    require_person("reject a lesson")
    require_writable(project)
    with project.store.writing() as db:
        insight = _numbered(db, number)
        if insight.state == "accepted" and insight.text in read_lessons(project):
            raise Refused(
                f"Lesson {number} is accepted already. Delete its line from {lessons_path(project)}."
            )
        return _put(db, insight, "rejected")


def take_back_edit(project: Project, before: bytes | None) -> bool:
    """Puts the project's file back, if an agent wrote it. Its lines are kept as insights."""
    path = own_file(project.root)
    if read_if_there(path) == before:
        return False
    written = lessons_in(path)
    accepted = [each for each in insights_of(project) if each.state == "accepted" and each.text in written]
    # A person may have accepted some meanwhile.
    wanted = _with(before or b"", accepted) or before
    if read_if_there(path) == wanted:
        return False
    put_back(project, path, wanted)
    kept = lessons_in(path)
    for text in (text for text in written if text not in kept):
        record(project, shorten(text, LONGEST))
    return True


def _content(path: Path) -> bytes:
    # Opening a named pipe would wait for ever.
    if path.exists() and not path.is_file():
        raise WriteError(f"The lessons file {path} is a pipe, a device or a folder.")
    data = read_if_there(path) or b""
    if b"\0" in data:
        raise WriteError(f"The lessons file {path} is not UTF-8 text. Save it as UTF-8.")
    return data


def _with(data: bytes, insights: Sequence[Insight]) -> bytes:
    known = set(map(_gist, lessons_among(decode(data, "").lines)))
    for insight in insights:
        if _gist(insight.text) not in known:
            data += addition(data, insight.text)
    return data


def _gist(text: str) -> str:
    return text.casefold().rstrip(". ")


def _same(insights: Sequence[Insight], text: str) -> Insight | None:
    return next((insight for insight in insights if _gist(insight.text) == _gist(text)), None)


def _numbered(db: Connection, number: int) -> Insight:
    for insight in read_insights(db):
        if insight.number == number:
            return insight
    raise UsageError(f"No lesson has the number {number}. `featledger lesson --all` lists them.")


def _put(db: Connection, insight: Insight, state: str) -> Insight:
    changed = replace(insight, state=state)
    save_insight(db, changed)
    return changed
