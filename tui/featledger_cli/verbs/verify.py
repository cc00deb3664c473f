import math
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

from featledger import gate
from featledger.model.errors import ExitCode, UsageError
from featledger.model.outcomes import beyond_verdict
from featledger.model.runs import Report, Result
from featledger.model.text import one_line
from featledger_cli import shapes
from featledger_cli.common import ID_HELP, project_of
from featledger_cli.progress import Progress
from featledger_cli.terminal import print_json, tell

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help=ID_HELP)
    parser.add_argument(
        "--all", action="store_true", help="recheck each passing or regressed item that is not `verified`"
    )
    parser.add_argument("--force", action="store_true", help="with `--all`, recheck `verified` items too")
    parser.add_argument(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="the limit for each command; overrides the setting",
    )


def run(args: Namespace) -> ExitCode:
    if args.all == (args.id is not None):
        raise UsageError("Give either an item's id or --all.")
    if args.force and not args.all:
        raise UsageError("--force goes only with --all. It reruns verified items; it never forces a pass.")
    project = project_of(args)
    if args.all:
        check = partial(gate.verify_all, project, force=args.force)
    else:
        check = partial(gate.verify, project, args.id)
    if not args.json:
        from featledger_cli.render import results
    progress = Progress(_tell_result if args.json else results.print_result, sweep=args.all)
    cancel = Event()
    report = _cancel_on_signal(partial(check, listener=progress, cancel=cancel, timeout=args.timeout), cancel)
    if args.json:
        print_json(shapes.report(report))
    elif args.all:
        results.print_totals(report)
    return ExitCode.OK if report.passed and not cancel.is_set() else ExitCode.FAILED


def _cancel_on_signal(work: Callable[[], Report], cancel: Event) -> Report:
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


def _tell_result(result: Result) -> None:
    tell(one_line(f"{result.id} {result.verdict}: {beyond_verdict(result.verdict, result.summary)}"))


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return seconds
