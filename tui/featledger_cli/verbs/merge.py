from argparse import ArgumentParser, Namespace
from pathlib import Path

from featledger.gate.merge_driver import merge_files
from featledger.model.errors import Refused
from featledger.model.text import one_line
from featledger_cli.terminal import print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("base", type=Path, metavar="BASE", help="the version that both sides began from")
    parser.add_argument("ours", type=Path, metavar="OURS", help="our version, which gets the result")
    parser.add_argument("theirs", type=Path, metavar="THEIRS", help="their version")


def run(args: Namespace) -> int:
    if args.read_only:
        raise Refused("A merge writes its result, which --read-only forbids.")
    conflicts = merge_files(args.base, args.ours, args.theirs)
    if args.json:
        print_json({"conflicts": [{"id": each.where or None, "message": each.what} for each in conflicts]})
    else:
        for conflict in conflicts:
            tell(one_line(f"Conflict in the ledger: {conflict}"))
    return 1 if conflicts else 0
