import json
import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from functools import partial
from pathlib import Path
from threading import Event

from featledger.audit.auditor import audit
from featledger.audit.findings import Audit
from featledger.audit.rerun import Rerun
from featledger.model.errors import ExitCode, FeatledgerError
from featledger.views import shapes
from featledger_cli.github_actions import annotation, disarm, disarm_json, no_workflow_commands
from featledger_cli.progress import SweepProgress, tell_result
from featledger_cli.signals import add_timeout, cancel_on_signal
from featledger_cli.terminal import tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--base", metavar="REF", help="compare with where HEAD left this; by default, the default branch"
    )
    parser.add_argument("--rerun", action="store_true", help="run every passing item with the base's command")
    parser.add_argument("--staged", action="store_true", help="judge the index instead of HEAD, for a hook")
    parser.add_argument(
        "--allow", action="append", default=[], metavar="KIND", help="lower it to a warning; may be repeated"
    )
    parser.add_argument(
        "--annotations",
        action=BooleanOptionalAction,
        help="write GitHub Actions annotations; on where `GITHUB_ACTIONS` is `true`",
    )
    parser.add_argument("--no-batch", action="store_true", help="rerun each command by itself, never merged")
    add_timeout(parser)


def run(args: Namespace) -> ExitCode:
    with no_workflow_commands():
        outcome = _audit(args)
        if not args.json:
            from featledger_cli.render.audit import print_audit

            print_audit(outcome)
    if args.json:
        print(disarm_json(json.dumps(shapes.audit(outcome))))
    if os.environ.get("GITHUB_ACTIONS") == "true" if args.annotations is None else args.annotations:
        for finding in outcome.findings:
            (tell if args.json else print)(annotation(finding, outcome.ledger))
    return ExitCode.OK if outcome.passed else ExitCode.FAILED


def _audit(args: Namespace) -> Audit:
    cancel = Event()
    again = Rerun(SweepProgress(tell_result), cancel, args.timeout, not args.no_batch)
    work = partial(
        audit,
        Path(),
        ledger=args.ledger,
        base=args.base,
        staged=args.staged,
        again=again if args.rerun else None,
        allow=args.allow,
        read_only=args.read_only,
    )
    try:
        return cancel_on_signal(work, cancel) if args.rerun else work()
    except FeatledgerError as error:
        error.message = disarm(error.message)  # it may quote the branch's config
        raise
