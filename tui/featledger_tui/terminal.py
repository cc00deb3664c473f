"""Lending the terminal to another program. The app goes on meanwhile, but paints nothing."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import App, SuspendNotSupported

from featledger.model.errors import UsageError

Outcome = TypeVar("Outcome")


async def lend_terminal(app: App[Any], work: Callable[[], Outcome]) -> Outcome:
    try:
        with app.batch_update(), app.suspend():
            # `suspend` does not take the terminal back after an exception, so that is raised later.
            working = asyncio.create_task(asyncio.to_thread(work))
            await asyncio.wait([working])
    except SuspendNotSupported:
        raise UsageError("There is no terminal here for an editor to use.") from None
    return working.result()
