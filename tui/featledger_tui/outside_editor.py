"""Lending the terminal to $EDITOR. The app goes on meanwhile, but paints nothing."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from textual.app import App, SuspendNotSupported

from featledger.curate import form
from featledger.model.errors import UsageError
from featledger_tui.drafts import Draft

if TYPE_CHECKING:
    from featledger_tui.app import Workbench


async def edit_outside(app: App[Any], draft: Draft, hints: Sequence[str]) -> None:
    """Put what the editor saved in the draft. Text that cannot be used waits there for the next try."""
    text = await _lend(cast("Workbench", app), draft.unparsed or form.to_text(draft.parts, hints))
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


async def _lend(app: "Workbench", text: str) -> str | None:
    app.terminal_lent = True
    try:
        with app.batch_update(), app.suspend():
            # `suspend` does not take the terminal back after an exception, so that is raised later.
            editing = asyncio.create_task(asyncio.to_thread(form.edit_in_editor, text))
            await asyncio.wait([editing])
    except SuspendNotSupported:
        raise UsageError("There is no terminal here for an editor to use.") from None
    finally:
        app.terminal_lent = False
    return editing.result()
