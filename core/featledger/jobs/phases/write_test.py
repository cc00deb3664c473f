"""Test: for an item with no command, turns of the agent until a test is frozen, or the item needs an eye."""

from featledger.agents.writer.answers import read_said
from featledger.agents.writer.prompt import first_prompt
from featledger.gate import first_tests, jobs
from featledger.gate.verification import verify
from featledger.git.tree_states import save_state
from featledger.git.worktrees import discard_changes
from featledger.jobs import commits
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.progress import Task
from featledger.jobs.task import aside_stem, entry_of, own_changes, spared, tries_used
from featledger.jobs.turns.cleanup import tell_where_kept
from featledger.jobs.turns.prompts import fill, output_of
from featledger.jobs.turns.turn import take_turn
from featledger.model.errors import Refused, ServerDown, UsageError
from featledger.model.items import State
from featledger.model.jobs import Ending, Phase
from featledger.model.runs import PROVEN, Cause, Proof, Verdict, with_reason
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural, shorten
from featledger.testsuites.check_files import read_file
from featledger.testsuites.file_kinds import is_test_file
from featledger.testsuites.served import servers_of
from featledger.testsuites.unwritten import may_be_unwritten

_AGAIN = "Any test that you wrote is still there. Mend it or write one, and bind it."
_MOST_BLOCKED = 3  # items that may fail to make the app start, before the machine is suspected


def step(context: JobContext, snapshot: Snapshot) -> Phase:
    task, entry = context.task, entry_of(snapshot, context.job.key)
    assert task
    if entry is None or entry.state in (State.BLOCKED, State.DEPRECATED):
        return Phase.VERIFY
    if task.offered:
        return _judge(context, task, entry)
    if entry.item.command or task.eye:
        return Phase.CODE
    used, allowed = tries_used(context.job, task.first_turn, Phase.TEST), context.job.setup.tries
    if used >= allowed:
        task.blocker = f"No test after {plural(used, 'turn')}. Last: {task.verdict}"
        return Phase.COMMIT
    if limit := context.limit_reached(Phase.TEST):
        raise Halt(limit)
    _start_afresh(context, task, entry)
    context.save(attempt=used + 1, attempts_allowed=allowed)
    context.say("job", f"Writing its test, turn {used + 1} of {allowed}")
    with servers_of(snapshot.config, context.project.root, context.cancel) as servers:
        try:
            urls, running = servers.reset(), True
        except ServerDown as error:
            context.raise_if_stopped()
            if not _is_app_unbuilt(context, snapshot):  # every item would meet the same, and none is to blame
                raise Halt("No test can be written while a server is down.", error.message) from error
            context.say("job", f"The app seems not to be built yet. {error.message}")
            urls, running = servers.dead_ends, False
        return _ask(context, task, entry, {**snapshot.config.env, **urls}, running)


def _is_app_unbuilt(context: JobContext, snapshot: Snapshot) -> bool:
    """Whether a server that is down may be work still to do: nothing that needs it has ever passed."""
    project, taken = context.project, {work.key for work in context.whole().work}
    if sum(each.state is State.BLOCKED and each.key in taken for each in snapshot.entries) >= _MOST_BLOCKED:
        return False
    servers = servers_of(snapshot.config, project.root, context.cancel)
    return not any(
        servers.needed_by(each.item.command or "", project.home)
        for each in snapshot.entries
        if each.state is State.PASSING or each.proof is Proof.REGRESSED
    )


def _start_afresh(context: JobContext, task: Task, entry: Entry) -> None:
    """Makes the item active. A job of an earlier release may have coded it first: that work goes aside."""
    project, job = context.project, context.job
    if entry.state is not State.ACTIVE:
        jobs.take_back(project, {entry.key: State.ACTIVE}, task.before.regressed)
    if {turn.phase for turn in job.turns[task.first_turn :]} & {Phase.TEST, Phase.CODE} == {Phase.CODE}:
        branch = commits.free_branch(project, aside_stem(job, entry.id))
        if commits.set_aside(project, branch, f"Coded first: {entry.id}", spared(project, task)):
            where = commits.where_set_aside(project, branch)
            context.say("job", f"The test comes first, so the work so far is kept on {where}.")


def _ask(context: JobContext, task: Task, entry: Entry, env: dict[str, str], running: bool) -> Phase:
    after = fill("", {"failure": task.failure, "comments": "\n".join(f"- {each}" for each in task.comments)})
    prompt = f"{first_prompt(context.project, entry, env, built=False, running=running)}\n{after}"
    reply = take_turn(context, Phase.TEST, prompt, entry, env)
    if task.offered:
        return Phase.TEST
    if reply.ending is Ending.EXITED and (said := read_said(reply.message)).what == "eye":
        if names := own_changes(context.project, task):
            tell_where_kept(context, save_state(context.project.root, "HEAD"))
            discard_changes(context.project.root, names)
        task.eye = said.why
        return _go_on(context, task, f"needs an eye: {said.why}", Phase.CODE)
    return _send_back(context, task, "no test was bound", reply.problem)


def _judge(context: JobContext, task: Task, entry: Entry) -> Phase:
    """Runs the new test on the code as it is, where it must fail unless the feature is there already."""
    project, command = context.project, task.offered
    try:
        snapshot = first_tests.bind_written(project, entry.key, command, freeze=True)
    except (Refused, UsageError) as error:
        return _send_back(context, task, "its command cannot be bound", error.message)
    run = first_tests.try_before_the_work(project, snapshot, snapshot.find(entry.key), context.cancel)
    context.raise_if_stopped()
    if run.verdict is Verdict.PASS:
        return _judge_pass(context, task, entry)
    unwritten = run.verdict is Verdict.ERROR and may_be_unwritten(project.root, command, run.reason)
    unserved = run.cause is Cause.SERVER and _is_app_unbuilt(context, snapshot)
    if run.verdict is Verdict.FAIL or unwritten or unserved:
        files = {name: read_file(project.root, name) for name in own_changes(project, task)}
        tests = {name: data for name, data in files.items() if data and is_test_file(name)}
        task.frozen = {name: data.decode("latin-1") for name, data in tests.items()}
        task.test = command
        outcome = with_reason("its test fails, and is frozen", run.reason)
        return _go_on(context, task, outcome, Phase.CODE, _how_it_starts(snapshot) * unserved)
    verdict = f"its test showed nothing ({run.verdict}: {run.summary})"
    return _send_back(context, task, verdict, run.reason, output_of(run.log))


def _how_it_starts(snapshot: Snapshot) -> str:
    lines = (f"- `{each.start}`, ready at `{each.ready or '/'}`" for each in snapshot.config.server)
    return "\n".join(["The app does not start yet. Make it start like this, on the port in PORT:", *lines])


def _judge_pass(context: JobContext, task: Task, entry: Entry) -> Phase:
    [result] = verify(context.project, entry.key, cancel=context.cancel).results
    context.raise_if_stopped()
    if result.passed and context.snapshot().find(entry.key).proof in PROVEN:
        task.test = task.offered
        return _go_on(context, task, f"it is built already: its test {result.grounds.why}", Phase.VERIFY)
    if result.verdict is not Verdict.PASS:
        verdict = f"its test passed, and then gave {result.verdict}: {result.summary}"
        return _send_back(context, task, verdict, result.reason, output_of(result.log))
    verdict = "its test passes before the work, and was not seen to need the feature"
    return _send_back(context, task, verdict, result.grounds.why)


def _go_on(context: JobContext, task: Task, outcome: str, phase: Phase, failure: str = "") -> Phase:
    task.offered, task.failure = "", failure
    context.conclude(outcome)
    context.say("job", outcome[0].upper() + outcome[1:])
    context.save(phase=phase, attempt=0)
    return phase


def _send_back(context: JobContext, task: Task, verdict: str, reason: str, output: str = "") -> Phase:
    """`verdict` may be committed, so it is in our own words."""
    key, line = context.job.key or "", with_reason(verdict, reason)
    if task.offered:
        first_tests.unbind(context.project, key)
        jobs.take_back(context.project, {key: State.ACTIVE}, task.before.regressed)
    task.offered, task.verdict = "", shorten(verdict, 200)
    task.failure = "\n".join(filter(None, [*dict.fromkeys(task.remarks), line, output, _AGAIN]))
    context.conclude(line)
    context.say("sent_back", line[0].upper() + line[1:])
    return Phase.TEST
