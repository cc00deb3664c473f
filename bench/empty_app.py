"""The floor: a Textual app with one line of text, which a key press changes."""

from textual.app import App, ComposeResult
from textual.widgets import Static


class Empty(App[None]):
    presses = 0

    def compose(self) -> ComposeResult:
        yield Static("Firstrow")

    def key_j(self) -> None:
        self.presses += 1
        self.query_one(Static).update(f"page{self.presses:03}")


Empty().run()
