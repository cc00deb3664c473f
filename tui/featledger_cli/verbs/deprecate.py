from argparse import ArgumentParser, Namespace

from featledger.gate.permissions import require_person
from featledger.gate.transitions import deprecate
from featledger.model.text import shorten
from featledger.snapshot.build import take_snapshot
from featledger_cli.common import (
    add_id,
    add_yes,
    confirm,
    find_allowed,
    project_of,
    show_changed,
    telling_of_approvals,
)


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--reason", default="", metavar="TEXT", help="why it is no longer wanted")
    add_yes(parser)


def run(args: Namespace) -> None:
    require_person("deprecate an item")
    project = project_of(args)
    entry = find_allowed(take_snapshot(project), "deprecate", args.id)
    confirm(args, f"Deprecate {entry.id}, “{shorten(entry.item.title, 60)}”?")
    # By key: positions may have moved while the question waited.
    with telling_of_approvals(project):
        show_changed(args, deprecate(project, entry.key, args.reason))
