from argparse import Namespace

from featledger.snapshot.build import take_snapshot
from featledger.snapshot.summary import with_not_built
from featledger.views import shapes
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json, tell


def run(args: Namespace) -> None:
    project = project_of(args)
    snapshot = with_not_built(project, take_snapshot(project))
    if snapshot.store_problem:
        tell(f"featledger: {snapshot.store_problem}")
    if args.json:
        print_json([shapes.item(entry) for entry in snapshot.entries])
    elif snapshot.entries:
        from featledger_cli.render.rows import print_rows

        print_rows(snapshot.entries)
    else:
        tell(f"{snapshot.ledger.name} has no items yet.")
