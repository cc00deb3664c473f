"""The handler that serves the live page, and shows its address."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from featledger_tui.workspace import Workspace


async def show(ui: "Workspace") -> None:
    from featledger.store.crash_log import explain
    from featledger_tui.dialogs.live_page import LivePage

    session = ui.session
    try:
        url = await session.call(session.serve_page)
    except Exception as error:
        ui.toasts.alarm(explain(error))
        return

    def closed(stops: bool | None) -> None:
        if stops:
            session.submit(session.stop_page)

    await ui.app.push_screen(LivePage(url, is_ours=session.page_server is not None), closed)
