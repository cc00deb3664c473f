"""Every key, and what the marks mean."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from featledger_tui.actions import ACTIONS, sections
from featledger_tui.dialogs.dialog import key_hints
from featledger_tui.looks import BLANK, DIM, KEY, STANDINGS, line, spaced
from featledger_tui.marks import MARKS
from featledger_tui.widgets.text_pane import Hanging, Paragraph, TextPane

_SCROLLING = ("up", "down", "page_up", "page_down", "top", "bottom")
_TERMS = {
    "VCR": "Verified completion rate: items proven, out of those started.",
    "gate": "While it is closed, no new item may start. It says why.",
}


class HelpText(TextPane):
    def paragraphs(self) -> Iterator[Paragraph]:
        for heading, actions in sections().items():
            yield line(heading, "bold")
            for action in actions:
                keys = f" {' '.join(action.shown_keys):<12}"
                yield Hanging(Content.assemble((keys, KEY), f"{action.label:<14}"), line(action.help, DIM))
            yield BLANK
        yield line("Marks and words", "bold")
        for word, look in STANDINGS.items():
            yield Hanging(
                Content.styled(f" {MARKS[word]} {spaced(word):<12}", look.style), line(look.meaning, DIM)
            )
        for term, meaning in _TERMS.items():
            yield Hanging(Content(f" {term:<14}"), line(meaning, DIM))


class Help(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,?", "close", priority=True),
        *(Binding(",".join(ACTIONS[name].keys), f"move('{name}')", priority=True) for name in _SCROLLING),
    ]

    def compose(self) -> Iterator[Widget]:
        text = HelpText("help")
        text.label(Content("Help"), key_hints(("j k", "scroll"), ("Esc", "close")))
        yield text

    def action_move(self, name: str) -> None:
        getattr(self.query_one(HelpText), f"do_{name}")()

    def action_close(self) -> None:
        self.dismiss()
