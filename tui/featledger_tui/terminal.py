"""Giving the terminal to the shell, or lending it to another program while the app goes on unseen."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from textual.app import App, SuspendNotSupported

from featledger.model.errors import UsageError

Outcome = TypeVar("Outcome")


def suspend(app: App[Any]) -> None:
    """Stop until `fg`. Textual would stop only this process, and leave a `make` above it waiting."""
    with suppress(SuspendNotSupported), app.suspend():
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)


async def lend_terminal(app: App[Any], work: Callable[[], Outcome]) -> Outcome:
    try:
        with app.batch_update(), app.suspend():
            # `suspend` does not take the terminal back after an exception, so that is raised later.
            working = asyncio.create_task(asyncio.to_thread(work))
            await asyncio.wait([working])
    except SuspendNotSupported:
        raise UsageError("There is no terminal here for an editor to use.") from None
    return working.result()
