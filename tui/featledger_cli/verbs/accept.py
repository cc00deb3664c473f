from argparse import Namespace

from featledger.gate.review import accept
from featledger.model.errors import ExitCode
from featledger_cli import reviews

add_arguments = reviews.add_arguments


def run(args: Namespace) -> ExitCode:
    return reviews.settle_reviews(args, "accept", "Accepted", accept)
