from argparse import Namespace

from featledger.model.errors import ExitCode
from featledger_cli.verbs import undo

add_arguments = undo.add_arguments


def run(args: Namespace) -> ExitCode:
    return undo.run(args, "redo")
