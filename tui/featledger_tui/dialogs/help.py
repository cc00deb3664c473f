"""Every key, and what the symbols mean."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from featledger.model.text import spaced
from featledger.views.labels import STANDINGS, SYMBOLS
from featledger_tui.dialogs.reader import Reader
from featledger_tui.keymap import sections
from featledger_tui.styles import BLANK, DIM, EDITED, KEY, STYLES, line
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_TERMS = {
    f"{EDITED} edited": "An outside edit of it waits for a person to accept or restore it.",
    "proven": "Verified, attested or stale: it passed, and nothing since says otherwise.",
    "VCR": "Verified completion rate: items proven, out of those started.",
    "gate": "While it is closed, no new item may start. It says why.",
}


class Help(Reader):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,?", "answer(False)", priority=True)]

    def __init__(self) -> None:
        super().__init__(Content("Help"))

    def paragraphs(self) -> Iterator[Paragraph]:
        for heading, actions in sections().items():
            yield line(heading, "bold")
            for action in actions:
                keys = f" {' '.join(action.shown_keys):<12}"
                yield Hanging(Content.assemble((keys, KEY), f"{action.label:<14}"), line(action.help, DIM))
            yield BLANK
        yield line("Symbols and words", "bold")
        for word, standing in STANDINGS.items():
            yield Hanging(
                Content.styled(f" {SYMBOLS[word]} {spaced(word):<12}", STYLES[word]),
                line(standing.meaning, DIM),
            )
        for term, meaning in _TERMS.items():
            yield Hanging(Content(f" {term:<14}"), line(meaning, DIM))
