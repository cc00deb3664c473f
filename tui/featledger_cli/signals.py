"""How a verb that runs commands is stopped: by a signal, or by a time limit."""

import math
import signal
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

T = TypeVar("T")


def add_timeout(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="the limit for each command; overrides the setting",
    )


def cancel_on_signal(work: Callable[[], T], cancel: Event) -> T:
    # A signal that we were started to ignore, as under nohup, stays ignored.
    heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda *_: cancel.set()) for number in heeded}
    try:
        # Handlers run on this thread, and would deadlock if it held the event's lock at that moment.
        with ThreadPoolExecutor(max_workers=1) as worker:
            return worker.submit(work).result()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return seconds
