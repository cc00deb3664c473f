"""Editing a draft in $EDITOR."""

from collections.abc import Sequence
from typing import Any

from textual.app import App

from featledger.curate import form
from featledger.model.errors import UsageError
from featledger_tui.editor.drafts import Draft
from featledger_tui.terminal import lend_terminal


async def edit_outside(app: App[Any], draft: Draft, hints: Sequence[str]) -> None:
    """Put what the editor saved in the draft. Text that cannot be used waits there for the next try."""
    shown = draft.unparsed or form.to_text(draft.parts, hints)
    text = await lend_terminal(app, lambda: form.edit_in_editor(shown))
    if text is None:
        raise UsageError("The editor exited with an error, so nothing was changed.")
    draft.unparsed = text
    parts = form.from_text(text)
    if len(parts) > 1 and not draft.splits:
        raise UsageError(
            f"The text holds {len(parts)} items, and this form takes one. A split takes several."
        )
    draft.parts, draft.unparsed = parts or draft.parts, None
    if not parts:
        raise UsageError("The text was left empty, so nothing was changed.")
