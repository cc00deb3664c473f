"""Having an agent write the test of each claim that has none. Nothing here writes to the user's tree."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.agents.writer.answers import Said
from featledger.controls.scratch import NotSetUp
from featledger.gate.listener import Listener
from featledger.gate.permissions import require_outside_job
from featledger.gate.written_tests import note_needs_eye
from featledger.git.scratch.runner import UsersCodeRan
from featledger.jobs.preflight import require_sound
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import GitError, Refused, ServerDown
from featledger.model.grounds import Strength
from featledger.model.jobs import Setup
from featledger.model.proving import Judged, Outcome, Proving
from featledger.model.runs import with_reason
from featledger.model.snapshot import Entry
from featledger.model.text import money, one_line, plural
from featledger.project import Project
from featledger.proving.inquiry import Stopped, for_an_eye
from featledger.proving.placing import joined
from featledger.proving.prove import OnUpdate, prove
from featledger.proving.writing.bench import Bench, bench_for
from featledger.proving.writing.judging import dropped, judge, shown
from featledger.proving.writing.turns import Agent
from featledger.snapshot.build import take_snapshot
from featledger.store.written_tests import Written, WrittenTests
from featledger.testsuites.check_files import Files, read_file
from featledger.testsuites.folder import NoSuchFolder
from featledger.testsuites.results import CheckResult


class Order(NamedTuple):
    """The claims that `write_tests` takes up."""

    new: list[Entry]  # each costs a turn
    waiting: list[Entry]  # their turns are paid for

    def budget(self, setup: Setup) -> str:
        """What it may cost, for a person to agree to."""
        caps = [f"{setup.max_iterations} turns"] * bool(setup.max_iterations)
        caps += [f"{setup.max_minutes:g} min"] * bool(setup.max_minutes)
        caps += [money(setup.max_cost)] * bool(setup.max_cost)
        return (
            f"`{one_line(setup.agent)}` writes a test for {plural(len(self.new), 'claim')}: a turn each, "
            f"and a second where the test fails, of up to {setup.turn_minutes:g} min. "
            + (f"It stops at {' or '.join(caps)}." if caps else "No limit on the cost is set.")
            + f" {len(self.waiting)} more had a turn already." * bool(self.waiting)
        )


def require_writer(project: Project, setup: Setup) -> None:
    """Raises what would keep any test from being written, so that nobody waits or is asked in vain."""
    require_outside_job("have tests written")
    require_sound(replace(setup, phases=()))
    if project.repository is None or project.head().commit is None:
        raise Refused("Tests are written in a checkout of their own, which needs git and a first commit.")
    if not take_snapshot(project).config_accepted:
        raise Refused(f"{CONFIG_NAME} has edits that no person has accepted. See `featledger review`.")


def order_for(project: Project, found: Proving, *, again: bool = False) -> Order:
    """`again` disregards the tests that wait, and the answers that an item needs an eye."""
    entries, store = {entry.key: entry for entry in take_snapshot(project).entries}, _store(project)
    order = Order([], [])
    for each in found.items:
        entry = entries.get(each.key)
        if entry is None or entry.item.unsure or each.outcome not in (Outcome.NO_TEST, Outcome.GUESS):
            continue
        if store.read(entry.key, entry.item.spec_hash):
            (order.new if again else order.waiting).append(entry)
        elif each.outcome is Outcome.NO_TEST and (again or not entry.needs_eye):
            order.new.append(entry)
    return order


def write_tests(
    project: Project,
    references: Sequence[str],
    setup: Setup,
    *,
    listener: Listener | None = None,
    cancel: Event | None = None,
    on_update: OnUpdate = lambda _: None,
    found: Proving | None = None,
    again: bool = False,
) -> Proving:
    """What `prove` finds, or has `found`, with the agent's tests in place of `no_test`.

    The tests wait in the store until `take` gets them. A later call goes on where this one was stopped.
    """
    require_writer(project, setup)
    listener, cancel = listener or Listener(), cancel or Event()
    found = found or prove(
        project, references, listener=listener, cancel=cancel, on_update=on_update, blame=False
    )
    order, items = (
        order_for(project, found, again=again),
        {each.key: replace(each, settled=True) for each in found.items},
    )
    writer, due = _Writer(project, setup, listener, cancel), [*order.waiting, *order.new]
    for entry in order.new:
        writer.store.forget(entry.key)
    pending = {entry.key for entry in due}
    # That the project has no tests is no longer news.
    problem = found.problem if any(each.command for each in found.items) else ""

    def update() -> None:
        on_update([_queued(each) if each.key in pending else each for each in items.values()])

    update()
    listener.planned(len(due))
    for entry in due:
        try:
            items[entry.key] = writer.answer(entry)
        except Stopped as stopped:
            problem = f"{stopped.args[0]} `featledger prove --write` goes on from here."
            break
        pending.remove(entry.key)
        listener.advanced(len(due) - len(pending))
        update()
    else:
        # What came to nothing was kept only so that a resumed run skips it.
        for entry in due:
            if items[entry.key].outcome is Outcome.NO_TEST:
                writer.store.forget(entry.key)
    return Proving(tuple(items.values()), cancel.is_set(), "" if cancel.is_set() else problem)


def _queued(each: Judged) -> Judged:
    return replace(each, settled=False, queued=True)


def _store(project: Project) -> WrittenTests:
    return WrittenTests(project.store.folder, project.ledger)


class _Writer:
    def __init__(self, project: Project, setup: Setup, listener: Listener, cancel: Event) -> None:
        self._project, self._listener, self._cancel = project, listener, cancel
        self._config, self.store = project.read_config(), _store(project)
        self._agent = Agent(setup, self.store, listener, cancel)
        self._others: Files = {}  # the tests so far, whose helpers later ones may share

    def answer(self, entry: Entry) -> Judged:
        """Raises Stopped."""
        self._stop_if_cancelled()
        written = self.store.read(entry.key, entry.item.spec_hash)
        code = self._project.code(self._config).fingerprint
        if not (written and written.answer and (_still_holds(written, code) or not written.command)):
            try:
                with bench_for(self._project, self._config, self._listener, self._cancel) as bench:
                    turn = written or self._agent.write(bench, entry, self._others)
                    if isinstance(turn, Said):
                        note_needs_eye(self._project, entry.key, turn.why)
                        return for_an_eye(entry, turn.why)
                    self._judge(bench, entry, written := turn, code)
            except ServerDown as down:
                raise Stopped(f"No test can be written: {with_reason(down.summary, down.reason)}.") from down
            except (NotSetUp, NoSuchFolder, GitError, OSError) as error:
                raise Stopped(f"No test could be written for {entry.id}: {error}.") from error
        for name, data in written.files.items():
            there = self._others.get(name, read_file(self._project.root, name))
            if (both := joined(name, there, data)) is not None:
                self._others[name] = both
        return _recalled(entry, written)

    def _judge(self, bench: Bench, entry: Entry, written: Written, code: str) -> None:
        def mend(failure: CheckResult) -> bool:
            is_mended = self._agent.reconsider(bench, entry, written, failure)
            self.store.save(written)
            return is_mended

        self.store.save(written)
        try:
            answer = judge(bench, entry, written, mend) if written.command else dropped(entry, written, "")
        except UsersCodeRan:
            answer = dropped(entry, written, "the agent's test ran the files of your tree, and not its own")
        self._stop_if_cancelled()
        if answer.outcome is Outcome.NO_TEST:
            written.hold("", {})
        written.judged_on = code
        written.answer = {
            "outcome": answer.outcome,
            "why": answer.why,
            "strength": answer.strength,
            "fails": answer.fails,
        }
        self.store.save(written)

    def _stop_if_cancelled(self) -> None:
        if self._cancel.is_set():
            raise Stopped("It was stopped.")


def _still_holds(written: Written, code: str) -> bool:
    """Whether it was judged on this code, and a person who must decide still has its pictures."""
    return written.judged_on == code and (not written.artifacts or Path(written.artifacts).exists())


def _recalled(entry: Entry, written: Written) -> Judged:
    answer = written.answer
    why = ". ".join(filter(None, (answer["why"], written.remark)))
    if not written.command:
        return dropped(entry, written, why)
    return replace(
        shown(entry, written, Outcome(answer["outcome"]), why),
        strength=Strength(answer["strength"]),
        fails=bool(answer.get("fails")),
    )
