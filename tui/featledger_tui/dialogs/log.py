"""The kept logs of an item's runs, to read, search and copy."""

import asyncio
import time
from collections.abc import Iterator
from typing import ClassVar

from textual.binding import BindingType
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from featledger.model.errors import FeatledgerError
from featledger.model.runs import Run
from featledger.model.text import duration, plural, shorten
from featledger.process.ansi import LOG_LINE_CHARACTERS, screen_lines
from featledger.process.log import LOG_BYTES
from featledger.project import Project
from featledger.snapshot.build import runs_of
from featledger.views.labels import ago
from featledger.views.outcomes import beyond_verdict
from featledger_tui import dialog_keys
from featledger_tui.dialogs.field import Field
from featledger_tui.dialogs.sheet import bindings
from featledger_tui.keymap import Move
from featledger_tui.styles import BLANK, BUSY, DIM, KEY, joined, key_hints, line, outcome_label
from featledger_tui.widgets.bar import Bar, spread
from featledger_tui.widgets.log_pane import LogPane
from featledger_tui.widgets.log_text import LogText
from featledger_tui.widgets.pane import MOVE_BINDINGS

_WHILE_TYPING = ("keep_search", "back")
_FOLLOW_SECONDS, _REST_SECONDS = 0.2, 1.0


class LogViewer(ModalScreen[None]):
    DEFAULT_CSS = """
    LogViewer {
        background: $background;
        overflow: hidden;

        & > Bar { background: $surface; }
        & > Container { height: 1fr; }
        & > Horizontal { display: none; height: 1; padding: 0 1; background: $surface; }
        Horizontal > Static { width: auto; }
        Horizontal > Field { width: 1fr; margin: 0 1; }
    }
    """
    AUTO_FOCUS = "LogPane"
    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVE_BINDINGS,
        *bindings(dialog_keys.LOG),
    ]

    def __init__(self, project: Project, key: str, id: str) -> None:
        super().__init__()
        self._project, self._key, self._item = project, key, id
        self._runs: list[Run] = []
        self._run: Run | None = None
        self._pane = LogPane()
        self._header, self._keys = Bar("log-header", self._header_lines), Bar("log-keys", self._key_lines)
        self._field = Field("", "text to find")
        hints = key_hints(("Enter", "keep"), ("Esc", "clear"))
        self._search_box = Horizontal(Static(line("/", KEY)), self._field, Static(hints))
        self._searching_from: int | None = None  # set while the search is being typed

    def compose(self) -> Iterator[Widget]:
        yield from (self._header, Container(self._pane), self._keys, self._search_box)

    def on_mount(self) -> None:
        self._pane.clear("Reading…")
        self._redraw()

    def on_log_pane_resized(self) -> None:
        self._reread()

    def _reread(self) -> None:
        self.run_worker(self._follow, group="log", exclusive=True)  # type: ignore[arg-type]

    async def _follow(self) -> None:
        shown = None
        while True:
            try:
                # The run is looked up before its log is read, so a verdict never comes with half a log.
                runs = await asyncio.to_thread(runs_of, self._project, self._key)
                self._take(runs)
                shown = await self._read(self._run, shown)
            except FeatledgerError as error:
                shown = None
                self._pane.clear(error.message)
            self._redraw()
            await asyncio.sleep(_FOLLOW_SECONDS if self._run and self._run.running else _REST_SECONDS)

    def _take(self, runs: list[Run]) -> None:
        """Stay on the run that is being read, for as long as it is kept."""
        wanted = self._run and self._run.number
        self._runs = runs
        self._run = next((run for run in runs if run.number == wanted), runs[0] if runs else None)

    async def _read(self, run: Run | None, shown: object) -> object:
        """Show the run's log, unless it is still as `shown`. Returns what to pass next time."""
        if run is None:
            self._pane.clear(f"{shorten(self._item, 30)} has not been run yet, so it has no log.")
            return None
        try:
            status = await asyncio.to_thread(run.log.stat)
            version = (run.number, run.running, status.st_size, status.st_mtime_ns)
            if version == shown:
                return shown
            text = await asyncio.to_thread(_load, run, self._pane.columns)
        except FileNotFoundError:
            self._pane.clear("No output yet." if run.running else "This log is gone: old logs are pruned.")
            return None
        except OSError as error:
            self._pane.clear(f"This log cannot be read: {error.strerror}.")
            return None
        if text.height:
            self._pane.show(text)
        else:
            self._pane.clear("No output yet." if run.running else "The command printed nothing.")
        return version

    def _redraw(self) -> None:
        title = line(f"Log of {shorten(self._item, 30)}")
        if self._run:
            newer = self._runs.index(self._run)
            title += f": run {len(self._runs) - newer} of {len(self._runs)}" + (
                "" if newer else ", the latest"
            )
        count = len(self._pane.text.lines)
        size = line(plural(count, "line")) if count else BLANK
        self._pane.label(title, joined(filter(None, [self._pane.search_status(), size]), "   "))
        self._header.redraw()
        self._keys.redraw()

    def _header_lines(self, width: int) -> list[Content]:
        if (run := self._run) is None:
            return [line(shorten(self._item, 30), "bold"), BLANK]
        if run.running:
            verdict, times = line(f"running {duration(time.time() - run.started)}", f"bold {BUSY}"), []
        else:
            verdict = outcome_label(run) + "  " + line(beyond_verdict(run.verdict, run.line))
            times = [f"took {duration(run.seconds)}"] if run.seconds >= 1 else []
        when = line(", ".join([ago(run.started), *times]), DIM)
        command = Content.assemble(("$ ", DIM), line(run.command[:2000], BUSY))
        commit = line(f"on {run.commit}" if run.commit else "", DIM)
        return [spread(verdict, when, width), spread(command, commit, width)]

    def _key_lines(self, width: int) -> list[Content]:
        if self._searching_from is not None:
            return []
        keys = [("j k", "scroll")] if width >= 100 or not self._pane.words else []
        if len(self._runs) > 1:
            keys += [("←", "older"), ("→", "newer")]
        keys.append(("/", "search"))
        if self._pane.words:
            keys += [("n", "next"), ("N", "previous")]
        return [spread(key_hints(*keys, ("Y", "copy"), gap="  "), key_hints(("q", "close")), width)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._searching_from is None or action in _WHILE_TYPING

    def action_move(self, name: Move) -> None:
        self._pane.go(name)

    def action_step_run(self, older: int) -> None:
        if self._run and 0 <= (index := self._runs.index(self._run) + older) < len(self._runs):
            self._run = self._runs[index]
            self._pane.clear("Reading…")
            self._redraw()
            self._reread()

    def action_search(self) -> None:
        self._searching_from, self._field.value = self._pane.top, ""
        self._search_box.display = True
        self.set_focus(self._field)
        self._redraw()

    def on_input_changed(self) -> None:
        if self._searching_from is not None:
            self._pane.search(self._field.value, self._searching_from)
            self._redraw()

    async def action_keep_search(self) -> None:
        if self._searching_from is not None:
            await self._field.typed()
            self._end_search(self._field.value)

    async def action_back(self) -> None:
        if self._searching_from is None and not self._pane.words:
            self.action_close()
        else:
            await self._field.typed()
            self._end_search("")

    async def on_descendant_focus(self) -> None:
        if self.focused is self._pane:
            await self.action_keep_search()

    def _end_search(self, words: str) -> None:
        self._pane.search(words, self._searching_from or 0)
        self._searching_from, self._search_box.display = None, False
        self.set_focus(self._pane)
        self._redraw()

    def action_step_match(self, backwards: bool) -> None:
        self._pane.step(backwards)
        self._redraw()

    def action_copy(self) -> None:
        text = self._pane.text
        self.app.clear_notifications()
        if text.height:
            self.app.copy_to_clipboard(text.as_printed + "\n")
            self.notify(f"Copied {plural(len(text.lines), 'line')}, if your terminal allows it.")
        else:
            self.notify("There is nothing to copy.", severity="warning")

    def action_close(self) -> None:
        self.dismiss()


def _load(run: Run, width: int) -> LogText:
    with run.log.open("rb") as log:
        return LogText(screen_lines(log.read(LOG_BYTES), LOG_LINE_CHARACTERS, masked=False), width)
