"""A yes or a no to proposed servers."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import BindingType

from featledger.model.config import CONFIG_NAME
from featledger.servers.proposal import Proposal
from featledger_tui.dialogs.edits import ConfirmEdits
from featledger_tui.dialogs.reader import Reader
from featledger_tui.styles import BLANK, DIM, WARN, key_hints, line
from featledger_tui.widgets.text_pane import Paragraph


class ConfirmServers(Reader):
    BINDINGS: ClassVar[list[BindingType]] = ConfirmEdits.BINDINGS

    def __init__(self, proposal: Proposal) -> None:
        super().__init__(
            line(f"Add this to {CONFIG_NAME}, and start it?"), key_hints((self.yes_key, "yes"), ("n", "no"))
        )
        self._proposal = proposal

    def paragraphs(self) -> Iterator[Paragraph]:
        return proposed(self._proposal)


def proposed(proposal: Proposal) -> Iterator[Paragraph]:
    yield line(proposal.heading, DIM)
    yield BLANK
    yield from map(line, proposal.text.splitlines())
    for note in proposal.notes:
        yield BLANK
        yield line(note, WARN)
