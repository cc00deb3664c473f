from argparse import ArgumentParser, Namespace

from featledger import gate
from featledger.model.agents import agent_marker
from featledger.model.errors import ExitCode
from featledger.model.rules import refusal
from featledger.model.text import shorten
from featledger.snapshot import take_snapshot
from featledger_cli.common import add_id, project_of, show_changed
from featledger_cli.terminal import ask, can_ask


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--command", required=True, metavar="CMD", help="run in bash at the project's root")
    parser.add_argument(
        "--yes", action="store_true", help="accept it without being asked; unaccepted, a pass is `unreviewed`"
    )


def run(args: Namespace) -> ExitCode:
    project = project_of(args)
    snapshot = take_snapshot(project)
    entry = snapshot.find(args.id)
    if error := refusal("bind", entry, snapshot):
        raise error
    confirmed = args.yes
    # An agent's yes would not count, and a question could hang its run.
    if not confirmed and can_ask() and not agent_marker():
        confirmed = ask(f"Accept this command as proof of {entry.id}, “{shorten(entry.item.title, 40)}”?")
    entry = gate.bind(project, entry.key, args.command, confirmed=confirmed)
    remark = "" if entry.accepted else "\nNo person has accepted this yet, so a pass will show as unreviewed."
    return show_changed(args, entry, f"$ {entry.item.command}{remark}")
