"""One invocation of an agent, on the job's record."""

import time
from collections.abc import Callable
from pathlib import Path

from featledger.harness.jobs.agents import Reply, agent_in, command_for, run_agent
from featledger.harness.jobs.state import limits
from featledger.harness.jobs.state.halting import Halt
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.turns import aftercare
from featledger.harness.jobs.turns.prompts import fill
from featledger.harness.jobs.turns.relaying import Relay
from featledger.model.jobs import Ending, Phase, Turn
from featledger.model.text import shorten
from featledger.model.view import Entry
from featledger.store.jobs import drop_requests

_LOGS_KEPT = 20


def take_turn(shift: Shift, phase: Phase, prompt: str, entry: Entry | None) -> Reply:
    """Runs the phase's agent, through any usage limit. Raises Halt at a limit, or if it cannot run."""
    while True:
        _sit_out_usage_limit(shift)
        shift.checkpoint()
        if limit := limits.reached(shift.job, phase):
            raise Halt(limit)
        reply = _run(shift, phase, prompt, entry)
        if reply.ending is Ending.CANNOT_RUN:
            raise Halt(f"The agent cannot run: {shorten(reply.problem, 300)}")
        if reply.ending is Ending.CANCELLED:
            shift.heed()
        if reply.ending is not Ending.LIMITED:
            return reply


def close_cut_turn(shift: Shift, ended: float, is_a_persons: Callable[[Path], bool]) -> None:
    """Of a driver that was killed during a turn, or just after it."""
    if under_way := shift.progress.get("turn"):
        if len(shift.job.turns) == under_way["place"]:
            began, key, id = under_way["began"], under_way["key"], under_way["id"]
            seconds = max(0, ended - began)
            cut = Turn(
                Phase(under_way["phase"]), began, seconds, Ending.CANCELLED, key, id, outcome="interrupted"
            )
            shift.save(turns=(*shift.job.turns, cut))
        _close(shift, is_a_persons)


def _sit_out_usage_limit(shift: Shift) -> None:
    if limited := shift.progress.get("limited"):
        if limited["waits"] > limits.USAGE_WAITS:
            raise Halt(f"The agent was still at its usage limit after {limits.USAGE_WAITS} waits.")
        shift.park("The agent is at its usage limit.", lambda: False, limited["until"])


def _run(shift: Shift, phase: Phase, prompt: str, entry: Entry | None) -> Reply:
    job, progress, notes = shift.job, shift.progress, shift.requests().notes
    key, id = (entry.key, entry.id) if entry else (None, None)
    before = aftercare.remember(shift)
    began, place = time.time(), len(job.turns)
    progress["turn"] = {
        "phase": phase,
        "began": began,
        "place": place,
        "key": key,
        "id": id,
        "before": before,
    }
    shift.save()
    if notes:
        prompt += "\n" + fill("", {"notes": "\n".join(f"- {note}" for note in notes)})
    allowed, left = job.setup.turn_minutes * 60, limits.seconds_left(job)
    agent = agent_in(job.setup, phase)
    relay = Relay(shift, phase, agent)
    shift.file(f"turn-{place + 1 - _LOGS_KEPT}.log").unlink(missing_ok=True)
    reply = run_agent(
        command_for(agent, shift.project.root, shift.project.store.folder, read_only=phase is not Phase.CODE),
        prompt,
        cwd=shift.project.root,
        env={"FEATLEDGER_ITEM": id or phase, "FEATLEDGER_PHASE": phase, "FEATLEDGER_JOB": str(job.number)},
        timeout=min(allowed, left),
        cancel=shift.cancel,
        on_event=relay.event,
        log=shift.file(f"turn-{place + 1}.log"),
    )
    # The job's own limit is not the item's fault.
    ending = Ending.CANCELLED if reply.ending is Ending.TIMEOUT and left < allowed else reply.ending
    waits = progress.pop("limited", {"waits": 0})["waits"]
    if ending is Ending.LIMITED:
        progress["limited"] = {"until": limits.usage_wait_ends(reply.resets_at, waits), "waits": waits + 1}
    turn = Turn(phase, began, time.time() - began, ending, key, id, reply.cost, reply.tokens, reply.problem)
    shift.save(turns=(*job.turns, turn))
    if reply.problem and reply.ending is not Ending.CANCELLED:
        relay.problem(reply.problem)
    _close(shift, lambda path: False)
    # A reviewer sees a note too, but it is meant for the one who acts on it.
    if notes and phase in (Phase.PLAN, Phase.CODE) and ending in (Ending.EXITED, Ending.TIMEOUT):
        with shift.project.store.writing() as db:
            drop_requests(db, job.number, "note", len(notes))
    return reply


def _close(shift: Shift, is_a_persons: Callable[[Path], bool]) -> None:
    aftercare.put_right(shift, shift.progress["turn"]["before"], is_a_persons)
    del shift.progress["turn"]
    shift.save()
