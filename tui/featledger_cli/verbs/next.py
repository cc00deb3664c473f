from argparse import Namespace

from featledger.model.snapshot import list_ids
from featledger.snapshot.build import take_snapshot
from featledger.views import shapes
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json, tell


def run(args: Namespace) -> None:
    snapshot = take_snapshot(project_of(args))
    entry, gate = snapshot.next, snapshot.gate
    if entry is None:
        tell("Nothing is ready to start" + ("." if gate.open else f": {gate.reason}. {gate.advice}"))
        if leased := [each for each in snapshot.entries if each.holder]:
            tell(f"A job has {list_ids(leased)} in hand.")
    if args.json:
        print_json(shapes.item(entry) if entry else None)
    elif entry:
        from featledger_cli.render.items import print_details

        print_details(entry, snapshot, [entry.last_run] if entry.last_run else [])
