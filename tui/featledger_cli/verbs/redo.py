from argparse import Namespace

from featledger_cli.verbs import undo

add_arguments = undo.add_arguments


def run(args: Namespace) -> None:
    undo.run(args, "redo")
