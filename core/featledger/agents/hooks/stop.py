"""Sending back an agent that would stop with its item unfinished, but never for ever."""

import json
import os
import shlex
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from featledger.agents.held_back import objection_to, way_out
from featledger.agents.hooks.advice import way_to_prove
from featledger.agents.hooks.starters import starters
from featledger.model.items import State, digest
from featledger.model.runs import Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import one_line, shorten
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.store.folders import make_folder, write_private

IDLE_SEND_BACKS = 3  # in a row, with the same item and the same code
MOST_SEND_BACKS = 8  # whatever the progress; Claude Code overrides a ninth that no tool call precedes
_FORGOTTEN_SECONDS = 7 * 86400


@dataclass(frozen=True, slots=True)
class Stop:
    sent_back: bool
    text: str  # for the agent if it is sent back, else for the record
    id: str | None = None


@dataclass(frozen=True, slots=True)
class _Count:
    standing: str = ""  # the item and the code at the last send-back
    idle: int = 0
    total: int = 0
    inherited: Sequence[str] = ()  # the held-back passes that the session found, which are not its doing


def note_session(project: Project, snapshot: Snapshot, session: str) -> None:
    """As a session starts. One that is resumed or compacted starts again, and keeps its record."""
    starters(project, snapshot)
    if not (record := _record_of(project, session)).exists():
        _write(record, _Count(inherited=[_held(entry) for entry in snapshot.entries if entry.objections]))


def judge_stop(project: Project, session: str) -> Stop:
    # A job's planner, test writer, reviewer or evaluator may not build. Its last words are its answer.
    if (phase := os.environ.get("FEATLEDGER_PHASE", "")) in ("plan", "test", "review", "evaluate"):
        return Stop(False, f"Stopped after its {phase} turn")
    snapshot = take_snapshot(project)
    record = _record_of(project, session)
    count = _read(record)
    started = starters(project, snapshot)
    # A job's item passes from one turn's conversation to the next.
    own = {key for key, starter in started.items() if phase or starter in ("", session)}
    entry = _unfinished([each for each in snapshot.entries if each.key in own], count.inherited)
    # A job has an item with no command coded only where it needs an eye, so nothing more can be asked.
    if entry is None or (phase == "code" and not (entry.item.command or entry.accepted_command)):
        if count.total:
            _write(record, _Count(inherited=count.inherited))
        return Stop(False, "Stopped with no item left open")
    standing = digest(entry.key, snapshot.code or project.code(snapshot.config).fingerprint)
    idle = count.idle if standing == count.standing else 0
    if idle >= IDLE_SEND_BACKS or count.total >= MOST_SEND_BACKS:
        return Stop(False, f"Stopped with {entry.id} unfinished, after {count.total} send-backs", entry.id)
    # If this cannot be saved there is no loop guard, so the error must come before any send-back.
    _write(record, replace(count, standing=standing, idle=idle + 1, total=count.total + 1))
    return Stop(True, _instructions(entry), entry.id)


def _held(entry: Entry) -> str:
    return digest(entry.key, entry.grounds.tests, *entry.objections)


def _unfinished(entries: Sequence[Entry], inherited: Collection[str]) -> Entry | None:
    open_work = [
        entry
        for entry in entries
        if entry.state is State.ACTIVE
        or entry.holds_gate
        or (entry.objections and _held(entry) not in inherited)
    ]
    return min(open_work, key=lambda entry: (entry.state is not State.ACTIVE, entry.item.rank), default=None)


def _instructions(entry: Entry) -> str:
    name = shlex.quote(one_line(entry.id))
    if entry.objections:
        again = f"Then run `featledger verify {name}`."
        return "\n".join([f"{objection_to(entry)} {again}", f"{way_out(entry.id)} Then you may stop."])
    what = "is still active" if entry.state is State.ACTIVE else "was marked passing without a check"
    lines = [f"{one_line(entry.id)} {what}: {shorten(entry.item.description, 160)}"]
    run = entry.last_run
    if run and run.running:
        lines.append("Its check is still running. Wait for the result.")
    elif run and run.verdict not in (None, Verdict.PASS):
        lines.append(f"Its last check ({run.verdict}): {shorten(run.line, 200)}")
    if entry.item.command:
        lines.append(f"Finish it, then run `featledger verify {name}` until it passes.")
    elif entry.accepted_command:
        lines.append(f"Its command was removed. Put it back, then run `featledger verify {name}`.")
    else:
        lines.append(f"Finish it. {way_to_prove(entry.item)}")
    lines.append(f'If you cannot, run `featledger block {name} --reason "why"`. Then you may stop.')
    return "\n".join(lines)


def _record_of(project: Project, session: str) -> Path:
    return project.store.folder / "stops" / f"{digest(str(project.root), session)}.json"


def _write(record: Path, count: _Count) -> None:
    make_folder(record.parent)
    write_private(record, json.dumps(asdict(count)).encode())
    _forget_old(record.parent)


def _read(record: Path) -> _Count:
    try:
        return _Count(**json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return _Count()


def _forget_old(folder: Path) -> None:
    for record in folder.iterdir():
        with suppress(FileNotFoundError):  # another session's hook was quicker
            if record.stat().st_mtime < time.time() - _FORGOTTEN_SECONDS:
                record.unlink()
