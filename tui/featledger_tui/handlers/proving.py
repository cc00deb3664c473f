"""The key that proves the claims."""

from typing import TYPE_CHECKING

from featledger.model import rules

if TYPE_CHECKING:
    from featledger_tui.workspace import Workspace


async def prove(ui: "Workspace") -> None:
    """Show the results that wait, and prove the claims that have none."""
    from featledger_tui.proving.screen import ProveScreen

    judged = {each.key for each in ui.session.proving.items if each.settled}
    claims = filter(rules.lacks_proof, ui.shown.entries)
    if keys := [entry.key for entry in claims if entry.key not in judged]:
        ui.session.prove(keys if judged else ())
    await ui.app.push_screen(ProveScreen(ui))
