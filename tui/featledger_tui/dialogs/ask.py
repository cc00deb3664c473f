"""Questions that are answered by typing."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from featledger.model.snapshot import Entry, list_ids
from featledger_tui.dialogs.dialog import Dialog
from featledger_tui.dialogs.field import Field, labelled
from featledger_tui.styles import key_hints, line


class Ask(Dialog[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "save", priority=True),
        Binding("escape", "dismiss", priority=True),
    ]

    def __init__(self, title: str, subject: str, question: str) -> None:
        self._field = Field("")
        super().__init__(
            title, subject, question, key_hints(("Enter", "save"), ("Esc", "cancel")), self._field
        )

    def on_mount(self) -> None:
        self.set_focus(self._field)

    async def action_save(self) -> None:
        if text := await self._field.typed():
            self.dismiss(text)
        else:
            self._field.placeholder = "Type an answer, or press Esc"


class Reply(Ask):
    """A question that keeps the earlier answers to hand."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "recall(-1)", priority=True),
        Binding("down", "recall(1)", priority=True),
    ]

    def __init__(
        self, heading: tuple[str, str, str], draft: str, earlier: Sequence[str], then: Callable[[str], None]
    ) -> None:
        super().__init__(*heading)
        self._texts, self._place, self._then = [*earlier, draft], len(earlier), then
        if earlier:
            self._box.border_subtitle = key_hints(("Enter", "save"), ("↑", "typed before"), ("Esc", "cancel"))

    def on_mount(self) -> None:
        self._field.fill(self._texts[self._place])

    async def action_recall(self, step: int) -> None:
        self._texts[self._place] = await self._field.typed()
        self._place = max(0, min(self._place + step, len(self._texts) - 1))
        self._field.fill(self._texts[self._place])

    async def action_save(self) -> None:
        # Not left to a callback of the dismissal, which would come after the keys typed ahead.
        if text := await self._field.typed():
            self._then(text)
        await super().action_save()


class AskCategory(Dialog[dict[str, str] | None]):
    """Asks for one category or priority for several items."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,ctrl+s", "save", priority=True),
        Binding("tab,shift+tab", "app.focus_next", priority=True),
        Binding("escape", "dismiss", priority=True),
    ]

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._fields = {name: Field("", _held(entries, name)) for name in ("category", "priority")}
        super().__init__(
            f"Edit {len(entries)} items",
            list_ids(entries),
            "What you type is set for all of them. An empty field changes nothing.",
            key_hints(("Enter", "save"), ("Tab", "field"), ("Esc", "cancel")),
            *(labelled(name.title(), field) for name, field in self._fields.items()),
        )

    def on_mount(self) -> None:
        self.set_focus(self._fields["category"])

    async def action_save(self) -> None:
        self.dismiss({name: text for name, field in self._fields.items() if (text := await field.typed())})


def _held(entries: Sequence[Entry], name: str) -> str:
    values = dict.fromkeys(getattr(entry.item, name) or "none" for entry in entries)
    return line(f"now: {', '.join(values)}").plain
