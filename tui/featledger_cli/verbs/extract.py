from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from featledger.model.errors import ExitCode, LedgerNotFound
from featledger.project import Project
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json

if TYPE_CHECKING:
    from featledger.extract.finds import Find
    from featledger.extract.inventory import Inventory

_FINDS = (
    "routes",
    "pages",
    "actions",
    "commands",
    "models",
    "services",
    "tests",
    "todos",
    "unexplained_tables",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="the project; by default this one"
    )
    parser.add_argument("--all", action="store_true", help="list everything, not only the first of each kind")


def run(args: Namespace) -> ExitCode:
    from featledger.extract.inventory import extract

    where: Project | Path
    try:
        where = project_of(args, args.folder)
    except LedgerNotFound:
        if args.ledger:
            raise
        where = args.folder
    if args.json:
        print_json(_shape(extract(where)))
    else:
        from featledger_cli.render.extract import print_inventory, progress_bar

        with progress_bar() as progress:
            inventory = extract(where, progress)
        print_inventory(inventory, in_full=args.all)
    return ExitCode.OK


def _shape(inventory: "Inventory") -> dict[str, object]:
    shape: dict[str, object] = {kind: list(map(_find, getattr(inventory, kind))) for kind in _FINDS}
    return shape | {
        "candidates": [
            {
                name: getattr(each, name)
                for name in ("description", "category", "steps", "command", "tested", "score")
            }
            | {"sources": [place._asdict() for place in each.sources]}
            for each in inventory.candidates
        ],
        "known": inventory.known,
        "orphans": [orphan._asdict() for orphan in inventory.orphans],
        "unparsed": [{"file": file, "reason": reason} for file, reason in inventory.unparsed.items()],
    }


def _find(find: "Find") -> dict[str, object]:
    return {
        field.name: getattr(find, field.name) for field in fields(find) if field.name not in ("uses", "case")
    }
