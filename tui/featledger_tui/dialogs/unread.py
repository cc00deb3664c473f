"""The lines of the backlog that are part of no entry."""

from collections.abc import Iterator

from textual.content import Content

from featledger.model.notes import Backlog
from featledger_tui.dialogs.reader import Reader
from featledger_tui.styles import DIM, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph


class UnreadLines(Reader):
    def __init__(self, backlog: Backlog) -> None:
        self._lines = backlog.unread
        super().__init__(Content("Lines that were not read as entries"))

    def paragraphs(self) -> Iterator[Paragraph]:
        if not self._lines:
            yield line("Every line is a heading or part of an entry.", DIM)
        digits = len(str(max((number for number, _ in self._lines), default=0)))
        for number, text in self._lines:
            yield Hanging(Content.styled(f"{number:>{digits}}  ", DIM), prose(text))
