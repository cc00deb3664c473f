from argparse import ArgumentParser, Namespace

from featledger.model.errors import ExitCode
from featledger.snapshot.build import take_snapshot
from featledger.views import shapes
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--line", action="store_true", help="one line for a status bar or a prompt; none without a ledger"
    )


def run(args: Namespace) -> ExitCode:
    if args.line:
        return _print_line(args)
    snapshot = take_snapshot(project_of(args))
    if args.json:
        print_json(shapes.status(snapshot))
    else:
        from featledger_cli.render.status import print_status

        print_status(snapshot)
    return ExitCode.OK


def _print_line(args: Namespace) -> ExitCode:
    from featledger_cli.status_line import status_line

    line = status_line(args)
    if args.json:
        print_json({"line": line})
    elif line:
        print(line)
    return ExitCode.OK
