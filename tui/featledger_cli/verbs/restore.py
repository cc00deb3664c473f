from argparse import Namespace

from featledger.gate.review import restore
from featledger_cli import reviews

add_arguments = reviews.add_arguments


def run(args: Namespace) -> None:
    reviews.settle_reviews(args, "restore", "Restored", restore)
