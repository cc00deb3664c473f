"""Deciding what a report says (its headline, its lead and its sections), and saving it."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from featledger.gate.transaction import require_writable
from featledger.git.repository import is_tracked
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import UsageError, WriteError
from featledger.model.events import NEW_LIST, Event, EventKind
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot
from featledger.model.text import plural
from featledger.model.timeline import summarise
from featledger.notes.find import find_backlog, find_journal
from featledger.project import Project
from featledger.report import html, markdown
from featledger.report.commits import doubtful_commits
from featledger.report.content import Digest, Section
from featledger.report.log import caveats_of
from featledger.report.period import Period, read_period
from featledger.report.pictures import shots_by_id
from featledger.report.rows import broken_before, broken_now, finished, for_a_person, never_built, next_up
from featledger.snapshot.full import take_full_snapshot
from featledger.views.labels import count_not_built, passing_count, stamp

_HEAD_LENGTH = 4096


def compose_report(project: Project, since: str | None = None) -> Digest:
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
    doubtful = doubtful_commits(events, entries)
    unbuilt = never_built(snapshot)
    sections = (
        Section(
            "broke", "What broke", (*broken, *broken_before(events, entries, broken)), _unbroken(snapshot)
        ),
        Section("not_built", "What was never built", tuple(unbuilt)),
        Section("commits", "Commits to look at", tuple(doubtful)),
        Section("needs_person", "What needs a person", tuple(for_a_person(snapshot, entries))),
        Section("finished", "What was finished", tuple(finished(events, entries)), "Nothing."),
        Section("next", "What is next", tuple(next_up(snapshot)), "Nothing is left to start."),
    )
    head, total, passing = snapshot.head, len(snapshot.entries), snapshot.counts[State.PASSING]
    troubles = {
        "regression": regressions,
        "false claim": sum(row.kind in ("false_claim", "unconfirmed") for row in broken),
    }
    counted = [_spelled(count, noun) for noun, count in troubles.items() if count]
    if unbuilt:
        counted.append(f"{'one' if len(unbuilt) == 1 else len(unbuilt)} never built")
    if any(row.kind == "test_broke" for row in broken):
        counted.append("tests that newly fail")
    if held := sum(bool(entry.objections) for entry in snapshot.entries):
        counted.append(f"{'one' if held == 1 else held} held back")
    looks = [f"{_spelled(len(doubtful), 'commit')} to look at"] if doubtful else []
    return Digest(
        project=snapshot.root.name,
        place=" ".join(
            filter(None, (project.name, head.branch and f"on {head.branch}", (head.commit or "")[:7]))
        ),
        time=time.time(),
        headline=", ".join([f"{passing_count(snapshot)} passing", *counted, *looks]),
        total=total,
        passing=passing,
        proven=snapshot.vcr.proven,
        not_rechecked=snapshot.vcr.not_rechecked,
        regressions=regressions,
        since=period.start,
        lead=(*_proof(snapshot), _activity(period, events), *caveats_of(timeline)),
        sections=sections,
        points=timeline.points,
        shots=shots_by_id(project, snapshot, sections),
    )


def _spelled(count: int, noun: str) -> str:
    return f"one {noun}" if count == 1 else plural(count, noun)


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


def _proof(snapshot: Snapshot) -> Iterator[str]:
    passing, proven = snapshot.counts[State.PASSING], snapshot.vcr.proven
    unconfirmed = sum(entry.unconfirmed for entry in snapshot.entries)
    held = sum(bool(entry.objections) for entry in snapshot.entries)
    if passing and not (proven or unconfirmed or held):
        yield "None of that is proven: the list says so, but featledger holds no passing check for it."
    elif passing:
        rest = {
            "whose last recheck gave no pass": unconfirmed,
            "held back for review": held,
            "never built": count_not_built(snapshot),
            "only claimed": passing - proven - unconfirmed - held - count_not_built(snapshot),
        }
        others = "".join(f"; {count} {what}" for what, count in rest.items() if count)
        yield f"{proven} proven{snapshot.vcr.caveat}{others}."


def _unbroken(snapshot: Snapshot) -> str:
    """What stands for an empty list of breakages. Only a check on this code can show that nothing broke."""
    current = snapshot.proofs[Proof.VERIFIED] + snapshot.proofs[Proof.ATTESTED]
    if unknown := snapshot.counts[State.PASSING] - current:
        return f"Not known: {plural(unknown, 'passing item')} not rechecked with a pass on this code."
    return "Nothing."


def _activity(period: Period, events: Sequence[Event]) -> str:
    began = next((each for each in events if each.kind in NEW_LIST), None)
    label = f"since this list began, {stamp(began.time)}" if began and period.start is None else period.label
    sentence = summarise(each for each in events if each is not began or period.start is not None).sentence
    return f"{label[0].upper()}{label[1:]}: {sentence[0].lower()}{sentence[1:]}"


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
