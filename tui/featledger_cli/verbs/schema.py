import json
from argparse import ArgumentParser, Namespace

from featledger.schemas import SCHEMAS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("of", choices=tuple(SCHEMAS), metavar="WHAT", help="`ledger` or `config`")


def run(args: Namespace) -> None:
    print(json.dumps(SCHEMAS[args.of](), indent=2))
