from argparse import ArgumentParser, Namespace

from featledger.gate.attestation import attest
from featledger.gate.permissions import require_person
from featledger.model.steps import numbered
from featledger.model.text import shorten
from featledger.snapshot.build import take_snapshot
from featledger_cli.common import (
    add_id,
    add_screenshots,
    add_yes,
    confirm,
    find_allowed,
    project_of,
    show_changed,
    telling_of_approvals,
)
from featledger_cli.terminal import can_ask, tell


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    parser.add_argument("--note", required=True, metavar="TEXT", help="what you did and saw")
    add_screenshots(parser)
    parser.add_argument("--failed", action="store_true", help="it does not work; a passing item is demoted")
    add_yes(parser)


def run(args: Namespace) -> None:
    require_person("attest an item")
    project = project_of(args)
    entry = find_allowed(take_snapshot(project), "attest", args.id)
    if not args.yes and can_ask():
        for number, step in numbered(entry.item.steps):
            tell(f"{number}. {step}")
    found = "does not work" if args.failed else "works"
    confirm(args, f"Did you see for yourself that {entry.id}, “{shorten(entry.item.title, 60)}”, {found}?")
    with telling_of_approvals(project):
        show_changed(args, attest(project, entry, args.note, args.screenshot, works=not args.failed))
