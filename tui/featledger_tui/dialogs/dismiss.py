"""Which of an item's pieces of advice never to show again."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from featledger.curate.lint.advice import Advice
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.store.crash_log import explain
from featledger_tui.dialogs.reader import Reader
from featledger_tui.links import pressing
from featledger_tui.styles import BAD, BLANK, DIM, KEY, key_hints, line
from featledger_tui.widgets.text_pane import Hanging, Paragraph


class Dismiss(Reader):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "pick(0)", priority=True),
        Binding("n", "answer(False)", priority=True),
        *(Binding(str(n + 1), f"pick({n})", priority=True) for n in range(9)),
    ]

    def __init__(
        self, entry: Entry, advice: Sequence[Advice], then: Callable[[str], Awaitable[None]]
    ) -> None:
        self._advice, self._then, self._problem = advice, then, ""
        self._rules = list(dict.fromkeys(each.rule for each in advice))
        keys = "y" if len(self._rules) == 1 else " ".join(map(str, range(1, len(self._rules) + 1)))
        title = line(f"Dismiss advice on {shorten(entry.id, 40)}")
        super().__init__(title, key_hints((keys, "dismiss"), ("Esc", "keep")))

    def paragraphs(self) -> Iterator[Paragraph]:
        yield line(self._problem, BAD) or line("It will never be shown for this item again.", DIM)
        for number, rule in enumerate(self._rules, 1):
            yield BLANK
            messages = " ".join(each.message for each in self._advice if each.rule == rule)
            yield Hanging(
                *(pressing(text, str(number)) for text in (line(str(number), KEY) + " ", line(messages)))
            )

    async def action_pick(self, index: int) -> None:
        if index >= len(self._rules):
            return
        try:
            await self._then(self._rules[index])
        except Exception as error:
            self._problem = explain(error)
            self._page.rewrap()
        else:
            self.dismiss(True)
