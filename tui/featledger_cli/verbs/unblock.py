from argparse import ArgumentParser, Namespace

from featledger.gate.transitions import unblock
from featledger_cli.common import add_id, project_of, show_changed


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)


def run(args: Namespace) -> None:
    show_changed(args, unblock(project_of(args), args.id))
