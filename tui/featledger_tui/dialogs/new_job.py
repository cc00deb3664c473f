"""The new-job dialog: the set-up above, and below it what will run, or why it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar

from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from featledger.agents.clients.presets import PRESETS, command_for
from featledger.jobs import consent, control
from featledger.jobs.preflight import cautions
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import UsageError
from featledger.model.job_choice import read_choice
from featledger.model.jobs import OPTIONAL_PHASES, Phase, Setup
from featledger.model.snapshot import Snapshot
from featledger.model.text import spaced
from featledger.snapshot.build import take_snapshot
from featledger.store.crash_log import explain
from featledger_tui import dialog_keys
from featledger_tui.dialogs.field import Field, labelled, wait_for_keys
from featledger_tui.dialogs.job_consent import JobConsent
from featledger_tui.dialogs.reader import Page
from featledger_tui.dialogs.sheet import Sheet, bindings
from featledger_tui.dialogs.wording_fields import Area
from featledger_tui.jobs.view import fact
from featledger_tui.session import Session
from featledger_tui.styles import BAD, BUSY, DIM, key_hints, line
from featledger_tui.widgets.text_pane import Paragraph

Typed = dict[str, Any]  # each field's text and each tick, by name
_LIMITS = {
    "tries": "turns for an item",
    "max_iterations": "turns",
    "max_minutes": "minutes",
    "max_cost": "dollars",
}
_UNITS = _LIMITS | {"tries": "turns each", "max_iterations": "in total"}  # these fit in 80 columns
_WHOLE = ("tries", "max_iterations", "workers")
_PLACES = {"worktree": "Leave commits on the job's branch", "in_place": "Work in this very tree"}
_WHERE = {
    None: "Each agent has a worktree, and verified commits arrive on your branch. You can go on editing.",
    True: "Each agent has a worktree, and verified commits stay on a new branch for you to merge.",
    False: "One agent works and commits in this tree, which must be clean.",
}
_ROLES = {Phase.PLAN: "planner", Phase.REVIEW: "reviewer", Phase.EVALUATE: "evaluator"}
_PHASES = {phase: spaced(phase).capitalize() for phase in OPTIONAL_PHASES} | {Phase.REVIEW: "Code review"}


def usual_setup(snapshot: Snapshot) -> Setup:
    """The form's first values: the last job's, but for its work, and for a licence to work in this tree."""
    configured = snapshot.config.run
    if snapshot.job is None:
        return configured
    last = snapshot.job.setup
    return replace(last, description="", ids=(), categories=(), worktree=last.worktree or configured.worktree)


def typed_from(setup: Setup) -> Typed:
    limits = {name: f"{getattr(setup, name):g}" if getattr(setup, name) else "" for name in _LIMITS}
    ticks = {str(phase): phase in setup.phases for phase in OPTIONAL_PHASES}
    places = {"worktree": setup.worktree is True, "in_place": setup.in_place}
    texts = {
        "description": setup.description,
        "agent": setup.agent,
        "workers": str(setup.workers),
        "only": "",
    }
    return texts | places | ticks | limits


def read_limit(name: str, typed: str) -> Any:
    """The number for one of a set-up's limits. Nothing typed is no limit."""
    text = typed.removeprefix("$") or "0"
    try:
        return int(text) if name in _WHOLE else float(text)
    except ValueError:
        kind = "a whole number" if name in _WHOLE else "a number"
        raise UsageError(f"The limit on {_LIMITS.get(name, name)} must be {kind}, not “{text}”.") from None


def _unit(word: str) -> Static:
    return Static(line(word, DIM), classes="unit")


class Tick(Static, can_focus=True):
    """A checkbox that reads without colour, which Textual's does not."""

    class Changed(Message):
        def __init__(self, tick: "Tick") -> None:
            super().__init__()
            self.tick = tick

    def __init__(self, label: str, value: bool) -> None:
        super().__init__()
        self._label, self.value = label, value

    def render(self) -> Content:
        return Content.styled(f"[{'x' if self.value else ' '}] {self._label}", "bold" if self.value else "")

    def _flip(self) -> None:
        self.value = not self.value
        self.refresh()
        self.post_message(self.Changed(self))

    def on_key(self, event: events.Key) -> None:
        # A binding would go to wherever keys that were typed ahead have taken the focus.
        if event.key == "space":
            self._flip()

    def on_click(self) -> None:
        self._flip()


class NewJob(Sheet[bool]):
    """Keeps `typed` in step with the fields, and answers whether a job was started."""

    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.NEW_JOB)
    AUTO_FOCUS = ""

    def __init__(self, session: Session, configured: Setup, typed: Typed, title: str = "New job") -> None:
        self._session, self._configured, self._typed = session, configured, typed
        self._problem, self._starting = "", False
        self._description = Area("What it is for. Only Plan needs it: a job works through the list.")
        self._fields = {"agent": Field(typed["agent"], f"{', '.join(PRESETS)}, or any command")}
        self._fields["workers"] = Field(typed["workers"], "1")
        self._fields["workers"].id = "workers"
        self._fields["only"] = Field(typed["only"], "all items, or ids and categories with commas")
        self._fields |= {name: Field(typed[name], "any" if name != "tries" else "") for name in _LIMITS}
        self._ticks = {str(each): Tick(_PHASES[each], typed[each]) for each in OPTIONAL_PHASES}
        self._ticks |= {name: Tick(label, typed[name]) for name, label in _PLACES.items()}
        self._page = Page(self._paragraphs)
        self._page.can_focus = False
        limits = ((self._fields[name], _unit(unit)) for name, unit in _UNITS.items())
        super().__init__(
            labelled("Job", self._description, id="description"),
            labelled("Agent", self._fields["agent"], self._fields["workers"], _unit("workers")),
            labelled("Items", self._fields["only"]),
            labelled("Phases", *(self._ticks[phase] for phase in OPTIONAL_PHASES)),
            labelled("Where", *(self._ticks[name] for name in _PLACES)),
            labelled("Limits", *(part for pair in limits for part in pair), id="limits"),
            self._page,
        )
        self.label(
            line(title),
            key_hints(("Ctrl+S", "start"), ("Tab", "field"), ("Space", "tick"), ("Esc", "close")),
        )

    def on_mount(self) -> None:
        self._description.fill(self._typed["description"])
        self.set_focus(self._description)

    def _read(self) -> None:
        self._typed["description"] = self._description.text
        self._typed.update((name, field.value.strip()) for name, field in self._fields.items())
        self._typed.update((name, tick.value) for name, tick in self._ticks.items())
        self._page.rewrap()

    on_input_changed = on_text_area_changed = _read

    def on_tick_changed(self, message: Tick.Changed) -> None:
        places = [self._ticks[name] for name in _PLACES]
        if message.tick in places and message.tick.value:
            for tick in places:
                tick.value = tick is message.tick
                tick.refresh()
        self._read()

    async def _settle(self) -> None:
        """Wait for the keys that are still queued for a field."""
        await wait_for_keys(self._description, *self._fields.values(), *self._ticks.values())
        self._read()

    def _paragraphs(self) -> Iterator[Paragraph]:
        typed, project = self._typed, self._session.project
        if self._starting:
            yield line("Starting…", BUSY)
        elif self._problem:
            yield line(self._problem, f"bold {BAD}")
        commands = {"Code": (typed["agent"], False)}
        for phase, role in _ROLES.items():
            if typed[phase]:
                commands[_PHASES[phase]] = (getattr(self._configured, role) or typed["agent"], True)
        for name, (agent, reads) in commands.items():
            if agent:
                yield fact(name, command_for(agent, project.root, project.store.folder, read_only=reads))
        yield line(f"{_WHERE[self._worktree()]} The job goes on when you quit.", DIM)

    def _worktree(self) -> bool | None:
        if self._typed["worktree"] or self._typed[Phase.PULL_REQUEST]:
            return True
        return False if self._typed["in_place"] else None

    def _setup(self) -> Setup:
        typed = self._typed
        return replace(
            self._configured,
            description=typed["description"].strip(),
            agent=typed["agent"],
            phases=tuple(phase for phase in OPTIONAL_PHASES if typed[phase]),
            worktree=self._worktree(),
            workers=self._number("workers") if typed["workers"] else 1,
            **{name: self._number(name) for name in _LIMITS},
        )

    def _number(self, name: str) -> Any:
        try:
            return read_limit(name, self._typed[name])
        except UsageError:
            self.set_focus(self._fields[name])
            raise

    def _with_items(self, setup: Setup) -> Setup:
        if not self._typed["only"]:
            return setup
        ids, categories = read_choice(self._typed["only"], take_snapshot(self._session.project))
        return replace(setup, ids=ids, categories=categories)

    def _offer(self, setup: Setup) -> tuple[Setup, consent.Terms]:
        project = self._session.project
        setup = control.startable(project, self._with_items(setup))
        return setup, consent.terms_to_ask(project, setup)

    def _launch(self, setup: Setup, terms: consent.Terms) -> None:
        project = self._session.project
        agreed = {} if agent_marker() else consent.agree(project, terms)
        job = control.create(project, replace(setup, **agreed))
        consent.put_in_feed(project, job.number, terms)
        control.launch(project, job.number)
        self._session.done(" ".join([f"Job {job.number} has started.", *cautions(project, job.setup)]))

    async def action_start(self) -> None:
        await self._settle()
        with self._busy():
            typed = self._setup()
            setup, terms = await self._session.call(lambda: self._offer(typed))

            async def answered(yes: bool | None) -> None:
                if yes:
                    with self._busy():
                        await self._session.call(lambda: self._launch(setup, terms))
                        self.dismiss(True)

            if terms.question and not agent_marker():
                await self.app.push_screen(JobConsent(terms), answered)
            else:
                await answered(True)

    @contextmanager
    def _busy(self) -> Iterator[None]:
        """Says that the job is starting, and then what went wrong, if anything did."""
        self._problem, self._starting = "", True
        self._page.rewrap()
        try:
            yield
        except Exception as error:
            self._problem = explain(error)
            self._page.scroll_line(0)
        self._starting = False
        self._page.rewrap()

    async def action_enter(self) -> None:
        if self.focused is self._description:
            await self._settle()
            self._description.insert("\n")
        else:
            await self.action_start()

    async def action_close(self) -> None:
        await self._settle()
        self.dismiss(False)
