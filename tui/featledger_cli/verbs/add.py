from argparse import ArgumentParser, Namespace

from featledger.gate.edits import add
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.snapshot.build import take_snapshot
from featledger_cli.common import NOT_ACCEPTED, add_accepting_yes, is_confirmed, project_of, show_changed
from featledger_cli.wording_options import add_wording, given_fields


def add_arguments(parser: ArgumentParser) -> None:
    add_wording(parser, new=True)
    parser.add_argument("--after", metavar="ID", help="the item that it follows; by default it goes last")
    add_accepting_yes(parser)


def run(args: Namespace) -> None:
    project, wording = project_of(args), Wording(**given_fields(args))
    # By key: positions may move while the question waits.
    after = args.after and take_snapshot(project).find(args.after).key
    confirmed = is_confirmed(args, f"Count “{shorten(wording.description, 60)}” as accepted by you?")
    entry = add(project, wording, confirmed=confirmed, after=after)
    show_changed(args, entry, "" if entry.accepted else NOT_ACCEPTED)
