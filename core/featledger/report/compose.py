"""Deciding what a report says (its headline, its lead and its sections), and saving it."""

import time
from pathlib import Path

from featledger.gate.transaction import require_writable
from featledger.git.repository import is_tracked
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import UsageError, WriteError
from featledger.model.events import NEW_LIST, Event, EventKind
from featledger.model.items import State
from featledger.model.runs import PROVEN, Proof
from featledger.model.snapshot import Snapshot
from featledger.model.text import plural
from featledger.notes.find import find_backlog, find_journal
from featledger.project import Project
from featledger.report import html, markdown
from featledger.report.commits import doubtful_commits
from featledger.report.content import Digest, Section
from featledger.report.lead import lead
from featledger.report.period import read_period
from featledger.report.pictures import shots_by_id
from featledger.report.questions import open_questions
from featledger.report.rows import (
    broken_before,
    broken_now,
    claimed_before,
    finished,
    for_a_person,
    never_built,
    next_up,
)
from featledger.report.standing import headline, standing
from featledger.report.work import work_by_item
from featledger.snapshot.full import take_full_snapshot

_HEAD_LENGTH = 4096


def compose_report(project: Project, since: str | None = None, *, pictures: bool = False) -> Digest:
    """Pictures are left out unless asked for, since a secret in one cannot be masked."""
    snapshot = take_full_snapshot(project)
    timeline = snapshot.timeline
    assert timeline is not None
    period = read_period(since, project, timeline)
    entries = {entry.key: entry for entry in snapshot.entries}
    events = list(filter(period.holds, timeline.events))
    if period.start is None:
        events = _of_this_list(events)
    broken = broken_now(snapshot, timeline, entries)
    regressions = sum(row.kind == EventKind.REGRESSION for row in broken)
    steps = list(filter(period.holds, timeline.commits))
    questions = open_questions(project, snapshot)
    passed = list(finished(events, entries))
    if period.start is None:
        passed += claimed_before(snapshot, passed)
    proven_ids = {entry.id for entry in snapshot.entries if standing(entry) == "proven"}
    proven = [row for row in passed if row.kind in PROVEN and row.id in proven_ids]
    sections = (
        Section(
            "broke", "What broke", (*broken, *broken_before(events, entries, broken)), _unbroken(snapshot)
        ),
        Section("needs_person", "What needs a person", (*questions, *for_a_person(snapshot, entries))),
        Section("commits", "Commits to look at", tuple(doubtful_commits(events, entries))),
        Section("not_built", "What was never built", tuple(never_built(snapshot))),
        Section("finished", "What was finished and proven", tuple(proven)),
        Section("finished", "What is only claimed", tuple(row for row in passed if row not in proven)),
        Section("next", "What is next", tuple(next_up(snapshot)), "Nothing is left to start."),
    )
    head = snapshot.head
    return Digest(
        project=snapshot.root.name,
        place=" ".join(
            filter(None, (project.name, head.branch and f"on {head.branch}", (head.commit or "")[:7]))
        ),
        time=time.time(),
        headline=headline(snapshot, broken),
        total=len(snapshot.entries),
        passing=snapshot.counts[State.PASSING],
        proven=snapshot.vcr.proven,
        not_rechecked=snapshot.vcr.not_rechecked,
        regressions=regressions,
        since=period.start,
        lead=tuple(lead(snapshot, timeline, period, events, steps)),
        sections=sections,
        points=timeline.points,
        work=work_by_item(steps, timeline, snapshot.entries),
        older=timeline.older if period.start is None else 0,
        left_behind=timeline.left_behind.commits if timeline.left_behind else 0,
        shots=shots_by_id(project, snapshot, sections) if pictures else {},
    )


def _of_this_list(events: list[Event]) -> list[Event]:
    """Leave out the events of lists that were replaced, which would bury the present one."""
    for index, each in enumerate(events):
        if each.kind in NEW_LIST:
            carried = {later.key for later in events[:index]} | set(each.members)
            return [
                *events[: index + 1],
                *(old for old in events[index + 1 :] if old.key and old.key in carried),
            ]
    return events


def _unbroken(snapshot: Snapshot) -> str:
    """What stands for an empty list of breakages. Only a check on this code can show that nothing broke."""
    current = snapshot.proofs[Proof.VERIFIED] + snapshot.proofs[Proof.ATTESTED]
    if unknown := snapshot.counts[State.PASSING] - current:
        return f"Not known: {plural(unknown, 'passing item')} not verified on this code."
    return "Nothing."


def save_report(project: Project, path: Path, text: str) -> None:
    """Write the report to a file, which must be new, an earlier report, or empty and not in git."""
    require_writable(project)
    root, ledger = project.root, project.ledger
    sources = {
        "ledger": ledger,
        "backlog": find_backlog(root, ledger),
        "journal": find_journal(root, ledger),
        "config": root / CONFIG_NAME,
    }
    try:
        for what, source in sources.items():
            if source and source.exists() and path.exists() and path.samefile(source):
                raise UsageError(f"{path} is the {what}. Name another file for the report.")
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                head = file.read(_HEAD_LENGTH)
            is_ours = markdown.OPENING.match(head) or head.startswith(html.OPENING)
            if not is_ours and (head or is_tracked(path)):
                raise UsageError(f"{path} is not a report of ours, so it is left alone. Name another file.")
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}.") from error
