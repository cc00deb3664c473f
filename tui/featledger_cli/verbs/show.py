from argparse import ArgumentParser, Namespace

from featledger.snapshot.build import runs_of
from featledger.snapshot.summary import take_snapshot_with_findings
from featledger.views import shapes
from featledger_cli.common import add_id, project_of
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)


def run(args: Namespace) -> None:
    project = project_of(args)
    snapshot = take_snapshot_with_findings(project)
    entry = snapshot.find(args.id)
    runs = runs_of(project, entry.key)
    if args.json:
        print_json(shapes.details(entry, snapshot, runs))
    else:
        from featledger_cli.render.items import print_details

        print_details(entry, snapshot, runs)
