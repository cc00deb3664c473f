"""Verify: the gate decides whether the work is done, whatever the agent said."""

from posixpath import basename

from featledger.agents.held_back import cheats_in
from featledger.gate import jobs
from featledger.gate.attempt import Attempt
from featledger.gate.verification import verify
from featledger.jobs import commits, held_passes
from featledger.jobs.context import JobContext, require_accepted_config
from featledger.jobs.phases import questions
from featledger.jobs.progress import Task
from featledger.jobs.task import entry_of, lacks_test
from featledger.jobs.turns.prompts import output_of
from featledger.model.items import State
from featledger.model.jobs import Ending, Phase
from featledger.model.runs import Proof, Result, Verdict, with_reason
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import shorten
from featledger.source.trees import language_of
from featledger.testsuites.file_kinds import is_test_file
from featledger.testsuites.shared_files import is_shared

# Whether the work is done, our own words on that, and the run that says why not.
_Judged = tuple[bool, str, Result | Attempt | None]


def step(context: JobContext, snapshot: Snapshot) -> Phase:
    task = context.task
    assert task
    context.progress.rested = False
    require_accepted_config(snapshot)
    entry = entry_of(snapshot, context.job.key)
    if context.job.key and (entry is None or entry.state is State.DEPRECATED):
        task.blocker = "A person took it off the list."
    elif entry and not entry.accepted and entry.item.command != task.test:
        task.blocker = "Its wording or command changed, and no person has accepted that."
    if task.blocker:
        return Phase.COMMIT
    if lacks_test(task, entry) and entry and entry.state is not State.BLOCKED:
        return Phase.TEST
    done, verdict, failed = (
        _run_item(context, entry) if entry and entry.item.command else _check(context, task, entry)
    )
    _check_flips(context, task)
    if done and (broken := _recheck_others(context, task)):
        done, verdict, failed = False, f"it breaks {broken.id}, whose tests were put back", broken
    if held := held_passes.take_back(context, task, context.passed_on or context.snapshot()):
        done, verdict, failed = False, f"held back: {task.held}", None
    task.verdict, task.judged = shorten(verdict, 200), len(context.job.turns)
    line = with_reason(verdict, failed.reason if failed else "")
    if not held:
        context.say("job", line)
    lead = _conclude(context, line)
    if done:
        # After a reviewer's turn we come back only if it approved.
        reviewed = any(turn.phase is Phase.REVIEW for turn in context.job.turns[task.first_turn :][-1:])
        return Phase.REVIEW if entry and not reviewed else Phase.COMMIT
    if entry and entry.state is State.BLOCKED:
        task.blocker = entry.note or "The agent blocked it, and gave no reason."
        questions.remember(context, task)
        return Phase.COMMIT
    if task.test and not held and isinstance(failed, Result) and failed.passed:
        task.blocker = "The agent's test passes, but was not seen to need the feature."
        return Phase.COMMIT
    output = output_of(failed.log) if failed else ""
    task.failure = "\n".join(filter(None, [lead, *dict.fromkeys(task.remarks), held or line, output]))
    return Phase.CODE


def _run_item(context: JobContext, entry: Entry) -> _Judged:
    result = _verify(context, entry)
    # A command that writes a file may do so only once.
    if result.verdict in (Verdict.INCONCLUSIVE, Verdict.FLAKY):
        result = _verify(context, entry)
    context.passed_on = context.snapshot()
    after = entry_of(context.passed_on, entry.key)
    for cheat in cheats_in(result.grounds):
        context.say("caught", cheat)
    passed = result.verdict is Verdict.PASS
    done = passed and after is not None and after.proof in (Proof.VERIFIED, Proof.STALE)
    why_not = f" ({result.effect})" * (passed and not done)
    return done, f"{result.verdict}: {result.summary}{why_not}", None if done else result


def _verify(context: JobContext, entry: Entry) -> Result:
    report = verify(context.project, entry.key, cancel=context.cancel)
    if context.cancel.is_set():
        context.raise_if_stopped()
    return report.results[0]


def _check(context: JobContext, task: Task, entry: Entry | None) -> _Judged:
    """Judges work that has no command by the project check. That makes no item passing."""
    red = jobs.check_project(context.project, context.cancel)
    context.raise_if_stopped()
    if red:
        return False, red.summary, red
    if entry is None:
        return True, "the project check is green", None
    turns = [turn for turn in context.job.turns[task.first_turn :] if turn.phase is Phase.CODE]
    if entry.state is State.BLOCKED or not turns or turns[-1].ending is not Ending.EXITED:
        return False, "not finished", None
    return True, f"built, and waits to be attested: {task.eye}", None


def _recheck_others(context: JobContext, task: Task) -> Result | None:
    """Sweeps before the commit if the work touched any tests. Gives a guarded item that does not pass."""
    snapshot = context.passed_on = context.passed_on or context.snapshot()
    commands = "\n".join(entry.item.command or "" for entry in snapshot.entries)
    if not task.guarded and not any(
        is_test_file(name) or is_shared(name) or (language_of(name) and basename(name) in commands)
        for name in commits.changed_code(context.project)
    ):
        return None
    report, context.passed_on = held_passes.sweep(context, snapshot)
    failures = (result for result in report.results if result.verdict is not Verdict.PASS)
    return next((result for result in failures if result.key in task.guarded), None)


def _check_flips(context: JobContext, task: Task) -> None:
    """Verifies the other items that the agent marked passing. Those that fail stay as they were."""
    for entry in context.snapshot().entries if task.flipped else ():
        if entry.key in task.flipped and entry.item.command and entry.accepted:
            result = _verify(context, entry)
            context.say("job", f"The agent's claim of {entry.id}: {result.verdict}: {result.line}")
            context.passed_on = None
    task.flipped = []


def _conclude(context: JobContext, verdict: str) -> str:
    """Puts the verdict on the turn's record. Gives what else went wrong with that turn."""
    if not context.job.turns or (turn := context.job.turns[-1]).phase is not Phase.CODE:
        return ""
    problem = "" if turn.ending is Ending.EXITED else turn.outcome
    context.conclude(f"{problem} Then {verdict}" if problem else verdict)
    return problem and f"The last turn did not end well. {problem}"
