"""The question before a job's first turn."""

from typing import ClassVar

from textual.binding import BindingType
from textual.widgets import Static

from featledger.jobs.consent import Terms
from featledger_tui.dialogs.dialog import Confirm, Dialog
from featledger_tui.styles import key_hints, line


class JobConsent(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = Confirm.BINDINGS

    def __init__(self, terms: Terms) -> None:
        super().__init__(
            "Before the first turn",
            terms.question,
            terms.budget.line,
            key_hints((self.yes_key, "allow and start"), ("n", "back")),
            *(
                Static(line(text), classes="question")
                for text in (terms.pushing, *terms.about_rights)
                if text
            ),
        )
