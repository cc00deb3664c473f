"""A yes or a no to outside edits, with the diff of each."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from featledger.model.findings import Finding, FindingKind, by_cause
from featledger.model.text import plural
from featledger_tui.dialogs.reader import Reader
from featledger_tui.panes.diff_text import describe_changes, describe_test_review
from featledger_tui.styles import BLANK, DIM, WARN, key_hints, line
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_EFFECTS = {
    "accept": "The lines marked + stay, and a pass with them counts as proof.",
    "restore": "The lines marked - are put back, and those marked + are removed.",
}


class ConfirmEdits(Reader):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", priority=True),
        Binding("n", "answer(False)", priority=True),
    ]

    def __init__(self, verb: str, reviews: Sequence[Finding]) -> None:
        title = line(f"{verb.title()} {plural(len(by_cause(reviews)), 'edit')}?")
        self.destroys = verb == "restore"
        super().__init__(title, key_hints((self.yes_key, "yes"), ("n", "no"), ("j k", "scroll")))
        self._verb, self._reviews = verb, reviews

    def paragraphs(self) -> Iterator[Paragraph]:
        yield line(_EFFECTS[self._verb], DIM)
        if self._verb == "restore" and (
            added := sum(review.kind is FindingKind.ADDED for review in self._reviews)
        ):
            yield line(f"This deletes {plural(added, 'added item')} from the ledger.", f"bold {WARN}")
        for group in by_cause(self._reviews):
            yield BLANK
            if (review := group[0]).is_test_review:
                yield from [line(review.id or "", "bold")] * (len(group) == 1)
                yield from describe_test_review(group)
                continue
            yield Hanging(
                line(review.id or "", "bold").truncate(24, ellipsis=True) + "  ", line(review.message)
            )
            yield from describe_changes(review.changes)
