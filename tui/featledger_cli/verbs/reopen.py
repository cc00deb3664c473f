from argparse import ArgumentParser, Namespace

from featledger.gate.list_edits import reopen
from featledger.gate.permissions import require_person
from featledger.model.errors import Refused, UsageError
from featledger.model.snapshot import list_ids
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.summary import with_not_built
from featledger.views import shapes
from featledger_cli.common import (
    ID_HELP,
    add_yes,
    confirm,
    find_allowed,
    project_of,
    show_changed,
    telling_of_approvals,
)
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help=ID_HELP)
    parser.add_argument("--not-built", action="store_true", help="reopen every claim that was never built")
    add_yes(parser)


def run(args: Namespace) -> None:
    require_person("reopen an item")
    if not (args.ids or args.not_built):
        raise UsageError("Name the items to reopen, or give --not-built.")
    project = project_of(args)
    snapshot = take_snapshot(project)
    entries = {entry.key: entry for entry in (find_allowed(snapshot, "reopen", id) for id in args.ids)}
    if args.not_built:
        entries |= {each.key: each for each in with_not_built(project, snapshot).entries if each.not_built}
    if not entries:
        raise Refused("No claim is known to be never built, so there is nothing to reopen.")
    confirm(args, f"Put {list_ids(list(entries.values()))} back among the items that wait?")
    with telling_of_approvals(project):
        reopened = map(reopen(project, list(entries)).find, entries)
    if args.json:
        print_json(list(map(shapes.item, reopened)))
    else:
        for entry in reopened:
            show_changed(args, entry)
