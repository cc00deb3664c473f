"""What a person is asked before an agent writes tests: the budget, the app's server, and Playwright."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Static

from featledger.agents.clients.presets import PRESETS
from featledger.gate.servers import add_servers
from featledger.jobs.preflight import cautions
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import UsageError
from featledger.model.jobs import Setup
from featledger.model.text import plural
from featledger.proving.writing.write import Order, order_for, require_writer
from featledger.servers.proposal import propose_servers
from featledger.store.crash_log import explain
from featledger.testsuites.playwright_setup import playwright_setup
from featledger_tui import dialog_keys
from featledger_tui.dialogs.dialog import Dialog
from featledger_tui.dialogs.field import Field, labelled, wait_for_keys
from featledger_tui.dialogs.new_job import read_limit, typed_from, usual_setup
from featledger_tui.dialogs.reader import Reader
from featledger_tui.dialogs.servers import proposed
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.styles import BAD, BLANK, BUSY, DIM, key_hints, line
from featledger_tui.widgets.text_pane import Paragraph

if TYPE_CHECKING:
    from featledger.project import Project
    from featledger_tui.workspace import Workspace

_LIMITS = {"max_minutes": "Minutes", "max_cost": "Dollars"}


async def offer_to_write(ui: "Workspace") -> None:
    """Asks each question in turn, and starts the run. Esc at any of them starts nothing."""
    project, ask = ui.project, ui.app.push_screen_wait
    try:
        order = await asyncio.to_thread(order_for, project, ui.session.proving.found)
        if not (order.new or order.waiting):
            ui.toasts.tell("No claim here is waiting for a test.")
            return
        usual = replace(usual_setup(ui.shown), phases=(), reviewers=(), worktree=False)
        if (setup := await ask(Budget(project, order, ui.test_writer or usual))) is None:
            return
        ui.test_writer = setup
        if order.new:
            await _prepare_and_start(ui, setup)
        else:
            ui.session.write_tests(setup)
    except Exception as error:
        ui.toasts.alarm(explain(error))


async def _prepare_and_start(ui: "Workspace", setup: Setup) -> None:
    project, ask = ui.project, ui.app.push_screen_wait
    is_served = bool(project.read_config().server)
    if not is_served and (proposal := await asyncio.to_thread(propose_servers, project.root)).servers:
        consent = Consent(f"Add this to {CONFIG_NAME}, so that tests have the app?", proposed(proposal))
        if not await ask(consent):
            return
        if is_served := consent.agrees:
            await ui.session.call(lambda: add_servers(project, proposal))
    with_playwright = False
    if is_served and (lacking := await asyncio.to_thread(playwright_setup, project)):
        why = line("Without it no test can open a page. This is done in your tree, and not committed:", DIM)
        consent = Consent("Set Playwright up?", [why, BLANK, *map(line, lacking.description.splitlines())])
        if not await ask(consent):
            return
        with_playwright = consent.agrees
    ui.session.write_tests(setup, with_playwright)


class Budget(Dialog[Setup | None]):
    """Shows what the run may cost, and answers with the agent and its limits."""

    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.WRITE_TESTS)

    def __init__(self, project: "Project", order: Order, usual: Setup) -> None:
        self._project, self._order, self._usual = project, order, usual
        typed = typed_from(usual)
        self._agent = Field(usual.agent, f"{', '.join(PRESETS)}, or any command")
        self._limits = {name: Field(typed[name], "no limit") for name in _LIMITS}
        self._budget = Static(classes="question")
        super().__init__(
            "Write tests",
            f"{plural(len(order.new) + len(order.waiting), 'claim')} without a test",
            "The agent works in a copy of the project, and may only add tests. "
            "None reaches your tree until you take it.",
            key_hints(("Enter", "start"), ("Tab", "field"), ("Esc", "cancel")),
            self._budget,
            labelled("Agent", self._agent),
            *(labelled(_LIMITS[name], field) for name, field in self._limits.items()),
        )

    def on_mount(self) -> None:
        self.set_focus(self._agent)
        self.on_input_changed()

    def _setup(self) -> Setup:
        if not (agent := self._agent.value.strip()):
            raise UsageError("Which agent shall write them? Name it below.")
        limits = {name: read_limit(name, field.value.strip()) for name, field in self._limits.items()}
        return replace(self._usual, agent=agent, **limits)

    def _sentences(self) -> Iterator[str]:
        yield self._order.budget(setup := self._setup())
        yield from cautions(self._project, setup)

    def on_input_changed(self) -> None:
        try:
            self._budget.update(line(" ".join(self._sentences())))
        except UsageError as error:
            self._budget.update(line(error.message, BUSY))

    async def action_start(self) -> None:
        await wait_for_keys(self._agent, *self._limits.values())
        try:
            await asyncio.to_thread(require_writer, self._project, setup := self._setup())
        except Exception as error:
            self._budget.update(line(explain(error), f"bold {BAD}"))
        else:
            self.dismiss(setup)


class Consent(Reader):
    """Shows what would be done, and answers whether to go on. `agrees` then says whether to do it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "go_on(True)", priority=True),
        Binding("n", "go_on(False)", priority=True),
    ]

    def __init__(self, question: str, paragraphs: Iterable[Paragraph]) -> None:
        super().__init__(
            line(question), key_hints((self.yes_key, "yes"), ("n", "go on without"), ("Esc", "cancel"))
        )
        self._paragraphs, self.agrees = list(paragraphs), False

    def paragraphs(self) -> list[Paragraph]:
        return self._paragraphs

    def action_go_on(self, agrees: bool) -> None:
        self.agrees = agrees
        self.dismiss(True)
