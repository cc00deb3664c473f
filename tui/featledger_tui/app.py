"""The workbench application: its themes, its mouse and its end."""

import asyncio
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.filter import LineFilter, NoColor
from textual.message import Message
from textual.reactive import Reactive
from textual.theme import BUILTIN_THEMES, Theme
from textual.worker import WorkerFailed

from featledger.config.loader import preferences_path
from featledger.model.pacing import make_room
from featledger_tui.keymap import READ_ONLY, AsksYes, OwnsQuit, WatchesKeys
from featledger_tui.links import Pressed
from featledger_tui.memory import SWEEP_SECONDS, GcTuning
from featledger_tui.panes.run import live_job
from featledger_tui.screen import MainScreen
from featledger_tui.styles import DARK, LIGHT

if TYPE_CHECKING:
    from featledger.model.snapshot import Entry
    from featledger.project import Project

JOB_COMMANDS = "`featledger job` shows it, and `featledger job stop` ends it."
_ENDINGS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)
_COLOURLESS = (NoColor(),)
_THEMES = {theme.name: theme for theme in (DARK, LIGHT)}
_LONGEST_THEME_NAME = 100
_SCREENS_CSS = Path(__file__).absolute().with_name("screens.tcss")
Outcome = TypeVar("Outcome")


def remembered_theme() -> str:
    with suppress(OSError):
        # Opening a named pipe would wait for ever.
        if _theme_path().is_file():
            with _theme_path().open(encoding="utf-8", errors="replace") as file:
                return file.read(_LONGEST_THEME_NAME).strip()
    return ""


def remember_theme(name: str) -> None:
    """Save the theme for every project. It is only a comfort, so this never fails."""
    path = _theme_path()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() or not path.exists():
            path.write_text(f"{name}\n", encoding="utf-8")


def _theme_path() -> Path:
    # A file of its own, so that we never rewrite the config that a person keeps.
    return preferences_path().with_name("theme")


def _first_theme() -> str:
    wanted = os.environ.get("TEXTUAL_THEME") or remembered_theme()
    return wanted if wanted in _THEMES or wanted in BUILTIN_THEMES else DARK.name


class Themed(App[Outcome]):
    """What the workbench shares with the offer that comes before it where there is no ledger."""

    TITLE = "featledger"
    ENABLE_COMMAND_PALETTE = False  # see dialogs/palette.py
    theme: Reactive[str] = Reactive(_first_theme)  # set any later, it has all styles parsed a second time
    _terminal_lent = False  # to an editor, which also gets the bell and Ctrl+C

    def __init__(self) -> None:
        if os.environ.get("NO_COLOR") == "":
            del os.environ["NO_COLOR"]  # An empty one asks for nothing, but Textual would heed it.
        super().__init__()
        self._bug: BaseException | None = None
        self._tuning = GcTuning()
        for theme in _THEMES.values():
            self.register_theme(theme)

    def get_theme(self, theme_name: str) -> Theme | None:
        """Find a theme by name. Textual asks for the first one before any can be registered."""
        return _THEMES.get(theme_name) or super().get_theme(theme_name)

    def action_toggle_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
        remember_theme(self.theme)

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Strip all colour for NO_COLOR, where Textual would paint greys over the terminal's own two."""
        return _COLOURLESS if self.no_color else super().get_line_filters()

    def on_click(self, event: events.Click) -> None:
        # The second click of a double click would land on whatever the first one brought up.
        link = event.style.meta if event.chain == 1 else {}
        if "action" in link:
            self.screen.post_message(Pressed(link["action"]))
        elif "key" in link:
            self.simulate_key(link["key"])

    def run(self, **options: Any) -> Outcome | None:
        """Run the app. A bug is raised once the terminal is restored, so that it ends as in any verb."""
        usual = threading.excepthook
        # A screen that outlived its watcher would go on showing old news.
        threading.excepthook = lambda dead: self.call_later(self._handle_exception, dead.exc_value)
        try:
            outcome = super().run(**options)
        finally:
            threading.excepthook = usual
        if self._bug:
            raise self._bug
        return outcome

    def _handle_exception(self, error: Exception) -> None:
        # Textual has no public way to keep its traceback off the terminal.
        if self.is_headless:
            super()._handle_exception(error)
        else:
            self._bug = self._bug or (error.error if isinstance(error, WorkerFailed) else error)
            self.panic()

    def close_session(self) -> None:
        raise NotImplementedError

    def parting(self) -> str:
        """What to say in the terminal that is left."""
        return ""

    async def action_quit(self) -> None:
        self.exit(message=Text(words) if (words := self.parting()) else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "quit" or not any(isinstance(each, OwnsQuit) for each in self.screen_stack)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            make_room()
            self._tuning.key_pressed()
            event = self._as_meant(event)
            if event.key == "ctrl+z" and not hasattr(self.focused, "undo"):
                self.action_suspend_process()
                return
            # Here the focus can still move before the key is routed, and before any that were typed ahead.
            if isinstance(self.screen, WatchesKeys):
                self.screen.before_key(event.key, event.is_printable)
        await super().on_event(event)

    def _as_meant(self, event: events.Key) -> events.Key:
        """What a key stands for: `y` for a confirming Enter, and the capital for a bare Shift+letter."""
        letter = event.key.removeprefix("shift+")
        if letter != event.key and len(letter) == 1 and letter.isalpha():
            meant = letter.upper()
        elif event.key == "enter" and isinstance(self.screen, AsksYes) and self.screen.enter_agrees():
            meant = "y"
        else:
            return event
        return events.Key(meant, meant).set_sender(self)

    def is_verifying(self) -> bool:
        return False

    def action_suspend_process(self) -> None:
        if self.is_verifying():
            # Its time limit would run out while nobody read its output.
            self.notify("A check is running. Suspend when it has ended.", severity="warning")
        else:
            from featledger_tui.terminal import suspend

            suspend(self)

    def on_load(self) -> None:
        if not self.is_headless:
            self._tuning.apply()
            self.set_interval(SWEEP_SECONDS, self._tuning.sweep)

    def on_mount(self) -> None:
        self.app_suspend_signal.subscribe(self, lambda _: self._lend_terminal(True), immediate=True)
        self.app_resume_signal.subscribe(self, lambda _: self._lend_terminal(False), immediate=True)
        if threading.current_thread() is threading.main_thread():
            for ending in _ENDINGS:
                asyncio.get_running_loop().add_signal_handler(ending, self._end, ending)

    def _lend_terminal(self, lent: bool) -> None:
        self._terminal_lent = lent

    def bell(self) -> None:
        if not self._terminal_lent:
            super().bell()

    def _end(self, ending: signal.Signals) -> None:
        if ending is signal.SIGINT and self._terminal_lent:
            return
        if ending is signal.SIGHUP:
            # A write to the lost terminal would kill Textual's output thread, and its shutdown waits on that.
            with open(os.devnull, "w") as nowhere:
                for stream in (1, 2):
                    os.dup2(nowhere.fileno(), stream)
        self.close_session()
        self.exit()

    def on_unmount(self) -> None:
        self.close_session()
        if threading.current_thread() is threading.main_thread():
            for ending in _ENDINGS:
                asyncio.get_running_loop().remove_signal_handler(ending)


class Workbench(Themed[None]):
    CSS_PATH = "workbench.tcss"
    main: MainScreen

    @dataclass
    class Narrated(Message):
        about: str | None
        tab: str | None

    def __init__(
        self, project: "Project", *, banner: str | None = None, kept: "Sequence[Entry]" = ()
    ) -> None:
        super().__init__()
        self.project = project
        READ_ONLY.set(project.read_only)
        self._banner, self._kept = banner, kept

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self.project, self._banner, self._kept)
        return self.main

    def push_screen(self, *details: Any, **options: Any) -> Any:
        # Parsing these styles would put off the first rows. A screen's own `CSS_PATH` has all parsed again.
        if not self.stylesheet.has_source(str(_SCREENS_CSS)):
            self.stylesheet.read(_SCREENS_CSS)
            self.stylesheet.parse()
        return super().push_screen(*details, **options)

    def narrate(self, text: str, about: str | None = None, tab: str | None = None) -> None:
        """Replace the banner's text, and point at this item and this tab. Any thread may call it."""
        self._banner = text
        if self.is_running:
            self.post_message(self.Narrated(about, tab))

    def on_workbench_narrated(self, message: Narrated) -> None:
        self.main.narrate(self._banner, message.about, message.tab)
        if point_at := getattr(self.screen, "point_at", None):  # the prove screen, which is imported late
            point_at(message.about)

    def is_verifying(self) -> bool:
        return self.main.is_verifying

    def parting(self) -> str:
        job = live_job(self.main.snapshot)
        # The demo's job ends with it.
        if job is None or self.main.is_narrated:
            return ""
        return f"Job {job.number} is still {job.state}. {JOB_COMMANDS}"

    def close_session(self) -> None:
        self.main.session.close()
