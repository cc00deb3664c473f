"""Lending the terminal to another program. The app goes on meanwhile, but paints nothing."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from textual.app import App, SuspendNotSupported

from featledger.model.errors import UsageError

if TYPE_CHECKING:
    from featledger_tui.app import Workbench

Outcome = TypeVar("Outcome")


async def lend_terminal(app: App[Any], work: Callable[[], Outcome]) -> Outcome:
    workbench = cast("Workbench", app)
    workbench.terminal_lent = True
    try:
        with app.batch_update(), app.suspend():
            # `suspend` does not take the terminal back after an exception, so that is raised later.
            working = asyncio.create_task(asyncio.to_thread(work))
            await asyncio.wait([working])
    except SuspendNotSupported:
        raise UsageError("There is no terminal here for an editor to use.") from None
    finally:
        workbench.terminal_lent = False
    return working.result()
