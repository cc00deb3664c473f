"""The agent's turns on one item: one that writes its test, and one for a test that fails."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from threading import Event
from typing import NamedTuple

from featledger.agents.clients.presets import command_for
from featledger.agents.clients.run import run_agent
from featledger.agents.clients.stream import Reply
from featledger.agents.writer.answers import Said, bound_command, read_said
from featledger.agents.writer.only_tests import Kept, keep_only_tests
from featledger.agents.writer.prompt import first_prompt, second_prompt
from featledger.gate.listener import Listener
from featledger.git.tree_states import save_state
from featledger.jobs import limits
from featledger.model.jobs import Ending, Job, Phase, Setup, Turn
from featledger.model.runs import Cause, Verdict, with_reason
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry
from featledger.model.text import one_line, shorten
from featledger.project import Project
from featledger.proving.inquiry import Stopped
from featledger.proving.writing.bench import Bench
from featledger.snapshot.build import take_snapshot
from featledger.store.written_tests import Written, WrittenTests
from featledger.testsuites.check_files import Files
from featledger.testsuites.mending import expects_the_same
from featledger.testsuites.results import CheckResult

_MOST_CRASHES = 3  # in a row


class _Outcome(NamedTuple):
    reply: Reply
    said: Said
    command: str | None  # if it bound a new one
    kept: Kept


class Agent:
    """The user's agent, within a job's limits. Raises Stopped where no further turn can be had."""

    def __init__(self, setup: Setup, waiting: WrittenTests, listener: Listener, cancel: Event) -> None:
        self._waiting, self._listener, self._cancel = waiting, listener, cancel
        self._spent = Job(0, setup, "", "", time.time(), since=time.time())

    def write(self, bench: Bench, entry: Entry, others: Files) -> Written | Said:
        """The item's test, or the answer that it needs an eye. It may build on the `others` that wait."""
        turn = self._turn(bench, entry, 1, others, {}, lambda own, urls: first_prompt(own, entry, urls))
        if turn.said.what == "eye" and not turn.command:
            return turn.said
        written = Written(entry.key, entry.item.spec_hash, remark=turn.kept.remark)
        if turn.command:
            tests = others | turn.kept.files
            written.hold(
                turn.command, bench.needed_by(bench.check(entry, turn.command), tests) | turn.kept.files
            )
        else:
            last = turn.reply.problem or mask(turn.reply.message.strip().rpartition("\n")[2])
            written.remark = with_reason("the agent named no check", shorten(one_line(last), 200))
        return written

    def reconsider(self, bench: Bench, entry: Entry, written: Written, failure: CheckResult) -> bool:
        """Asks whether the test is wrong or the app, and puts that in `written`. True if it was mended."""
        old, output = written.files, failure.outcome.text
        turn = self._turn(
            bench,
            entry,
            2,
            {},
            old,
            lambda _, urls: second_prompt(entry, urls, written.command, list(old), output),
        )
        written.blames_test = turn.said.what == "test"
        verdict = {
            "app": "The agent says that the app is wrong",
            "test": "The agent says that the test was wrong",
        }
        answer = verdict.get(turn.said.what, "The agent did not say whether the test or the app is wrong")
        written.second_turn = f"{answer}: {turn.said.why}".removesuffix(": ").rstrip(".") + "."
        written.remark = written.remark or turn.kept.remark
        new, command = turn.kept.files, turn.command or written.command
        if turn.said.what == "app" or (new, command) == (old, written.command):
            return False
        judgement = failure.judgement
        has_run = (
            judgement.verdict not in (Verdict.EMPTY, Verdict.ERROR) and judgement.cause is not Cause.LOADING
        )
        if has_run and (changed := _changed_expectation(old, new, command != written.command)):
            written.second_turn += f" Its mend changed {changed}, and was undone."
            return False
        written.hold(command, new)
        return True

    def _turn(
        self,
        bench: Bench,
        entry: Entry,
        number: int,
        fixed: Files,
        own: Files,
        prompt: Callable[[Project, Mapping[str, str]], str],
    ) -> _Outcome:
        """Runs a turn in a fresh checkout. It may add to the `fixed` tests, and edit its `own`."""
        if limit := limits.reached(self._spent, Phase.CODE):
            raise Stopped(limit)
        project, runner = bench.for_agent(fixed), bench.scratch.runner
        before = save_state(project.root, project.head().commit or "")
        runner.write(own)
        take_snapshot(project)  # makes the store that `featledger bind` writes to
        with bench.scratch.serving() as urls:
            reply = self._run(project, entry, number, prompt(project, urls), {**runner.environment, **urls})
        runner.users_code_that_ran("")  # the agent's own program may lie in the user's tree
        command = bound_command(project, entry.item)
        if command:
            command = command.replace(f"{project.root}/", "").replace(str(project.root), ".")
        command = None if command == entry.item.command else command
        return _Outcome(reply, read_said(reply.message), command, keep_only_tests(project, before))

    def _run(self, project: Project, entry: Entry, number: int, prompt: str, env: dict[str, str]) -> Reply:
        setup, began, left = self._spent.setup, time.time(), limits.seconds_left(self._spent)
        self._listener.started(
            f"{entry.id} {'gets its test' if number == 1 else 'gets a second turn'}", setup.agent
        )
        reply = run_agent(
            command_for(setup.agent, project.root, project.store.folder),
            prompt,
            cwd=project.home,
            env=env | {"FEATLEDGER_ITEM": entry.id, "FEATLEDGER_PHASE": "test"},
            timeout=min(setup.turn_minutes * 60, left),
            cancel=self._cancel,
            on_event=lambda kind, text: self._listener.output(f"{kind}: {one_line(text)}\r\n".encode()),
            log=self._waiting.log(entry.key, number),
        )
        turn = Turn(Phase.CODE, began, reply.seconds, reply.ending, cost=reply.cost)
        self._spent = replace(self._spent, turns=(*self._spent.turns, turn))
        endings = [each.ending for each in self._spent.turns[-_MOST_CRASHES:]]
        if reply.ending is Ending.LIMITED:
            raise Stopped("The agent is at its usage limit.")
        if (
            reply.ending in (Ending.CANNOT_RUN, Ending.CANCELLED)
            or endings == [Ending.FAILED] * _MOST_CRASHES
        ):
            raise Stopped(f"The agent cannot run. {reply.problem}")
        if reply.ending is Ending.TIMEOUT and limits.seconds_left(self._spent) <= 0:
            raise Stopped(limits.reached(self._spent, Phase.CODE))
        return reply


def _changed_expectation(old: Files, new: Files, is_rebound: bool) -> str:
    """What a mend changed that it may not, or nothing."""
    if is_rebound:
        return "the command"
    for name in sorted(old.keys() | new.keys()):
        if name not in old or name not in new or not expects_the_same(name, old[name], new[name]):
            return f"more than a locator in {one_line(name)}"
    return ""
