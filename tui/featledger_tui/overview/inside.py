"""One project's full workbench, with a line that leads back."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from featledger_tui.overview.visit import Visit
from featledger_tui.screen import MainScreen
from featledger_tui.widgets.bar import Bar

BACK_KEY = "0"


class Inside(MainScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding(BACK_KEY, "overview", priority=True)]

    def __init__(
        self, visit: Visit, way_back: Callable[[int], Sequence[Content]], after_leaving: Callable[[], None]
    ) -> None:
        super().__init__(visit.project, None, (), visit)
        self._visit, self._after_leaving = visit, after_leaving
        self.way_back = Bar("way-back", way_back)

    def compose(self) -> Iterator[Widget]:
        yield self.way_back
        yield from super().compose()

    def redraw(self) -> None:
        super().redraw()
        self.way_back.redraw()

    async def action_do(self, name: str) -> None:
        await (self.action_overview() if name == "overview" else super().action_do(name))

    async def action_overview(self) -> None:
        self._visit.leave()
        self._after_leaving()
        await self.app.pop_screen()
