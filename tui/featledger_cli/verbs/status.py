from argparse import Namespace

from featledger.model.errors import ExitCode
from featledger.snapshot import take_snapshot
from featledger_cli import shapes
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json


def run(args: Namespace) -> ExitCode:
    snapshot = take_snapshot(project_of(args))
    if args.json:
        print_json(shapes.status(snapshot))
    else:
        from featledger_cli.render.status import print_status

        print_status(snapshot)
    return ExitCode.OK
