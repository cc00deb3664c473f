"""The live page's address, as text and as a QR code."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from featledger_tui.dialogs.reader import Reader
from featledger_tui.styles import DIM, key_hints, line
from featledger_tui.widgets.text_pane import Paragraph
from featledger_web.addresses import DEFAULT_HOST, qr_lines


class LivePage(Reader):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("x", "answer(True)", priority=True)]

    def __init__(self, url: str, is_ours: bool) -> None:
        keys = [("x", "stop serving")] * is_ours + [("Esc", "close")]
        title = "Live page, until you quit" if is_ours else "Live page, from a server that runs already"
        super().__init__(line(title), key_hints(*keys))
        self._url = url

    def paragraphs(self) -> Iterator[Paragraph]:
        yield Content(self._url)
        for row in qr_lines(self._url):
            # Plain spaces could be trimmed, or wrapped at.
            yield Content.styled(row.replace(" ", "\xa0"), "#ffffff on #000000")
        if self._url.startswith(f"http://{DEFAULT_HOST}:"):
            yield line("A phone needs an SSH tunnel, or `serve_url` in your own config.", DIM)
