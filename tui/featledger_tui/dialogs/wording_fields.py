"""The form's fields: a wording goes in, and what was not touched comes out exactly as it went in."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from textual import events
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Static, TextArea
from textual.widgets.text_area import Edit, EditResult

from featledger.model.text import printable
from featledger.model.wording import Wording
from featledger_tui.dialogs.field import Field, edit_in_turn, labelled, on_one_line, wait_for_keys
from featledger_tui.editor.drafts import as_text
from featledger_tui.styles import DIM, prose

_COMMAS = re.compile(r",(?![^{]*\})")  # not those of a glob such as *.{js,ts}


class Area(TextArea):
    def __init__(self, placeholder: str, numbered: bool = False) -> None:
        super().__init__(highlight_cursor_line=False, placeholder=placeholder)
        self.cursor_blink, self.show_line_numbers = False, numbered
        self._visited = False

    async def on_key(self, event: events.Key) -> None:
        await edit_in_turn(self, event)

    def on_resize(self) -> None:
        self.refresh()  # Textual wraps it anew, but repaints only if the number of lines has changed

    def on_focus(self) -> None:
        """Move to the end, so that typing adds to the text. Until then its start is shown."""
        if not self._visited:
            self._visited = True
            self.move_cursor(self.document.end)

    def fill(self, text: str) -> None:
        self.load_text(text)
        self._visited = False
        if self.has_focus:
            self.on_focus()

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(re.sub(r"\r\n?", "\n", edit.text))
        return super().edit(edit)


class WordingFields(Vertical):
    def __init__(self, titled: bool, needs_command: bool) -> None:
        super().__init__()
        self._titled = titled
        self._areas = {
            "description": Area("One thing that a user can do and see"),
            "steps": Area("One to a line: do a thing, expect a thing", numbered=True),
        }
        self._lines = {
            "title": Field("", "a short name"),
            "category": Field(""),
            "priority": Field(""),
            "dependencies": Field("", "ids, with commas"),
            "scope": Field("", "paths that it may touch"),
            "command": Field("", "fails unless this works" + (" (needed here)" if needs_command else "")),
        }
        self._given = Wording()
        self._as_filled: dict[str, str] = {}

    def compose(self) -> Iterator[Widget]:
        areas, lines = self._areas, self._lines
        if self._titled:
            yield labelled("Title", lines["title"])
        yield labelled("Description", areas["description"], id="description")
        yield labelled("Steps", areas["steps"], id="steps")
        yield labelled("Category", lines["category"], Static(prose("  Priority", DIM)), lines["priority"])
        yield labelled("Depends on", lines["dependencies"], Static(prose("  Scope", DIM)), lines["scope"])
        yield labelled("Command", lines["command"], id="command")

    @property
    def first(self) -> Widget:
        return self._areas["description"]

    def fill(self, wording: Wording) -> None:
        self._given = wording
        self._areas["description"].fill(printable(wording.description))
        self._areas["steps"].fill("\n".join(map(on_one_line, wording.steps)))
        for name, field in self._lines.items():
            field.fill(as_text(wording, name))
        self._as_filled = self._texts()

    def _texts(self) -> dict[str, str]:
        texts = {name: area.text for name, area in self._areas.items()}
        return texts | {name: field.value for name, field in self._lines.items()}

    @property
    def wording(self) -> Wording:
        typed = {name: text for name, text in self._texts().items() if text != self._as_filled[name]}
        return replace(self._given, **{name: self._value(name, text) for name, text in typed.items()})

    def _value(self, name: str, text: str) -> Any:
        given = getattr(self._given, name)
        if isinstance(given, str):
            return (text.replace("↵", "\n") if "\n" in given and name in self._lines else text).strip()
        verbatim = {on_one_line(piece).strip(): piece for piece in given}
        pieces = map(str.strip, text.split("\n") if name == "steps" else _COMMAS.split(text))
        return tuple(verbatim.get(piece, piece.replace("↵", "\n")) for piece in pieces if piece)

    async def typed(self) -> Wording:
        """The wording, once the keys that are still queued for the fields have arrived."""
        await wait_for_keys(*self.query("Field, Area"))
        return self.wording
