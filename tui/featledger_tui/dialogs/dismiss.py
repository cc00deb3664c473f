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
from featledger_tui.styles import BAD, BLANK, DIM, KEY, WARN, key_hints, line
from featledger_tui.widgets.text_pane import Hanging, Paragraph


class Dismiss(Reader):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "pick(0)", priority=True),
        Binding("a", "widen", priority=True),
        Binding("n", "answer(False)", priority=True),
        *(Binding(str(n + 1), f"pick({n})", priority=True) for n in range(9)),
    ]

    def __init__(
        self, entry: Entry, advice: Sequence[Advice], then: Callable[[str, bool], Awaitable[None]]
    ) -> None:
        self._advice, self._then, self._problem = advice, then, ""
        self._rules = list(dict.fromkeys(each.rule for each in advice))
        keys = self.yes_key if len(self._rules) == 1 else " ".join(map(str, range(1, len(self._rules) + 1)))
        self._everywhere = all(each.widespread for each in advice)
        title = line(f"Dismiss advice on {shorten(entry.id, 40)}")
        super().__init__(title, key_hints((keys, "dismiss"), ("a", "this item or all"), ("Esc", "keep")))

    def enter_agrees(self) -> bool:
        return len(self._rules) == 1

    def action_widen(self) -> None:
        self._everywhere = not self._everywhere
        self._page.rewrap()

    def paragraphs(self) -> Iterator[Paragraph]:
        whom, style = ("any item of this project", WARN) if self._everywhere else ("this item", DIM)
        yield line(self._problem, BAD) or line(f"It will never be shown for {whom} again.", style)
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
            await self._then(self._rules[index], self._everywhere)
        except Exception as error:
            self._problem = explain(error)
            self._page.rewrap()
        else:
            self.dismiss(True)
