"""The questions of `prove --write`, and its run."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from threading import Event

from featledger.gate.listener import Listener
from featledger.jobs.control import setup_for
from featledger.jobs.preflight import cautions
from featledger.model.agent_detection import agent_marker
from featledger.model.jobs import Setup
from featledger.model.proving import Judged, Proving
from featledger.model.text import one_line, shorten, spaced
from featledger.project import Project
from featledger.proving.writing.write import order_for, require_writer, write_tests
from featledger.servers.proposal import propose_servers
from featledger.testsuites.playwright_setup import playwright_setup, set_up_playwright
from featledger_cli.common import is_confirmed
from featledger_cli.signals import cancel_on_signal
from featledger_cli.terminal import ask, can_ask, tell
from featledger_cli.verbs import servers


def writer_of(args: Namespace, project: Project) -> Setup:
    """The agent and its limits. Raises if no test could be written."""
    chosen = {name: getattr(args, name) for name in ("agent", "turn_minutes", "max_minutes", "max_cost")}
    setup = replace(setup_for(project, **chosen), phases=(), reviewers=(), worktree=False)
    require_writer(project, setup)
    return setup


def with_written_tests(
    args: Namespace, project: Project, setup: Setup, found: Proving, cancel: Event
) -> Proving:
    order = order_for(project, found, again=args.again)
    if order.new:
        for line in (order.budget(setup), *cautions(project, setup)):
            tell(line)
        if not is_confirmed(args, "Start?"):
            tell("No agent was started. That needs a yes on a terminal, or --yes.")
            return found
        _offer_servers(project)
        _offer_playwright(project, cancel)
    progress = _Progress()
    work = partial(write_tests, listener=progress, cancel=cancel, on_update=progress.update, found=found)
    return cancel_on_signal(partial(work, project, args.id, setup, again=args.again), cancel)


def _offer_servers(project: Project) -> None:
    """A guessed command goes into the config, so `--yes` is no consent to it."""
    if project.read_config().server or not (proposal := propose_servers(project.root)).servers:
        return
    if can_ask() and not agent_marker():
        servers.offer(Namespace(yes=False), project, proposal)
    else:
        tell("No server is set, so the agent gets no running app. `featledger servers` proposes one.")


def _offer_playwright(project: Project, cancel: Event) -> None:
    """It changes the user's tree and installs packages, so `--yes` is no consent to it."""
    if not (project.read_config().server and (lacking := playwright_setup(project))):
        return
    if not can_ask() or agent_marker():
        tell("Playwright is not set up, so no test can open a page. On a terminal, this offers to set it up.")
        return
    tell(f"Tests of pages need Playwright:\n{lacking.description}")
    if ask("Set it up?"):
        cancel_on_signal(partial(set_up_playwright, project, cancel), cancel)


class _Progress(Listener):
    """Says what runs, and each item's outcome as it comes."""

    def __init__(self) -> None:
        self._pending: set[str] = set()
        self._total, self._last = 0, ""

    def planned(self, total: int) -> None:
        self._total = total

    def started(self, id: str, command: str) -> None:
        if id != self._last:
            self._last = id
            place = self._total - len(self._pending) + 1
            tell(shorten(f"[{place} of {self._total}] {id} $ {command}", 79))

    def update(self, items: Sequence[Judged]) -> None:
        for each in items:
            if each.settled and each.key in self._pending:
                tell(shorten(one_line(f"{each.id}  {spaced(each.outcome)}: {each.why}"), 160))
        self._pending = {each.key for each in items if not each.settled}
