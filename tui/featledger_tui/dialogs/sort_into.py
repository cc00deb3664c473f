"""One category or priority for several items."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from featledger.model.snapshot import Entry, list_ids
from featledger_tui.dialogs.dialog import Dialog
from featledger_tui.dialogs.field import Field
from featledger_tui.styles import DIM, key_hints, line


class SortInto(Dialog[dict[str, str] | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,ctrl+s", "save", priority=True),
        Binding("tab,shift+tab", "app.focus_next", priority=True),
        Binding("escape", "cancel", priority=True),
    ]

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._fields = {name: Field("", _held(entries, name)) for name in ("category", "priority")}
        super().__init__(
            f"Edit {len(entries)} items",
            list_ids(entries),
            "What you type is set for all of them. An empty field changes nothing.",
            key_hints(("Enter", "save"), ("Tab", "field"), ("Esc", "cancel")),
            *(Horizontal(Static(line(name.title(), DIM)), field) for name, field in self._fields.items()),
        )

    def on_mount(self) -> None:
        self.set_focus(self._fields["category"])

    async def action_save(self) -> None:
        self.dismiss({name: text for name, field in self._fields.items() if (text := await field.typed())})

    def action_cancel(self) -> None:
        self.dismiss(None)


def _held(entries: Sequence[Entry], name: str) -> str:
    values = dict.fromkeys(getattr(entry.item, name) or "none" for entry in entries)
    return line(f"now: {', '.join(values)}").plain
