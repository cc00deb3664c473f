from argparse import ArgumentParser, Namespace

from featledger.gate.permissions import require_person
from featledger.gate.transitions import deprecate
from featledger.model.errors import ExitCode
from featledger.model.rules import refusal
from featledger.model.text import shorten
from featledger.snapshot.build import take_snapshot
from featledger_cli.common import add_id, add_yes, confirm, project_of, show_changed


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--reason", default="", metavar="TEXT", help="why it is no longer wanted")
    add_yes(parser)


def run(args: Namespace) -> ExitCode:
    require_person("deprecate an item")
    project = project_of(args)
    snapshot = take_snapshot(project)
    entry = snapshot.find(args.id)
    if error := refusal("deprecate", entry, snapshot):
        raise error
    confirm(args, f"Deprecate {entry.id}, “{shorten(entry.item.title, 60)}”?")
    # By key: positions may have moved while the question waited.
    return show_changed(args, deprecate(project, entry.key, args.reason))
