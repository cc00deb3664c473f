from argparse import Namespace

from featledger import gate
from featledger.model.errors import ExitCode
from featledger_cli import reviewing

add_arguments = reviewing.add_arguments


def run(args: Namespace) -> ExitCode:
    return reviewing.settle_reviews(args, "restore", "Restored", gate.restore)
