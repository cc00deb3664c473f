from argparse import ArgumentParser, Namespace
from pathlib import Path

from featledger.model.errors import LedgerNotFound
from featledger.project import Project
from featledger.views import shapes
from featledger_cli.common import add_folder, project_of
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    add_folder(parser)
    parser.add_argument("--all", action="store_true", help="list everything, not only the first of each kind")


def run(args: Namespace) -> None:
    from featledger.extract.inventory import extract

    where: Project | Path
    try:
        where = project_of(args, args.folder)
    except LedgerNotFound:
        if args.ledger:
            raise
        where = args.folder
    if args.json:
        print_json(shapes.inventory(extract(where)))
    else:
        from featledger_cli.render.extract import print_inventory, progress_bar

        with progress_bar() as progress:
            inventory = extract(where, progress)
        print_inventory(inventory, in_full=args.all)
