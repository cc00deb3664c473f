"""One invocation of an agent, on the job's record."""

import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from featledger.agents.clients.presets import PRESETS, agent_in, command_for
from featledger.agents.clients.run import run_agent
from featledger.agents.clients.sandbox import remove_placeholders
from featledger.agents.clients.stream import Reply
from featledger.jobs import commits, consent, limits
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.progress import BeforeTurn, OpenTurn, UsageLimit
from featledger.jobs.turns import cleanup
from featledger.jobs.turns.prompts import fill
from featledger.model.activity import Kind
from featledger.model.jobs import WRITING_PHASES, Ending, Phase, Turn
from featledger.model.snapshot import Entry
from featledger.store.jobs import drop_notes

_LOGS_KEPT = 20
# An event is cut short, so its JSON cannot be parsed. It is known by its first key.
_ANSWER = re.compile(
    r"(```\w*\s*)?(\[\s*)?\{\s*"
    r'"(plan|items|features|description|verdict|decision|comments|lessons|insights)"',
    re.IGNORECASE,
)


def take_turn(
    context: JobContext, phase: Phase, prompt: str, entry: Entry | None, env: Mapping[str, str] = {}
) -> Reply:
    """Runs the phase's agent, through any usage limit. Raises Halt at a limit, or if it cannot run."""
    while True:
        _sit_out_usage_limit(context)
        context.checkpoint()
        if grown := consent.grown_rights(context.project, context.whole()):
            raise Halt("Its agent would have more rights than the job started with.", grown)
        reply = _run(context, phase, prompt, entry, env)
        if reply.ending is Ending.CANNOT_RUN:
            raise Halt("The agent cannot run.", reply.problem)
        if reply.ending is Ending.CANCELLED:
            context.raise_if_stopped()
        if reply.ending is not Ending.LIMITED:
            return reply


def close_interrupted_turn(context: JobContext, ended: float, is_a_persons: Callable[[Path], bool]) -> None:
    """Records and cleans up after the turn in which, or just after which, the last driver was killed."""
    if turn := context.progress.turn:
        if len(context.job.turns) == turn.place:
            seconds = max(0, ended - turn.began)
            cut = Turn(
                turn.phase, turn.began, seconds, Ending.CANCELLED, turn.key, turn.id, outcome="interrupted"
            )
            context.save(turns=(*context.job.turns, cut))
        _close(context, turn.before, is_a_persons)


def _sit_out_usage_limit(context: JobContext) -> None:
    """Waits for the limit that any worker has met, since they share one account."""
    waited = 0.0
    while (limited := context.usage_limit()) and limited.until > waited:
        if limited.waits > limits.USAGE_WAITS:
            raise Halt(f"The agent was still at its usage limit after {limits.USAGE_WAITS} waits.")
        waited = limited.until
        context.park("The agent is at its usage limit.", lambda: False, limited.until)


def _run(
    context: JobContext, phase: Phase, prompt: str, entry: Entry | None, env: Mapping[str, str]
) -> Reply:
    job, progress, notes = context.job, context.progress, context.requests().notes
    key, id = (entry.key, entry.id) if entry else (None, None)
    before = cleanup.remember(context)
    began, place = time.time(), len(job.turns)
    with context.starting_turn():
        if limit := context.limit_reached(phase):
            raise Halt(limit)
        progress.turn = OpenTurn(phase=phase, began=began, place=place, key=key, id=id, before=before)
        context.save()
    if notes:
        prompt += "\n" + fill("", {"notes": "\n".join(f"- {note}" for note in notes)})
    allowed, left = job.setup.turn_minutes * 60, limits.seconds_left(context.whole())
    agent = agent_in(job.setup, phase)
    feed = _FeedWriter(context, phase, agent)
    context.file(f"turn-{place + 1 - _LOGS_KEPT}.log").unlink(missing_ok=True)
    reply = run_agent(
        command_for(
            agent,
            context.project.root,
            context.project.store.folder,
            read_only=phase not in WRITING_PHASES,
            needs=consent.needs_of(context.project, job.setup),
        ),
        prompt,
        cwd=context.project.root,
        env={
            **env,
            "FEATLEDGER_ITEM": id or phase,
            "FEATLEDGER_PHASE": phase,
            "FEATLEDGER_JOB": str(job.number),
        },
        timeout=min(allowed, left),
        cancel=context.cancel,
        on_event=feed.event,
        log=context.file(f"turn-{place + 1}.log"),
    )
    # The job's own limit is not the item's fault.
    ending = Ending.CANCELLED if reply.ending is Ending.TIMEOUT and left < allowed else reply.ending
    waits, progress.limited = progress.limited.waits if progress.limited else 0, None
    if ending is Ending.LIMITED:
        progress.limited = UsageLimit(until=limits.usage_wait_ends(reply.resets_at, waits), waits=waits + 1)
    turn = Turn(phase, began, time.time() - began, ending, key, id, reply.cost, reply.tokens, reply.problem)
    context.save(turns=(*job.turns, turn))
    if reply.problem and reply.ending is not Ending.CANCELLED:
        feed.problem(reply.problem)
    _close(context, before, lambda path: False)
    # A reviewer sees a note too, but it is meant for the one who acts on it.
    if notes and phase in (Phase.PLAN, Phase.CODE) and ending in (Ending.EXITED, Ending.TIMEOUT):
        with context.project.store.writing() as db:
            drop_notes(db, job.number, notes)
    return reply


def _close(context: JobContext, before: BeforeTurn, is_a_persons: Callable[[Path], bool]) -> None:
    if context.job.setup.agent.split()[:1] == ["claude"]:
        remove_placeholders(context.project.root, commits.changed(context.project))
    cleanup.undo_forbidden(context, before, is_a_persons)
    context.progress.turn = None
    context.save()


class _FeedWriter:
    def __init__(self, context: JobContext, phase: Phase, agent: str) -> None:
        self._context, self._phase = context, phase
        self._source = next((name for name in agent.split()[:1] if name in PRESETS), "agent")
        self._last: tuple[Kind, str] | None = None

    def event(self, kind: Kind, text: str) -> None:
        if kind == "said" and self._phase not in WRITING_PHASES:
            text = _ANSWER.split(text, maxsplit=1)[0].strip()  # the phase puts the answer in words
        if text:
            self._last = kind, text
            self._context.say(kind, text, self._source)

    def problem(self, text: str) -> None:
        self._context.say("error", "That ended the turn." if self._last == ("error", text) else text)
