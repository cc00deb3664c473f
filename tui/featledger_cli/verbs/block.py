from argparse import ArgumentParser, Namespace

from featledger.gate.transitions import block
from featledger_cli.common import add_id, project_of, show_changed


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--reason", required=True, metavar="TEXT", help="what stands in the way")


def run(args: Namespace) -> None:
    show_changed(args, block(project_of(args), args.id, args.reason))
