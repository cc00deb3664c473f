"""The handler that starts and stops the app for a walk-through."""

from functools import partial
from typing import TYPE_CHECKING

from featledger.model.config import CONFIG_NAME

if TYPE_CHECKING:
    from featledger.servers.proposal import Proposal
    from featledger_tui.workspace import Workspace


async def switch(ui: "Workspace") -> None:
    app, snapshot = ui.session.running_app, ui.shown
    if app.is_on:
        app.stop()
    elif not snapshot.config_accepted:
        ui.toasts.alarm(f"An edit of {CONFIG_NAME} waits for review. Accept or restore it first.")
    elif snapshot.config.server:
        app.start(snapshot.config)
    else:
        await _propose(ui)


async def _propose(ui: "Workspace") -> None:
    from featledger.servers.proposal import NOTHING_FOUND, propose_servers
    from featledger_tui.dialogs.servers import ConfirmServers

    def answered(agrees: bool | None) -> None:
        if agrees:
            ui.session.submit(partial(_add_and_start, ui, proposal))

    if (proposal := propose_servers(ui.project.root)).servers:
        await ui.app.push_screen(ConfirmServers(proposal), answered)
    else:
        ui.toasts.alarm(NOTHING_FOUND)


def _add_and_start(ui: "Workspace", proposal: "Proposal") -> None:
    from featledger.gate.servers import add_servers

    snapshot = add_servers(ui.project, proposal)
    if snapshot.config_accepted:
        ui.session.running_app.start(snapshot.config)
