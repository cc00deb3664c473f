from argparse import ArgumentParser, Namespace

from featledger import gate
from featledger.model.errors import ExitCode, Refused
from featledger.model.rules import refusal
from featledger.model.text import shorten
from featledger.snapshot import take_snapshot
from featledger_cli.common import add_id, project_of, show_changed
from featledger_cli.terminal import ask, can_ask


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--reason", default="", metavar="TEXT", help="why it is no longer wanted")
    parser.add_argument("--yes", action="store_true", help="confirm without being asked")


def run(args: Namespace) -> ExitCode:
    gate.require_person("deprecate an item")
    project = project_of(args)
    snapshot = take_snapshot(project)
    entry = snapshot.find(args.id)
    if error := refusal("deprecate", entry, snapshot):
        raise error
    if not args.yes:
        if not can_ask():
            raise Refused(f"Deprecating {entry.id} needs a person's yes. Run it on a terminal, or add --yes.")
        if not ask(f"Deprecate {entry.id}, “{shorten(entry.item.title, 60)}”?"):
            raise Refused(f"Not confirmed, so {entry.id} is unchanged.")
    # By key: positions may have moved while the question waited.
    return show_changed(args, gate.deprecate(project, entry.key, args.reason))
