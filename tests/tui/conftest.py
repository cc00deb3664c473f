import asyncio
import os
from contextlib import asynccontextmanager, suppress

import pytest
from textual import events
from textual.geometry import Region
from textual.pilot import WaitForScreenTimeout

from featledger_tui.app import Workbench

NAMES = {"/": "slash", ":": "colon", " ": "space", "\r": "enter", "\x7f": "backspace", "\x15": "ctrl+u"}
PATIENCE = int(os.environ.get("FEATLEDGER_PATIENCE", 60))  # seconds; only a failing test waits this long


class Person:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def deck(self):
        return self.app.main.deck

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        """All at once, as a fast typist's keys reach a terminal."""
        for character in text:
            self.app.post_message(events.Key(NAMES.get(character, character), character))
        await self.pilot.pause()

    def place_of(self, text):
        """Where the text first shows on the screen."""
        return next((row.index(text), y) for y, row in enumerate(self.lines()) if text in row)

    async def click(self, text, times=1):
        await self.sees(text)
        x, y = self.place_of(text)
        widget, region = self.app.get_widget_at(x, y)
        await self.pilot.click(widget, (x - region.x, y - region.y), times=times)

    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def text(self, pane=None):
        if pane is None:
            return "\n".join(self.lines())
        widget = self.app.main.query_one(f"#{pane}")
        strips = widget.render_lines(Region(0, 0, *widget.outer_size)) if widget.display else []
        return "\n".join(strip.text for strip in strips)

    @property
    def selected(self):
        return self.deck.tab.entry().id

    async def until(self, condition):
        try:
            async with asyncio.timeout(PATIENCE):
                while not condition():
                    with suppress(WaitForScreenTimeout):  # the pilot's own limit is shorter than ours
                        await self.pilot.pause()
        except TimeoutError:
            pytest.fail("The awaited state never came:\n" + self.text())

    async def sees(self, text, pane=None):
        await self.until(lambda: text in self.text(pane))

    @property
    def toasts(self):
        return [note.message for note in self.app._notifications]

    async def stops_seeing(self, text, pane=None):
        await self.until(lambda: text not in self.text(pane))


@pytest.fixture
def person_at():
    return Person


@pytest.fixture
def workbench():
    @asynccontextmanager
    async def opened(project, size=(140, 40), **options):
        async with Workbench(project, **options).run_test(size=size, notifications=True) as pilot:
            person = Person(pilot)
            await person.until(lambda: "Reading" not in person.text() or person.text("notice"))
            await pilot.pause()
            yield person
            await pilot.pause()  # `run_test` fails on a key that is still queued as it ends

    return opened
