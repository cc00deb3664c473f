from argparse import ArgumentParser, Namespace

from featledger.gate.transitions import claim
from featledger_cli.common import add_id, add_screenshots, project_of, show_changed


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--note", required=True, metavar="TEXT", help="what you did to see that it works")
    add_screenshots(parser)


def run(args: Namespace) -> None:
    show_changed(args, claim(project_of(args), args.id, args.note, args.screenshot))
