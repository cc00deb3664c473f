import json
from argparse import ArgumentParser, Namespace

from featledger.model.errors import ExitCode
from featledger.schemas import SCHEMAS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("of", choices=tuple(SCHEMAS), metavar="WHAT", help="`ledger` or `config`")


def run(args: Namespace) -> ExitCode:
    print(json.dumps(SCHEMAS[args.of](), indent=2))
    return ExitCode.OK
