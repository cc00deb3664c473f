from argparse import Namespace

from featledger.model.reviews import reviews_for
from featledger.snapshot.build import take_snapshot_for_review
from featledger.views import shapes
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json


def run(args: Namespace) -> None:
    reviews = reviews_for("accept", None, take_snapshot_for_review(project_of(args)))
    if args.json:
        print_json([shapes.finding(review) for review in reviews])
    elif reviews:
        from featledger_cli.render.reviews import print_reviews

        print_reviews(reviews)
    else:
        print("Nothing waits for review.")
